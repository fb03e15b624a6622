import ast

from builder._questions import slips_in
from builder._syntax.lines import apply_edits

CODE = """\
def label(self, name, width):
    text = name.upper()
    if width > 0 and self.is_padded():
        text = text.ljust(width + 1)
    if not text:
        raise ValueError("The name is empty")
    return text"""


def slipped():
    return ["\n".join(apply_edits(CODE.split("\n"), slip.edits)) for slip in slips_in(CODE)]


def test_every_slip_is_other_code_that_compiles():
    assert ast.dump(ast.parse(CODE)) not in {ast.dump(ast.parse(text)) for text in slipped()}
    assert CODE.replace("> 0", ">= 0") in slipped()
    assert CODE.replace("width > 0 and ", "") in slipped()


def test_no_slip_leaves_a_method_uncalled():
    assert not [text for text in slipped() if "upper\n" in text or "is_padded:" in text]
