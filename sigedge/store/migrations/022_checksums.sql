-- The sum of `log.checksum` over a chain's entries, taken as each was signed or verified.
ALTER TABLE chains ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
DROP TABLE verified_runs;

-- CRC-32 of a case's features and its outlines.
ALTER TABLE outlines ADD COLUMN checksum INTEGER;
