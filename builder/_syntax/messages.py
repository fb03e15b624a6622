"""Tells what a function says to people, in logs and errors, from the strings that programs read."""

import re

from builder._syntax.folds import FoldError
from builder._syntax.tree import Function, Node, once_per_function

_PROSE = re.compile(r"[A-Za-z][a-z']+[,:]? [a-z']+[,:]? [a-z']{2,}")
_CONTENT = re.compile(r"(?s)[A-Za-z@$]*#*[\"'`]+(.*?)[\"'`]*#*")
_SQL_STATEMENT = (
    r"select\s.*\sfrom\s|insert\s+(?:or \w+ )?into\s|update\s+\S+\s+set\s|delete\s+from\s"
    r"|(?:create|alter|drop)\s+(?:\w+\s+)?(?:table|index|view|trigger)\s|with\s+\w+\s+as\s*\("
)
# In one case throughout: "Select a file from the list" is prose.
_QUERY = re.compile(
    rf"(?s)(?:\\n|[\s(])*(?:(?=[a-z]{{2}})|(?=[A-Z]{{2}}))(?i:{_SQL_STATEMENT})",
)
_CODE = re.compile(
    r"""(?x)
    # Templates, markup, patterns, commands and scripts.
    [{}<>=|^$*+\[\]@\#~&] | %[\w(.-] | \\[^nt"'\n] | \w\( | \(\? | \)\? | \s[?:]
    | \s--?[A-Za-z] | [a-z]\?\ [a-z]
    # Pieces of a query.
    | (?i:\b(?:(?:order|group|partition)\ by|is\ (?:not\ )?(?:null|distinct)|not\ null|union\ all
    | (?:left|right|inner|outer|cross)\ join|on\ (?:conflict|delete|duplicate)|for\ update
    | where\ \S+\ (?:not\ )?(?:in|is|like|between|exists)|(?:not\ )?in\ \(|case\ when
    | nulls\ (?:first|last)|(?:asc|desc)\s*$|^(?:and|or|where)\ \S+\ is\ (?:true|false)
    | ^select\ [\w.,\ ]+\ from\ \w+\ where\b))
    """
)
# What a string is handed to, or is called, when a program will read it.
_INTERPRETER = re.compile(
    r"(?i)(?:sql|query|stmt|statement|clause|where|having|exec|execute|prepare|regexp?|pattern"
    r"|compile|(?<![a-z])re\.\w+|match|matches|search|split|replace|sub|template|tmpl|render|script"
    r"|cmd|command|eval|system|equals|with|contains|includes|index_?of)\w{0,8}\W*$"
)
_FORMATTER = re.compile(
    r"(?i)(?:format\w*|printf|concat|join|text|string|str|dedent|strip|translate|\b(?:_+|tr?))\W*$"
)
_QUESTION = re.compile(
    r"(?i)^_*(?:is|has|can|should|get)|\?$|enabled|debug|verbose|level|log|empty|equals|contains"
    r"|^(?:len|length|size|count|v)$"
)
_ACTION = re.compile(
    r"(?i)(?:pop|poll|take|next|read|write|send|close|remove|delete|incr|decr)(?!able)"
)
_COMPARISONS = frozenset({"==", "!=", "===", "!==", "in", "not in", "=~", "!~"})


def is_code(literal: str) -> bool:
    """Whether a string holds a query, a pattern, a template or a command."""
    quoted = _CONTENT.fullmatch(literal)
    # What has no quotes is a pattern, such as /a b/, or a here-document.
    return not quoted or bool(_QUERY.match(quoted[1]) or _CODE.search(quoted[1]))


def is_logging(function: Function, statement: Node) -> bool:
    core = statement.core
    if core.has("branch"):
        blocks = [node for child in core.visible for node in (child, *child.visible)]
        inner = [child for node in blocks if node.has("block") for child in node.operands]
        return (
            bool(inner)
            and all(is_logging(function, child) for child in inner)
            and (len(inner) == sum(node.is_statement for node in core.walk()) - core.is_statement)
            and all(map(_only_asks, core.walk(into_blocks=False)))
        )
    is_log = core.has("call") and re.match(function.language.settings.logging, core.text)
    return bool(is_log) and not any(map(_has_effect, core.walk()))


def _only_asks(node: Node) -> bool:
    """In the heading of a branch that logs, as in `if err := close(); err != nil`."""
    if node.has("call.name"):
        return bool(_QUESTION.search(node.text))
    return not node.has("assignment")


def _has_effect(node: Node) -> bool:
    """In what is logged, as in `log.info(queue.pop())`."""
    return node.has("assignment") or (node.has("call.name") and bool(_ACTION.match(node.text)))


@once_per_function
def messages_in(function: Function) -> set[Node]:
    """What errors are built from, and plain sentences that nothing interprets."""
    found = set()
    for string in function.find("string"):
        text = string.text
        if " " not in text or _is_tested_for(string):
            continue
        if reported := _reported(function, string):
            if not _QUERY.match(text.lstrip("fr@$#\"'`")):
                found.add(reported)
        elif _PROSE.search(text) and not is_code(text) and not _is_interpreted(string):
            found.add(string)
    return found


def _is_tested_for(string: Node) -> bool:
    parent = string.parent
    is_compared = parent and (parent.has("index") or parent.operator in _COMPARISONS)
    return bool(is_compared) or string.within("condition")


def _is_interpreted(string: Node) -> bool:
    receivers = (_receiver(node) for node in _holders(string))
    return any(map(_INTERPRETER.search, receivers))


def _holders(node: Node) -> list[Node]:
    """A string, and the expressions that build a longer text from it."""
    holders = [node]
    while (parent := node.parent) and not node.is_statement:
        if parent.has("call.arguments") and not _FORMATTER.search(_receiver(node)):
            break
        holders.append(node := parent)
    return holders


def _reported(function: Function, string: Node) -> Node | None:
    """The whole of the error's text that a string is a part of, if it is."""
    for node in reversed(_holders(string)):
        is_named_so = re.search(function.language.settings.messages, _receiver(node))
        if is_named_so and not _has_other_uses(function, node):
            return node
    return string if string.parent and string.parent.has("throw") else None


def _has_other_uses(function: Function, value: Node) -> bool:
    """Whether a variable such as `message` is returned, sent or signed, rather than reported."""
    target = value.parent and value.has("assignment.value") and value.parent.part("binding")
    if not target:
        return False
    if function.folds.hides(target.text):
        raise FoldError(target.text)
    settings = function.language.settings
    return not all(
        node.has("binding")
        or node.within("throw", "condition", "assignment.target")
        or (node.statement and is_logging(function, node.statement))
        or any(re.search(settings.messages, _receiver(each)) for each in _holders(node))
        or re.match("(?i)[$_]?err", node.text)
        for node in function.nodes
        if node.is_variable and node.text == target.text
    )


def _receiver(node: Node) -> str:
    """The callee that a node is passed to, or the left side that it is assigned to."""
    parent = node.parent
    if parent and parent.parent and parent.has("call.arguments"):
        return node.source[parent.parent.start : parent.start][-80:]
    return node.source[parent.start : node.start] if parent and node.has("assignment.value") else ""
