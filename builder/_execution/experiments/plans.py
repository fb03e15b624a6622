"""What an experiment needs to know of the questions that will be made from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from builder._records import CaseResult, Proof, RegressionTest, Slip, digest

# Raise this when a change would make the same proof get another experiment.
_VERSION = 1


@dataclass(frozen=True)
class Plan:
    seed: int
    # The tests that can be shown, each with a failing case of it.
    tests: Callable[[Proof], Sequence[tuple[RegressionTest, CaseResult]]]
    # The slips that can be made in a function's text.
    slips: Callable[[str], Sequence[Slip]]

    @property
    def setup(self) -> str:
        return digest(_VERSION, str(self.seed))

    def is_due(self, proof: Proof) -> bool:
        return proof.experiment_setup != self.setup and bool(self.tests(proof))
