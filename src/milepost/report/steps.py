"""A run step by step, with each verdict under the step that is its evidence."""

import json
from collections import defaultdict
from collections.abc import Sequence

from rich.rule import Rule
from rich.text import Text

from milepost.report.text import Screen, count, one_line, safe
from milepost.report.verdicts import print_grounds, print_outcome, print_verdict
from milepost.result import Result, Verdict
from milepost.task import Task
from milepost.trajectory import Step, Trajectory

HEAD_LINES = 12
"""What is shown of a long text, besides its evidence: a table's header and first rows."""

LINE_LENGTH = 400
"""Where a long line is cut: five rows of a narrow terminal."""


def print_run(
    screen: Screen, name: str, trajectory: Trajectory, task: Task | None, result: Result | None, full: bool
) -> None:
    screen.print(one_line(name, 1000), style="bold", soft_wrap=True)
    model = result.model if result else trajectory.model
    facts = [model and f"model {model}", f"task {task.id}" if task else None, count(len(trajectory.steps), "step")]
    screen.print(one_line(", ".join([*filter(None, facts), f"format {trajectory.format}"])), style="dim")
    for prompt in trajectory.prompts[:1]:
        screen.hanging(Text("Prompt: ", "bold"), _excerpt(prompt, (), full))
    by_step = defaultdict(list)
    for verdict in result.milestones if result else ():
        if verdict.evidence:
            by_step[verdict.evidence.step].append(verdict)
    for step in trajectory.steps:
        broke = result is not None and result.break_step == step.index
        _print_heading(screen, f"Step {step.index}" + (": the break" if broke else ""), "red" if broke else "blue")
        _print_step(screen, step, by_step[step.index], full)
    if result:
        _print_heading(screen, "Verdicts", "blue")
        print_outcome(screen, result)
    elif trajectory.error:
        screen.print(f"\n{one_line(trajectory.error)}", style="yellow")


def _print_heading(screen: Screen, title: str, colour: str) -> None:
    screen.print()
    screen.print(Rule(Text(title, f"bold {colour}"), align="left", style="dim"))


def _print_step(screen: Screen, step: Step, verdicts: Sequence[Verdict], full: bool) -> None:
    quoted = [line.strip() for v in verdicts if v.evidence for line in v.evidence.quote.splitlines() if line.strip()]
    if step.text.strip():
        screen.hanging(Text("  "), _excerpt(step.text, quoted, full))
    gutter = Text(screen.sign("  │ ", "  | "), "dim")
    answers = defaultdict(list)
    for result in step.tool_results:
        answers[result.call_id].append(result)
    for call in (*step.tool_calls, None):
        if call:
            lead = Text(f"  {screen.sign('→', '>')} {one_line(call.name, 30)} ", "bold cyan")
            screen.hanging(lead, _excerpt(_arguments(call.arguments), quoted, full, "cyan"))
        # After the last call come the results that answer none.
        for result in answers.pop(call.id, []) if call else [r for left in answers.values() for r in left]:
            text = _excerpt(result.text or "(no output)", quoted, full, "red" if result.is_error else "")
            screen.hanging(gutter, Text("error: ", "red") + text if result.is_error else text, repeat=True)
    if step.error:
        screen.hanging(Text("  error: ", "bold red"), Text(one_line(step.error), "red"))
    for verdict in verdicts:
        print_verdict(screen, verdict)
        print_grounds(screen, verdict.reason, verdict.evidence)


def _arguments(arguments: object) -> str:
    """A lone argument is usually code, which reads best as it was typed."""
    if isinstance(arguments, dict) and len(arguments) == 1 and isinstance(lone := next(iter(arguments.values())), str):
        return lone
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _excerpt(text: str, quoted: Sequence[str], full: bool, style: str = "") -> Text:
    """The text's first lines and the first line with each piece of evidence, which is marked."""
    lines = text.replace("\r\n", "\n").strip("\n").split("\n")
    marked = {next((n for n, line in enumerate(lines) if quote in line), 0) for quote in quoted}
    shown = sorted({*range(len(lines) if full else min(len(lines), HEAD_LINES)), *marked})
    parts = []
    for number, following in zip(shown, [*shown[1:], len(lines)], strict=True):
        line = lines[number]
        parts.append(Text(safe(line if full else line[:LINE_LENGTH])))
        if number in marked and (here := [safe(quote) for quote in quoted if quote in line]):
            parts[-1].highlight_words(here, "bold yellow")
        if not full and len(line) > LINE_LENGTH:
            parts[-1].append(f"... ({count(len(line) - LINE_LENGTH, 'more character')}; --full shows all)", "dim")
        if following > number + 1:
            parts.append(Text(f"... ({count(following - number - 1, 'more line')}; --full shows all)", "dim"))
    return Text("\n", style).join(parts)
