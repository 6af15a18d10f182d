"""Runs of one task side by side: how far each got, and where it broke."""

from collections.abc import Sequence

from rich.text import Text

from milepost.report.text import Screen, one_line
from milepost.report.verdicts import mark, print_grounds, print_verdict
from milepost.result import Result
from milepost.task import Task


def print_contrast(screen: Screen, task: Task, results: Sequence[Result]) -> None:
    screen.hanging(Text("  "), Text(one_line(task.question), "italic"))
    for result in results:
        marks = Text(" ").join(mark(screen, verdict.achieved) for verdict in result.milestones)
        progress = f"{sum(v.achieved for v in result.milestones)} of {len(result.milestones)} milestones"
        if result.break_step is not None:
            progress += f", broke at step {result.break_step} of {result.steps}"
        screen.print()
        screen.print(Text.assemble((one_line(result.model or ""), "bold"), "  ", marks, "  ", progress))
        causes = [verdict for verdict in result.milestones if verdict.key in result.root_causes]
        at_break = [v for v in causes if v.got is not None and v.evidence and v.evidence.step == result.break_step]
        for verdict in (at_break or causes)[:1]:
            print_verdict(screen, verdict)
            # A bare number says nothing without its label, which the reason has.
            bare = verdict.evidence is None or not any(map(str.isalpha, verdict.evidence.quote))
            print_grounds(screen, verdict.reason if bare else "", verdict.evidence)
