-- Whether a rewritten history has lost the commit. A copy of its fix that stands is then kept.
ALTER TABLE commits ADD COLUMN is_gone INTEGER NOT NULL DEFAULT 0;
