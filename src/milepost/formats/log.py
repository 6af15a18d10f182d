"""A transcript as a series of JSON records, whether it came as JSON Lines, one JSON document or a Python list."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeVar

from msgspec.json import Decoder

from milepost.decoding import UNTYPED, Malformed, Unreadable, convert, decode

T = TypeVar("T")


class Log(Protocol):
    warnings: list[str]

    def records(self, decoder: "Decoder[T]") -> Iterator[tuple[int | None, T | Unreadable]]:
        """Each record with its line. A bad one comes as its fault, so that a format can spare the file's other runs."""


class Lines:
    """JSON Lines: a record on each line."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines
        self.warnings: list[str] = []

    def records(self, decoder: "Decoder[T]") -> Iterator[tuple[int | None, T | Unreadable]]:
        for number, line in enumerate(self._lines, 1):
            if not line or line.isspace():
                continue
            try:
                yield number, decode(line, decoder)
            except Unreadable as fault:
                if number == len(self._lines) and isinstance(fault, Malformed):
                    self.warnings = [f"line {number} is cut off, and was left out"]
                else:
                    fault.line = number
                    yield number, fault


class Items:
    """Records that are decoded already: the items of an array, or a lone object."""

    def __init__(self, document: Any) -> None:
        self._items = document if isinstance(document, list) else [document]
        self.warnings: list[str] = []

    def records(self, decoder: "Decoder[T]") -> Iterator[tuple[int | None, T | Unreadable]]:
        for number, item in enumerate(self._items, 1):
            try:
                yield None, convert(item, decoder.type)
            except Unreadable as fault:
                yield None, Unreadable(f"item {number}: {fault}")


def split(data: bytes) -> Log:
    """The records of a file."""
    # Unlike text, bytes are not split at U+2028, which JSON allows inside a string.
    lines = data.splitlines()
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines:
        raise Unreadable("the file is empty")
    number, line = next((number, line) for number, line in enumerate(lines, 1) if line.strip())
    try:
        first = decode(line, UNTYPED)
    except Malformed:
        return Items(decode(data, UNTYPED))
    except Unreadable as fault:
        fault.line = number
        raise
    return Items(first) if number == len(lines) else Lines(lines)
