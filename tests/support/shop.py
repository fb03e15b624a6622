"""A small project with as many distinct bugs as a test needs, and ways to mine it."""

from pathlib import Path

from tests.support.repos import DAY, Repository

FAULTY_LINE = "    for index in range(1, len(prices)):"
FIXED_LINE = "    for index in range(len(prices)):"
OUTPUTS = ("defects.jsonl", "items.jsonl", "report.json")


def module(number: int = 0, fixed: bool = False) -> str:
    return f'''\
"""Prices of baskets."""


def total_{number}(prices, counts, discount):
    """The price of a basket."""
    if len(prices) != len(counts):
        raise ValueError("each price needs a count")
    amount = 0
    # Free samples are listed with a count of zero.
{FIXED_LINE if fixed else FAULTY_LINE}
        amount += prices[index] * counts[index]
    if amount > {100 + number}:
        amount -= discount
    shipping = max(0, 20 - amount)
    return round(amount + shipping, 2)
'''


def path(number: int = 0) -> str:
    return f"shop/basket_{number}.py"


def fix_message(number: int = 0) -> str:
    return (
        f"Fix total_{number} leaving out the first article\n\n"
        "A basket with one article was wrongly charged nothing but the shipping.\n"
    )


def add_bug(repo: Repository, number: int = 0) -> str:
    return repo.commit(f"Add basket {number}", {path(number): module(number)})


def fix_bug(repo: Repository, number: int = 0, message: str = "") -> str:
    return repo.commit(message or fix_message(number), {path(number): module(number, fixed=True)})


def shop(folder: Path, bugs: int, quiet_commits: int = 0, tested: bool = False) -> Repository:
    """Each bug is added, then fixed, then followed by some commits that change a note.

    Only a fix that is `tested` yields items of its own.
    """
    repo = Repository(folder)
    commits = []
    for number in range(bugs):
        fix = {_nested(number): module(number, fixed=True)}
        if tested:
            test = f"def test_one():\n    assert total_{number}([30], [1], 0) == 30\n"
            fix[f"tests/test_basket_{number}.py"] = test
        commits.append((f"Add basket {number}", {_nested(number): module(number)}))
        commits.append((fix_message(number), fix))
        notes = (f"{number}.{n}\n" for n in range(quiet_commits))
        commits += [("Update the notes", {"NOTES": note}) for note in notes]
    script, parent = [], "from refs/heads/main^0\n"
    for message, files in commits:
        repo.clock += DAY // 24
        script.append(
            f"commit refs/heads/main\ncommitter Test <test@example.com> {repo.clock} +0000\n"
            f"data {len(message)}\n{message}\n{parent}"
        )
        script += [f"M 100644 inline {n}\ndata {len(text)}\n{text}\n" for n, text in files.items()]
        parent = ""
    repo.git("fast-import", "--quiet", stdin="".join(script).encode())
    repo.git("reset", "--quiet", "--hard")
    return repo


def outputs(store: Path) -> dict[str, bytes]:
    return {name: (store / name).read_bytes() for name in OUTPUTS}


def _nested(number: int) -> str:
    """Few files to a folder, so that a long history does not also have ever larger trees."""
    return f"shop/part_{number // 50}/basket_{number}.py"
