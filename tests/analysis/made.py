"""Results and labels written as strings: a digit is the step at which a milestone was achieved, and - is a miss."""

from milepost.result import Answer, Result, Verdict


def result(steps, score=0.0, run="run", task="task", unsettled=(), values=None):
    verdicts = [
        Verdict(
            key=f"m{i}",
            expected=values[i] if values else 1.5,
            achieved=step != "-",
            first_step=None if step == "-" else int(step),
            settled=i not in unsettled,
        )
        for i, step in enumerate(steps)
    ]
    return Result(run=run, task=task, answer=Answer(score=score), milestones=tuple(verdicts))


def label(steps, score=0.0, **fields):
    """A ? leaves a milestone without a label."""
    milestones = [
        {"key": f"m{i}", "achieved": step != "-", "first_step": step, "evidence_type": "direct"}
        for i, step in enumerate(steps)
        if step != "?"
    ]
    return {"answer_score": score, "milestones": milestones, **fields}
