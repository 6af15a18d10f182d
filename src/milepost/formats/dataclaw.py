"""What a DataClaw run folder records beside the transcript."""

import os
from pathlib import Path

from msgspec.structs import replace

from milepost.decoding import UNTYPED, Unreadable, decode, read_bytes
from milepost.formats.fields import outcome_of
from milepost.trajectory import Trajectory

TRANSCRIPT = "chat.jsonl"
SCORE = "score.json"
MAX_SCORE_MB = 16
"""A score file holds a number and a judge's notes: a few kilobytes."""


def companions(path: str | os.PathLike[str]) -> list[Path]:
    """The other files that affect how `path` is read. They need not exist: one that appears is a change too."""
    score = _score_path(os.fspath(path))
    return [Path(score)] if score else []


def with_score(trajectory: Trajectory, path: str) -> Trajectory:
    """The run with the outcome and task that its folder's score file records, if there is one."""
    score = _score_path(path)
    if score is None or not os.access(score, os.F_OK):
        return trajectory
    try:
        record = decode(read_bytes(score, MAX_SCORE_MB), UNTYPED)
    except Unreadable as fault:
        return replace(trajectory, warnings=(*trajectory.warnings, f"{fault.at(SCORE)}; it was ignored"))
    if not isinstance(record, dict):
        record = {}
    outcome, warnings = outcome_of(record.get("score"), f"`score` in {SCORE}")
    if record.get("max_score", 1) != 1:
        outcome, warnings = None, [f"`max_score` in {SCORE} is not 1, so its score was ignored"]
    task_id = record.get("task_id")
    return replace(
        trajectory,
        outcome=outcome,
        task_id=trajectory.task_id or (task_id if isinstance(task_id, str) else None),
        warnings=(*trajectory.warnings, *warnings),
    )


def _score_path(path: str) -> str | None:
    folder = path.removesuffix(TRANSCRIPT)
    return folder + SCORE if folder != path and folder[-1:] in ("", "/", os.sep) else None
