"""The SQLite case base: the event log, the people it describes, and the cache of their features."""

from sigedge.store import events as events  # declaring the kinds fills the registry
