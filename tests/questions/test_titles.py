import pytest

from builder._questions import listings
from builder._records import RegressionTest
from tests.support.questions import mined

CODE = """
def total(basket, coupon, region):
    cost = sum(basket.prices)
    if coupon.kind == "half":
        cost = cost / 2
    fee = region.fee
    weight = basket.weight
    log = basket.log
    log.append(cost)
    return cost + fee * weight
"""
FIX = ("region.fee", "region.postage")


def listing(path, name, text):
    test = RegressionTest(path=path, name=name, text=text, added=(), is_whole=True)
    return listings.test_listing(mined(CODE, *FIX)[0], test).split("\n", 1)[1].removesuffix("\n```")


@pytest.mark.parametrize(
    ("path", "name", "text", "title", "plain"),
    [
        ("t.py", "T.test_postage", "def {}(self):\n    assert f(1)", "test_postage", "test_case"),
        ("t.go", "TestFees", "func {}(t *testing.T) {{\n\tf(1)\n}}", "TestFees", "TestCase"),
        ("t.java", "T.addsFee", "@Test\nvoid {}() {{\n  f(1);\n}}", "addsFee", "testCase"),
        ("t.cc", "NoPostage", "TEST(Shop, {}) {{\n  f(1);\n}}", "NoPostage", "TestCase"),
        ("t.js", "adds a fee", "it('{}', () => {{\n  f('fee')\n}})", "adds a fee", "works"),
        ("t.rb", "adds postage", 'it "{}" do\n  f(1)\nend', "adds postage", "works"),
        ("t.rs", "tests::total", "fn {}() {{\n    total(1);\n}}", "total", "test_case"),
    ],
)
def test_a_title_that_echoes_the_fix_is_taken_away(path, name, text, title, plain):
    assert listing(path, name, text.format(title)) == text.format(plain)


def test_any_other_title_stays():
    text = "def test_abroad():\n    assert total(basket) == 3"
    assert listing("t.py", "test_abroad", text) == text
