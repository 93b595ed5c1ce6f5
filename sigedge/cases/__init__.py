"""Case-based reasoning over the store: remember cases, check a signature, retain a specimen."""
