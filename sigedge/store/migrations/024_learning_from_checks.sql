-- Staff accepted it on proof of who the signer is. The rest is for a candidate who is not yet enrolled:
-- their consent, who took it, and as JSON the other checks of what they signed at that sitting.
ALTER TABLE checks ADD COLUMN on_proof INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checks ADD COLUMN consent TEXT;
ALTER TABLE checks ADD COLUMN consent_taken_by TEXT;
ALTER TABLE checks ADD COLUMN signed_with TEXT;
INSERT INTO kinds VALUES ('check.consented', 'edit', 'checks', 'subject');

-- This device's own: the pictures that have yet to be offered to a case.
CREATE TABLE unoffered (check_key TEXT PRIMARY KEY REFERENCES pictures ON DELETE CASCADE) WITHOUT ROWID;

-- What the jobs tell the layers beneath them.

-- The sittings and slips whose checks may now be learned from, and the day on which they were signed.
CREATE VIEW concluded_contexts AS
SELECT key AS context, date(start) AS day, FALSE AS needs_confirming FROM sittings JOIN closings ON sitting = key
UNION ALL SELECT key, slips.day, TRUE FROM slips JOIN slip_outcomes ON slip = key WHERE outcome = 'passed';

-- Who may be enrolled from a sitting, and under what name. A candidate's last revision stands.
CREATE VIEW listed_in_contexts AS
SELECT sitting AS context, person_id, name FROM candidates AS own WHERE NOT withdrawn AND NOT EXISTS (
    SELECT 1 FROM candidates WHERE sitting = own.sitting AND person_id = own.person_id
    AND (revision, rank, device) > (own.revision, own.rank, own.device)
);

DROP VIEW discredited_checks;
CREATE INDEX checks_without_proof ON checks (key) WHERE ruling = 'accepted' AND NOT on_proof AND decision != 'match';
CREATE INDEX attendance_absences ON attendance (way) WHERE way = 'absent';
CREATE INDEX attendance_under_other_names ON attendance (check_key) WHERE name_differs;
CREATE VIEW discredited_checks AS
SELECT key FROM checks WHERE ruling != 'accepted'
UNION ALL SELECT key FROM checks WHERE ruling = 'accepted' AND NOT on_proof AND decision != 'match'
UNION ALL SELECT key FROM checks WHERE context IN (SELECT slip FROM slip_voids)
UNION ALL SELECT check_key FROM attendance WHERE name_differs
UNION ALL SELECT entry.check_key FROM attendance AS absence CROSS JOIN json_each(absence.settles)
    CROSS JOIN attendance AS entry ON entry.key = value WHERE absence.way = 'absent';
