"""A place in a run where some value stands."""

from milepost.evidence.labels import Label, Line, read_line
from milepost.evidence.lazy import lazy
from milepost.evidence.passages import Passage
from milepost.language.numbers import Number
from milepost.result import Evidence


class Sighting:
    def __init__(self, passage: Passage, start: int, end: int, number: Number | None = None) -> None:
        self.passage, self.start, self.end = passage, start, end
        self.written = passage.written[start:end]
        self.number = number

    @lazy
    def line(self) -> Line:
        return read_line(self.passage, self.start)

    @lazy
    def label(self) -> Label:
        memo, place = self.passage.memo, ("label", self.start, self.end)
        if place not in memo:
            memo[place] = self.line.label(self.start, min(self.end, self.line.end))
        label: Label = memo[place]
        return label

    def cite(self) -> Evidence:
        """Quote the place; a cell that is alone in its row comes with the header just above it."""
        start, label = self.start, self.label
        if label.tabular and not label.row and label.name:
            header = self.passage.text.rfind(label.name, max(start - 200, 0), start)
            start = header if header >= 0 else start
        return self.passage.cite(start, self.end)
