"""What the engine gives an ecosystem, and what it expects back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from builder._execution.checkout import Checkout
from builder._execution.environments import Environments
from builder._execution.reports import Report
from builder._execution.sandbox import View
from builder._records import Record, RegressionTest, Site


@dataclass(frozen=True)
class Project:
    """A repository as one fix left it."""

    repo: str
    checkout: Checkout
    environments: Environments
    # When the fix was committed.
    date: datetime
    # The files that hold the defect, the main one first.
    sources: tuple[str, ...]
    # The tests, snapshots, fixtures and other test data that the fix added or changed.
    test_files: tuple[str, ...]
    tests: tuple[RegressionTest, ...]
    # The sources and documents in which it changed a test, such as a doctest.
    inline_files: tuple[str, ...] = ()
    # The faulty functions.
    sites: tuple[Site, ...] = ()


class Selection(Record, frozen=True, kw_only=True):
    """The tests to run. A runner that cannot be so exact runs more."""

    files: tuple[str, ...]
    # Exactly these, as an earlier report named them.
    tests: tuple[str, ...] = ()
    # Or else those with one of these names, or that mention one of these data files.
    names: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    # Or else no test, but generated programs that stand beside `files`: for each one's path, the
    # scenarios to call. Each is reported as "path::name", with the text that it returned.
    programs: Mapping[str, tuple[str, ...]] = {}


class Request(Record, frozen=True, kw_only=True):
    selection: Selection
    # For all the tests together, and apart from any build.
    seconds: float
    # For one test, where the runner can stop one and go on to the next.
    test_seconds: float
    # Whether to report the lines reached.
    trace: bool = False
    # Another number asks for another process, with another hash seed.
    repeat: int = 0
    # Whether the runner may stop at the first test that does not pass.
    until_failure: bool = False


class Runner(ABC):
    """Builds and tests whatever version of the code stands in the checkout."""

    # Names the toolchain and the dependencies, such as by the name of the environment's folder.
    environment: str = ""
    # Whether each version costs a build.
    compiles: bool = False
    # Whether, with no build, an error in loading the tests comes from code that has run.
    imports: bool = False
    # Whether it heeds `Request.trace`, and `Selection.programs`.
    traces: bool = False
    runs_programs: bool = False

    @abstractmethod
    def selections(self) -> list[Selection]:
        """The tests that could show the defect, cheapest first."""

    @abstractmethod
    def run(self, request: Request) -> Report: ...

    def close(self) -> None:  # noqa: B027
        """Ends any warm process, and lets go of any cache."""


class Ecosystem(Protocol):
    """A module of ecosystems/."""

    NAME: str
    LANGUAGES: tuple[str, ...]

    def owns(self, project: Project) -> bool:
        """Whether this ecosystem builds the project's main source file."""

    def set_up(self, project: Project) -> Runner:
        """Finds a toolchain and installs the dependencies, or raises a SetupError."""

    def indexes(self) -> tuple[View, list[str]]:
        """The settings that its installer needs, and the addresses of its package indexes."""
