import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._records import Edit, digest
from builder._release import sensitive
from builder._release.fingerprints import fingerprints
from builder._release.shingles import shingles, tokens
from tests.support.releases import unlike_defect

DEFECTS = [unlike_defect(number) for number in range(40)]
KNOWN = DEFECTS[0]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"abcd+-(),1"]), max_size=40), st.permutations("wxyz"))
def test_shingles_see_through_layout_and_names(words, names):
    renamed = "\n  ".join(words).translate(str.maketrans("abcd", "".join(names)))
    assert shingles(tokens(renamed)).tolist() == shingles(words).tolist()


def test_shingles_tell_one_variable_from_another():
    assert shingles(tokens("a + b * a"), 5) != shingles(tokens("a + b * b"), 5)


def test_unrelated_defects_share_no_fingerprint():
    marks = [mark for defect in DEFECTS for mark in fingerprints(defect)]
    assert len(marks) == len(set(marks))


def test_two_bugs_in_one_function_are_two_defects():
    edits = (Edit(6, 7, ("    return a - c",)),)
    other = unlike_defect(99, symbol=KNOWN.symbol, before=KNOWN.after, edits=edits)
    assert not fingerprints(other) & fingerprints(KNOWN)


def test_a_backport_to_a_very_different_function_is_the_same_defect():
    before = "\n".join(["def price_0(order):", KNOWN.before.split("\n")[3], "    yield c"])
    edits = (Edit(1, 2, KNOWN.edits[0].added),)
    backport = unlike_defect(99, symbol="Old.price_0", before=before, edits=edits)
    assert fingerprints(backport) & fingerprints(KNOWN)


def test_fingerprints_keep_the_values_that_published_manifests_rely_on():
    assert digest(sorted(fingerprints(KNOWN))) == "8ad56a818706610da338"


@pytest.mark.parametrize(
    ("line", "finding"),
    [
        ("-----BEGIN RSA " + "PRIVATE KEY-----", "secret"),
        ("connect('postgres://admin:" + "Zx81kq0Lm@db.internal/shop')", "secret"),
        ('API_KEY = "' + "9fQ2" * 6 + '"', "secret"),
        ("login(hf_" + "aB" * 17 + ")", "secret"),
        ("# Reported by kim.lee@mailbox.org", "personal_data"),
        ("open('/Users/kimlee/notes.txt')", "personal_data"),
        ("send('kim@example.com', 'lee@mail.test')", ""),
        ("clone('git@github.com:team/one.git')", ""),
        ("product = left@right.transpose()", ""),
        ("install('left-pad@1.3.0', 'logo@2x.png')", ""),
        ("open('/home/user/notes.txt')", ""),
        ('token = "closing_square_bracket"', ""),
    ],
)
def test_secrets_and_people_are_told_from_ordinary_code(line, finding):
    assert sensitive(["first = 1", line]) == finding
