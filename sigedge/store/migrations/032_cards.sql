-- As JSON: whose each signature area is, and each number's area with its holder.
ALTER TABLE layouts ADD COLUMN holders TEXT NOT NULL DEFAULT '[]';
ALTER TABLE layouts ADD COLUMN numbers TEXT NOT NULL DEFAULT '[]';
-- Its blank was made from a filled-in form.
ALTER TABLE layouts ADD COLUMN is_redacted INTEGER NOT NULL DEFAULT 0;

-- One import of cards, which can be undone as a whole.
INSERT INTO kinds VALUES ('intake.begun', 'add', 'intakes', 'key'), ('intake.undone', 'edit', 'intakes', 'key');
CREATE TABLE intakes (
    key TEXT PRIMARY KEY,
    layout TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    event INTEGER NOT NULL,
    actor TEXT NOT NULL,
    time TEXT NOT NULL
) WITHOUT ROWID;

ALTER TABLE specimens ADD COLUMN intake TEXT;
CREATE INDEX specimens_by_intake ON specimens (intake, person) WHERE intake IS NOT NULL;
