from tests.support.commits import MemoryHistory

WAIT = """\
function wait(stream, state) {
  const { NAME } = state
  stream.setTimeout(NAME)
}
"""


def test_taking_another_field_in_shorthand_is_no_renaming():
    before, after = ({"a.js": WAIT.replace("NAME", name)} for name in ("bodyLimit", "headLimit"))
    [site] = MemoryHistory(before, after).isolate().defect.sites
    assert site.lines[0] == 2
    assert "const { headLimit } = state" in site.edits[0].added[0]
