"""How often the intervals of `milepost agree` hold the true figure, on simulated runs with correlated errors."""

import sys
from collections import Counter

import numpy as np

from milepost.analysis import Label, MilestoneLabel, agreement
from milepost.result import Answer, Result, Verdict

FIGURES = ("accuracy", "precision", "recall", "kappa", "first_step", "break_point", "gpr_error", "settled_accuracy")
RUNS_PER_TASK = 3
POPULATION = 60_000
"""Tasks in the sample whose figures stand for the truth."""


def simulate(random, tasks):
    """Results with labels. Tasks differ in size, in how far their runs get, and widely in how often the grader errs."""
    for task in range(tasks):
        size, progress, error = random.integers(3, 10), random.beta(2, 2), random.beta(0.7, 9.3)
        for _ in range(RUNS_PER_TASK):
            verdicts, labels = [], []
            for key, (reach, slip, late, doubt) in enumerate(random.random((size, 4)).tolist()):
                achieved, wrong = reach < progress, slip < error
                verdict = Verdict(
                    key=str(key),
                    expected=1.5,
                    achieved=achieved != wrong,
                    first_step=1 + (late < error),
                    settled=doubt < (0.2 if wrong else 0.8),
                )
                verdicts.append(verdict)
                labels.append(MilestoneLabel(verdict.key, achieved, "direct", 1))
            result = Result(run="", task=str(task), answer=Answer(score=0), milestones=tuple(verdicts))
            yield result, Label(answer_score=0, milestones=tuple(labels))


def main(trials):
    random = np.random.default_rng(1)
    truth = agreement(simulate(random, POPULATION)).all_runs
    print("tasks", *FIGURES, sep="  ")
    print("truth", *(f"{getattr(truth, name).mean:{len(name)}.3f}" for name in FIGURES), sep="  ")
    for tasks in (10, 20, 50, 200):
        covered = Counter()
        for _ in range(trials):
            found = agreement(simulate(random, tasks)).all_runs
            for name in FIGURES:
                figure = getattr(found, name)
                covered[name] += figure.low <= getattr(truth, name).mean <= figure.high
        print(f"{tasks:5}", *(f"{covered[name] / trials:{len(name)}.1%}" for name in FIGURES), sep="  ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
