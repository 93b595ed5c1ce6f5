-- Find the IDs that differ from one only in letter case or leading zeros.
CREATE INDEX people_by_loose_id ON people (ltrim(person_id_folded, '0'));
CREATE INDEX listings_by_any_case ON listings (person_id COLLATE NOCASE);

-- The picture of one person's check used to go with whoever came nearest to it, however unlike.
DELETE FROM pictured WHERE EXISTS (
    SELECT 1 FROM checks JOIN people ON people.key = checks.subject
    WHERE checks.key = check_key AND checks.claimed
    AND coalesce((SELECT person FROM aliases WHERE alias = pictured.subject), pictured.subject) NOT IN (
        checks.subject, coalesce((SELECT person FROM aliases WHERE alias = checks.resembles), checks.resembles, '')
    )
);

-- What staff typed, kept apart from the event that refers to it: see store/remarks.py.
INSERT INTO kinds VALUES ('remark.made', 'add', 'remarks', 'key');
CREATE TABLE remarks (
    key TEXT PRIMARY KEY,
    original TEXT NOT NULL,
    about TEXT NOT NULL,
    words TEXT NOT NULL,
    words_folded TEXT NOT NULL,
    rank INTEGER NOT NULL,
    device TEXT NOT NULL
);
CREATE INDEX remarks_by_original ON remarks (original);
CREATE INDEX remarks_by_about ON remarks (about);
CREATE INDEX people_with_notes ON people (key) WHERE note IS NOT NULL;
