"""Python tests, for pytest and unittest."""

import ast
import keyword
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from textwrap import indent

from builder._scenarios.dialects.base import Case, Dialect, Holes, Import, Read
from builder._syntax.tree import Node

_ASSERTS = re.compile(r"(?:self\.|\w+\.testing\.)?assert(?!_called|_not_called|_has_calls)\w+")
_EXPECTS = re.compile(r"raises|warns|assertRaises|assertWarns|deprecated_call")
_SET_UPS = ("setUpClass", "setup_class", "setUp", "setup_method", "setup", "setup_function")
_STANDARD = sys.stdlib_module_names | {"typing_extensions"}
_DEFINITIONS = ("function_definition", "class_definition")


class Python(Dialect):
    FUNCTIONS = frozenset({"function_definition", "lambda"})
    CLASSES = frozenset({"class_definition"})
    LISTS = frozenset({"list", "tuple", "expression_list"})
    PAIRS = frozenset({"keyword_argument", "pair"})
    TEST_TOOLS = re.compile(
        r"(?:pytest|unittest|mock|hypothesis|freezegun|time_machine|pathlib|shutil|subprocess)\b"
    )
    UNSTEADY = re.compile(
        r"\.(?:now|utcnow|today|getcwd|getenv|urandom)\(|\buuid[14]\(|(?<![\w.])open\("
        r"|\b__file__\b"
    )
    UNSTEADY_MODULES = frozenset({"time", "random", "secrets", "locale", "tempfile", "platform"})
    TRUTHS = ("True", "False")
    RESERVED = frozenset(keyword.kwlist)
    DRIVER = "driver.py"
    ASSIGNMENT = "{} = {}"
    HOLDS = "show({1} in {0})"
    PRINTED = "repr({})"
    SAME = EQUAL = "show({} == {})"

    def string(self, node: Node) -> str | None:
        if node.type not in ("string", "concatenated_string"):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(f"({node.text})")
        except (SyntaxError, ValueError):
            return None
        return value if isinstance(value, str) else None

    def text_shown(self, shown: str) -> str | None:
        if not shown.startswith(("'", '"')):
            return None
        return shown[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")

    def other(self, name: str) -> str:
        return f"other_{name}"

    def quoted(self, value: str) -> str:
        text = repr(value)
        return text if '"' in value or "'" in value else f'"{text[1:-1]}"'

    def joined(self, parts: Sequence[tuple[str, bool]]) -> str:
        marked = "".join(
            f"{{{text}}}" if is_name else text.replace("{", "{{").replace("}", "}}")
            for text, is_name in parts
        )
        return "f" + self.quoted(marked)

    def rewritten(self, node: Node) -> str | None:
        if node.type == "attribute" and node.operands[0].text in ("self", "cls"):
            return node.operands[-1].text if _is_test_class(_class_around(node)) else None
        if node.type == "parameters" and _is_test_class(_class_around(node)):
            names = [each.text for each in node.operands if each.text not in ("self", "cls")]
            return f"({', '.join(names)})"
        if node.type == "call" and node.operands[0].text.endswith("dedent"):
            values = [self.string(each) for each in node.operands[-1].operands]
            return self.quoted(self.dedented(values[0])) if values and values[0] else None
        return None

    def defined(self, statement: Node) -> str:
        node = _undecorated(statement)
        return node.operands[0].text if node.type in _DEFINITIONS else ""

    def imports(self, statement: Node) -> list[Import]:
        if statement.type not in ("import_statement", "import_from_statement"):
            return []
        found = []
        is_from = statement.type == "import_from_statement"
        for node in statement.operands[is_from:]:
            original, _, alias = (item := " ".join(node.text.split())).partition(" as ")
            name = alias or original.partition(".")[0]
            if is_from:
                module = statement.operands[0].text
                found.append(Import(name, module, f"from {module} import ", item, "", original))
            else:
                found.append(Import(name, original, f"import {item}"))
        return found

    def resolve(self, entry: Import, path: str, read: Read) -> list[str] | None:
        module = entry.module.lstrip(".")
        folders = path.split("/")[:-1]
        if dots := len(entry.module) - len(module):
            roots = ["/".join(folders[: len(folders) - dots + 1])]
        elif module.partition(".")[0] in _STANDARD:
            return []
        else:
            roots = ["src", "lib", *("/".join(folders[:n]) for n in range(len(folders) + 1))]
        stems = [posixpath.join(root, *filter(None, module.split("."))) for root in roots]
        stems += [posixpath.join(stem, entry.original) for stem in stems if entry.original]
        paths = (stem + ending for stem in stems for ending in (".py", "/__init__.py"))
        return [each for each in dict.fromkeys(paths) if read(each) is not None] or None

    def subjects(self, node: Node) -> list[list[str]] | None:
        if node.type == "assert_statement":
            return self._shown(_compared(node.operands[0]))
        if node.type == "with_statement" and _EXPECTS.search(node.operands[0].text):
            return [self._ending_in_show(node.operands[-1].operands)]
        call = node.operands[0] if node.type == "expression_statement" and node.operands else node
        if call is node or call.type != "call":
            return None
        name, given = call.operands[0].text, call.operands[-1].operands
        if _EXPECTS.search(name) and len(given) > 1 + ("Regex" in name):
            function, *rest = given[1 + ("Regex" in name) :]
            if function.type == "lambda":
                return self._shown(function.operands[-1:])
            return [[f"show({self.expression(function)}({', '.join(map(self.expression, rest))}))"]]
        if _ASSERTS.fullmatch(name):
            plain = [each for each in given[:2] if each.type != "keyword_argument"]
            return self._shown([part for each in plain for part in _compared(each)])
        return None

    def _shown(self, nodes: Sequence[Node]) -> list[list[str]]:
        return [[f"show({self.expression(node)})"] for node in nodes if node.find("name")]

    def _ending_in_show(self, statements: Sequence[Node]) -> list[str]:
        if not statements:
            return []
        last = statements[-1]
        if last.type == "expression_statement" and not last.operands[0].has("assignment"):
            return [*map(self.source, statements[:-1]), f"show({self.expression(last)})"]
        target = last.part("assignment.target")
        return [*map(self.source, statements), f"show({self.source(target)})" if target else ""]

    def cases(self, parent: Node, child: Node) -> list[Case]:
        if parent.type == "for_statement" and child.type == "block":
            target, iterable = parent.operands[:2]
            names = target.operands if target.type.endswith(("_list", "_pattern")) else [target]
            if (rows := self.rows(iterable)) is not None:
                return [self._case([name.text for name in names], row) for row in rows]
            callee = iterable.operands[0] if iterable.type == "call" else iterable
            table = self.lookup(callee.operands[0]) if callee.text.endswith(".items") else None
            if table and table.type == "dictionary":
                return [self._case([name.text for name in names], row) for row in table.operands]
            if callee.text == "range":
                bounds = [each.text for each in iterable.operands[-1].operands]
                start = int(bounds[0]) if len(bounds) > 1 and bounds[0].isdecimal() else 0
                return [Case((f"{target.text} = {start + n}",)) for n in (0, 3)]
            turns = (f"{target.text} = list({self.expression(iterable)})[{n}]" for n in (0, -1))
            return [Case((turn,)) for turn in turns]
        if parent.type == "decorated_definition":
            tables = list(filter(None, map(self._table, parent.operands[:-1])))
            return [
                Case(sum((case.statements for case in cases), ()), cases[0].row)
                for cases in product(*tables[:1], *(table[:2] for table in tables[1:]))
                if cases
            ]
        return []

    def _table(self, decorator: Node) -> list[Case]:
        call = decorator.operands[0]
        if call.type != "call" or not call.operands[0].text.endswith("parametrize"):
            return []
        given = call.operands[-1].operands
        if len(given) < 2:
            return []
        names = re.findall(r"\w+", given[0].text)
        return [self._case(names, row) for row in self.rows(given[1]) or ()]

    def _case(self, names: Sequence[str], row: Node) -> Case:
        values = [row]
        if row.type == "call" and row.operands[0].text.endswith("param"):
            values = [each for each in row.operands[-1].operands if each.type not in self.PAIRS]
        elif len(names) > 1 and row.type in self.LISTS | self.PAIRS:
            values = row.operands
        if len(values) != len(names):
            return Case((f"{', '.join(names)} = {self.expression(row)}",), row)
        pairs = zip(names, map(self.expression, values), strict=True)
        return Case(tuple(f"{name} = {value}" for name, value in pairs), row)

    def set_up(self, parent: Node, child: Node, shared: Sequence[Node]) -> list[str]:
        if parent.type == "function_definition":
            return list(self._fixtures(parent, shared, seen=set()))
        if parent.type == "with_statement":
            items = [each for each in parent.operands[0].walk() if each.type == "as_pattern"]
            return [f"{n.operands[-1].text} = {self.expression(n.operands[0])}" for n in items]
        if parent.type not in ("module", "block"):
            return []
        is_class = parent.parent is not None and parent.parent.type == "class_definition"
        if parent.type == "block" and not is_class:
            return [self.source(each) for each in parent.operands if each.end <= child.start]
        members = [*self._inherited(parent), *parent.operands] if is_class else parent.operands
        others = [each for each in members if not _is_test(each, self.defined(each))]
        hooks = [each for name in _SET_UPS for each in others if self.defined(each) == name]
        hooks += [each for each in others if "autouse=True" in _decorators(each)]
        plain = [each for each in others if each not in hooks and not _is_fixture(each)]
        statements = [self.source(_undecorated(each) if is_class else each) for each in plain]
        return statements + [text for hook in hooks for text in self._body(hook, "")]

    def _inherited(self, block: Node) -> list[Node]:
        *_, root = block.ancestors()
        bases = re.findall(r"\w+", block.parent.operands[-2].text) if block.parent else []
        found = [each for each in root.operands if each.end <= block.start]
        found = [_undecorated(each) for each in found if self.defined(each) in bases]
        return [member for each in found for member in each.operands[-1].operands]

    def _fixtures(self, function: Node, shared: Sequence[Node], seen: set[str]) -> Iterator[str]:
        homes = [*function.ancestors(), *shared]
        fixtures = [each for home in homes for each in home.operands if _is_fixture(each)]
        for name in _parameters(function):
            fixture = next((each for each in fixtures if self.defined(each) == name), None)
            if fixture and name not in seen:
                seen.add(name)
                yield from self._fixtures(_undecorated(fixture), shared, seen)
                yield from self._body(fixture, name)

    def _body(self, hook: Node, name: str) -> Iterator[str]:
        """A hook's or a fixture's statements, up to where it hands over its value."""
        values = [each for each in hook.walk() if each.type == "keyword_argument"]
        rows = [self.rows(each.operands[-1]) for each in values if each.text.startswith("params")]
        first = self.expression(rows[0][0]) if rows and rows[0] else "request.param"
        for statement in _undecorated(hook).operands[-1].operands:
            text = self.source(statement).replace("request.param", first)
            if ending := re.match(r"(?:return|yield)\b *", text):
                yield from [f"{name} = {text[ending.end() :]}"] if name else []
                return
            yield text

    def arguments(self, function: Node, call: Node) -> list[str]:
        given = call.operands[-1].operands
        plain = iter([each for each in given if each.type != "keyword_argument"])
        named = {each.operands[0].text: each for each in given if each.type == "keyword_argument"}
        statements = []
        for node in _parameter_nodes(function):
            name = next(each.text for each in node.walk() if each.has("name"))
            if node.text.startswith("**"):
                value = f"dict({', '.join(map(self.expression, named.values()))})"
            elif node.text.startswith("*"):
                value = f"[{', '.join(map(self.expression, plain))}]"
            elif name in named:
                value = self.expression(named.pop(name).operands[-1])
            else:
                value = self.expression(next(plain, None) or (node.operands or [node])[-1])
            statements.append(f"{name} = {value}")
        return statements

    def compiles(self, statements: Node) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(self.function("_", (), statements.source), "", "exec")
        except (SyntaxError, ValueError):
            return False
        return True

    def shared_files(self, path: str) -> list[str]:
        folders = path.split("/")[:-1]
        return ["/".join([*folders[:n], "conftest.py"]) for n in range(len(folders), -1, -1)]

    def function(self, name: str, parameters: Sequence[str], body: str) -> str:
        return f"def {name}({', '.join(parameters)}):\n{indent(body, '    ')}"

    def job(self, holes: Holes, call: str, template: int) -> str:
        columns = ", ".join(f"[{', '.join(values)}]" for _, values in holes)
        return f"(lambda {', '.join(name for name, _ in holes)}: {call}, [{columns}], {template})"

    def module(self, head: str, tasks: Mapping[str, tuple[Sequence[str], str]]) -> str:
        lines = [self.driver, head]
        for name, (jobs, settings) in tasks.items():
            table = "[\n" + ",\n".join(jobs) + "\n]"
            lines.append(f"builder_scenario({name!r}, lambda: _drive({table}, {settings!r}))")
        return "\n".join(lines) + "\n"

    def parametrised(self, name: str, holes: Holes, body: str) -> str:
        marks = (f'@pytest.mark.parametrize("{n}", [{", ".join(values)}])' for n, values in holes)
        return "\n".join([*marks, self.function(f"test_{name}", [n for n, _ in holes], body)])


def _compared(node: Node) -> list[Node]:
    """The operands of a test such as `not a == b`, which tell more than its truth does."""
    node = node.bare
    if node.type in ("comparison_operator", "not_operator", "boolean_operator"):
        return [part for each in node.operands for part in _compared(each)]
    if node.type == "call" and node.operands[0].text == "isinstance":
        return node.operands[-1].operands[:1]
    if node.type == "call" and node.operands[0].text == "len":
        return [*node.operands[-1].operands[:1], node]
    return [node]


def _undecorated(node: Node) -> Node:
    return node.operands[-1] if node.type == "decorated_definition" else node


def _decorators(node: Node) -> str:
    return node.source[node.start : _undecorated(node).start]


def _is_fixture(node: Node) -> bool:
    return "fixture" in _decorators(node)


def _class_around(node: Node) -> Node | None:
    return next((each for each in node.ancestors() if each.type == "class_definition"), None)


def _is_test_class(node: Node | None) -> bool:
    if node is None or node.type != "class_definition":
        return False
    return "Test" in node.source[node.start : node.operands[-1].start] or "def test" in node.text


def _is_test(node: Node, name: str) -> bool:
    return name.startswith("test") or _is_test_class(_undecorated(node))


def _parameter_nodes(function: Node) -> list[Node]:
    nodes = next(each.operands for each in function.operands if each.type == "parameters")
    return [each for each in nodes if each.find("name") and each.text not in ("self", "cls")]


def _parameters(function: Node) -> list[str]:
    return [each.find("name")[0].text for each in _parameter_nodes(function)]
