-- A file brought a new mandate for this account that could not be read, so this one may no longer be right.
ALTER TABLE mandates ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
INSERT INTO kinds VALUES ('mandate.outdated', 'edit', 'mandates', 'key');
