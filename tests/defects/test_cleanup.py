from builder._syntax.lines import apply_edits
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


WRAP = """\
def wrap(texts, is_raw):
    for text in texts:
        if is_raw:
            parts = [text]
        else:
            offsets = breaks(text)
            parts = divide(text, offsets)
        emit(parts)
"""


def test_the_edits_keep_the_indentation_that_the_code_needs():
    old = WRAP[WRAP.index("            parts = [") : WRAP.index("        emit")]
    new = "            keep(text)\n            continue\n        offsets = breaks(text)\n"
    after = WRAP.replace(old, new + "        parts = divide(text, offsets)\n")
    [site] = MemoryHistory({"a.py": WRAP}, {"a.py": after}).isolate().defect.sites
    assert apply_edits(site.before.split("\n"), site.edits) == after.split("\n")[:-1]
