-- Fixes that are mixed with other changes, and have a test. `setup` says how the tests were last
-- run, and `record` is the defect that they singled out, which is then a candidate too.
CREATE TABLE tangles (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    language TEXT NOT NULL,
    certainty REAL NOT NULL,
    setup TEXT NOT NULL DEFAULT '',
    record BLOB,
    PRIMARY KEY (repo, commit_id)
);
