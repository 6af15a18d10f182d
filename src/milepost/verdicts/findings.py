"""What the run itself shows of each milestone, before anything is inferred."""

import re

from msgspec import Struct
from msgspec.structs import replace

from milepost.evidence.lazy import lazy
from milepost.evidence.run import Run
from milepost.language.names import name_words, truth_of
from milepost.language.numbers import rounds_to, whole_number
from milepost.result import Answer
from milepost.task import Task, Value
from milepost.trajectory import Trajectory
from milepost.verdicts.candidate import Candidate
from milepost.verdicts.dependencies import Link, dependencies, upstream
from milepost.verdicts.direct import Search
from milepost.verdicts.gold import Gold, is_number, leaves
from milepost.verdicts.instead import Others
from milepost.verdicts.model import chance

CONVINCING = 2.5
"""Log odds from which later candidates are not weighed: they could change neither the verdict nor its step."""
UNDOUBTED = 2.0
"""Log odds from which no other value is sought."""
TAKEN = 2.0
"""The log odds that a value loses for one milestone when it fits another better."""
MAX_PARTS = 20
"""How many parts of an answer are paired with milestones."""
FIRST_ODDS = 0.3
"""Once a milestone is known to be shown, an earlier place with these log odds is more likely than not to show it too."""

_ITEM_BREAK = re.compile(r",(?![0-9]{3}\b)|[，、]")
_FILTER = re.compile(r"(?:[<>]=?|==|between\(|between\(\d+, ?) ?'?([0-9]{2,})")


class Finding(Struct, frozen=True):
    best: Candidate | None
    first: Candidate | None
    """The earliest candidate that shows the milestone, if any does."""
    instead: Candidate | None
    """The other value that is likeliest to be the agent's own for it."""

    @property
    def chance(self) -> float:
        return chance(self.best.odds) if self.best else 0.0

    @property
    def doubt(self) -> float:
        """How clearly the agent got another value."""
        return chance(self.instead.odds) if self.instead else 0.0


