"""The publisher's secret, and all that a sealed split derives from it."""

import hmac
import os
from collections.abc import Iterable, Set

from builder._errors import BuilderError
from builder._records import Defect, digest
from builder._records.releases import Manifest, Seal
from builder._release.contents import SEALED_SPLIT, split_path
from builder._release.fingerprints import fingerprints

_VARIABLE = "BUILDER_SALT"
# A manifest holds values derived from the salt, so a short one could be guessed.
_MIN_LENGTH = 16


class Salt:
    def __init__(self, secret: str) -> None:
        self._key = os.fsencode(secret)

    def hide(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256").hex()[:16]

    @property
    def id(self) -> str:
        return self.hide("salt")

    @property
    def seed(self) -> int:
        return int(self.hide("seed"), 16) >> 1

    def seals(self, defect: Defect, share: float) -> bool:
        """All fixes of one function fall on one side, since each shows the code of the others."""
        return int(self.hide(f"split {defect.path} {defect.symbol}"), 16) < share * 16**16

    def has_sealed(self, defect_id: str, marks: Set[str]) -> bool:
        return self.hide(digest("id", defect_id)) in marks

    def seal(self, manifest: Manifest, defects: Iterable[Defect]) -> Seal:
        """What may be published of a sealed split, given its own manifest and its defects."""
        marks = {self.hide(mark) for defect in defects for mark in fingerprints(defect)}
        return Seal(
            sha256=manifest.files[split_path(SEALED_SPLIT)],
            items=manifest.counts.items,
            defects=manifest.counts.defects,
            salt_id=self.id,
            fingerprints=tuple(sorted(marks)),
        )


def salt_if_set() -> Salt | None:
    secret = os.environ.get(_VARIABLE, "").strip()
    return Salt(secret) if len(secret) >= _MIN_LENGTH else None


def load_salt(share: float, earlier: Iterable[Manifest]) -> Salt | None:
    """The salt, if this release seals a split or must avoid one that was sealed before."""
    seals = {each.version: each.sealed for each in earlier if each.sealed}
    if not share and not seals:
        return None
    if not (salt := salt_if_set()):
        raise BuilderError(
            f"A sealed split needs a secret of at least {_MIN_LENGTH} characters in {_VARIABLE}, "
            "the same for every release."
        )
    for version, seal in seals.items():
        if seal.salt_id != salt.id:
            raise BuilderError(
                f"{_VARIABLE} is not the salt that sealed {version}, "
                "so that release's sealed defects could be repeated."
            )
    return salt
