"""One module for each way to craft a bug.

Each has `mutate(function, node, vocabulary)` and `EXAMPLES`. An example is a language, the body
of a function with the parameters `a` and `b`, and then every body that the operator makes of it.
"""

from builder._mutants.operators import (
    argument_order,
    arithmetic,
    clause,
    comparison,
    connective,
    conversion,
    counterpart,
    element,
    idiom,
    literal,
    member,
    negation,
    offset,
    operand,
    statement,
    variable,
    wrapper,
)

OPERATORS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        *(argument_order, arithmetic, comparison, connective, counterpart, idiom, literal),
        *(member, negation, offset, variable),
        *(clause, conversion, element, operand, statement, wrapper),
    )
}
