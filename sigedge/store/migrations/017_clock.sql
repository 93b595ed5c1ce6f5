-- The days, in UTC, on which this device has run with a clock that was not in doubt.
CREATE TABLE days_running (day TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO days_running SELECT DISTINCT substr(time, 1, 10) FROM pictures;
