"""Tables whose cells a character separates: CSV, TSV, markdown, and the boxes that SQL shells draw."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from milepost.evidence.labels.line import Label, Line, is_amount, title_among
from milepost.evidence.passages import Passage
from milepost.language.numbers import Number, find_numbers

NEAR_LINES = 3
"""How many lines at a block's top are tried as its header, whatever digits they hold."""
EARLIER_OUTPUTS = 8
"""How far back a header is sought for rows printed without one, as by grep."""
HEADER_REACH = 200_000
"""Characters above a row in which a header of its own is sought, before the passage's first lines are tried."""
ROW_CELLS = 8
"""The cells that say what a row is about come first."""

_BARS = "│┆|\t"
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATING_COMMA = re.compile(r",(?![ \t]|[0-9]{3}(?![0-9])|$)|(?<![0-9]),(?=\S)|[0-9]{4},[0-9]|\.[0-9]+,[0-9]")
_NOT_A_ROW = re.compile(r"\s*[\[{(]|[^,;]*(?:: |=|：)")
_RULE = re.compile(r"[\s|:+=─━═│┆├┼┤┌┬┐└┴┘╞╪╡╌-]*")
_GREP_PREFIX = re.compile(r"(?:[^\s,:]+\.\w+:)?(?:[0-9]+:(?![0-9]{2}\b))?")
_TYPES = re.compile(
    r"(?:[\s│┆|-]|\b(?:str|varchar|double|float|date|bool(?:ean)?|bigint|u?int\d*|[iuf]\d+|decimal\S*)\b)*"
)
_WORDY_LINE = re.compile(r"\n((?:[^0-9\n]++|(?:19|20)[0-9]{2}(?![0-9.-])|(?<=[A-Za-z_ ])[0-9]++(?![.]))++)(?=\n)")


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a line, with their quotes and padding, so that their lengths add up to the line's."""
    if '"' not in line or delimiter in _BARS:
        return line.split(delimiter)
    masked = _QUOTED.sub(lambda found: "x" * len(found[0]), line).split(delimiter)
    starts = accumulate((len(cell) + 1 for cell in masked), initial=0)
    return [line[start : start + len(cell)] for start, cell in zip(starts, masked, strict=False)]


class DelimitedRow(Line):
    def __init__(self, passage: Passage, start: int, end: int, delimiter: str) -> None:
        super().__init__(passage, start, end)
        self.delimiter = delimiter
        self.cells = split(self.text.replace("┆", "│"), delimiter)
        self.starts = list(accumulate((len(cell) + 1 for cell in self.cells), initial=start))

    @classmethod
    def read(cls, passage: Passage, start: int, end: int) -> "DelimitedRow | None":
        text = passage.text[start:end]
        for delimiter in "│|\t":
            if delimiter in text.strip("\t"):
                row = cls(passage, start, end, delimiter)
                if not re.search(r"[=：]|: ", text) or (row.header[0] and text.lstrip()[0] == delimiter):
                    return row
        if _NOT_A_ROW.match(text):
            return None
        for delimiter in ";,":
            if delimiter in text:
                row = cls(passage, start, end, delimiter)
                tight = _SEPARATING_COMMA.search(text) if delimiter == "," else "; " not in text
                if len(row.cells) > 1 and (tight or (not passage.said and row._has_own_header())):
                    return row
        return None

    @cached_property
    def numbers(self) -> list[Number]:
        return [number for index in range(len(self.cells)) for number in self._numbers_of(index)]

    def number_at(self, offset: int) -> Number | None:
        numbers = self._numbers_of(bisect_right(self.starts, offset) - 1)
        return next((number for number in numbers if number.start <= offset < number.end), None)

    def label(self, start: int, end: int) -> Label:
        index = min(bisect_right(self.starts, start), len(self.cells)) - 1
        names, title = self.header
        cell, offset = self.cells[index], self.starts[index]
        inside = f"{cell[: start - offset]} {cell[end - offset :]}".strip(" \"'*")
        first = next((i for i, cell in enumerate(self.cells) if cell), 0)
        row = [c.strip(' "') for i, c in enumerate(self.cells) if i != index and (i == first or not is_amount(c))]
        name = names[index].strip(' "') if names else ""
        prefix = _GREP_PREFIX.match(self.text)
        marker = (prefix is not None and end <= self.start + prefix.end()) or (
            bool(names) and index == first and name in ("", "#")
        )
        return Label(f"{name} {inside}".strip(), " ".join(list(filter(None, row))[:ROW_CELLS]), title, True, marker)

    def texts(self) -> list[tuple[int, int]]:
        cells = (
            (start + cell.find(word), word)
            for start, cell in zip(self.starts, self.cells, strict=False)
            if (word := cell.strip(' "*\r'))
        )
        return [(start, start + len(word)) for start, word in cells if not is_amount(word)]

    @cached_property
    def header(self) -> tuple[list[str], str]:
        """The names of the columns, and the title above them."""
        own = self._header_in(self.passage, self.start)
        passage = self.passage.earlier
        for _ in range(EARLIER_OUTPUTS):
            if own or passage is None or len(self.cells) < 3:
                break
            own = self._header_in(passage, len(passage.text))
            passage = passage.earlier
        return own or ([], "")

    def _has_own_header(self) -> bool:
        found = self._header_in(self.passage, self.start)
        return found is not None and all(len(name.split()) <= 4 and ":" not in name for name in found[0])

    def _header_in(self, passage: Passage, before: int) -> tuple[list[str], str] | None:
        key = (self.delimiter, len(self.cells))
        if key not in passage.memo:
            passage.memo[key] = _headers(passage, *key)
        starts, headers = passage.memo[key]
        index = bisect_right(starts, before - 1)
        return headers[index - 1] if index else None

    def _numbers_of(self, index: int) -> list[Number]:
        if index >= len(self.cells):
            return []
        return list(find_numbers(self.passage.text, self.starts[index], self.starts[index + 1] - 1, self.style))


def _headers(passage: Passage, delimiter: str, width: int) -> tuple[list[int], list[tuple[list[str], str]]]:
    """Each line that heads a table of this width: it holds no amounts, and the line above is no row of that table."""
    text = passage.text
    lines = {found.start(1) - 1: found[1] for found in _WORDY_LINE.finditer("\n" + text[:HEADER_REACH])}
    top = text[: 2000 * NEAR_LINES].split("\n", NEAR_LINES)[:NEAR_LINES]
    lines |= zip(accumulate((len(line) + 1 for line in top), initial=0), top, strict=False)
    starts, headers = [], []
    previous_end = -2
    for start, line in sorted(lines.items()):
        if delimiter not in line or _RULE.fullmatch(line):
            continue
        names = split(line.replace("┆", "│"), delimiter)
        filled = [name for name in names if name.strip()]
        if len(names) != width or len(filled) < min(max(width // 2, 2), width - 1) or any(map(is_amount, names[1:])):
            continue
        above = passage.lines_above(start, 4)
        follows_row = start == previous_end + 1 or (
            bool(starts) and _RULE.fullmatch(above[0]) and delimiter in above[0] and above[0].strip(", ")
        )
        previous_end = start + len(line)
        if not follows_row and not _TYPES.fullmatch(line) and not is_amount(names[0]):
            starts.append(start)
            headers.append((names, title_among(above)))
    return starts, headers
