"""`milepost grade`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from milepost.cli.judging import NO_JUDGE, Judging
from milepost.cli.options import DEFAULT_GRADING, DEFAULT_OUT, Exit, Grading


def grade(
    runs: Annotated[list[str], Parameter(help="Transcripts: files, folders or globs.")],
    /,
    *,
    tasks: Annotated[Path, Parameter(help="A task file, or a folder of them.")],
    out: Annotated[Path, Parameter(help="The folder that keeps the results.")] = DEFAULT_OUT,
    json: Annotated[bool, Parameter(help="Print a line of JSON for each run.", show_default=False)] = False,
    jobs: Annotated[
        int | None,
        Parameter(
            help="Processes to use; by default as many as pay, up to one a core.", validator=validators.Number(gte=1)
        ),
    ] = None,
    grading: Grading = DEFAULT_GRADING,
    judging: Judging = NO_JUDGE,
) -> Exit:
    """Grade runs, and print a table by model.

    Results are stored as they finish, and a second call grades only what changed.
    """
    from milepost.cli.batch import print_notes, print_warnings, run_batch
    from milepost.report.judge import judge_notes
    from milepost.report.models import print_models, print_unscored
    from milepost.report.text import Screen

    tally, counts, desk = run_batch(runs, tasks, out, grading, jobs, json, judging)
    print_warnings(tally)
    notes = judge_notes(desk, counts.runs) if desk else []
    screen = Screen(stderr=json)
    if desk and not desk.stores:
        screen.print("\n".join(notes), soft_wrap=True)
    else:
        print_notes(counts, out, notes)
        print_models(screen, tally)
    print_unscored(screen, tally)
    return Exit.UNSCORED if tally.unscored else Exit.DONE
