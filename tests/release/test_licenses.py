from builder._records.releases import read_manifest
from tests.support.releases import items_in, unlike_defect
from tests.support.repos import MIT_LICENSE


def in_file(number, path):
    return unlike_defect(number, path=path, after_path=path)


def test_a_release_reads_each_licence_again_and_ships_every_text(stock):
    theirs = f"Copyright 2020 Others\n\n{MIT_LICENSE}"
    files = {"ee/LICENSE": "All rights reserved.", "lib/LICENSE": theirs, "NOTICE": "Ours"}
    stock.repository.commit("Add", files)
    # All three are stored as MIT, as a store that only read the root would have them.
    kept = stock.add(in_file(0, "core/a.py"), in_file(1, "lib/a.py"), in_file(2, "ee/a.py"))[:2]
    stock.release()
    folder = stock.folder()
    manifest = read_manifest(folder)
    assert {item.group for item in items_in(folder)} == {defect.id for defect in kept}
    assert manifest.defects_left_out == {"license": 1}
    shipped = {(folder / path).read_text() for path in manifest.sources[0].license_files}
    assert shipped == {MIT_LICENSE, theirs, "Ours"}
