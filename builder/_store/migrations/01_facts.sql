-- Where a repository was read from, and how far.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL,
    repo TEXT NOT NULL,
    head TEXT NOT NULL DEFAULT '',
    boundary TEXT NOT NULL DEFAULT '',
    UNIQUE (location, repo)
);
CREATE INDEX sources_by_repo ON sources (repo);

-- Every commit seen, parents first. `dropped` is NULL until it is examined, and '' for a fix.
-- `version` is that of the stages that examined it, or '' if it is to be examined again.
CREATE TABLE commits (
    id TEXT NOT NULL,
    repo TEXT NOT NULL,
    source INTEGER NOT NULL,
    parent_count INTEGER NOT NULL,
    date INTEGER NOT NULL,
    merge TEXT,
    version TEXT NOT NULL DEFAULT '',
    dropped TEXT,
    committed_at INTEGER,
    title TEXT,
    pull_request TEXT,
    change TEXT,
    undoes TEXT,
    UNIQUE (repo, id)
);
CREATE INDEX commits_by_source ON commits (source);
CREATE INDEX commits_by_merge ON commits (merge) WHERE merge IS NOT NULL;

-- What each revert says that it takes back.
CREATE TABLE reverts (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    ids TEXT NOT NULL,
    title TEXT NOT NULL,
    pull_request TEXT NOT NULL,
    PRIMARY KEY (repo, commit_id)
);

-- Objects that git could not read. Work that lacked one is done again once it can.
CREATE TABLE missing (
    source INTEGER NOT NULL,
    object TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (source, object, commit_id)
);

-- The defect in each fix, whatever later became of the fix. `mark` is a digest of the record.
CREATE TABLE candidates (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    defect_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    language TEXT NOT NULL,
    mark TEXT NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (repo, commit_id)
);

-- Derived: the commits that were taken back, by which commit and when.
CREATE TABLE taken_back (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    revert TEXT NOT NULL,
    reverted_at INTEGER NOT NULL,
    PRIMARY KEY (repo, commit_id)
);

-- Derived: the commits that undo a fix without saying so.
CREATE TABLE undoings (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    undone TEXT NOT NULL,
    PRIMARY KEY (repo, commit_id)
);

-- Derived: each candidate is kept (''), or dropped because of the commit `cause`.
CREATE TABLE fates (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    defect_id TEXT NOT NULL,
    dropped TEXT NOT NULL,
    cause TEXT NOT NULL,
    fixed_at INTEGER NOT NULL,
    PRIMARY KEY (repo, commit_id)
);
CREATE UNIQUE INDEX kept_by_id ON fates (defect_id) WHERE dropped = '';
CREATE INDEX kept_in_order ON fates (repo, fixed_at, defect_id) WHERE dropped = '';

CREATE TABLE proofs (defect_id TEXT PRIMARY KEY, mark TEXT, proved INTEGER, record BLOB);

-- `basis` names the inputs, and `version` the code and the seed, that a row was made from.
CREATE TABLE contexts (defect_id TEXT PRIMARY KEY, basis TEXT, version TEXT, record BLOB);
CREATE TABLE items (defect_id TEXT PRIMARY KEY, basis TEXT, version TEXT, lines BLOB);

CREATE VIEW kept AS
SELECT f.repo, f.commit_id, f.defect_id, f.fixed_at, c.language, c.record, p.proved,
    c.mark AS context_basis,
    c.mark || f.fixed_at || coalesce(p.mark, '') AS basis
FROM fates f
CROSS JOIN candidates c USING (repo, commit_id)
LEFT JOIN proofs p ON p.defect_id = f.defect_id
WHERE f.dropped = '';

-- Repositories with commits examined since the derived tables were filled.
CREATE TABLE unsettled (repo TEXT PRIMARY KEY);
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