class Findings:
    """One run's findings, with the task's dependencies and the answer, which each verdict is read against."""

    def __init__(self, trajectory: Trajectory, task: Task, answer: Answer, tolerance: float) -> None:
        self.task, self.answer = task, answer
        self.gold = Gold(task)
        self.search = Search(Run(trajectory), self.gold, tolerance)
        self._others = Others(self.search)
        self.each = _share_out([self._find(index) for index in range(len(task.milestones))])

    @lazy
    def needs(self) -> list[dict[int, Link]]:
        return dependencies(self.task, self.gold.keys, self.gold.places)

    @lazy
    def upstream(self) -> list[dict[int, Link]]:
        return upstream(self.needs)

    @lazy
    def answer_index(self) -> int | None:
        """The milestone that is the gold answer itself."""
        milestones = list(enumerate(self.task.milestones))
        if truth_of(self.task.answer) is not None:
            milestones = [(i, m) for i, m in milestones[-1:] if truth_of(m.value) is not None]
        return next((i for i, m in reversed(milestones) if _same(m.value, self.task.answer)), None)

    def is_answer_part(self, index: int) -> bool:
        return index in self._answer_parts

    @lazy
    def _answer_parts(self) -> set[int]:
        """For each part of the gold answer, the last milestone with its value."""
        if not isinstance(self.task.answer, list | dict):
            return set() if self.answer_index is None else {self.answer_index}
        latest_first = list(enumerate(self.task.milestones))[::-1]
        parts = [leaf for _, leaf in leaves(self.task.answer)][:MAX_PARTS]
        return {next((i for i, m in latest_first if _same(m.value, leaf)), -1) for leaf in parts}

    def skipped(self, index: int) -> float:
        """The share of the question's constants on the way to a milestone that no command of the run holds."""
        place = self.gold.places[index]
        skipped = [absent for step, absent in self._absent_constants if place is not None and step <= place]
        return sum(skipped) / len(skipped) if skipped else 0.0

    @lazy
    def _absent_constants(self) -> list[tuple[int, bool]]:
        code = self.search.run.code
        return [(step, digits not in code) for digits, step in self.gold.constants().items()] if code else []

    def misread(self, index: int) -> float:
        """How clearly the code departs from the gold steps on the way to a milestone."""
        return max(self.skipped(index), bool(self.gold.keys[index].conflicts(self.search.run.code_terms)))

    @lazy
    def adds_rules(self) -> bool:
        """Whether the code filters on a year or a threshold that the task never mentions."""
        last = next((p.code for p in reversed(self.search.run.passages) if p.code), "")
        task = f"{self.task.question} {' '.join(self.task.steps)}".replace(",", "")
        return any(constant not in task for constant in _FILTER.findall(last))

    def others(self, index: int, best: Candidate | None) -> list[Candidate]:
        return list(self._others.weighed(index, best, self._given(index)))

    def _given(self, index: int) -> str | None:
        """What the closing message gave in a milestone's place; empty if it has one there that cannot be picked out."""
        gold, given = self.task.answer, self.answer.given or ""
        if index == self.answer_index:
            return given
        if not isinstance(gold, list) or not self.is_answer_part(index):
            return None
        items = [item.strip(" \"'*") for item in _ITEM_BREAK.split(given.strip("[]() \n"))]
        places = [i for i, item in enumerate(gold) if _same(self.task.milestones[index].value, item)]
        return items[places[0]] if len(items) == len(gold) and places else ""

    def _instead(self, index: int, best: Candidate | None) -> Candidate | None:
        others = self.others(index, best)
        likeliest = max(others, key=lambda other: other.odds, default=None)
        if likeliest is None:
            return None
        # The agent repeats in words what a tool printed: the break is where the value first stood.
        same = [other for other in others if _is_repeat(other.sighting.written, likeliest.sighting.written)]
        first = min(same, key=lambda other: (other.sighting.passage.step, -other.odds))
        return replace(first, odds=likeliest.odds)

    def _find(self, index: int) -> Finding:
        weighed: list[Candidate] = []
        for candidate in self.search.candidates(index):
            weighed.append(candidate)
            if candidate.odds >= CONVINCING:
                break
        best = max(weighed, key=lambda candidate: candidate.odds, default=None)
        if best is None:
            return Finding(None, None, self._instead(index, None))
        step = next(c for c in weighed if c.odds >= min(FIRST_ODDS, best.odds - 0.5)).sighting.passage.step
        first = max((c for c in weighed if c.sighting.passage.step == step), key=lambda candidate: candidate.odds)
        return Finding(best, first, self._instead(index, best) if best.odds < UNDOUBTED else None)


def _share_out(findings: list[Finding]) -> list[Finding]:
    """One value of the agent's stands for one milestone: the one that it fits best."""
    claims: dict[str, float] = {}
    for other in [finding.instead for finding in findings if finding.instead]:
        claims[other.sighting.written] = max(other.odds, claims.get(other.sighting.written, other.odds))
    return [
        replace(f, instead=replace(f.instead, odds=f.instead.odds - TAKEN))
        if f.instead and f.instead.odds < claims[f.instead.sighting.written]
        else f
        for f in findings
    ]


def _is_repeat(first: str, later: str) -> bool:
    a, b = whole_number(first), whole_number(later)
    return first == later or bool(a and b and b.decimals > 0 and rounds_to(a.value, b.value, b.decimals))


def _same(a: Value, b: Value) -> bool:
    """Whether two gold values are one, give or take rounding and spelling."""
    if is_number(a) and is_number(b):
        return abs(a - b) <= 0.002 * abs(b)
    if isinstance(a, list | dict) or isinstance(b, list | dict):
        return bool(a == b)
    if truth_of(a) is not None or truth_of(b) is not None:
        return truth_of(a) is truth_of(b)
    if is_number(a) or is_number(b):
        return str(a) == str(b)
    return name_words(str(a)) == name_words(str(b))
