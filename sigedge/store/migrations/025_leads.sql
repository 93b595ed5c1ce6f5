-- What staff have decided about leads. It is in the log, so it reaches the fleet.
INSERT INTO kinds VALUES
    ('lead.dismissed', 'put', 'lead_dismissals', 'subject'),
    ('lead.reopened', 'remove', 'lead_dismissals', 'subject'),
    ('duplicate.merged', 'put', 'merged_duplicates', 'subject'),
    ('duplicate.parted', 'remove', 'merged_duplicates', 'subject');

-- One row for each person in the lead. `among` has the keys of them all.
CREATE TABLE lead_dismissals (
    subject TEXT NOT NULL,
    key TEXT NOT NULL,
    lead TEXT NOT NULL,
    among TEXT NOT NULL,
    reason TEXT NOT NULL,
    actor TEXT NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (subject, key)
);

CREATE TABLE merged_duplicates (
    subject TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,
    main TEXT NOT NULL,
    former_id TEXT NOT NULL,
    held TEXT NOT NULL,
    rank INTEGER NOT NULL,
    actor TEXT NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (subject, key)
);

-- The rest is what this device's search has found: see leads/search.py.

-- The signatures that were given under somebody's ID without matching it. One that staff set aside, by asking
-- for another, was most likely under a mistyped ID. So was one under an ID that is neither enrolled nor listed.
CREATE VIEW unmatched_checks AS
SELECT key, subject, event, time, person_id FROM checks
WHERE decision != 'match' AND ruling IS NOT 'try_again' AND (claimed OR ruling = 'accepted')
AND (subject != key OR EXISTS (SELECT 1 FROM appointments WHERE appointments.person_id = checks.person_id));

-- They go with their pictures. `outline` comes before the bulk, so that all of them can be read quickly.
CREATE TABLE check_features (
    check_key TEXT NOT NULL UNIQUE REFERENCES pictures ON DELETE CASCADE,
    version TEXT NOT NULL,
    is_searched INTEGER NOT NULL,
    outline BLOB,  -- NULL where the picture cannot be read
    features BLOB
);
CREATE INDEX check_features_to_search ON check_features (check_key) WHERE NOT is_searched;

-- One row: the last case whose person has been searched. A case gets a new number whenever it changes.
CREATE TABLE searched_cases (number INTEGER NOT NULL);
INSERT INTO searched_cases VALUES (0);

-- Two groups of signatures, each a JSON list of the keys of specimens and checks.
CREATE TABLE lead_links (
    lead TEXT NOT NULL,
    subject TEXT NOT NULL,
    signatures TEXT NOT NULL,
    other TEXT NOT NULL,
    other_signatures TEXT NOT NULL,
    resemblance REAL NOT NULL,
    UNIQUE (subject, other, signatures, other_signatures)
);
CREATE INDEX lead_links_by_other ON lead_links (other);

-- A trigger, because one erasure also has to clean backups that lack this table.
CREATE TRIGGER erase_lead_links AFTER INSERT ON erased BEGIN
    DELETE FROM lead_links WHERE subject = new.subject OR other = new.subject;
END;
