"""One task, from a JSON or YAML file, a DataClaw spec or a dict."""

import os
from collections.abc import Mapping
from typing import Any

from milepost.decoding import Unreadable, parse, plain, read_bytes
from milepost.errors import TaskError
from milepost.task import Task
from milepost.tasks import dataclaw
from milepost.tasks.schema import build_task, unique_keys

MAX_TASK_MB = 8
"""A task with a thousand milestones is under 1 MB."""

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".json", *YAML_SUFFIXES)


def load_task(source: str | os.PathLike[str] | Mapping[str, Any]) -> Task:
    """A task from a file, or from a dict in the same shape. Raises `TaskError`, which names the file and the field."""
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        return build_task(plain(source), "") if path is None else _load_file(path)
    except Unreadable as fault:
        raise TaskError(fault.at("task" if path is None else path)) from None


def _load_file(path: str) -> Task:
    data = read_bytes(path, MAX_TASK_MB)
    stem, suffix = os.path.splitext(os.path.basename(path))  # noqa: PTH119, PTH122 (a Path costs as much as parsing)
    if suffix.lower() == dataclaw.SPEC_SUFFIX:
        return load_task(dataclaw.gold_file(path, data))
    if not data.strip():
        raise Unreadable("the file is empty")
    if suffix.lower() in YAML_SUFFIXES:
        from milepost.tasks.yaml_data import parse_yaml  # PyYAML is slow to import, and most tasks are JSON.

        return build_task(parse_yaml(data), stem)
    return build_task(parse(data, unique_keys), stem)
