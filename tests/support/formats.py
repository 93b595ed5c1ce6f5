"""What opens the zips in tests/formats. They guard nothing."""

BOARD, PASSPHRASE = "the board of the kept formats", "guards nothing at all"
