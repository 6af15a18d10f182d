"""One run through everything: read it, reach the verdicts, compute the metrics."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from milepost import metrics
from milepost.errors import TranscriptError
from milepost.formats import read_one
from milepost.result import Answer, Result
from milepost.settings import Settings
from milepost.task import Task
from milepost.tasks import load_task
from milepost.trajectory import Trajectory
from milepost.verdicts import judge_milestones
from milepost.verdicts.answer import grade_answer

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
    if trajectory.outcome is not None and settings.answer == "recorded":
        answer = Answer(score=trajectory.outcome, source="recorded", reason="recorded by the harness")
    else:
        answer = grade_answer(trajectory, task)
    verdicts, needs = judge_milestones(trajectory, task, answer, settings)
    causes = metrics.root_causes(verdicts, needs)
    return Result(
        run=run,
        task=task.id,
        model=trajectory.model,
        steps=len(trajectory.steps),
        gold_steps=task.gold_steps,
        answer=answer,
        efficiency=metrics.efficiency(task.gold_steps, len(trajectory.steps)),
        gpr=metrics.gpr(verdicts),
        tgpr=metrics.tgpr(verdicts, task.gold_steps, settings.gamma),
        tpe=metrics.tpe(verdicts, task.gold_steps, settings.gamma),
        gpr_range=metrics.gpr_range(verdicts),
        break_point=metrics.break_point(verdicts),
        root_causes=tuple(cause.key for cause in causes),
        break_step=metrics.break_step(causes),
        milestones=tuple(verdicts),
        warnings=trajectory.warnings,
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
