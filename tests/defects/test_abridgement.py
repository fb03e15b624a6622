import pytest

from builder._defects.abridgement import abridged

FILLER = [f"    assert old({number})" for number in range(30)]


def shown(*body, is_new):
    lines = ["def test_all():", *FILLER, *body, *FILLER]
    added = {number for number, line in enumerate(lines) if is_new in line}
    return [lines[number] for number in abridged(lines, "test_all", added)][1:]


@pytest.mark.parametrize(
    "body",
    [
        ["    first, result = parse()", "    assert new(result)"],
        ["    with folder():", "        result = parse()", "    assert new(result)"],
        ["    let (io, mut server) = mock();", "    assert!(new(server));"],
        ["    total = 1", "    total = total + 1", "    assert new(total)"],
        ['    text = """', "a: 1", "    b: 2", '"""', "    assert new(text)"],
        ["    expected = [new]", "    found = sorted(expected)", "    assert found"],
    ],
    ids=["a pair", "a block", "a pattern", "an update", "a long string", "a changed value"],
)
def test_what_a_new_statement_rests_on_stays_and_so_does_what_checks_it(body):
    assert shown(*body, is_new="new") == body


def test_a_value_that_is_replaced_before_its_use_goes():
    body = ["    size = 1", "    size = 2", "    assert new(size)"]
    assert shown(*body, is_new="new") == body[1:]


def test_an_earlier_read_stays_because_it_empties_what_a_later_one_reads():
    steps = ["    echo.say(1)", "    out = capfd.readouterr()", "    assert out == 1"]
    lines = ["def test_it(capfd):", *["    other()"] * 25, *steps, *steps]
    kept = [lines[n] for n in abridged(lines, "test_it", {29, 30, 31})]
    assert kept[1:] == [*steps[:2], *steps]
    assert [lines[n] for n in abridged(lines, "test_it", {31})] == kept
