"""Valid records for tests that need no repository."""

from builder._records import LETTERS, Defect, Edit, Item, digest, item_id, render_prompt


def make_defect(number=0, **fields):
    head, tail = f"def last_{number}(items):", f"    return items[index] * {number}"
    fixed = "    index = len(items) - 1"
    defaults = {
        "id": digest("defect", number),
        "language": "python",
        "repo": "https://example.com/shop/paging",
        "commit": digest("commit", number) * 2,
        "parent": digest("parent", number) * 2,
        "path": "shop/paging.py",
        "symbol": f"last_{number}",
        "kind": "boundary",
        "fixed_at": "2026-03-02T09:00:00.000Z",
        "license": "MIT",
        "before": f"{head}\n    index = len(items)\n{tail}",
        "after": f"{head}\n{fixed}\n{tail}",
        "start_line": 10,
        "lines": (11,),
        "evidence": (),
        "edits": (Edit(1, 2, (fixed,)),),
        "after_path": "shop/paging.py",
        "after_start_line": 10,
        "other_sites": (),
        "fingerprint": digest("fingerprint", number),
        "symptom": "Asking for the last item raises IndexError.",
        "tests": (),
    }
    return Defect(**defaults | fields)


def make_item(defect=None, choices=("one", "two", "three", "four"), answer=0, **fields):
    defect = defect or make_defect()
    task = fields.setdefault("task", "locate")
    question = f"{defect.symptom}\n\n{defect.before}\n\nWhich option answers the {task} task?"
    prompt = render_prompt(question, choices)
    code_start = len(defect.symptom) + 2
    shared = "language fixed_at repo commit path symbol kind license evidence"
    defaults = {name: getattr(defect, name) for name in shared.split()} | {
        "id": item_id(prompt),
        "group": defect.id,
        "variant": "base",
        "question": question,
        "choices": tuple(choices),
        "answer": answer,
        "target": LETTERS[answer],
        "prompt": prompt,
        "rationales": tuple("Right." if n == answer else "Wrong." for n in range(len(choices))),
        "symptom_span": (0, len(defect.symptom)),
        "code_span": (code_start, code_start + len(defect.before)),
    }
    return Item(**defaults | fields)
