"""A run's text as passages: what the agent said, and what each tool printed with the code that printed it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from milepost.language.names import fold
from milepost.language.numbers import plain
from milepost.result import Evidence
from milepost.trajectory import Trajectory

MAX_LINE = 1500
"""A longer line, such as a whole JSON document, is read only this far to each side of a hit."""
MAX_CODE = 6000
"""How much of a command is read. What it prints is decided at its end."""
QUOTE_MARGIN = 90

_COMPUTES = re.compile(
    r"\b(?:awk|wc|uniq|sort|bc|expr|group by|order by|groupby|crosstab|merge|join|pivot\w*|describe|value_counts|sort_values|sorted|agg"
    r"|n(?:largest|smallest|unique)|idxm\w+|corr|len|shape|(?:sum|mean|avg|median|count|max|min|std|round)(?=\())\b"
)
_SHOWS = re.compile(r"\b(?:cat|head|tail|less|grep|rg|sed|cut|ls|find|read|read_file|view|sample|select \*)")
_DECIMAL_COMMA = re.compile(r"(?:^|[;\t])\"?-?[0-9.]+,(?:[0-9]{1,2}|[0-9]{4,})(?: ?%)?\"?(?=[;\t\r\n]|$)", re.MULTILINE)
_SWAP_MARKS = str.maketrans(",.", "._")


class Passage:
    """One stretch of text. What is worked out about it is kept, for as long as its run is being graded."""

    def __init__(self, step: int, written: str, code: str | None, earlier: "Passage | None") -> None:
        self.step = step
        self.written = written
        self.text = plain(written)
        self.said = code is None
        """The agent's own words, not a tool's output."""
        self.code = (code or "")[-MAX_CODE:]
        self.earlier = earlier
        """The tool output before this one, which may hold a table's header."""
        self.offset = 0
        """Where it starts in the run's joined text."""
        self.memo: dict[object, Any] = {}
        head = self.text[:MAX_LINE]
        self.decimal_comma = (";" in head or "\t" in head) and "," in head and bool(_DECIMAL_COMMA.search(head))

    @cached_property
    def is_dump(self) -> bool:
        """Whether the command only showed stored data, and computed nothing."""
        code = self.code.lower()
        if "print(" in code and self.text.count("\n", 0, MAX_LINE) < 4:
            return False  # A script that prints a line or two has worked them out.
        return bool(_SHOWS.search(code)) and not _COMPUTES.search(code)

    def line_at(self, offset: int) -> tuple[int, int]:
        """The start and end of the line that holds `offset`."""
        low, high = max(offset - MAX_LINE, 0), min(offset + MAX_LINE, len(self.text))
        start, end = self.text.rfind("\n", low, offset) + 1, self.text.find("\n", offset, high)
        return start or low, high if end < 0 else end

    def lines_above(self, start: int, most: int) -> list[str]:
        """The lines before the one at `start`, nearest first."""
        low = max(start - most * 250 - MAX_LINE, 0)
        lines = self.text[low:start].rsplit("\n", most + 1)[-2::-1]
        return lines[:most] if low == 0 else lines[:-1]

    def lines_below(self, end: int, most: int) -> list[str]:
        """The lines after the one that ends at `end`."""
        return self.text[end : end + most * 250 + MAX_LINE].split("\n", most + 1)[1 : most + 1]

    def cite(self, start: int, end: int) -> Evidence:
        """Quote a place, with as much of its line as is readable."""
        first, last = self.line_at(start)[0], self.line_at(end)[1]
        if last - first > end - start + 2 * QUOTE_MARGIN:
            first, last = max(first, start - QUOTE_MARGIN), min(last, end + QUOTE_MARGIN)
        return Evidence(self.step, self.written[first:last].strip())


class Run:
    """All of a run's passages, in order, and their text joined so that it can be searched in one go."""

    def __init__(self, trajectory: Trajectory) -> None:
        self.passages: list[Passage] = []
        self.last_step = len(trajectory.steps)
        self._worked: dict[str, list[int]] = {}
        output = None
        for step in trajectory.steps:
            if step.text:
                self.passages.append(Passage(step.index, step.text, None, None))
            code = {call.id: f"{call.name} {_strings(call.arguments)}" for call in step.tool_calls}
            for result in step.tool_results:
                if result.text:
                    output = Passage(step.index, result.text, code.get(result.call_id, ""), output)
                    self.passages.append(output)
        self.starts = [0, *accumulate(len(passage.text) + 1 for passage in self.passages)]
        for passage, start in zip(self.passages, self.starts, strict=False):
            passage.offset = start

    @cached_property
    def numeric_text(self) -> str:
        """The joined text with every decimal mark a point."""
        return "\n".join([p.text.translate(_SWAP_MARKS) if p.decimal_comma else p.text for p in self.passages])

    @cached_property
    def folded(self) -> str:
        """The joined text in lower case."""
        return "\n".join([fold(passage.text) for passage in self.passages])

    @cached_property
    def code(self) -> str:
        """Every command of the run."""
        return "\n".join([passage.code for passage in self.passages])

    def locate(self, offset: int) -> tuple[Passage, int]:
        """The passage that holds an offset into the joined text, and the offset into that passage."""
        index = bisect_right(self.starts, offset) - 1
        return self.passages[index], offset - self.starts[index]

    def occurrences(self, needle: str, most: int) -> list[int]:
        """Where a lower-case string stands in the joined text: its first `most` places in each passage and its last."""
        found: list[int] = []
        at = self.folded.find(needle)
        while at >= 0:
            end = self.starts[bisect_right(self.starts, at)]
            for _ in range(most):
                found.append(at)
                at = self.folded.find(needle, at + len(needle), end)
                if at < 0:
                    break
            else:
                found.append(self.folded.rfind(needle, at, end))
            at = self.folded.find(needle, end)
        return found

    def lines_with(self, needle: str, start: int, end: int, most: int) -> list[int]:
        """The starts of the first `most` lines that hold a lower-case string, between two offsets of the joined text."""
        found: list[int] = []
        text = self.folded
        at = text.find(needle, start, end)
        while at >= 0 and len(found) < most:
            low = max(at - MAX_LINE, start)
            found.append(text.rfind("\n", low, at) + 1 or low)
            after = text.find("\n", at, at + MAX_LINE)
            at = text.find(needle, after if after >= 0 else at + MAX_LINE, end)
        return found

    def lines_of(self, passage: Passage) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\n(?=.)", passage.text))]

    def worked_lines(self, needle: str) -> list[int]:
        """The lines that hold a string in what the agent said or computed, leaving out what it only dumped."""
        if needle not in self._worked:
            self._worked[needle] = [at for span in self._worked_spans for at in self.lines_with(needle, *span, 6)]
        return self._worked[needle]

    @cached_property
    def _worked_spans(self) -> list[tuple[int, int]]:
        return [(p.offset, p.offset + len(p.text)) for p in self.passages if not p.is_dump]


def _strings(arguments: object) -> str:
    values = arguments.values() if isinstance(arguments, dict) else (arguments,)
    return "\n".join([value if isinstance(value, str) else str(value) for value in values])
