import re
from pathlib import Path

from builder import _limits


def test_the_manual_states_the_limits_in_force():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    stated = dict(re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", page, re.MULTILINE))
    assert "FILE_BYTES" in stated
    assert stated == {name: f"{getattr(_limits, name):,}" for name in stated}
