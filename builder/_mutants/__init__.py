"""Crafts credible bugs, and wrong fixes, from a function's syntax tree."""

from builder._mutants.candidates import Candidates
from builder._mutants.certainty import Turns, only_declares, turns_of
from builder._mutants.layout import mutable_nodes
from builder._mutants.mutation import Mutation, applied
from builder._mutants.outcomes import is_telling
from builder._mutants.ranking import mutations, ranked, valid
from builder._mutants.transplants import transplants

__all__ = [
    "Candidates",
    "Mutation",
    "Turns",
    "applied",
    "is_telling",
    "mutable_nodes",
    "mutations",
    "only_declares",
    "ranked",
    "transplants",
    "turns_of",
    "valid",
]
