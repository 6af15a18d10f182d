"""Agreement of offline verdicts with the labels, on wrong-answer runs. Answers are counted over all runs.

`--folds` also refits the weights four times, each time without a quarter of the tuning tasks, and grades those.
"""

import sys
import zlib

import milepost
from benchmarks import fit, sets
from milepost.analysis import agreement

FOLDS = 4
COLUMNS = {
    "Verdicts": "accuracy",
    "First step": "first_step",
    "GPR error": "gpr_error",
    "Break point": "break_point",
    "Settled": "settled",
    "Of those right": "settled_accuracy",
}


def graded(examples):
    return [(milepost.grade(example.trajectory, example.task), example.label) for example in examples]


def measure(examples):
    return agreement(graded(examples))


def report(name, pairs):
    figures = agreement(pairs)
    progress = figures.wrong_answer_runs
    cells = [f"{getattr(progress, field).mean:.3f}" for field in COLUMNS.values()]
    cells[0] += f" ({progress.accuracy.low:.3f}-{progress.accuracy.high:.3f})"
    print("|", " | ".join([name, str(progress.accuracy.n), *cells, f"{figures.answer.mean:.3f}"]), "|")


def cross_validated(*groups):
    """Each group's runs, graded with weights that were fitted without their tasks."""
    examples, pairs = fit.tuning_examples(), [[] for _ in groups]
    for fold in range(FOLDS):
        fit.fit([example for example in examples if fold_of(example) != fold])
        for group, found in zip(groups, pairs, strict=True):
            found += graded([example for example in group if fold_of(example) == fold])
    return pairs


def fold_of(example):
    return zlib.crc32(example.label["task"].encode()) % FOLDS


def main():
    sets.need_shared()
    print("|", " | ".join(["Set", "Labels", *COLUMNS, "Answers"]), "|")
    report("Public, held out", graded(sets.public(held_out=True)))
    report("Own, held out", graded(sets.own(held_out=True)))
    public, own = sets.public(held_out=False), sets.own(held_out=False)
    report("Public, tuned on", graded(public))
    report("Own, tuned on", graded(own))
    if "--folds" in sys.argv:
        for name, pairs in zip(("Public", "Own"), cross_validated(public, own), strict=True):
            report(f"{name}, cross-validated", pairs)


if __name__ == "__main__":
    main()
