"""A batch as the commands run it: with a progress bar, totals, and notes on stderr."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from milepost.batch.discover import Discovery
from milepost.batch.execute import Batch, Counts
from milepost.batch.grader import Grader
from milepost.batch.store import Store
from milepost.cli.options import Grading
from milepost.errors import MilepostError
from milepost.report.models import LISTED, Tally
from milepost.report.text import Screen, count, json_line, one_line
from milepost.result import Result
from milepost.tasks import load_tasks

_RESULT = msgspec.json.Decoder(Result)


def run_batch(
    runs: Sequence[str], tasks: Path, out: Path, grading: Grading, jobs: int | None = None, json: bool = False
) -> tuple[Tally, Counts]:
    settings = grading.checked_settings()
    grader = Grader(load_tasks(tasks), settings, grading.format, out)
    tally = Tally()
    with Discovery(runs, tasks, out, _redirected()) as files:
        if not files.files:
            raise _no_runs(runs, files.passed_over)
        with (
            Store(out) as store,
            closing(Batch(files, grader, store, jobs, tally.warn)) as batch,
            _progress(files.files, hidden=json and sys.stdout.isatty()) as show_done,
        ):
            for line in batch:
                tally.add(_RESULT.decode(line))
                show_done(batch.counts.files)
                if json:
                    print_json(line)
    if not tally.models:
        raise _no_runs(runs, batch.counts.passed_over)
    return tally, batch.counts


def print_json(encoded: str) -> None:
    """JSON is UTF-8 whatever the locale, and a reader of the pipe gets each line as it is ready."""
    sys.stdout.buffer.write(json_line(encoded))
    sys.stdout.buffer.flush()


def print_warning(warning: str) -> None:
    print(f"warning: {one_line(warning, 1000)}", file=sys.stderr)


def print_notes(tally: Tally, counts: Counts, out: Path) -> None:
    for warning in tally.warnings:
        print_warning(warning)
    if tally.warned > LISTED:
        print_warning(f"and {tally.warned - LISTED:,} more; --json gives each run's")
    notes = [f"{count(counts.graded + counts.reused, 'run')}: {counts.graded:,} graded, {counts.reused:,} reused."]
    if counts.passed_over:
        notes.append(f"{count(counts.passed_over, 'other file')} passed over.")
    if counts.forgotten:
        notes.append(f"{count(counts.forgotten, 'stored run')} dropped: the transcript is gone.")
    print(*notes, f"Results are in {one_line(str(out))}\n", file=sys.stderr)


def _no_runs(runs: Sequence[str], passed_over: int) -> MilepostError:
    where = runs[0] + (f" and {count(len(runs) - 1, 'other place')}" if runs[1:] else "")
    return MilepostError(f"no run in {where} ({count(passed_over, 'other file')} passed over)")


def _redirected() -> Iterator[os.stat_result]:
    """The files that stdout and stderr go to."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
                yield status


@contextmanager
def _progress(total: int, hidden: bool) -> Iterator[Callable[[int], None]]:
    if hidden or not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "Grading", BarColumn(), MofNCompleteColumn(), "files", TimeRemainingColumn()
    with Progress(*columns, console=Screen(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)
