"""Crafts credible bugs, and wrong fixes, from a function's syntax tree."""

from builder._mutants.candidates import Candidates
from builder._mutants.certainty import surely_fails
from builder._mutants.layout import mutable_nodes, written_nodes
from builder._mutants.mutation import Mutation
from builder._mutants.outcomes import is_telling
from builder._mutants.ranking import mutations, ranked, valid
from builder._mutants.transplants import transplants

__all__ = [
    "Candidates",
    "Mutation",
    "is_telling",
    "mutable_nodes",
    "mutations",
    "ranked",
    "surely_fails",
    "transplants",
    "valid",
    "written_nodes",
]
