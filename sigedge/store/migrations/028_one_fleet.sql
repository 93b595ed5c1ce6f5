-- What is set once for the fleet. A row counts only under a good warrant: see store/policy.py.
INSERT INTO kinds VALUES
    ('fleet.setting', 'add', 'fleet_settings', 'key'),
    ('fleet.account', 'add', 'fleet_accounts', 'key');
CREATE TABLE fleet_settings (
    key TEXT PRIMARY KEY,
    setting TEXT NOT NULL,
    value TEXT,  -- NULL leaves it to each device again
    serial INTEGER NOT NULL,
    warrant TEXT NOT NULL
);
CREATE TABLE fleet_accounts (
    key TEXT PRIMARY KEY,
    staff_name TEXT NOT NULL,
    staff_name_folded TEXT NOT NULL,
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    serial INTEGER NOT NULL,
    warrant TEXT NOT NULL
);
CREATE INDEX fleet_accounts_by_name ON fleet_accounts (staff_name_folded);

-- The authority on its way to another device, encrypted to that one alone.
INSERT INTO kinds VALUES ('authority.offered', 'add', 'authority_offers', 'key');
CREATE TABLE authority_offers (
    key TEXT PRIMARY KEY,
    heir TEXT NOT NULL,
    sealed TEXT NOT NULL
);

-- The pictures of checks that travel: see store/shared_pictures.py.
INSERT INTO kinds VALUES ('check.pictured', 'add', 'shared_pictures', 'key');
CREATE TABLE shared_pictures (
    key TEXT PRIMARY KEY,
    event INTEGER NOT NULL,
    check_key TEXT NOT NULL,
    pen_width REAL NOT NULL,
    line_length REAL NOT NULL,
    writers TEXT NOT NULL  -- JSON
);
CREATE INDEX shared_pictures_by_check ON shared_pictures (check_key);

-- What each device says of itself. Release 0.1.0 says neither.
ALTER TABLE holdings ADD COLUMN version TEXT;
INSERT INTO kinds VALUES ('device.examined', 'put', 'device_health', 'subject');
CREATE TABLE device_health (
    subject TEXT PRIMARY KEY,
    faults TEXT NOT NULL,  -- JSON: the doctor's topics
    warnings TEXT NOT NULL
);
