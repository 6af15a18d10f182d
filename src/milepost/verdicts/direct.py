"""Looking for each milestone in the run: every place that may show it, weighed."""

import math
from collections.abc import Iterator
from functools import cached_property

from milepost.evidence.keys import Key
from milepost.evidence.labels import read_line
from milepost.evidence.names import sight_name, sight_truth
from milepost.evidence.numbers import Amount, find_hits, sight_number
from milepost.evidence.passages import Run
from milepost.evidence.sighting import Sighting
from milepost.language.names import truth_of
from milepost.language.numbers import rounds_to, whole_number
from milepost.task import Value
from milepost.verdicts.candidate import Candidate, weigh
from milepost.verdicts.features.group import weigh_groups
from milepost.verdicts.features.name import weigh_name, weigh_truth
from milepost.verdicts.features.number import is_measure, weigh_number
from milepost.verdicts.gold import Gold, is_number, leaves

NAMES_PER_PASSAGE = 3
"""How many places of one name in a passage are weighed: its first, and those that share most words with the key."""
TELLING_DIGITS = 4
"""A number with this many equal digits is hardly there by chance, and vouches for its neighbours."""

BARE_OUTPUT, BARE_OUTPUTS = 400, 5
"""Up to this many characters an output is a few printed results; this many of them are read."""

Part = Amount | tuple[Key, str | bool]
"""One plain value to look for."""


class Search:
    """One run, searched for one task's milestones. All their numbers are found in a single scan."""

    def __init__(self, run: Run, gold: Gold, tolerance: float) -> None:
        self.run, self.gold = run, gold
        self.parts: list[list[Part]] = [
            [
                _part(key.of_member(path), leaf, tolerance if m.tolerance is None else m.tolerance)
                for path, leaf in leaves(m.value)
            ]
            for m, key in zip(gold.task.milestones, gold.keys, strict=True)
        ]
        amounts = [part for parts in self.parts for part in parts if isinstance(part, Amount)]
        self._hits = dict(zip(amounts, find_hits(run, amounts), strict=True))
        self._telling = sorted(
            (offset, amount.value)
            for amount, hits in self._hits.items()
            if amount.digits >= TELLING_DIGITS
            for offset in [offset for offset, agrees in hits if agrees][:20]
        )

    def candidates(self, index: int) -> Iterator[Candidate]:
        """A milestone's candidates in the run's order. They are weighed as they are asked for."""
        parts, key = self.parts[index], self.gold.keys[index]
        if not isinstance(self.gold.task.milestones[index].value, list | tuple | dict):
            yield from self._weighed(parts[0])
        elif parts:
            members = [(key_of(part), list(self._sightings(part))) for part in parts]
            together = list(weigh_groups(self.run, key, members))
            yield from together
            if not together and all(own is not key and sightings for own, sightings in members):
                yield from self._apart(parts)

    @cached_property
    def bare_numbers(self) -> list[Sighting]:
        """The numbers of the last few outputs that are only a result or two, and of a bare closing message."""
        run = self.run
        short = [
            p
            for p in run.passages
            if len(p.text) <= BARE_OUTPUT and (p.step == run.last_step if p.said else not p.is_dump)
        ]
        return [
            Sighting(passage, number.start, number.end)
            for passage in short[-BARE_OUTPUTS:]
            for line in run.lines_of(passage)
            for number in read_line(passage, line).numbers
        ]

    def is_gold(self, value: float) -> bool:
        """Whether a number is, digit for digit, one of the task's longer gold numbers."""
        return any(a.digits > 2 and rounds_to(value, a.value, a.decimals) for a in self._hits)

    def _apart(self, parts: list[Part]) -> Iterator[Candidate]:
        """A dict whose entries were reached in different places is as sure as its weakest, and as late as its last."""
        best = [max(self._weighed(part), key=lambda c: (min(c.odds, 2), -c.sighting.passage.step)) for part in parts]
        last = max(best, key=lambda candidate: candidate.sighting.passage.step)
        yield weigh(last.sighting, "entries", {"weakest": min(candidate.odds for candidate in best)})

    def _sightings(self, part: Part) -> Iterator[Sighting]:
        if isinstance(part, Amount):
            return filter(is_measure, sight_number(self.run, part, self._hits[part]))
        key, value = part
        return iter(sight_truth(self.run, value) if isinstance(value, bool) else sight_name(self.run, value, key))

    def _weighed(self, part: Part) -> Iterator[Candidate]:
        run, question = self.run, self.gold.task.question
        if isinstance(part, Amount):
            company = [offset for offset, value in self._telling if value != part.value]
            for number in filter(is_measure, sight_number(run, part, self._hits[part])):
                yield weigh_number(run, number, company, question)
            return
        key, value = part
        company = [offset for offset, _ in self._telling]
        for sighting in self._shortlist(key, list(self._sightings(part))):
            if isinstance(value, bool):
                yield weigh_truth(run, key, sighting)
            else:
                yield weigh_name(run, key, sighting, company, question)

    def _shortlist(self, key: Key, sightings: list[Sighting]) -> Iterator[Sighting]:
        by_passage: dict[int, list[Sighting]] = {}
        for sighting in sightings:
            by_passage.setdefault(sighting.passage.offset, []).append(sighting)
        for offset, (first, *others) in by_passage.items():

            def shared(sighting: Sighting, offset: int = offset) -> int:
                start, end = sighting.passage.line_at(sighting.start)
                line = self.run.folded[offset + start : offset + end]
                return sum([needle in line for needle in key.needles])

            yield first
            yield from sorted(reversed(others), key=shared, reverse=True)[: NAMES_PER_PASSAGE - 1]


def _part(key: Key, value: Value, tolerance: float) -> Part:
    truth = truth_of(value)
    if truth is not None:
        return key, truth
    if isinstance(value, str) and (number := whole_number(value)) and not value.strip().isdigit():
        # "20.53" and "15%" are amounts. Digits alone, such as a postal code, are a name.
        scaled = number.value * 10.0 ** (number.scale or 0) if number.scale != -2 else number.value
        value = scaled if math.isfinite(scaled) else value
    if is_number(value) and not key.identifies(value):
        return Amount(key, value, tolerance)
    return key, str(int(value)) if is_number(value) else str(value)


def key_of(part: Part) -> Key:
    return part.key if isinstance(part, Amount) else part[0]
