"""JavaScript and TypeScript tests, in the styles of Jest, Mocha, tape and Node's own runner."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from textwrap import indent

from builder._scenarios.dialects.base import Case, Dialect, Holes, Import, Read
from builder._syntax.tree import Node

_CHECKS = (
    r"(?:(?:not)?(?:[dD]eep|[sS]trict|[lL]oose)*(?:[eE]quals?|[sS]ame)|ok|notOk|is|not|true|false"
    r"|match|throws|doesNotThrow|truthy|falsy)"
)
_ASSERTS = re.compile(
    rf"(?:\w+\.)?assert\w*(?:\.\w+)*|(?:\w{{0,2}}t\d?|test)\.{_CHECKS}"
    r"|(?:deep|strict|deepStrict)Equal|equal|ok|throws"
)
_HOOK = re.compile(r"(?:\w+\.)?(?:before|beforeEach|beforeAll)\(")
_TEST = re.compile(r"(?:await )?(?:\w+\.)?(?:describe|suite|context|it|test|specify|after\w*)\b")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_LETTERS = dict(zip("nrtbfv0\n", [*"\n\r\t\b\f\v\0", ""], strict=True))
_ENDINGS = ("", ".ts", ".js", ".tsx", ".mjs", ".cjs", "/index.ts", "/index.js")
_REQUIRE = re.compile(r"""require\(\s*['"]([^'"]+)['"]\s*\)(?:\.(\w+))?""")
_RESERVED = """arguments await break case catch class const continue debugger default delete do else
enum eval export extends false finally for function if implements import in instanceof interface let
new null package private protected public return static super switch this throw true try typeof var
void while with yield"""
_CALLBACKS = frozenset({"arrow_function", "function_expression"})


class JavaScript(Dialect):
    FUNCTIONS = _CALLBACKS | {
        "function_declaration",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
    CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
    LISTS = frozenset({"array"})
    PAIRS = frozenset({"pair"})
    TEST_TOOLS = re.compile(r"(?:node:)?(?:test|assert|vitest|@jest|chai|sinon|tape?|ava)(?:/|$)")
    UNSTEADY = re.compile(
        r"\bDate\.now\(|\bnew Date\(\)|\bMath\.random\b|\bperformance\.now\b|\bprocess\.hrtime\b"
        r"|\btoLocale\w+\(|\blocaleCompare\(|\bIntl\.|\bgetTimezoneOffset\(|\brandom(?:UUID|Bytes)"
        r"|\b__dirname\b|\bimport\.meta\b"
    )
    UNSTEADY_MODULES = frozenset({"fs", "fs/promises", "os", "crypto", "perf_hooks"})
    TRUTHS = ("true", "false")
    RESERVED = frozenset(_RESERVED.split())
    DRIVER = "driver.js"
    ASSIGNMENT = "const {} = {};"
    HOLDS = "show({}.includes({}));"
    SAME = "show({} === {});"
    EQUAL = "show(isDeepStrictEqual({}, {}));"

    def string(self, node: Node) -> str | None:
        if node.type not in ("string", "template_string") or node.children or not node.named:
            return None
        is_tagged = node.parent is not None and node.parent.has("call")
        return None if is_tagged else _unescaped(node.text[1:-1])

    def text_shown(self, shown: str) -> str | None:
        return _unescaped(shown[1:-1]) if shown.startswith(("'", '"', "`")) else None

    def other(self, name: str) -> str:
        return f"other{name[0].upper()}{name[1:]}"

    def quoted(self, value: str) -> str:
        quote = '"' if "'" in value and '"' not in value else "'"
        return quote + _escaped(value).replace(quote, "\\" + quote) + quote

    def joined(self, parts: Sequence[tuple[str, bool]]) -> str:
        marked = (
            f"${{{text}}}" if is_name else re.sub(r"`|\$(?=\{)", r"\\\g<0>", _escaped(text))
            for text, is_name in parts
        )
        return f"`{''.join(marked)}`"

    def rewritten(self, node: Node) -> str | None:
        if node.type != "call_expression" or len(node.operands) != 2:
            return None
        tag, text = node.operands
        if text.type != "template_string":
            return None
        if tag.text == "String.raw" and not text.children:
            return self.quoted(text.text[1:-1])
        # A tag on a text that starts on a line of its own is there to take off its margin.
        if text.text.startswith("`\n") and not text.children:
            return self.quoted(self.dedented(_unescaped(text.text[1:-1])))
        return node.text

    def unwrapped(self, node: Node) -> Node:
        while node.type in ("as_expression", "satisfies_expression", "parenthesized_expression"):
            node = node.operands[0]
        return node

    def defined(self, statement: Node) -> str:
        node = statement
        if node.type == "export_statement" and node.operands:
            node = node.operands[-1]
        if node.type in ("lexical_declaration", "variable_declaration") and len(node.operands) == 1:
            parts = node.operands[0].operands
            return parts[0].text if parts[-1].type in self.FUNCTIONS | self.CLASSES else ""
        if node.type in (self.FUNCTIONS | self.CLASSES) - _CALLBACKS:
            names = [each for each in node.operands if each.has("name")]
            return names[0].text if names else ""
        return ""

    def imports(self, statement: Node) -> list[Import]:
        if statement.type == "import_statement" or statement.type == "export_statement":
            return self._declared_imports(statement)
        declarators = [each for each in statement.operands if each.type == "variable_declarator"]
        found = []
        for declarator in declarators:
            target, value = declarator.operands[0], declarator.operands[-1]
            if not (match := _REQUIRE.fullmatch(value.text)):
                return []
            closing = f" }} = {value.text};"
            if target.type != "object_pattern":
                whole = f"const {target.text} = {value.text};"
                found.append(Import(target.text, match[1], whole, original=match[2] or ""))
            for each in target.operands if target.type == "object_pattern" else ():
                names = re.findall(r"[\w$]+", each.text)
                found.append(Import(names[-1], match[1], "const { ", each.text, closing, names[0]))
        return found

    def _declared_imports(self, statement: Node) -> list[Import]:
        last = statement.operands[-1] if statement.operands else statement
        if last.type != "string" or re.match(r"\w+ type\b", statement.text):
            return []
        module, found = last.text[1:-1], []
        for node in statement.walk():
            names, source = re.findall(r"[\w$]+", node.text), f" from {last.text};"
            if node.type in ("import_specifier", "export_specifier") and names[0] != "type":
                found.append(
                    Import(names[-1], module, "import { ", node.text, " }" + source, names[0])
                )
            elif node.parent and node.parent.type == "import_clause" and "{" not in node.text:
                found += [Import(names[-1], module, f"import {node.text}{source}")] if names else []
        is_star = statement.text.startswith("export *")
        return [Import("*", module, statement.text)] if is_star else found

    def resolve(self, entry: Import, path: str, read: Read) -> list[str] | None:
        folders = path.split("/")[:-1]
        if not entry.module.startswith("."):
            package = "/".join(entry.module.split("/")[: 1 + entry.module.startswith("@")])
            homes = ("/".join([*folders[:n], "package.json"]) for n in range(len(folders) + 1))
            listed = re.compile(rf'[dD]ependencies"\s*:\s*\{{[^}}]*"{re.escape(package)}"')
            return None if any(listed.search(read(home) or "") for home in homes) else []
        stem = posixpath.normpath(posixpath.join(*folders, entry.module))
        stems = (stem, re.sub(r"\.[cm]?js$", "", stem))
        paths = (posixpath.normpath(each + ending) for each in stems for ending in _ENDINGS)
        return [each for each in paths if "." in each[1:] and read(each) is not None][:1]

    def subjects(self, node: Node) -> list[list[str]] | None:
        if node.type != "expression_statement" and not _is_concise_body(node):
            return None
        # The links of a chain such as `expect(a).not.toBe(b)`, from the whole of it inwards.
        link = node
        while link.type.endswith(("_expression", "_statement")) and link.operands:
            first, last = link.operands[0], link.operands[-1]
            if link.type == "member_expression" and last.text == "should":
                return self._shown([first])
            if link.type == "call_expression" and first.text in ("expect", "should"):
                return self._shown(last.operands[:1])
            if link.type == "call_expression" and _ASSERTS.fullmatch(first.text):
                return self._shown(last.operands[: 1 if "hrow" in first.text else 2])
            link = first
        return None

    def _shown(self, nodes: Sequence[Node]) -> list[list[str]]:
        found = []
        for node in (part for each in nodes for part in self._compared(each)):
            if node.type not in _CALLBACKS:
                found += [[f"show({self.expression(node)});"]] if node.find("name") else []
            elif not (body := node.operands[-1]).has("block"):
                found.append([f"show({self.expression(body)});"])
            elif body.operands:
                *before, last = body.operands
                value = last.part("assignment.value") or (last.operands or [last])[0]
                found.append([*map(self.source, before), f"show({self.expression(value)});"])
        return found

    def _compared(self, node: Node) -> list[Node]:
        node = self.unwrapped(node)
        if node.has("not") or node.operator in ("===", "!==", "==", "!=", "&&", "instanceof"):
            return [part for each in node.operands for part in self._compared(each)]
        if node.type == "call_expression" and node.operands[0].text == "Array.isArray":
            return node.operands[-1].operands
        if node.type == "member_expression" and node.operands[-1].text == "length":
            return [node.operands[0], node]
        return [node]

    def cases(self, parent: Node, child: Node) -> list[Case]:
        if parent.type == "for_in_statement" and child is parent.operands[-1]:
            return self._turns(parent.operands[:1], parent.operands[1], spreads=False)
        if parent.type == "for_statement" and child is parent.operands[-1]:
            return [Case((self.source(parent.operands[0]),))]
        call = parent.parent and parent.parent.parent
        if parent.type not in _CALLBACKS or not call or call.type != "call_expression":
            return []
        callee, names = call.operands[0], _parameters(parent)
        if callee.text.endswith(".forEach") and names:
            return self._turns(names[:1], callee.operands[0], spreads=False)
        if callee.type == "call_expression" and callee.operands[0].text.endswith((".each", ".for")):
            table = callee.operands[-1].operands
            spreads = callee.operands[0].text.endswith(".each")
            return self._turns(names, table[0], spreads=spreads) if table and names else []
        return []

    def _turns(self, names: Sequence[Node], table: Node, *, spreads: bool) -> list[Case]:
        rows = self.rows(table)
        if table.text.startswith("Object.entries(") and table.operands[-1].operands:
            entries = self.lookup(table.operands[-1].operands[0])
            pairs = [each for each in entries.operands if each.type == "pair"]
            rows = [each for each in pairs if each.operands[0].has("string")] or None
        if rows is None:
            whole = f"const {names[0].text} = [...{self.expression(table)}]"
            return [Case((f"{whole}.at({n});",)) for n in (0, -1)]
        cases = []
        for row in rows:
            values = row.operands if spreads and row.type == "array" else [row]
            given = zip(names, values, strict=False)
            cases.append(Case(tuple(s for pair in given for s in self._bound(*pair)), row))
        return cases

    def _bound(self, pattern: Node, value: Node) -> list[str]:
        """A pattern is taken apart where it can be, so that unused parts can be left out."""
        value = self.unwrapped(value)
        if pattern.type == "array_pattern" and value.type in ("array", "pair"):
            pairs = zip(pattern.operands, value.operands, strict=False)
            return [statement for pair in pairs for statement in self._bound(*pair)]
        is_plain = all(each.has("shorthand") for each in pattern.operands)
        if pattern.type == "object_pattern" and value.type == "object" and is_plain:
            fields = {each.operands[0].text: each for each in value.operands if each.operands}
            return [
                f"const {name} = "
                f"{self.expression(fields[name].operands[-1]) if name in fields else 'undefined'};"
                for name in (each.text for each in pattern.operands)
            ]
        if pattern.type == "assignment_pattern":
            pattern = pattern.operands[0]
        return [f"const {pattern.text} = {self.expression(value)};"]

    def set_up(self, parent: Node, child: Node, shared: Sequence[Node]) -> list[str]:
        if parent.type not in ("program", "statement_block"):
            return []
        holds_tests = parent.type == "program" or bool(_TEST.match(child.text))
        statements, hooks = [], []
        for each in parent.operands:
            if _HOOK.match(each.text):
                hooks += [s for block in each.find("block")[:1] for s in block.operands]
            elif each is child or _TEST.match(each.text):
                continue
            elif holds_tests or each.end <= child.start or each.type == "function_declaration":
                statements.append(each)
        return [self.source(each).removeprefix("export ") for each in statements + hooks]

    def arguments(self, function: Node, call: Node) -> list[str]:
        given, statements = call.operands[-1].operands, []
        for number, node in enumerate(_parameters(function, whole=True)):
            is_compound = node.type.endswith(("_parameter", "assignment_pattern"))
            name, *default = node.operands if is_compound else [node]
            values = [*given[number : number + 1], *default]
            statements += self._bound(name, values[0]) if values else [f"let {name.text};"]
        return statements

    def compiles(self, statements: Node) -> bool:
        outer = [each for each in statements.operands if each.type == "lexical_declaration"]
        nodes = (node for each in outer for node in self.outside_functions(each))
        names = [node.text for node in nodes if node.has("binding")]
        return len(names) == len(set(names))

    def function(self, name: str, parameters: Sequence[str], body: str) -> str:
        return f"{_async(body)}function {name}({', '.join(parameters)}) {{\n{body}\n}}"

    def job(self, holes: Holes, call: str, template: int) -> str:
        columns = ", ".join(f"[{', '.join(values)}]" for _, values in holes)
        return f"[({', '.join(name for name, _ in holes)}) => {call}, [{columns}], {template}]"

    def module(self, head: str, tasks: Mapping[str, tuple[Sequence[str], str]]) -> str:
        lines = ["// @ts-nocheck", head, self.driver]
        for name, (jobs, settings) in tasks.items():
            table = "[\n" + ",\n".join(jobs) + "\n]"
            lines.append(
                f"builder_scenario({json.dumps(name)}, () => _drive({table}, {settings}));"
            )
        return "\n".join(lines) + "\n"

    def parametrised(self, name: str, holes: Holes, body: str) -> str:
        table = [f"  {hole}: [{', '.join(values)}]," for hole, values in holes]
        heading = f"}}))('{name}', {_async(body)}({{ {', '.join(n for n, _ in holes)} }}) => {{"
        return "\n".join(["test.each(combinations({", *table, heading, indent(body, "  "), "});"])


def _async(body: str) -> str:
    return "async " if re.search(r"\bawait\b", body) else ""


def _is_concise_body(node: Node) -> bool:
    """Whether this is the `b` of `() => b`."""
    parent = node.parent
    return bool(parent and parent.type == "arrow_function" and node is parent.operands[-1])


def _parameters(function: Node, *, whole: bool = False) -> list[Node]:
    lists = [each for each in function.operands if each.has("parameters")]
    nodes = lists[0].operands if lists else function.operands[:-1]
    return [n.operands[0] if n.type.endswith("_parameter") and not whole else n for n in nodes]


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _LETTERS.get(match[4], match[4])

    # Two escapes may be the halves of one character.
    halves = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "surrogatepass")


def _escaped(value: str) -> str:
    plain = (c if c.isprintable() else json.dumps(c)[1:-1] for c in value.replace("\\", "\\\\"))
    return "".join(plain)
