-- By the printed references, its paper may belong to another row of its stack.
ALTER TABLE slips ADD COLUMN is_misplaced INTEGER NOT NULL DEFAULT 0;
-- That row's place. If it is not misplaced, the place from which its paper was moved.
ALTER TABLE slips ADD COLUMN other_place INTEGER;
