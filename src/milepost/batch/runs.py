"""A file's runs, each with its name, model and task. Whatever goes wrong makes one run unscored."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from milepost import formats
from milepost.batch import dataclaw
from milepost.batch.discover import Found
from milepost.decoding import plain
from milepost.errors import MilepostError, NotATranscript
from milepost.grading import grade_trajectory, unscored
from milepost.result import Result
from milepost.settings import Settings
from milepost.task import Task
from milepost.tasks import TaskSet
from milepost.trajectory import Trajectory


class Run(Struct, frozen=True, kw_only=True):
    name: str
    model: str | None
    task: Task | None = None
    trajectory: Trajectory | None = None
    error: str | None = None
    """Why it cannot be graded. Without one, it has a task and a trajectory."""
    our_fault: bool = False
    """Whether the error is Milepost's own, and so may not happen again."""
    last: bool = True
    """Whether its file holds no further run."""


def read_runs(file: Found, tasks: TaskSet, format: str | None, harness_error: str | None) -> Iterator[Run]:
    """Each run in a file; none if it is plainly not a transcript, and was not expected to be."""
    for name, content, last in named_trajectories(file.name, format):
        if isinstance(content, Trajectory):
            task, mismatch = match(tasks, file.name, content)
            error = harness_error or content.error or mismatch
            model = content.model or folder_model(file.name)
            yield Run(name=name, model=model, task=task, trajectory=content, error=error, last=last)
        elif file.expected or not isinstance(content, NotATranscript):
            ours = not isinstance(content, MilepostError)
            yield replace(unread(file, tasks, harness_error or describe(content)), our_fault=ours)


def named_trajectories(path: str, format: str | None) -> Iterator[tuple[str, Trajectory | Exception, bool]]:
    """Each trajectory with its run's name, and whether it is the last. An exception that ends the reading is last."""
    name = plain(path)
    held, many = None, False
    try:
        for following in formats.read(path, format):
            if held is not None:
                many = True
                yield f"{name}#{held.id}", held, False
            held = following
    except Exception as error:
        if held is not None:
            yield f"{name}#{held.id}", held, False
        yield name, error, True
    else:
        if held is not None:
            yield f"{name}#{held.id}" if many else name, held, True


def unread(file: Found, tasks: TaskSet, error: str) -> Run:
    """The run of a file that cannot be read, with what its path tells."""
    task, _ = match(tasks, file.name, Trajectory())
    return Run(name=plain(file.name), model=folder_model(file.name), task=task, error=error)


def grade_run(run: Run, settings: Settings) -> Result:
    if run.error is None and run.task and run.trajectory:
        result = grade_trajectory(run.trajectory, run.task, settings, run.name)
    else:
        result = unscored(run.name, plain(run.error), run.task, run.trajectory)
    return replace(result, model=run.model)


def match(tasks: TaskSet, path: str, trajectory: Trajectory) -> tuple[Task | None, str | None]:
    """A run's task, or why it has none."""
    try:
        return tasks.match(path, trajectory), None
    except Exception as error:
        return None, plain(describe(error))


def folder_model(path: str) -> str | None:
    folder = os.path.abspath(path).split(os.sep)[-2]  # noqa: PTH100, PTH206 (resolve() would follow links)
    return plain(dataclaw.model_of(folder)) or None


def describe(error: Exception) -> str:
    if isinstance(error, MilepostError):
        return str(error)
    return f"Milepost failed on this run ({type(error).__name__}: {error})"
