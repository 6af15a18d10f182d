"""Every task in a file or folder."""

import os
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from milepost.errors import TaskError
from milepost.task import Task
from milepost.tasks import dataclaw
from milepost.tasks.files import SUFFIXES, load_task
from milepost.tasks.matching import TaskSet, category_of


def load_tasks(path: str | os.PathLike[str]) -> TaskSet:
    """The task in a file, or those in a folder and its subfolders. Raises `TaskError` at the first broken one."""
    path = Path(path)
    if not path.is_dir():
        return TaskSet({path: load_task(path)}, lone=True)
    files = _task_files(dataclaw.gold_folder(path))
    if not files:
        raise TaskError(f"{path}: no task file ({', '.join(SUFFIXES)}) in this folder")
    return TaskSet(_with_unique_ids({file: load_task(file) for file in files}))


def _task_files(folder: Path) -> list[Path]:
    # Hidden files are editors' and archivers' copies, such as .ipynb_checkpoints and ._task.json.
    files = sorted(
        file
        for file in folder.rglob("*")
        if not any(part.startswith(".") for part in file.relative_to(folder).parts) and file.is_file()
    )
    specs = [file for file in files if file.suffix == dataclaw.SPEC_SUFFIX and dataclaw.named_task(file.stem)]
    return [file for file in files if file.suffix.lower() in SUFFIXES] or specs


def _with_unique_ids(tasks: dict[Path, Task]) -> dict[Path, Task]:
    """Where an id repeats, its tasks become `category/id`."""
    uses = Counter(task.id for task in tasks.values())
    owners: dict[str, Path] = {}
    unique = {}
    for file, task in tasks.items():
        task_id = task.id
        if uses[task_id] > 1 and "/" not in task_id:
            task_id = f"{category_of(task, file)}/{task_id}"
        if owners.setdefault(task_id, file) != file:
            raise TaskError(f"{file}: its `id` {task.id!r} is also that of {owners[task_id]}")
        unique[file] = replace(task, id=task_id)
    return unique
