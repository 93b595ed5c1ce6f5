"""The demo: synthetic people, and buttons that lay their paper under a replayed camera."""
