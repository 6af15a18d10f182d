"""One run through everything: read it, reach the verdicts, compute the metrics."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from milepost import metrics
from milepost.errors import TranscriptError
from milepost.formats import read_one
from milepost.judge.hearing import Hearing
from milepost.judge.reply import Ruling
from milepost.result import Answer, Result
from milepost.settings import Settings
from milepost.task import Task
from milepost.tasks import load_task
from milepost.trajectory import Trajectory
from milepost.verdicts import Outcome, reach_verdicts

Path = str | os.PathLike[str]
DEFAULTS = Settings()


def grade(
    run: Path | Trajectory | Sequence[Mapping[str, Any]],
    task: Task | Path | Mapping[str, Any],
    settings: Settings = DEFAULTS,
) -> Result:
    """Grade one run: a transcript's path, a `Trajectory` or a list of chat messages.

    A transcript that cannot be read gives an unscored result. A task that cannot be loaded raises `TaskError`.
    """
    if not isinstance(task, Task):
        task = load_task(task)
    if isinstance(run, Trajectory):
        return grade_trajectory(run, task, settings, run.id)
    name = os.fspath(run) if isinstance(run, str | os.PathLike) else ""
    try:
        trajectory = read_one(run)
    except TranscriptError as error:
        return unscored(name, str(error), task)
    return grade_trajectory(trajectory, task, settings, name)


def grade_trajectory(trajectory: Trajectory, task: Task, settings: Settings, run: str) -> Result:
    """Grade a run that has been read, under the name `run`."""
    if trajectory.error is not None:
        return unscored(run, trajectory.error, task, trajectory)
    return _result(trajectory, task, settings, reach_verdicts(trajectory, task, settings), run)


def concluded(hearing: Hearing, ruling: Ruling | None, run: str) -> Result:
    """The result of a run that a judge has ruled on, or had nothing to be asked about."""
    trajectory, task = hearing.trajectory, hearing.task
    if trajectory.error is not None:
        return unscored(run, trajectory.error, task, trajectory)
    result = _result(trajectory, task, hearing.settings, hearing.outcome(ruling), run)
    return replace(result, summary=ruling.summary) if ruling else result


def unheard(hearing: Hearing, error: str, run: str) -> Result:
    """The result of a run whose judge failed. It keeps what needed no judge."""
    answer = hearing.answer if hearing.answer.settled else Answer(score=None, settled=False)
    efficiency = metrics.efficiency(hearing.task.gold_steps, len(hearing.trajectory.steps))
    return replace(unscored(run, error, hearing.task, hearing.trajectory), answer=answer, efficiency=efficiency)


def _result(trajectory: Trajectory, task: Task, settings: Settings, outcome: Outcome, run: str) -> Result:
    answer, verdicts, needs = outcome
    result = Result(
        run=run,
        task=task.id,
        model=trajectory.model,
        steps=len(trajectory.steps),
        gold_steps=task.gold_steps,
        answer=answer,
        efficiency=metrics.efficiency(task.gold_steps, len(trajectory.steps)),
        gpr_range=metrics.gpr_range(verdicts),
        milestones=tuple(verdicts),
        warnings=trajectory.warnings,
    )
    pairs = zip(task.milestones, verdicts, strict=True)
    if open_rubrics := [
        m.key for m, verdict in pairs if m.rubric and verdict.source != "judge" and not verdict.settled
    ]:
        return replace(result, status="unscored", error=f"the rubric of {open_rubrics[0]!r} needs a judge (--judge)")
    causes = metrics.root_causes(verdicts, needs)
    return replace(
        result,
        gpr=metrics.gpr(verdicts),
        tgpr=metrics.tgpr(verdicts, task.gold_steps, settings.gamma),
        tpe=metrics.tpe(verdicts, task.gold_steps, settings.gamma),
        break_point=metrics.break_point(verdicts),
        root_causes=tuple(cause.key for cause in causes),
        break_step=metrics.break_step(causes),
    )


def unscored(run: str, error: str, task: Task | None = None, trajectory: Trajectory | None = None) -> Result:
    """The result of a run that could not be graded. It keeps what is known of the task and the transcript."""
    # A trajectory with no message at all stands for one that could not be read: its length is unknown.
    steps = len(trajectory.steps) if trajectory and (trajectory.steps or trajectory.prompts) else None
    return Result(
        run=run,
        task=task.id if task else None,
        model=trajectory.model if trajectory else None,
        status="unscored",
        error=error,
        steps=steps,
        gold_steps=task.gold_steps if task else None,
        warnings=trajectory.warnings if trajectory else (),
    )
