"""Candidates -> verdicts: the answer, each milestone, and inference along dependencies."""

from milepost.result import Answer
from milepost.settings import Settings
from milepost.task import Task
from milepost.trajectory import Trajectory
from milepost.verdicts.answer import grade_answer
from milepost.verdicts.findings import Findings
from milepost.verdicts.milestones import Outcome, decide

__all__ = ["Outcome", "decide", "reach_verdicts", "score_answer"]


def score_answer(trajectory: Trajectory, task: Task, settings: Settings) -> Answer:
    """The harness's score where it recorded one, unless the settings ask for the rules."""
    if trajectory.outcome is not None and settings.answer == "recorded":
        return Answer(score=trajectory.outcome, source="recorded", reason="recorded by the harness")
    return grade_answer(trajectory, task)


def reach_verdicts(trajectory: Trajectory, task: Task, settings: Settings) -> Outcome:
    """Everything that the rules can say of a run."""
    answer = score_answer(trajectory, task, settings)
    if not task.milestones:
        return Outcome(answer, [], [])
    return decide(Findings(trajectory, task, answer, settings.tolerance))
