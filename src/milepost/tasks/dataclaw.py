"""How DataClawBench names and lays out its tasks."""

import re
from pathlib import Path
from typing import Any

from milepost.decoding import Unreadable

SPEC_SUFFIX = ".md"
SPEC_NAME = re.compile(r"task_[0-9]+_(?P<category>.+)_(?:easy|medium|hard)_(?P<id>[^_]+)")
"""The name of a spec, and of the folder that holds the task's runs."""

_GOLD_ID = re.compile(r"(?:easy|medium|hard)[0-9]{3}")
_GOLD_FILE = re.compile(r"^gold_file:(.+)", re.MULTILINE)


def full_id(task_id: str, metadata: dict[str, Any]) -> str:
    """`category/id` for an id such as easy001, which DataClaw counts anew in each category; any other id as it is."""
    category = metadata.get("category")
    return f"{category}/{task_id}" if category and _GOLD_ID.fullmatch(task_id) else task_id


def named_task(name: str) -> str | None:
    """The `category/id` in a name such as task_032_risk_assessment_medium_medium007."""
    found = SPEC_NAME.fullmatch(name)
    return f"{found['category']}/{found['id']}" if found else None


def gold_folder(folder: Path) -> Path:
    """The gold files' folder, given a checkout or its assets, whose other files are no tasks; else `folder`."""
    return next((gold for gold in (folder / "assets" / "qa_gold", folder / "qa_gold") if gold.is_dir()), folder)


def gold_file(spec: str, data: bytes) -> Path:
    """The gold file that a spec's front matter names."""
    found = _GOLD_FILE.search(data.decode(errors="replace"))
    if found is None:
        raise Unreadable("no `gold_file` in its front matter: a task is JSON, YAML or a DataClaw spec")
    return Path(spec).resolve().parent.parent / "assets" / found[1].strip().strip("\"'")
