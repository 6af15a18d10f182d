"""A place in a run where some value stands."""

from functools import cached_property

from milepost.evidence.labels import Label, Line, read_line
from milepost.evidence.passages import Passage
from milepost.result import Evidence


class Sighting:
    def __init__(self, passage: Passage, start: int, end: int, *, partial: bool = False) -> None:
        self.passage, self.start, self.end = passage, start, end
        self.partial = partial
        """Only part of the value is written: a month without its year, a name's first word."""

    @property
    def written(self) -> str:
        return self.passage.written[self.start : self.end]

    @cached_property
    def line(self) -> Line:
        return read_line(self.passage, self.start)

    @cached_property
    def label(self) -> Label:
        return self.line.label(self.start, min(self.end, self.line.end))

    def cite(self) -> Evidence:
        return self.passage.cite(self.start, self.end)
