-- The entries whose pictures this device has found damaged, or was sent without. It asks the fleet for them.
CREATE TABLE wanted_pictures (event INTEGER PRIMARY KEY REFERENCES personal ON DELETE CASCADE);

-- What each device has asked for, as JSON: counters, by chain.
ALTER TABLE holdings ADD COLUMN wants TEXT NOT NULL DEFAULT '{}';

-- A hash of an erased ID, until every device has heard: see sync/erased_ids.py.
INSERT INTO kinds VALUES
    ('id.erased', 'add', 'erased_ids', 'key'),
    ('erased_id.found', 'add', 'found_under_erased_ids', 'subject'),
    ('erased_id.kept', 'add', 'kept_under_erased_ids', 'subject');
CREATE TABLE erased_ids (
    key TEXT PRIMARY KEY,
    tag TEXT NOT NULL,
    event INTEGER NOT NULL
);
CREATE INDEX erased_ids_by_tag ON erased_ids (tag);

-- A record or a listing, and the entry that gave it the ID on a device which had not heard of the erasure.
CREATE TABLE found_under_erased_ids (
    subject TEXT NOT NULL,
    erasure TEXT NOT NULL,
    chain TEXT NOT NULL,
    counter INTEGER NOT NULL,
    PRIMARY KEY (subject, erasure)
);
CREATE TABLE kept_under_erased_ids (
    subject TEXT NOT NULL,
    erasure TEXT NOT NULL,
    PRIMARY KEY (subject, erasure)
);

-- Those that an admin has yet to erase or keep. Whoever has the ID is disputed meanwhile.
CREATE VIEW erased_id_disputes AS
SELECT found.subject, erasure, chain, position, coalesce(people.person_id, listings.person_id) AS person_id
FROM found_under_erased_ids AS found
CROSS JOIN accepted_events AS made ON made.device = chain AND made.counter = found.counter
LEFT JOIN people ON people.key = found.subject LEFT JOIN listings ON event = position
WHERE coalesce(people.person_id, listings.person_id) IS NOT NULL
AND NOT EXISTS (SELECT 1 FROM kept_under_erased_ids WHERE subject = found.subject AND erasure = found.erasure);
