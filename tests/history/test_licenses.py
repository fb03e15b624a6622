import random

import pytest

from builder._history import (
    defect_license,
    defect_license_texts,
    open_repository,
    under_its_license,
)
from builder._history.licenses import Snapshot, license_of, license_texts
from builder._history.licenses.expressions import parse, spell
from builder._history.licenses.texts import standard_texts
from builder._records import Definition
from tests.support.records import make_defect
from tests.support.repos import MIT_LICENSE as MIT
from tests.support.repos import Repository

TEXTS = standard_texts()
APACHE, BSD, GPL = TEXTS["Apache-2.0"], TEXTS["BSD-3-Clause"], TEXTS["GPL-3.0"]
CLOSED = "Copyright 2024 Example Ltd. All rights reserved."
GPL_NOTICE = "Shop is free software under the terms of the GNU General Public License, version 3."
PATH = "src/shop/fee.py"


def snapshot(files):
    files = {PATH: "", "ee/fee.py": ""} | files

    def names(folder):
        prefix = f"{folder}/" if folder else ""
        inner = (path.removeprefix(prefix) for path in files if path.startswith(prefix))
        return {"".join(path.partition("/")[:2]): None for path in inner}

    return Snapshot(names, lambda path: files[path].encode() if path in files else None)


def named(files, path=PATH):
    return license_of([(snapshot(files), path)])


@pytest.mark.parametrize("spdx", sorted(TEXTS))
def test_each_licence_is_told_from_its_relatives(spdx):
    assert named({"LICENSE": TEXTS[spdx]}) == spdx


@pytest.mark.parametrize(
    "rider",
    [
        "The Software must not be used to train models.",
        "The Software shall be used for Good, not Evil.",
        "Subject to the Commons Clause.",
        "Free for hobbyists and small teams whose turnover stays modest.",
        "Nutzung ausschließlich für private Zwecke gestattet.",
        "本软件禁止用于商业用途。",
        "NOT FOR RESALE",
        "The MIT licence applies to individuals, and companies have to buy a plan.",
        "For non-commercial/personal use only.",
        "The software may not be resold: see src/ for details.",
        GPL_NOTICE,
    ],
)
@pytest.mark.parametrize("text", [MIT, BSD, APACHE], ids=["MIT", "BSD", "Apache"])
def test_an_added_term_makes_a_text_unknown_wherever_it_stands(text, rider):
    paragraphs = text.split("\n\n")
    places = {0, len(paragraphs), *random.Random(0).sample(range(len(paragraphs)), 4)}
    for place in places:
        changed = "\n\n".join([*paragraphs[:place], rider, *paragraphs[place:]])
        assert named({"LICENSE": changed}) == "", place


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("any person", "any person employed by Example", ""),
        ("and/or sell", "", ""),
        ("without restriction", "with restriction", ""),
        ("is hereby granted", "is not granted", ""),
        ("sublicense", "sub-licence", "MIT"),
        ("AUTHORS OR COPYRIGHT HOLDERS", "EXAMPLE SHIPPING COMPANY", "MIT"),
        ("permission notice", "permission notice (including the next paragraph)", "MIT"),
    ],
)
def test_a_changed_word_counts_unless_it_is_a_name_or_a_spelling(old, new, expected):
    text = " ".join(TEXTS["MIT"].split("\n\n", 2)[2].split())
    assert old in text
    assert named({"LICENSE": text.replace(old, new)}) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Licence.md": f"# Shop\n\nShop is free.\n\n{MIT}".replace("\n", "\r\n> ")}, "MIT"),
        ({"MIT-LICENSE": MIT, "THIRD-PARTY-LICENSE": GPL}, "MIT"),
        ({"LICENSE-MIT": MIT, "LICENSE-APACHE": APACHE}, "Apache-2.0 OR MIT"),
        ({"LICENSE-MIT": MIT, "LICENSE-GPL": GPL}, "GPL-3.0 AND MIT"),
        (
            {"LICENSE": "Either MIT or BSD.", "LICENSE.MIT": MIT, "LICENSE.BSD": BSD},
            "BSD-3-Clause OR MIT",
        ),
        ({"LICENSE": MIT + TEXTS["GPL-2.0"]}, "GPL-2.0 AND MIT"),
        ({"COPYING": GPL, "COPYING.LESSER": TEXTS["LGPL-3.0"]}, "LGPL-3.0"),
        ({"COPYING": GPL, "LICENSE.jquery": MIT}, "GPL-3.0"),
        ({"COPYING": GPL_NOTICE, "LICENSE-MIT": MIT}, ""),
        ({"LICENSE": CLOSED, "LICENSE-MIT": MIT}, ""),
        ({"LICENSE": MIT, "EULA.txt": CLOSED}, ""),
        ({"LICENSE": APACHE, "NOTICE": "Subject to the Commons Clause."}, ""),
        ({"LICENSE": MIT + " " * 200_000}, ""),
        ({"LICENSE": f"You may use either the MIT or the GPL.\n\n{MIT}\n{GPL}"}, "GPL-3.0 OR MIT"),
        (
            {"LICENSE": f"Use either the GPL or a commercial licence.\n\n{GPL}\n{MIT}"},
            "GPL-3.0 AND MIT",
        ),
        ({"COPYING": GPL, PATH: f"# {GPL_NOTICE}"}, "GPL-3.0"),
        ({"license.py": MIT}, ""),
        ({"LICENSE": MIT, "src/LICENSE": GPL}, "GPL-3.0"),
        ({"LICENSE": GPL, "src/shop/LICENSE": MIT}, "MIT"),
        ({"LICENSE": MIT, "src/LICENSE": CLOSED}, ""),
        ({"LICENSE": MIT, "ee/LICENSE": CLOSED}, "MIT"),
        ({"LICENSES/MIT.txt": MIT}, "MIT"),
        ({"LICENSES/MIT.txt": MIT, "LICENSES/LicenseRef-Ours.txt": CLOSED}, ""),
    ],
)
def test_the_nearest_licence_files_decide(files, expected):
    assert named(files) == expected


