-- How many rows of the sheets were neither clearly signed nor clearly unsigned.
ALTER TABLE closings ADD COLUMN unclear INTEGER;
