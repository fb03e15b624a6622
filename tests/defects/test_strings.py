"""A string that a program reads is behaviour. One that only people read is not."""

import pytest

from tests.support.commits import MemoryHistory

FRAMES = {
    "a.py": "def run(db, name):\n    {}\n    return db.size + 1\n",
    "a.js": "function run(db, name) {{\n  {}\n  return db.size + 1;\n}}\n",
    "a.go": "package a\n\nfunc run(db *DB, name string) int {{\n\t{}\n\treturn db.size + 1\n}}\n",
    "A.java": "class A {{\n  int run(Db db) {{\n    {}\n    return db.size + 1;\n  }}\n}}\n",
    "a.rb": "def run(db, name)\n  {}\n  db.size + 1\nend\n",
    "a.php": "<?php\nfunction run($db, $name) {{\n  {}\n  return $db->size + 1;\n}}\n",
}
READ_BY_PROGRAMS = [
    ("a.py", 'db.go("select name from users where deleted is not null")', "not null", "null"),
    ("a.py", 'db.text += " and the owner is not null"', "not null", "null"),
    (
        "a.py",
        'db.go("""\n        select name from users\n        where live\n    """)',
        "live",
        "old",
    ),
    ("a.py", "db.go(f\"name = '{name}' and x\")", "'{name}'", '\\"{name}\\"'),
    ("a.py", 'db.rule = re.compile("no such file or folder")', "folder", "directory"),
    ("a.py", 'db.rule = r"^took about (\\d+) seconds"', "d+", "d*"),
    ("a.py", 'db.send(f"Dear reader, you owe {name.net} in all")', "net", "gross"),
    ("a.py", 'db.page = "{% if user %}Welcome back to the shop{% endif %}"', "if user", "if name"),
    ("a.py", 'message = f"You owe us {name.net}"\n    db.send(message)', "net", "gross"),
    ("a.py", 'db.ok = name == "not a real name"', "real", "full"),
    ("a.py", 'db.go("git log main --since today")', "since", "until"),
    ("a.py", 'db.go("tar xzf the archive -C out")', "xzf", "xjf"),
    ("a.py", 'db.go("Select name from users where paid and late")', " and ", " or "),
    ("a.py", 'db.log.execute("delete from logs where age > 1")', " > ", " >= "),
    ("a.js", "db.html = `<p>Thanks for your order, ${name}</p>`;", "</p>", "</b>"),
    ("a.js", "db.rule = /one two/;", "one two", "one  two"),
    ("a.js", "const error = db.run('drop it now', 1);", "1)", "2)"),
    ("a.go", 'err := db.Exec("update users set live = 0 where id > ?", 1)', " > ", " >= "),
    ("a.go", "db.Go(`select name from users\n\t\torder by name`)", "by name", "by name desc"),
    ("A.java", 'db.go("select name from users " + "where name is not null");', "not null", "null"),
    ("a.rb", "db.go(<<~SQL)\n    select name from users where age > 1\n  SQL", " > ", " >= "),
    ("a.rb", "db.rule = /no such file here/", "here", "there"),
    ("a.php", '$db->go("delete from the users where age > $name");', " > ", " >= "),
]
READ_BY_PEOPLE = [
    ("a.py", 'raise ValueError(f"cannot select {name} from the list")', "cannot", "could not"),
    ("a.py", 'msg = "bad name: %s" % name\n    raise ValueError(msg)', "bad", "unknown"),
    ("a.py", 'db.help = "Select a file from the list."', "a file", "one file"),
    ("a.js", "throw new Error('no name in ' + name);", "no name", "nothing"),
    ("a.go", 'db.err = fmt.Errorf("bad name %q", name)', "bad", "unknown"),
    ("A.java", 'throw new DbException(String.format("bad size %d", db.size));', "bad", "odd"),
]


def isolated(path, line, old, new, beside=""):
    before = FRAMES[path].format(line)
    after = FRAMES[path].format(line.replace(old, new)).replace("size + 1", beside or "size + 1")
    return MemoryHistory({path: before}, {path: after}).isolate()


@pytest.mark.parametrize("change", READ_BY_PROGRAMS, ids=lambda change: change[1])
def test_a_change_inside_code_is_a_fix_or_a_part_of_one(change):
    assert isolated(*change).defect
    edits = isolated(*change, beside="size").defect.edits
    assert any(change[3] in line for edit in edits for line in edit.added)
    assert len(isolated(*change, beside="size").defect.lines) == 2


@pytest.mark.parametrize("change", READ_BY_PEOPLE, ids=lambda change: change[1])
def test_a_reworded_message_is_neither(change):
    assert isolated(*change).dropped == "no_behaviour_change"
    assert len(isolated(*change, beside="size").defect.lines) == 1


@pytest.mark.parametrize(
    ("path", "statement"),
    [
        ("a.go", 'if _, err := db.Close(); err != nil {\n\t\tlog.Info("failed")\n\t}'),
        ("a.py", 'if not db.flush():\n        log.warning("failed")'),
        ("a.py", "log.debug(db.queue.pop())"),
        ("A.java", 'if (!db.file.delete()) {\n      log.warn("failed");\n    }'),
    ],
)
def test_logging_that_does_something_else_too_is_part_of_the_fix(path, statement):
    edits = isolated(path, "db.run();", "db.run();", statement, beside="size").defect.edits
    assert statement in "\n".join(line for edit in edits for line in edit.added)


def test_a_branch_that_only_asks_whether_to_log_is_not():
    logs = 'db.go();\n    if (log.isDebugEnabled()) {\n      log.debug("went");\n    }'
    assert isolated("A.java", "db.go();", "db.go();", logs).dropped == "no_behaviour_change"
