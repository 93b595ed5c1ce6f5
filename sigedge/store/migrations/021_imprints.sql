-- The earlier checks whose signing this one is a copy of.
ALTER TABLE checks ADD COLUMN copy_of TEXT;

-- Enough of a checked signature to know its copies: see checks/reuse.py. It stays on this device.
DROP TABLE ink_prints;
CREATE TABLE imprints (
    check_key TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    imprint BLOB  -- NULL until it has been taken from a picture that an older release kept
);
CREATE INDEX imprints_by_person ON imprints (person);
CREATE INDEX imprints_to_take ON imprints (person) WHERE imprint IS NULL;
INSERT OR IGNORE INTO imprints SELECT check_key, subject, NULL
FROM pictures JOIN checks ON checks.key = check_key JOIN people ON people.key = subject;

CREATE VIEW accepted_checks AS
SELECT key, resembles FROM checks WHERE coalesce(ruling, decision) IN ('accepted', 'match');

-- Only one that is surely the person's own outlasts its picture.
CREATE TRIGGER drop_imprint_with_picture AFTER DELETE ON pictures BEGIN
    DELETE FROM imprints WHERE check_key = old.check_key AND (
        imprint IS NULL OR NOT EXISTS (SELECT 1 FROM accepted_checks WHERE key = old.check_key AND resembles IS NULL)
    );
END;

-- A trigger, because one erasure also has to clean backups that lack this table.
CREATE TRIGGER erase_imprints AFTER INSERT ON erased BEGIN
    DELETE FROM imprints WHERE person = new.subject;
    DELETE FROM imprints WHERE check_key IN (SELECT check_key FROM pictured WHERE subject = new.subject);
END;
