"""Small runs and tasks for tests."""

import milepost
from milepost import Step, ToolCall, ToolResult, Trajectory


def run_of(*steps, closing=None, outcome=None):
    """A step is its tool's output, or a pair of a command and its output."""
    made = []
    for index, step in enumerate(steps, 1):
        command, output = step if isinstance(step, tuple) else ("python analysis.py", step)
        made.append(Step(index, "", (ToolCall("1", "exec", {"command": command}),), (ToolResult("1", output),)))
    if closing is not None:
        made.append(Step(len(made) + 1, closing))
    return Trajectory(steps=tuple(made), outcome=outcome)


def verdict_on(key, value, *steps, **options):
    """The verdict on a task's only milestone."""
    return milepost.grade(run_of(*steps, **options), {"id": "t", "milestone": {key: value}}).milestones[0]


def credits(result):
    return [(verdict.evidence_type, verdict.first_step) for verdict in result.milestones]
