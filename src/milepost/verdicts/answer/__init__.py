"""Grading the closing message against the gold answer."""

import re

from milepost.language.names import name_words
from milepost.language.numbers import decimals_of, find_numbers, plain, rounds_to
from milepost.result import Answer, Evidence
from milepost.task import Task
from milepost.trajectory import Trajectory
from milepost.verdicts.answer.closing import closing_message


def grade_answer(trajectory: Trajectory, task: Task) -> Answer:
    """Score what the run's closing message commits to."""
    if task.answer is None:
        return Answer(score=None, reason="the task has no gold answer")
    closing = closing_message(trajectory)
    if closing is None:
        return Answer(score=0.0, reason="the run ended without an answer")
    step, text = closing
    quote = (re.findall(r"\*\*([^*]+)\*\*", text) or [text])[-1]
    golds = task.answer if isinstance(task.answer, list) else [task.answer]
    right = [
        any(rounds_to(number.value, gold, decimals_of(gold)) for number in find_numbers(plain(quote)))
        if isinstance(gold, int | float)
        else " ".join(name_words(str(gold))) in " ".join(name_words(quote))
        for gold in golds
    ]
    score = round(sum(right) / max(len(right), 1), 4)
    return Answer(score=score, settled=False, reason=f"expected {task.answer}", evidence=Evidence(step, quote[:200]))
