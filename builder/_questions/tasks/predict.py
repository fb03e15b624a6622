from builder._questions.case import Case
from builder._questions.drafts import Question


def questions(case: Case) -> list[Question]:
    return []
