"""Functions that the scripts in migrations/ call. Each reads one old format and writes the next."""

import json
import zlib
from typing import Any

from builder._records import digest


def table_of_trials(proof_record: bytes, defect_record: bytes) -> bytes | None:
    """Each trial of a first-format proof becomes a mutant, with a run for each test."""
    proof, defect = json.loads(proof_record), json.loads(defect_record)
    sites = [defect, *defect["other_sites"]]
    fixed, faulty = ([site[side] for site in sites] for side in ("after", "before"))
    files = proof.get("test_files") or [""]
    scenarios = {}
    for case in proof.get("fail_to_pass", []):
        home = case["test"].partition("::")[0]
        path = home if home in files else files[0]
        scenarios[case["test"]] = {"kind": "test", "path": path, "test": case["test"]}
    mutants, runs = {}, []
    for trial in proof.get("trials", []):
        if len(version := trial["version"]) != len(sites):
            continue
        origin = "fix" if version == fixed else "bug" if version == faulty else "edited fix"
        replacements = [
            {
                "path": s["after_path"],
                "start_line": s["after_start_line"],
                "old": s["after"],
                "new": t,
            }
            for s, t in zip(sites, version, strict=True)
            if t != s["after"]
        ]
        mutant = digest(replacements)
        mutants[mutant] = {"origin": origin, "replacements": replacements}
        for test, scenario in scenarios.items():
            ids = {"mutant": mutant, "scenario": digest("test", scenario["path"], test, "", "")}
            runs.append({"environment": "", **ids, "outcome": _outcome(trial, test)})
    if not {"fix", "bug"} <= {mutant["origin"] for mutant in mutants.values()}:
        return None
    table = {"mutants": [*mutants.values()], "scenarios": [*scenarios.values()], "runs": runs}
    return zlib.compress(json.dumps({"schema_version": 1, **table}).encode())


def _outcome(trial: dict[str, Any], test: str) -> dict[str, str]:
    for result in trial.get("results", []):
        if result["test"] == test:
            status = "passed" if result["passed"] else "failed"
            return {"status": status, "text": result.get("failure", "")}
    return {"status": "broken" if trial["status"] == "broken" else "unknown"}
