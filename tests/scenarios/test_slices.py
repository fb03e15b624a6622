from textwrap import dedent

import pytest

from builder._records import RegressionTest
from builder._scenarios.dialects import dialect_of
from builder._scenarios.slices import slices
from builder._scenarios.templates import Template


def sliced(path, text, others=None):
    """The scenarios of a file, of which the fix added the lines that end in a + sign."""
    marked = dedent(text).strip("\n").split("\n")
    source = "\n".join(line.removesuffix("  +") for line in marked)
    added = [line.removesuffix("  +") for line in marked if line.endswith("  +")]
    test = RegressionTest(path=path, name="t", text="\n".join(added), added=(*range(len(added)),))
    dialect, files = dialect_of(path), {path: source} | (others or {})
    found = slices(dialect, [test], files.get)
    return [Template(dialect, each.imports, each.body, {}).original.text for each in found]


def test_an_assertion_keeps_only_the_set_up_that_it_needs():
    assert sliced(
        "test_a.py",
        """
        import os
        from shop import Cart, price, tax

        def test_total():
            other = Cart()
            cart = Cart()  # empty
            line = cart.add("tea")
            other.add("jam")
            line.double()
            assert price(other) == 2
            expected = 6
            assert price(cart) == expected  +
        """,
    ) == [
        'from shop import Cart, price\n\ncart = Cart()\nline = cart.add("tea")\nline.double()\n'
        "show(price(cart))"
    ]


def test_the_new_row_of_a_parametrised_test_meets_its_fixtures():
    conftest = dedent("""
        import pytest
        from shop import Cart

        @pytest.fixture
        def size():
            return 3

        @pytest.fixture
        def cart(size):
            made = Cart(size)
            yield made
            made.close()
        """)
    assert sliced(
        "tests/test_a.py",
        """
        import pytest

        @pytest.mark.parametrize("name, total", [
            ("tea", 1),
            pytest.param("", 0, id="empty"),  +
        ])
        def test_add(cart, name, total):
            assert cart.add(name) == total
        """,
        {"conftest.py": conftest},
    ) == [
        'from shop import Cart\n\nname = ""\nsize = 3\nmade = Cart(size)\ncart = made\n'
        "show(cart.add(name))"
    ]


def test_a_test_class_is_flattened_and_its_helper_loses_the_expected_value():
    assert sliced(
        "test_a.py",
        '''
        from textwrap import dedent
        from unittest import TestCase
        from shop import Cart

        class Base(TestCase):
            def setUp(self):
                self.cart = Cart()

        class CartTest(Base):
            def check(self, text, expected, strict=True):
                self.assertEqual(self.cart.read(text, strict), expected)

            def test_lines(self):
                self.check(dedent("""  +
                    tea  +
                    jam  +
                    """), ["tea", "jam"])  +
        ''',
    ) == [
        'from shop import Cart\n\ncart = Cart()\ntext = "tea\\njam\\n"\nstrict = True\n'
        "show(cart.read(text, strict))"
    ]


@pytest.mark.parametrize(
    "assertion",
    [
        "with pytest.raises(ValueError): price(-1)",
        "self.assertRaises(ValueError, price, -1)",
        "self.assertRaisesRegex(ValueError, 'low', lambda: price(-1))",
        "assert not price(-1), 'why'",
        "assert isinstance(price(-1), int)",
        "self.assertEqual(0, price(-1))",
    ],
)
def test_each_python_assertion_shows_its_subject(assertion):
    text = f"import pytest\nfrom shop import price\ndef test_a():\n    {assertion}  +"
    assert sliced("test_a.py", text) == ["from shop import price\n\nshow(price(-1))"]


@pytest.mark.parametrize(
    "assertion",
    [
        "expect(price(-1)).not.toBe(0)",
        "expect(() => price(-1)).toThrow(/low/)",
        "assert.throws(function () { price(-1); }, TypeError)",
        "t.assert.equal(price(-1), 0)",
        "st.deepEqual(price(-1), [], 'why')",
        "price(-1).should.equal(0)",
        "assert(!price(-1))",
    ],
)
def test_each_javascript_assertion_shows_its_subject(assertion):
    text = f"const {{ price, tax }} = require('..');\nit('a', (t) => {{\n  {assertion};  +\n}});"
    assert sliced("a.test.js", text) == ["const { price } = require('..');\n\nshow(price(-1));"]


def test_hooks_and_rows_of_a_typescript_suite():
    assert sliced(
        "a.test.ts",
        """
        import { expect, it } from 'vitest'
        import Cart, { tax, type Line } from '../src'

        describe('cart', () => {
          let cart: Cart
          beforeEach(() => { cart = new Cart(3) })
          it('is unrelated', () => { cart.add('jam') })
          it.each([
            { name: 'tea', total: 1 },
            { name: "it's", total: 0 },  +
          ])('adds $name', ({ name, total }) => {
            expect(cart.add(name as string)).toBe(total)
          })
        })
        """,
    ) == [
        "import Cart from '../src';\n\nlet cart: Cart\ncart = new Cart(3)\n"
        'const name = "it\'s";\nshow(cart.add(name as string));'
    ]


@pytest.mark.parametrize(
    "statement",
    ["price(mock.Mock())", "price(__file__)", "price(random.random())", "price(date.today())"],
)
def test_a_test_that_needs_its_surroundings_gives_nothing(statement):
    head = "import random\nfrom unittest import mock\nfrom shop import date, price"
    assert not sliced("test_a.py", f"{head}\ndef test_a():\n    assert {statement} == 1  +")


def test_a_loop_over_a_table_gives_its_rows():
    python = """
        from shop import price
        def test_a():
            cases = {"tea": 1}
            for name, total in cases.items():
                for count in range(2, 9):
                    assert price(name, count) == total  +
        """
    assert sliced("test_a.py", python)[0].endswith(
        '\nname = "tea"\ncount = 2\nshow(price(name, count))'
    )
    script = """
        const price = require('..');
        for (const [name, total] of Object.entries({ 'tea': 1 })) {
          it(name, () => expect(price(name)).toBe(total));  +
        }
        """
    assert sliced("a.test.js", script)[0].endswith("\n\nconst name = 'tea';\nshow(price(name));")
