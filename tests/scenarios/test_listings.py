import re
from textwrap import dedent

import pytest

from builder._scenarios import Change, Version
from builder._scenarios.dialects import dialect_of
from builder._scenarios.listings import UnfairError
from builder._scenarios.templates import Template


def listing(files, path, statement):
    """The lines that end in a + sign ran. The fix turns `wrong` into `right` in the last file."""
    files = {name: dedent(text).lstrip("\n").split("\n") for name, text in files.items()}
    reached = {
        name: [n for n, line in enumerate(lines, 1) if line.endswith("  +")]
        for name, lines in files.items()
    }
    bug = {name: "\n".join(x.removesuffix("  +") for x in lines) for name, lines in files.items()}
    fix = {name: text.replace("wrong", "right") for name, text in bug.items()}
    dialect = dialect_of(path)
    imports = tuple(dialect.imports(dialect.parse(statement).operands[0]))
    change = Change(Version(bug.get), Version(fix.get), {[*files][-1]: []})
    return change.listing(Template(dialect, imports, "show(cut(1))", {}), path, reached, reached)


def test_what_ran_is_shown_with_the_tables_that_it_names():
    files = {
        "shop/marks.py": """
            def pairs(text):
                return dict(zip(text, text[1:]))

            MARKS = pairs("()")
            MARKS["<"] = ">"
            OTHERS = {}
        """,
        "shop/__init__.py": '''
            import yaml
            from .marks import MARKS

            class Knife:
                """Cuts."""
                depth = 2

                def idle(self):
                    return yaml.load(self)

                def close(self, mark):
                    if not mark:  +
                        return yaml.NOTHING
                    # Look it up.
                    return MARKS[mark], "wrong"  +
        ''',
    }
    code, patch = listing(files, "test_a.py", "from shop import Knife as cut")
    assert code == {
        "shop/__init__.py": "from .marks import MARKS\n\nclass Knife:\n    depth = 2\n\n"
        "    def close(self, mark):\n        if not mark:\n            return yaml.NOTHING\n"
        '        return MARKS[mark], "wrong"',
        "shop/marks.py": "def pairs(text):\n    return dict(zip(text, text[1:]))\n"
        'MARKS = pairs("()")\nMARKS["<"] = ">"',
    }
    assert patch.endswith(
        '-        return MARKS[mark], "wrong"\n+        return MARKS[mark], "right"'
    )


def test_a_cached_function_is_shown_though_it_did_not_run():
    text = """
        from functools import cache

        def build(size):
            return [0] * size

        @cache
        def table(size):
            return build(size)

        @cache
        def idle():
            return 0

        def cut(size):
            return table(size), "wrong"  +
    """
    code, _ = listing({"shop.py": text}, "test_a.py", "from shop import cut")
    assert re.findall(r"def (\w+)", code["shop.py"]) == ["build", "table", "cut"]


def test_only_the_exports_that_are_used_are_followed():
    files = {
        "package.json": '{"dependencies": {"chalk": "5"}}',
        "marks.js": """
            const OPEN = '(';
            const RED = require('chalk').red('!');
            module.exports = { OPEN, RED };
        """,
        "cut.js": """
            const marks = require('./marks');
            exports.idle = function () {
              return marks.RED;
            };
            exports.cut = function (text) {
              return text.split(marks.OPEN, 'wrong');  +
            };
        """,
    }
    code, _ = listing(files, "a.test.js", "const { cut } = require('./cut');")
    assert code["marks.js"] == "const OPEN = '(';\nmodule.exports = { OPEN, RED };"
    assert "idle" not in code["cut.js"]


@pytest.mark.parametrize(
    ("path", "head", "value", "reason"),
    [
        ("a.py", "import yaml", "yaml.load(n)", "yaml, which is not the project's"),
        ("a.py", "try:\n import yaml\nexcept ImportError:\n yaml = 0", "yaml", "not the project's"),
        ("a.py", "from random import choice", "choice(n)", "chance"),
        ("a.py", "from datetime import date", "date.today()", "clock"),
        ("a.js", "const { red } = require('chalk');", "red(n)", "not the project's"),
        ("a.js", "", "new Date().getDay()", "clock"),
        ("a.js", "", "n.localeCompare('a')", "locale"),
    ],
)
def test_what_no_reader_could_work_out_is_refused(path, head, value, reason):
    function = (
        "def cut(n):\n return {}, 'wrong'  +"
        if path == "a.py"
        else "function cut(n) {{\n return {}, 'wrong'  +\n}}"
    )
    files = {
        "package.json": '{"dependencies": {"chalk": "5"}}',
        path: f"{head}\n{function.format(value)}\n",
    }
    with pytest.raises(UnfairError, match=reason):
        listing(files, f"test_{path}", "unused")
