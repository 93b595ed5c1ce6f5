INSERT INTO kinds VALUES ('sheet.taken_back', 'remove', 'sheets_read', 'key');

-- This correction undoes the entries of a page, which may then be read afresh.
ALTER TABLE attendance ADD COLUMN takes_back INTEGER;
