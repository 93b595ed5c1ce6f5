ALTER TABLE checks ADD COLUMN band TEXT;

-- The order of the review queue. An older release recorded no band, and neither has a check with no specimen.
ALTER TABLE checks ADD COLUMN gravity INTEGER AS (
    CASE WHEN band = 'serious' OR decision = 'no_match' THEN 3 WHEN band = 'moderate' THEN 2
    WHEN band = 'mild' THEN 0 ELSE 1 END
);
CREATE INDEX checks_worst_first ON checks (gravity, event) WHERE ruling IS NULL AND decision != 'match';
