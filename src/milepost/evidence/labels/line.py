"""What every layout gives: the numbers of a line, and the label of any place in it."""

import re
from functools import cached_property

from msgspec import Struct

from milepost.evidence.passages import Passage
from milepost.language.numbers import DECIMAL_COMMA, POINT, Number, find_numbers

_NUMERIC = re.compile(r"[\s\"'*(+$€£¥-]*[0-9][0-9.,_]*(?:[eE][-+]?[0-9]+)?[\s\"'*)%]*")
_PERIOD = re.compile(r"[\s\"'*]*(?:19|20)[0-9]{2}(?:\.0)?[\s\"'*]*")


class Label(Struct, frozen=True):
    """What a text says that a value is a value of."""

    name: str = ""
    """The words that belong to it alone: its column, its key or its clause."""
    row: str = ""
    """What it is about: the other cells of its row or record."""
    context: str = ""
    """What it shares with its neighbours: a title, a heading, the start of its sentence."""
    tabular: bool = False
    marker: bool = False
    """It numbers or names a row, and measures nothing: an index, a list marker, a line number."""

    def describe(self) -> str:
        name, row = (" ".join(part.split()).strip(" :=\"'*")[:60] for part in (self.name, self.row))
        if self.tabular and name and row:
            return f"row {row}, column {name}"
        return f"labelled {' '.join(filter(None, (row, name)))}" if name or row else "unlabelled"


class Line:
    """One line of a passage, read in some layout. Offsets are into the passage."""

    def __init__(self, passage: Passage, start: int, end: int) -> None:
        self.passage, self.start, self.end = passage, start, end
        self.text = passage.text[start:end]
        self.style = DECIMAL_COMMA if passage.decimal_comma else POINT

    @cached_property
    def numbers(self) -> list[Number]:
        return list(find_numbers(self.passage.text, self.start, self.end, self.style))

    def number_at(self, offset: int) -> Number | None:
        """The number whose digits start at `offset`, or run through it."""
        return next((number for number in self.numbers if number.start <= offset < number.end), None)

    def label(self, start: int, end: int) -> Label:
        raise NotImplementedError

    def texts(self) -> list[tuple[int, int]]:
        """The places of the values that are words: cells, or what follows a key."""
        raise NotImplementedError


def is_amount(cell: str) -> bool:
    """Whether a cell holds a number, other than a year: years name rows and columns."""
    return bool(_NUMERIC.fullmatch(cell)) and not _PERIOD.fullmatch(cell)


def title_among(lines: list[str]) -> str:
    """The nearest line that reads as a title: words, and no amounts of its own."""
    for line in lines:
        if _TITLE.fullmatch(line) and _LETTER.search(line) and not line.rstrip(" ,").endswith(("{", "}", "]")):
            return line[:200]
    return ""


_TITLE = re.compile(
    r"(?:[^0-9]++|(?:19|20)[0-9]{2}(?![0-9])|(?<=[A-Za-z_-])[0-9]++|[0-9]{1,2}(?= [A-Za-z]))*+|.*[:：]\s*"
)
_LETTER = re.compile(r"[^\W\d_]")
