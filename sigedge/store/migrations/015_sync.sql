-- The places on a job's lists that let an ID draw money. A sync suspends one whose ID has passed to another person.
CREATE VIEW guarded_listings AS SELECT key, person_id FROM signatories;
