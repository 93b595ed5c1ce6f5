-- The audit trail is read in order of time, whichever device made an entry and whenever it arrived.
DROP INDEX events_for_search;
CREATE INDEX events_for_search ON events (time, position, kind, actor);

DROP INDEX events_overriding;
CREATE INDEX events_overriding ON events (time, position, kind, actor)
WHERE instr(detail, '"ruling":"accepted"') AND NOT instr(detail, '"decision":"match"');
