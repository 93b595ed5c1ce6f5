"""Checks on the record: what the device advised, what staff then ruled, and the queue between the two."""
