"""The body of an `if` or a `try`, without the statement around it."""

from collections.abc import Iterator

from builder._mutants.layout import stands_alone, whole_lines
from builder._mutants.mutation import Mutation, omission
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.flow import always_exits
from builder._syntax.lines import indentation
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "if a:\n    f(b)", "f(b)"),
    ("python", "if a:\n    return b"),
    ("csharp", "try {\n    f(a);\n} catch (E e) {\n    g(e);\n}", "f(a);"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    core = node.core
    if not node.is_statement or not core.has("try", "branch") or not stands_alone(node):
        return
    blocks = [each for each in core.find("block") if each.statement is node]
    binds = any(each.has("binding") for each in core.walk(into_blocks=False))
    if not blocks or (core.has("branch") and (len(blocks) > 1 or binds)):
        return
    inner = [each for each in blocks[0].operands if not each.has("handler")]
    # Code after an exit that no longer has a condition could never run.
    if inner and all(map(stands_alone, inner)) and (core.has("try") or not always_exits(inner[-1])):
        outer, deeper = (indentation(function.lines[each.line]) for each in (node, inner[0]))
        body = function.lines[inner[0].line : inner[-1].last_line + 1]
        kept = "\n".join(outer + line.removeprefix(deeper) for line in body)
        yield omission(node, *whole_lines(node, node), 0.8, kept)
