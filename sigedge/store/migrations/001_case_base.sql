CREATE TABLE device (
    id TEXT PRIMARY KEY,
    private_key BLOB NOT NULL
);

-- Nothing here is personal, so the log outlives an erasure and its chain still verifies.
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    device TEXT NOT NULL,
    counter INTEGER NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    actor TEXT NOT NULL,
    time TEXT NOT NULL,
    detail TEXT NOT NULL,
    personal_hash TEXT,
    previous_hash TEXT,
    hash TEXT NOT NULL,
    signature BLOB NOT NULL,
    UNIQUE (device, counter)
);
CREATE INDEX events_by_subject ON events (subject);

CREATE TABLE personal (
    event INTEGER PRIMARY KEY REFERENCES events,
    salt BLOB NOT NULL,
    content TEXT NOT NULL
);

CREATE TABLE people (
    key TEXT PRIMARY KEY,
    person_id TEXT NOT NULL UNIQUE,
    name TEXT,
    note TEXT,
    always_review INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE specimens (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    status TEXT NOT NULL CHECK (status IN ('active', 'held', 'retired')),
    digest TEXT NOT NULL,
    added_at TEXT NOT NULL
);
CREATE INDEX specimens_by_person ON specimens (person);

CREATE TABLE images (
    specimen INTEGER PRIMARY KEY REFERENCES specimens ON DELETE CASCADE,
    file BLOB NOT NULL
);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A form's signature areas, as JSON, and its blank. The event names the blank by its digest.
CREATE TABLE layouts (
    name TEXT PRIMARY KEY,
    areas TEXT NOT NULL,
    digest TEXT NOT NULL,
    blank BLOB
);

-- The rest is a cache, made from the images by the extractor whose version it carries.

CREATE TABLE cases (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    version TEXT NOT NULL,
    features BLOB NOT NULL
);
CREATE INDEX cases_by_person ON cases (person, version);

-- Apart from the bulky features, so that all of them can be read in one quick pass.
CREATE TABLE outlines (
    case_number INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    version TEXT NOT NULL,
    vectors BLOB NOT NULL
);

-- Tells other processes which outlines to forget.
CREATE TABLE dropped_cases (
    position INTEGER PRIMARY KEY,
    case_number INTEGER NOT NULL
);
CREATE TRIGGER note_dropped_case AFTER DELETE ON cases BEGIN
    INSERT INTO dropped_cases (case_number) VALUES (old.number);
END;

-- One row: the extractor in use, and the quartile fences of its features.
CREATE TABLE feature_statistics (
    version TEXT NOT NULL,
    learned_at_case INTEGER NOT NULL,
    fences BLOB
);
