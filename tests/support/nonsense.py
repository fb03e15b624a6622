"""Multiple-choice questions of nonsense words, which nothing but a planted cue can answer."""

import random
import string

import msgspec

from builder._audit import Question
from builder._records import NONE_OF_THESE


def phrase(rng, words=4):
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(words))


def fair_questions(count, sizes=(4,), none_share=0.0, seed=0):
    rng = random.Random(seed)
    questions = []
    for number in range(count):
        choices = [phrase(rng) for _ in range(rng.choice(sizes))]
        if rng.random() < none_share:
            choices[-1] = NONE_OF_THESE
        questions.append(
            Question(
                id=f"{seed}-{number}",
                group=f"{seed}-{number}",
                question=phrase(rng, 12),
                choices=tuple(choices),
                answer=rng.randrange(len(choices)),
            )
        )
    return questions


def planted(plant, count=60):
    """Fair questions whose options `plant(rng, right, wrong ones)` rewrites."""
    rng = random.Random("planted")
    questions = []
    for question in fair_questions(count):
        truth, wrong = plant(rng, question.choices[0], list(question.choices[1:]))
        choices = [truth, *wrong]
        rng.shuffle(choices)
        answer = choices.index(truth)
        questions.append(msgspec.structs.replace(question, choices=tuple(choices), answer=answer))
    return questions
