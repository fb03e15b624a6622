-- What `review` shows of a defect, and the part of that which chooses its companions.
ALTER TABLE items ADD COLUMN profile BLOB;
ALTER TABLE items ADD COLUMN exhibit BLOB;
