"""Tables whose cells stand apart by spaces: pandas frames and series, SQL column mode, awk's output."""

import re
from functools import cached_property

from milepost.evidence.labels.line import Label, Line, is_amount, title_among
from milepost.evidence.passages import Passage

BLOCK_LINES = 400
"""How far above a row its header is sought."""

_AMOUNT = r"(?:[-+($]{0,2}[0-9][0-9.,]*+(?:e[-+]?[0-9]+)?[%)]?|NaN)(?!\S)"
# A cell is an amount, or words with single spaces between them.
_CELL = re.compile(rf"{_AMOUNT}|\S+(?: (?!{_AMOUNT})\S+)*")
_WORD = re.compile(r"\S+")
_NOT_A_ROW = re.compile(r"[=：{\[，。]|:(?: |$)|->")
_WORDY_CELL = re.compile(rf"(?<!\S){_AMOUNT} [a-z(\u4e00-\u9fff]")
_RULE = re.compile(r"[\s=-]+")
_FOOTER = re.compile(r"\nName: ([^\n]*?)(?:, (?:Length|dtype)|\n|$)|\n\n|\ndtype")
_QUANTILES = {"50%": "median", "25%": "first quartile q1", "75%": "third quartile q3"}


class AlignedRow(Line):
    def __init__(self, passage: Passage, start: int, end: int) -> None:
        super().__init__(passage, start, end)
        self.cells = [cell for cell in _CELL.finditer(self.text) if cell[0] != "\\"]

    @classmethod
    def read(cls, passage: Passage, start: int, end: int) -> "AlignedRow | None":
        text = passage.text[start:end]
        if passage.said or _NOT_A_ROW.search(text):
            return None
        row = cls(passage, start, end)
        if len(row.cells) < 2 or (_WORDY_CELL.search(text) and not row._header_line):
            return None
        return row if "  " in text.strip() or is_amount(row.cells[-1][0]) and len(row.cells[0][0]) < 30 else None

    def label(self, start: int, end: int) -> Label:
        cells = self.cells
        index = next((i for i, cell in enumerate(cells) if start - self.start < cell.end()), len(cells) - 1)
        cell = cells[index]
        inside = f"{self.text[cell.start() : start - self.start]} {self.text[end - self.start : cell.end()]}"
        name = self._column(index)
        if not name and index and not is_amount(cells[index - 1][0]) and index > 1:
            name = cells[index - 1][0]  # As in "North mean 4 max 9".
        row = [_QUANTILES.get(c[0], c[0]) for i, c in enumerate(cells) if i != index and (not i or not is_amount(c[0]))]
        marker = index == 0 and not name and (bool(self._header_line) or cell[0] in _QUANTILES)
        return Label(f"{name} {inside}".strip(), " ".join([*self._inherited, *row]), self._context, True, marker)

    def texts(self) -> list[tuple[int, int]]:
        return [(self.start + cell.start(), self.start + cell.end()) for cell in self.cells if not is_amount(cell[0])]

    @cached_property
    def _above(self) -> list[str]:
        return self.passage.lines_above(self.start, 12)

    @cached_property
    def _header_at(self) -> int | None:
        """How many lines up the header stands."""
        found = self._find_header(self._above)
        if found is None and len(self._above) == 12 and all(self._above):
            self._above = self.passage.lines_above(self.start, BLOCK_LINES)
            found = self._find_header(self._above)
        return found

    def _find_header(self, above: list[str]) -> int | None:
        width = len(self.text.rstrip("\\ "))
        # Rows of a frame are equally long, and so is its header: the top of that run of lines needs no other test.
        top = next((i for i, line in enumerate(above) if len(line) != len(self.text)), len(above))
        if top and width > 12 and "  " in above[top - 1]:
            for i in range(top - 1, max(top - 4, -1), -1):
                if above[i][: len(above[i]) // 4].strip() == "" and self._ends_with_row(above[i]) and i == top - 1:
                    if not self._inherits(above[i]):
                        return i
                elif self._is_header(above[i]):
                    return i
        for i, line in enumerate(above[:60]):
            if not line.strip():
                break
            if self._is_header(line) and (i + 1 == len(above) or not self._is_header(above[i + 1]) or i >= top):
                return i
        return None

    def _ends_with_row(self, line: str) -> bool:
        return len(line.rstrip("\\ ")) == self.cells[-1].end()

    def _inherits(self, line: str) -> bool:
        return any("." in word and is_amount(word) for word in line.split())

    def _is_header(self, line: str) -> bool:
        words = line.rstrip("\\ ").split()
        if not words or _RULE.fullmatch(line) or words[0] == "..." or _NOT_A_ROW.search(line):
            return False
        if any(is_amount(word) and word not in _QUANTILES for word in words):
            return False
        return self._ends_with_row(line) or len(words) == len(self.cells) or "  " in line.strip()

    @property
    def _header_line(self) -> str:
        return "" if self._header_at is None else self._above[self._header_at].rstrip("\\ ")

    def _column(self, index: int) -> str:
        name = self._name_in(self._header_line, index)
        if self._header_at:
            under = self._above[self._header_at - 1].rstrip("\\ ")
            if name.isdigit() and len(name) < 3 and self._ends_with_row(under):
                return self._name_in(under, index)  # A transposed frame names its columns in its first row.
            if under[:1] == " " and self._ends_with_row(under) and self._is_header(under):
                # Two levels: the upper name is printed once, over the first of its columns.
                upper = self._header_line[: self.cells[index].end()].split()[-1:]
                return " ".join([*upper, self._name_in(under, index)])
        return name

    def _name_in(self, header: str, index: int) -> str:
        cells, words = self.cells, list(_WORD.finditer(header))
        if self._ends_with_row(header):
            low = cells[index - 1].end() if index else 0
            own = [word[0] for word in words if low < word.end() <= cells[index].end()]
            return " ".join(_QUANTILES.get(word, word) for word in own)
        if len(words) == len(cells):
            return words[index][0]
        high = cells[index + 1].start() if index + 1 < len(cells) else len(header)
        groups = re.finditer(r"\S+(?: \S+)*", header)
        return " ".join(g[0] for g in groups if g.start() < high - 1 and g.end() > cells[index].start())

    @cached_property
    def _inherited(self) -> list[str]:
        """What the row leaves out: an outer index printed once, or the names in the first block of a wrapped frame."""
        indent, found = self.cells[0].start(), []
        if indent > 1:
            for line in self._above[: self._header_at]:
                if (
                    line[: indent - 1].strip()
                    and line[indent - 1 : indent + 1].startswith(" ")
                    and is_amount(line.split()[-1])
                ):
                    found.append(line[:indent].strip())
                    break
        wrapped = self.passage.text.rfind("\\\n", max(self.start - 20_000, 0), self.start)
        if wrapped >= 0 and self._header_line:
            for match in re.finditer(
                rf"\n{re.escape(self.cells[0][0])} +([^\n]*)", self.passage.text[: self.start - 1][-20_000:]
            ):
                found += [cell for cell in _CELL.findall(match[1]) if not is_amount(cell)]
        return found

    @cached_property
    def _context(self) -> str:
        above = self._above if self._header_at is None else self._above[self._header_at + 1 :]
        footer = _FOOTER.search(self.passage.text, self.end, self.end + 4000)
        return f"{title_among(above[:40])} {footer[1] or '' if footer else ''}".strip()
