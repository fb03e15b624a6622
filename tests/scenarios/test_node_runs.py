"""The keys of a JavaScript project's grids, checked by running each prompt's own text."""

import json
import re
import subprocess

import pytest

from builder._questions import build_items
from builder._records import Context
from builder._workflows.steps.scenario_runs import with_grids, with_variations
from tests.support.repos import Repository
from tests.support.sandbox import proving

pytestmark = pytest.mark.integration

FAULTY = """\
const CLOSERS = { '(': ')', '[': ']' };

function isComma(mark) {
  return mark === ',';
}

function fields(text, limit) {
  const found = [''];
  const open = [];
  for (const mark of text) {
    if (isComma(mark) && !open.length && found.length <= limit) {
      found.push('');
      continue;
    }
    found[found.length - 1] += mark;
    if (CLOSERS[mark]) open.push(CLOSERS[mark]);
    else if (')]'.includes(mark)) open.length = 0;
  }
  return found;
}

module.exports = { fields };
"""
FIXED = FAULTY.replace("')]'.includes(mark)) open.length = 0", "open.at(-1) === mark) open.pop()")
TEST = """\
const assert = require('node:assert');
const { test } = require('node:test');
const { fields } = require('../index.js');

test('nested', () => {
  assert.deepEqual(fields('((a),b),c', 3), ['((a),b)', 'c']);
});
"""
STAND_INS = """
const module = {}, shown = [], show = (value) => shown.push(value);
const combinations = (holes) => Object.entries(holes).reduce(
  (rows, [name, values]) => rows.flatMap((row) => values.map((v) => ({ ...row, [name]: v }))),
  [{}]);
const test = { each: (rows) => (title, body) => rows.forEach(body) };
"""


def shown(version, scenario):
    body = scenario.partition("\n\n")[2]
    script = f"{{{STAND_INS}{version}{body}console.log(JSON.stringify(shown))}}"
    ran = subprocess.run(["node"], input=script, text=True, capture_output=True, check=True)
    return json.loads(ran.stdout)


def test_each_key_is_the_true_count_of_its_own_prompt(tmp_path):
    repository = Repository(tmp_path / "project")
    manifest = json.dumps({"name": "splitting", "scripts": {"test": "node --test"}})
    repository.commit("Add splitting", {"index.js": FAULTY, "package.json": manifest})
    fix = {"index.js": FIXED, "test/fields.test.js": TEST}
    repository.commit("Fix the wrong split within nested brackets", fix)
    with proving(repository, tmp_path) as (defect, proof, table, workspace, _):
        given = (workspace, defect, Context(), proof)
        table = with_grids(*given, with_variations(*given, table, "one"), "one")
    assert sum(each.kind == "variation" for each in table.scenarios) == 6
    items = [each for each in build_items(defect, Context(), proof, 0, table) if each.difficulty]
    assert len(items) >= 10
    # An optimised function can vanish from the coverage of the later grids.
    assert all("function isComma" in item.question for item in items)
    for item in items[-5:]:
        scenario, code = re.findall(r"```javascript\n(.*?\n)```", item.question, re.S)
        differing = sum(map(list.__ne__, shown(code, scenario), shown(FIXED, scenario)))
        assert item.choices[item.answer] == f"{differing:,}"
