import pytest
from click.testing import CliRunner

from builder._cli import main
from builder._files import write_records
from builder._records.reports import Report


@pytest.fixture(scope="session")
def make_store():
    def make(folder, items, defects=()):
        write_records(folder / "items.jsonl", items)
        write_records(folder / "defects.jsonl", defects)
        kept = len({item.group for item in items})
        report = Report(
            seed=0,
            commits=kept + 900,
            kept=kept,
            dropped={"not_a_fix": 800, "merge": 100},
            defects_by_language={},
            defects_with_items=kept,
            items=len(items),
            items_by_task={},
            repositories=(),
            failed=(),
        )
        write_records(folder / "report.json", [report])
        return folder

    return make


@pytest.fixture(scope="session")
def report():
    def run(*arguments):
        return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)

    return run
