"""On a worker: proves one defect."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from builder import _execution
from builder._errors import BuilderError
from builder._execution import InstallError, SetupError, Workspace
from builder._files import cache_folder
from builder._history import Repository, open_repository
from builder._records import Defect, Proof, Recipe, digest
from builder._records.runs import Table
from builder._store.evidence import Log


class Job(NamedTuple):
    """What a worker needs to open a defect's workspace."""

    location: str
    defect: Defect
    recipe: Recipe | None
    # When this run began, and when it has to stop, by the clock.
    started: float
    deadline: float | None
    # What `setup_of` gave on the machine that sent the job.
    setup: str


def setup_of(defect: Defect, recipe: Recipe | None) -> str:
    """Changes whenever the proof has to be made again."""
    sites = [(site.before, site.after, site.edits) for site in defect.sites]
    return digest(_execution.VERSION, recipe, sites)


def environments_folder() -> Path:
    return cache_folder() / "environments"


@contextmanager
def opened(
    job: Job, environments: _execution.Environments
) -> Iterator[tuple[Workspace, Repository]]:
    if job.setup != setup_of(job.defect, job.recipe):
        raise BuilderError("A worker has another version of builder than this machine.")
    try:
        with _execution.stopping_at(job.deadline), open_repository(job.location) as repository:
            repository.reaches(job.defect.commit)
            with _execution.open_workspace(job.defect, repository, job.recipe, environments) as at:
                yield at, repository
    except (BuilderError, SetupError):
        raise
    except Exception as error:  # One odd project must not end the run, and nothing is stored.
        raise BuilderError(described(error)) from error


def described(error: Exception) -> str:
    if isinstance(error, BuilderError | SetupError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} at {Path(frame.filename).name}:{frame.lineno}"


def prove_defect(job: Job) -> tuple[Proof, Table | None, Log]:
    environments = _execution.Environments(environments_folder(), job.started)
    lines: list[str] = []
    started = _execution.cpu_seconds()
    try:
        with opened(job, environments) as (workspace, _):
            proof, table = _execution.prove(job.defect, workspace, lines)
        proof = replace(proof, setup=job.setup if _execution.is_final(proof) else "")
    except SetupError as error:
        proof, table = Proof(defect_id=job.defect.id, status="unknown", reason=str(error)), None
        lines += [error.output] if isinstance(error, InstallError) else []
    if proof.status != "proved":
        _execution.require_room(environments.folder)
    installing = sum(environments.seconds)
    seconds = _execution.cpu_seconds() - started - installing
    return proof, table, Log("\n".join(lines), seconds, installing)
