-- How many removals of its name the signer knew of: see store/policy.py.
ALTER TABLE fleet_accounts ADD COLUMN removals INTEGER NOT NULL DEFAULT 0;

-- Of two offers that are both taken, the later counts.
ALTER TABLE authority_offers ADD COLUMN serial INTEGER NOT NULL DEFAULT 1;
