"""The SQLite case base: the event log, the people it describes, and the cache of their features."""
