"""A worker's first look at a repository: fetch it, name it, and list the commits that are new."""

from itertools import islice

import msgspec

from builder._errors import BuilderError
from builder._history import GitError, Repository, is_url, open_repository, without_credentials
from builder._store import Known, Survey

_PAGE = 1000


def survey(location: str, known: Known) -> Survey:
    """A cached copy that has proved damaged is cloned again."""
    afresh = known.damaged and is_url(location)
    try:
        with open_repository(location, update=True, afresh=afresh) as repository:
            if afresh:
                return survey_of(repository, Known())._replace(recovered=known.missing)
            return survey_of(repository, known)
    except GitError as error:
        if is_url(location) and not afresh:
            return survey(location, known._replace(damaged=True))
        raise BuilderError(f"Cannot read {without_credentials(location)}: {error}.") from None


def survey_of(repository: Repository, known: Known) -> Survey:
    resumes = (
        bool(known.head)
        and known.boundary == repository.boundary
        and repository.url == (known.repo if is_url(known.repo) else "")
        and repository.continues(known.head)
    )
    pages = []
    if not resumes or known.head != repository.head:
        steps = repository.walk(known.head if resumes else "")
        while page := list(islice(steps, _PAGE)):
            pages.append(msgspec.msgpack.encode(page[::-1]))
    return Survey(
        # Finding the first commit for a name would cost a walk of the whole history.
        repo=known.repo if resumes else repository.name,
        head=repository.head,
        boundary=repository.boundary,
        whole=not resumes,
        pages=pages[::-1],
        recovered=tuple(filter(repository.has, known.missing)),
    )
