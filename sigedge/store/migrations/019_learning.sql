-- A learned specimen's picture is the file of another subject, whose key is the specimen's: see store/learned.py.
INSERT INTO kinds VALUES
    ('signature.learned', 'add', 'specimens', 'person'),
    ('signature.withdrawn', 'remove', 'specimens', 'person');
DELETE FROM listings WHERE event IN (SELECT position FROM events WHERE kind = 'signature.stored');
CREATE INDEX events_erasing_lists ON events (kind)
    WHERE kind = 'listing.erased' AND NOT instr(detail, '"picture":true');

ALTER TABLE specimens ADD COLUMN origin TEXT NOT NULL DEFAULT 'enrolled'
    CHECK (origin IN ('enrolled', 'first_sitting', 'vouched', 'matched'));
ALTER TABLE specimens ADD COLUMN signed_on TEXT CHECK (signed_on IS date(signed_on));
ALTER TABLE specimens ADD COLUMN resolution REAL;
ALTER TABLE specimens ADD COLUMN check_key TEXT;
CREATE INDEX specimens_by_check ON specimens (check_key) WHERE check_key IS NOT NULL;

-- Nothing may be learned from these, and what has been is withdrawn.
CREATE INDEX checks_turned_down ON checks (key) WHERE ruling != 'accepted';
CREATE VIEW discredited_checks AS
SELECT key FROM checks WHERE ruling != 'accepted'
UNION ALL SELECT key FROM checks WHERE context IN (SELECT slip FROM slip_voids);
