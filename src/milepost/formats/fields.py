"""Fields that several formats write alike."""

from typing import Any

import msgspec

from milepost.decoding import UNTYPED, Unreadable, check_depth, decode


def arguments_of(logged: Any) -> Any:
    """A call's arguments, which many formats log as JSON in a string."""
    if not isinstance(logged, str):
        return {} if logged is None else logged
    if not logged:
        return {}
    try:
        arguments = decode(logged.encode(), UNTYPED)
        check_depth(arguments)
    except Unreadable:
        return logged  # The model wrote this: the fault is the run's, not the log's.
    return arguments


def json_text(value: Any) -> str:
    """Data that a tool returned, as the text that a model would be shown."""
    check_depth(value)
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0).decode()


def outcome_of(score: Any, source: str) -> tuple[float | None, list[str]]:
    """A recorded score as an outcome, or a warning if it is none."""
    if isinstance(score, int | float) and 0 <= score <= 1:
        return float(score), []
    return None, [f"{source} is not a number from 0 to 1, and was ignored"]