def test_the_project_s_licence_does_not_speak_for_bundled_code():
    assert named({"LICENSE": MIT, "third_party/x/a.c": ""}, "third_party/x/a.c") == ""


@pytest.mark.parametrize(
    "exception",
    [
        'Everything under "ee/" comes under the terms in "ee/LICENSE". The rest is as follows.',
        "The `ee` directory is proprietary.",
        "All files except those in ee/ are under the MIT licence below.",
        "The file ee/fee.py may not be copied.",
    ],
)
def test_the_root_text_can_make_an_exception(exception):
    for text in (f"{exception}\n\n{MIT}", f"{MIT}\n\n{exception}"):
        assert (named({"LICENSE": text}), named({"LICENSE": text}, "ee/fee.py")) == ("MIT", "")


def test_a_grant_for_one_folder_is_none_for_the_others():
    assert named({"LICENSE": f"The files in ee/ are licensed as follows.\n\n{MIT}"}) == ""


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("# SPDX-License-Identifier: GPL-2.0-or-later", "GPL-2.0-or-later"),
        ("/* SPDX-License-Identifier: (isc OR MIT) AND Zlib */", "ISC AND Zlib OR MIT AND Zlib"),
        ("// SPDX-License-Identifier: LicenseRef-Ours", "LicenseRef-Ours"),
        ("// SPDX-License-Identifier: ours", ""),
        (f"/*\n * {GPL_NOTICE}\n */", ""),
        ("# Copyright Example. Proprietary and confidential.", ""),
        ("// Licensed under the Example Community License.", ""),
        ('"""Copyright Example. This file may not be copied."""', ""),
        (f"# {CLOSED}\n# Licensed under the MIT License.", "MIT"),
        (f"/* {BSD} */", "BSD-3-Clause AND MIT"),
        (
            "// Licensed under the MIT license. This file may not be copied, modified, or\n"
            "// distributed except according to those terms.",
            "MIT",
        ),
        ('kind = "GPL license"', "MIT"),
    ],
)
def test_a_file_s_header_counts(header, expected):
    assert named({"LICENSE": MIT, PATH: f"{header}\nfee = 1\n"}) == expected


