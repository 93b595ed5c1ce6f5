ALTER TABLE checks ADD COLUMN reason_code TEXT;

ALTER TABLE vigil RENAME TO lockout;

-- What the jobs tell the layers beneath them, which read no job's tables.

-- A check that belongs to one of these takes a supervisor to change.
CREATE VIEW closed_contexts AS SELECT sitting AS context FROM closings;

-- Whoever is enrolled under one of these IDs can draw money, so enrolling them takes a supervisor.
CREATE VIEW guarded_ids AS SELECT person_id FROM signatories;
