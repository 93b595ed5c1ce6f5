INSERT INTO kinds VALUES ('slip.voided', 'add', 'slip_voids', 'slip');

-- The number that a stack's list gave, where no account had it.
ALTER TABLE slips ADD COLUMN unknown_account TEXT;
-- The slip whose figures this one corrects.
ALTER TABLE slips ADD COLUMN corrects TEXT;
-- Its matches met the strict threshold.
ALTER TABLE slips ADD COLUMN is_strict INTEGER NOT NULL DEFAULT 0;
ALTER TABLE slips ADD COLUMN layout TEXT;

-- A pass that was taken back. It names the device that passed, so that another's unknown pass stands.
CREATE TABLE slip_voids (
    slip TEXT NOT NULL,
    passed_on TEXT NOT NULL,
    day TEXT NOT NULL,
    note TEXT NOT NULL,
    actor TEXT NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (slip, passed_on)
);
CREATE INDEX slip_voids_by_day ON slip_voids (day);

-- An index of the slips that no outcome has reached by the end of their own day. Each day's report carries them
-- over, until the day on which they are decided. That is 'never' while they have no outcome.
CREATE TABLE carried_slips (slip TEXT PRIMARY KEY, decided_on TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX carried_slips_by_day ON carried_slips (decided_on);
CREATE VIEW slips_to_carry AS
SELECT key, coalesce((SELECT min(day) FROM slip_outcomes WHERE slip = key), 'never') AS decided_on FROM slips
WHERE decided_on > day;
INSERT INTO carried_slips SELECT * FROM slips_to_carry;
CREATE TRIGGER carry_new_slip AFTER INSERT ON slips BEGIN
    INSERT INTO carried_slips SELECT * FROM slips_to_carry WHERE key = new.key;
END;
CREATE TRIGGER carry_decided_slip AFTER INSERT ON slip_outcomes BEGIN
    DELETE FROM carried_slips WHERE slip = new.slip;
    INSERT INTO carried_slips SELECT * FROM slips_to_carry WHERE key = new.slip;
END;
CREATE TRIGGER drop_carried_slip AFTER DELETE ON slips BEGIN
    DELETE FROM carried_slips WHERE slip = old.key;
END;
