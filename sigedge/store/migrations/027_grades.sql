-- What a case's grade is worked out from. A held case has none.
ALTER TABLE outlines ADD COLUMN traits BLOB;

-- As JSON: how a sitting's flags compared with their forecast.
ALTER TABLE closings ADD COLUMN tally TEXT;

-- What the counter tells the layers beneath it: the slips that nobody has decided.
CREATE VIEW undecided_contexts AS SELECT slip AS context FROM carried_slips WHERE decided_on = 'never';
