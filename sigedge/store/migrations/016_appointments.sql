-- Every ID on a candidate list, with the local time at which it is expected, unless it is no longer.
CREATE VIEW appointments AS
SELECT person_id, name, iif(withdrawn OR removed, NULL, start) AS start
FROM candidates JOIN sittings ON sittings.key = sitting;