def test_a_tag_does_not_undo_added_terms():
    tagged = {PATH: "# SPDX-License-Identifier: MIT"}
    for name in ("LICENSE", "LICENSES/MIT.txt"):
        assert named(tagged | {name: f"{MIT}\nNot for resale."}) == ""


@pytest.mark.parametrize(
    "declaration",
    [
        {
            "REUSE.toml": '[[annotations]]\npath = "**"\nSPDX-License-Identifier = "MIT"\n'
            '[[annotations]]\npath = ["ee/**", "*.py"]\nSPDX-License-Identifier = "GPL-3.0-only"'
        },
        {".reuse/dep5": "Files: *\nLicense: MIT\n\nFiles: x\n ee/*\nLicense: GPL-3.0-only\n"},
        {
            f"{PATH}.license": "SPDX-License-Identifier: MIT",
            "ee/fee.py": "# SPDX-License-Identifier: GPL-3.0-only",
        },
    ],
)
def test_reuse_gives_each_path_its_licence_and_text(declaration):
    files = {"LICENSES/MIT.txt": MIT, "LICENSES/GPL-3.0-only.txt": GPL} | declaration
    assert (named(files), named(files, "ee/fee.py")) == ("MIT", "GPL-3.0-only")
    assert license_texts([(snapshot(files), PATH)]) == {"LICENSES/MIT.txt": MIT.encode()}


def test_a_tag_without_a_text_is_shipped_with_the_standard_one():
    texts = license_texts([(snapshot({PATH: "# SPDX-License-Identifier: ISC"}), PATH)])
    assert texts["LICENSES/ISC.txt"] == TEXTS["ISC"].encode()


def test_any_expression_reads_back_as_it_was_spelled():
    rng, pieces = random.Random(0), ["MIT", "ISC", "Zlib", "AND", "OR", "OR", "(", ")"]
    expressions = {parse(" ".join(rng.choices(pieces, k=rng.choice((3, 5))))) for _ in range(3000)}
    assert len(expressions) > 8
    for expression in expressions:
        assert parse(spell(expression)) == expression


def test_a_defect_is_under_the_licences_of_all_its_files_at_its_commit(tmp_path):
    repo = Repository(tmp_path / "shop")
    first = repo.commit("Add", {"a/x.py": "1", "b/x.py": "1", "legal/bsd.txt": BSD, "NOTICE": "Us"})
    (repo.path / "b/LICENSE").symlink_to("../legal/bsd.txt")
    second = repo.commit("Move", {"b/x.py": "2"})
    defect = make_defect(parent=first, commit=second, path="a/x.py", after_path="b/x.py", tests=())
    with open_repository(repo.path) as history:
        assert history.license(first, ["b/x.py"]) == "MIT"
        assert defect_license(history, defect) == "BSD-3-Clause AND MIT"
        texts = defect_license_texts(history, defect)
    assert texts == {"LICENSE": MIT.encode(), "NOTICE": b"Us", "b/LICENSE": BSD.encode()}


def test_code_under_other_terms_is_not_shown_beside_a_defect(tmp_path):
    repo = Repository(tmp_path / "shop")
    paths = ["a/x.py", "a/y.py", "ee/x.py", "gpl/x.py"]
    commit = repo.commit(
        "Add", dict.fromkeys(paths, "1") | {"ee/LICENSE": CLOSED, "gpl/COPYING": GPL}
    )
    defect = make_defect(parent=commit, commit=commit, path="a/x.py", after_path="a/x.py")
    fields = {"symbol": "f", "name": "f", "start_line": 1, "text": "", "relation": "callee"}
    near = [Definition(path=path, **fields) for path in paths]
    with open_repository(repo.path) as history:
        assert under_its_license(history, defect, commit, near) == tuple(near[:2])
