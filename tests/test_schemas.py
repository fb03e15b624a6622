import json

import jsonschema
import pytest

import builder
from builder._files import json_line
from scripts.write_schemas import FOLDER, schemas
from tests.support import shop


def test_the_schemas_are_current():
    committed = {path.name: path.read_bytes() for path in FOLDER.iterdir()}
    assert committed == schemas(), "Run: python scripts/write_schemas.py"


def test_what_is_written_fits_its_schema(tmp_path):
    repo = shop.shop(tmp_path / "shop", bugs=1, tested=True)
    builder.mine(repo.path, tmp_path / "out", jobs=1)
    written = shop.outputs(tmp_path / "out")
    samples = {
        "defect": written["defects.jsonl"],
        "item": written["items.jsonl"].splitlines()[0],
        "report": written["report.json"],
        "explanation": json_line(builder.explain(repo.path, "HEAD")),
    }
    for name, sample in samples.items():
        schema = json.loads((FOLDER / f"{name}.schema.json").read_bytes())
        jsonschema.validate(json.loads(sample), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(json.loads(sample) | {"schema_version": "one"}, schema)
