-- All that was run for each proved defect. `steps` holds the version of each step that added to it.
CREATE TABLE run_tables (defect_id TEXT PRIMARY KEY, steps TEXT NOT NULL, record BLOB);

CREATE TABLE proof_logs (
    defect_id TEXT PRIMARY KEY,
    text BLOB NOT NULL,
    seconds REAL NOT NULL,
    install_seconds REAL NOT NULL
);

INSERT INTO run_tables
SELECT defect_id, '{}', table_of_trials(p.record, k.record)
FROM proofs p JOIN kept k USING (defect_id)
WHERE p.proved;
