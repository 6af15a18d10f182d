"""The fields of a task, and what makes one valid."""

import difflib
import graphlib
import sys
from collections.abc import Collection
from typing import Any

from msgspec import Struct

from milepost.decoding import Unreadable, convert
from milepost.language.numbers import whole_number
from milepost.task import Milestone, Task, Value
from milepost.tasks import dataclaw

TYPO_LIKENESS = 0.8
"""How alike two names must be for one to be a slip for the other: one letter in five."""

_NOT_SUPPORTED = ("call", "pattern", "forbidden")


class _Fields(Struct):
    id: str | int | None = None
    question: str | None = None
    guidelines: str | None = None
    answer: Value = None
    steps: tuple[str, ...] | None = None
    steps_num: int | None = None
    milestone: dict[str, Value] | None = None
    milestones: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] | None = None


class _MilestoneFields(Struct):
    key: str | int
    value: Value = None
    rubric: str | None = None
    tolerance: float | None = None
    needs: list[str | int] | str | None = None


_TASK_FIELDS = frozenset(_Fields.__struct_fields__)
_MILESTONE_FIELDS = frozenset(_MilestoneFields.__struct_fields__)


def build_task(data: Any, default_id: str) -> Task:
    """A task from a file's plain data. Raises `Unreadable`."""
    if not isinstance(data, dict):
        raise Unreadable("a task is one object, with fields such as `question`, `answer` and `milestones`")
    if not data.keys() <= _TASK_FIELDS:
        data = _in_lower_case(data)
        _check_extra_fields(data)
    if isinstance(data.get("milestone"), list) or isinstance(data.get("milestones"), dict):
        raise Unreadable("`milestone` maps each key to its value; `milestones` is a list of {key, value} entries")
    fields = convert(data, _Fields)
    milestones = _milestones(fields)
    if fields.answer is not None:
        _check_value(fields.answer, "`answer`")
    elif not milestones and not fields.question:
        raise Unreadable("not a task: it has no `question`, `answer` or `milestones`")
    if fields.steps_num is not None and not 0 <= fields.steps_num <= sys.maxsize:
        raise Unreadable("`steps_num` must be a count of steps")
    steps, metadata = fields.steps or (), fields.metadata or {}
    return Task(
        id=dataclaw.full_id(default_id if fields.id in (None, "") else str(fields.id), metadata),
        question=fields.question or "",
        guidelines=fields.guidelines or "",
        answer=fields.answer,
        steps=steps,
        gold_steps=fields.steps_num or len(steps) or None,
        milestones=milestones,
        metadata=metadata,
    )


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object from its pairs. A repeated key would drop a milestone unnoticed, so it is refused."""
    data = dict(pairs)
    if len(data) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise Unreadable(f"the key {key!r} occurs twice")
            seen.add(key)
    return data


def _in_lower_case(data: dict[str, Any]) -> dict[str, Any]:
    return unique_keys([(name.strip().lower(), value) for name, value in data.items()])


def _check_extra_fields(data: dict[str, Any]) -> None:
    """Gold files carry fields of their own. Only those that were meant to change the grade are refused."""
    missing = {*_TASK_FIELDS, "forbidden"} - data.keys()
    if "milestone" in data or "milestones" in data:
        missing -= {"milestone", "milestones"}
    for name in data:
        if name in _TASK_FIELDS or (name == "forbidden" and not data[name]):
            continue
        if name == "forbidden":
            raise Unreadable("`forbidden` is not supported yet")
        if name in ("tolerance", "needs"):
            raise Unreadable(f"`{name}` belongs in an entry of `milestones`")
        if hint := _hint(name, missing):
            raise Unreadable(f"unknown field {name!r}{hint}")


def _milestones(fields: _Fields) -> tuple[Milestone, ...]:
    if fields.milestone and fields.milestones:
        raise Unreadable("give `milestone` or `milestones`, not both")
    if fields.milestones:
        milestones = [_long_form(entry, i) for i, entry in enumerate(fields.milestones)]
        _check_needs(milestones)
    else:
        milestones = [Milestone(key, value) for key, value in (fields.milestone or {}).items()]
    for milestone in milestones:
        if not milestone.key.strip():
            raise Unreadable("a milestone's `key` is empty")
        if milestone.rubric is None:
            _check_value(milestone.value, f"the value of milestone {milestone.key!r}")
    return tuple(milestones)


def _long_form(entry: dict[str, Any], index: int) -> Milestone:
    try:
        if not entry.keys() <= _MILESTONE_FIELDS:
            entry = _in_lower_case(entry)
        for name in entry:
            if name in _NOT_SUPPORTED:
                raise Unreadable(f"`{name}` is not supported yet; a milestone needs a `value` or a `rubric`")
            if name not in _MILESTONE_FIELDS:
                known = "; the fields are key, value, rubric, tolerance and needs"
                raise Unreadable(f"unknown field {name!r}{_hint(name, _MILESTONE_FIELDS) or known}")
        if (
            isinstance(tolerance := entry.get("tolerance"), str)
            and (share := whole_number(tolerance))
            and share.scale == -2
        ):
            entry = entry | {"tolerance": share.value / 100}
        fields = convert(entry, _MilestoneFields)
        if ("value" in entry) == ("rubric" in entry) or not (fields.rubric or "value" in entry):
            raise Unreadable("a milestone needs either a `value` or a `rubric`")
        if fields.tolerance is not None and not 0 <= fields.tolerance < 1:
            raise Unreadable(f"`tolerance` must be at least 0 and below 1 (0.01 is 1%), not {fields.tolerance}")
    except Unreadable as fault:
        key = f" ({entry['key']!r})" if "key" in entry else ""
        raise Unreadable(f"`milestones[{index}]`{key}: {fault}") from None
    needs = [fields.needs] if isinstance(fields.needs, str) else fields.needs
    inputs = None if needs is None else tuple(map(str, needs))
    return Milestone(str(fields.key), fields.value, fields.tolerance, inputs, fields.rubric)


def _check_needs(milestones: list[Milestone]) -> None:
    needs = unique_keys([(milestone.key, milestone.needs or ()) for milestone in milestones])
    for key, inputs in needs.items():
        for name in inputs:
            if name not in needs:
                raise Unreadable(f"`needs` of {key!r} names {name!r}, which is no milestone{_hint(name, needs)}")
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        raise Unreadable("`needs` forms a cycle: " + " needs ".join(map(repr, reversed(error.args[1])))) from None


def _check_value(value: Value, field: str) -> None:
    if isinstance(value, str):
        return
    if isinstance(value, (int, float)):
        if not abs(value) <= sys.float_info.max:
            raise Unreadable(f"{field} must be a finite number, not NaN or infinity")
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            _check_value(item, field)
    else:
        found = "null" if value is None else type(value).__name__
        raise Unreadable(f"{field} must be made of numbers, text or booleans, not {found}")


def _hint(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name, known, 1, TYPO_LIKENESS)
    return f"; did you mean {close[0]!r}?" if close else ""
