"""The versions of a defect's code that every proof runs, and the files that hold a version."""

from collections.abc import Mapping

from builder._records import Defect, Version

Place = tuple[int, int]


def fixed(defect: Defect) -> Version:
    return tuple(site.after for site in defect.sites)


def faulty(defect: Defect) -> Version:
    return tuple(site.before for site in defect.sites)


def untangled(defect: Defect, without: Place | None = None) -> Version:
    """The faulty code with the fix's edits alone, less the one at (site, edit)."""
    texts = []
    for number, site in enumerate(defect.sites):
        lines = site.before.split("\n")
        edits = [edit for index, edit in enumerate(site.edits) if (number, index) != without]
        for edit in sorted(edits, reverse=True):
            lines[edit.start : edit.end] = edit.added
        texts.append("\n".join(lines))
    return tuple(texts)


def partial_fixes(defect: Defect) -> dict[Place, Version]:
    places = [(n, index) for n, site in enumerate(defect.sites) for index in range(len(site.edits))]
    return {place: untangled(defect, place) for place in places}


def splice(defect: Defect, version: Version, sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """The fix's source files, with the version's text in place of each site."""
    files = {path: content.split(b"\n") for path, content in sources.items()}
    pairs = sorted(zip(defect.sites, version, strict=True), key=lambda p: -p[0].after_start_line)
    for site, text in pairs:
        old, lines = site.after.split("\n"), files[site.after_path]
        span = slice(site.after_start_line - 1, site.after_start_line - 1 + len(old))
        # An unchanged line keeps its bytes, whatever the file's encoding and line ends.
        kept = dict(zip(old, lines[span], strict=False))
        if text != site.after:
            lines[span] = [kept.get(line, line.encode()) for line in text.split("\n")]
    return {path: b"\n".join(lines) for path, lines in files.items()}
