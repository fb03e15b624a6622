"""What a release must ask of its candidates' repositories, as they are now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from msgspec.structs import replace

from builder import _history as history
from builder._config import ReleaseSettings
from builder._errors import BuilderError
from builder._history import distinct_locations
from builder._records import Defect
from builder._release import Notices, Selection, is_allowed
from builder._store import Store
from builder._workers.executor import Workers
from builder._workers.progress import Progress


class _Findings(NamedTuple):
    # What a release calls the repository.
    name: str
    # The reason to leave each defect out, or "".
    objections: dict[str, str]
    notices: Notices
    warning: str


class Sources:
    """The repositories that a release may draw on: those listed or, with no list, all."""

    def __init__(
        self,
        store: Store,
        listed: Sequence[str],
        settings: ReleaseSettings,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._store, self._settings = store, settings
        self._workers, self._progress = workers, progress
        self._locations = locations_of(store, listed)
        self._names: dict[str, str] = {}
        self.notices: Notices = {}

    def lists(self, defect: Defect) -> bool:
        return defect.repo in self._locations

    def as_mined(self, released: Defect) -> Defect:
        """A released defect, under the store's name for its repository."""
        query = "SELECT 1 FROM commits WHERE (repo, id) = (?, ?)"
        for repo in () if self.lists(released) else self._locations:
            if self._store.database.value(query, repo, released.commit):
                return replace(released, repo=repo)
        return released

    def as_released(self, defects: Iterable[Defect]) -> dict[str, Defect]:
        return {each.id: replace(each, repo=self._names[each.repo]) for each in defects}

    def consult(self, fresh: Selection, anchors: Selection) -> None:
        """Drop the defects that are purged, private, older than they look, or not licensed."""
        by_repo: dict[str, tuple[list[Defect], list[Defect]]] = defaultdict(lambda: ([], []))
        for side, selection in enumerate((fresh, anchors)):
            for defect in selection:
                by_repo[defect.repo][side].append(defect)
        self._progress.expect("sources", len(by_repo))
        futures = {
            repo: self._workers.submit(
                _consult, self._locations[repo], *defects, fresh.since, self._settings
            )
            for repo, defects in by_repo.items()
        }
        objections: dict[str, str] = {}
        for repo, future in futures.items():
            try:
                found = future.result()
            except BuilderError as error:
                self._progress.warn(f"Left out the defects of {repo}: {error}")
            else:
                self._names[repo] = found.name
                self.notices |= found.notices
                objections |= found.objections
                if found.warning:
                    self._progress.warn(found.warning)
            self._progress.advance("sources", 1)
        for selection in (fresh, anchors):
            selection.drop_if(lambda defect: objections.get(defect.id, "unreadable_source"))


def locations_of(store: Store, listed: Sequence[str]) -> dict[str, str]:
    """Where to read each listed repository that was mined, by the store's name for it."""
    mined = list(store.database.rows("SELECT location, repo FROM sources"))
    if not listed:
        return {repo: store.location(repo) for _, repo in mined}
    repos_at = defaultdict(set)
    for location, repo in mined:
        repos_at[history.without_credentials(location)].add(repo)
    exact: dict[str, str] = {}
    respelled = {}
    for location in distinct_locations(listed):
        if repos := repos_at.get(history.without_credentials(location)):
            exact |= dict.fromkeys(sorted(repos), location)
        elif history.is_url(location):
            respelled[history.public_url(location)] = location
        else:
            with suppress(BuilderError), history.open_repository(location) as repository:
                respelled[repository.name] = location
    return {repo: respelled[repo] for _, repo in mined if repo in respelled} | exact


def _consult(
    location: str,
    fresh: Sequence[Defect],
    anchors: Sequence[Defect],
    since: str,
    settings: ReleaseSettings,
) -> _Findings:
    defects, warning = [*fresh, *anchors], ""
    with ExitStack() as stack:
        try:
            repository = stack.enter_context(history.open_repository(location, update=True))
        except BuilderError as error:
            repository = stack.enter_context(history.open_repository(location))
            warning = f"{error} Its cached copy was read instead."
        name = history.released_name(
            defects[0].repo, history.first_commit(repository), settings.public_hosts
        )
        is_private = history.is_private(location)
        if is_private is None and not settings.private:
            raise BuilderError("it could not be fetched, so it is not known to be public.")
        if is_private and not settings.private:
            return _Findings(name, {each.id: "private_source" for each in defects}, {}, "")
        commits = history.standing(repository, {each.commit for each in defects})
        objections = {each.id: "" if each.commit in commits else "purged" for each in defects}
        notices: Notices = {}
        texts: dict[bytes, bytes] = {}
        for defect in (each for each in defects if each.commit in commits):
            found = history.defect_license_texts(repository, defect)
            notices[defect.id] = {
                path: texts.setdefault(text, text) for path, text in found.items()
            }
            if not settings.private:
                now = history.defect_license(repository, defect)
                if not is_allowed(now, settings.licenses):
                    objections[defect.id] = "license"
                # An anchor has lost its tests, whose licences were part of its own.
                elif now != defect.license and defect not in anchors:
                    objections[defect.id] = "license_changed"
                elif not found:
                    objections[defect.id] = "unreadable_source"
        remaining = [each for each in fresh if not objections[each.id]]
        stale = history.stood_before(repository, remaining, since) if remaining else ()
        return _Findings(name, objections | dict.fromkeys(stale, "stood_before"), notices, warning)
