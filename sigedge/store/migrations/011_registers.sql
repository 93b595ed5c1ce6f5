-- `seen` is JSON: the rank of each device's last event that the closing device held.
ALTER TABLE closings ADD COLUMN rejected INTEGER;
ALTER TABLE closings ADD COLUMN unlisted INTEGER;
ALTER TABLE closings ADD COLUMN seen TEXT;

ALTER TABLE attendance ADD COLUMN name_differs INTEGER;
