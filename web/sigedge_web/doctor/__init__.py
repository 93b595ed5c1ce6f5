"""The Status page, the clock, and the screen that takes over when the case base cannot be used."""
