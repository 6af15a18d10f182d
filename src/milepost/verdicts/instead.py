"""What the agent got in a milestone's stead."""

import re
from collections.abc import Iterator

from milepost.evidence.amounts import Amount
from milepost.evidence.labels import read_line
from milepost.evidence.lazy import lazy
from milepost.evidence.listing import REACH, standing
from milepost.evidence.rivals import labelled_like
from milepost.evidence.sighting import Sighting
from milepost.language.dates import whole_date
from milepost.language.names import name_words, truth_of
from milepost.language.numbers import Number, find_numbers, rounds_to
from milepost.verdicts.candidate import Candidate
from milepost.verdicts.direct import Name, Part, Search
from milepost.verdicts.features.instead import factor, weigh_other

FAR = 30
"""A number this many times off is another quantity, unless its label fits the key well."""
CLOSE = 2.5
"""A number that no word ties to a milestone can stand for it only within this factor."""
ENTRIES = 2
"""How many entries of a dict are looked into."""
BARE_OUTPUT = 600
"""Up to this many characters, an output is a few printed results."""
BARE_NUMBERS = 30
"""How many of the latest such results are compared with a missed milestone."""

_IN_DATE = re.compile(
    r"0[0-9]|(?<=[0-9][-/:])[0-9]{2}(?![0-9.])|[0-9]{1,4}[-/:][0-9]{2}[-/:]|[0-9]{1,2}[ -][A-Z][a-z]{2}"
)
_ROW_NAME = re.compile(r"[^\s:,|(]+(?: [A-Z&][^\s:,|(]*)*")


class Others:
    """The values of one run that differ from a milestone's and may be the agent's own for it."""

    def __init__(self, search: Search) -> None:
        self._search, self._run = search, search.run
        self._gold: dict[int, set[float]] = {}
        for amount in search.amounts:
            if amount.digits > 2 or abs(amount.value) >= 10:
                self._gold.setdefault(amount.decimals, set()).add(amount.value)

    def weighed(self, index: int, best: Candidate | None, given: str | None) -> Iterator[Candidate]:
        """`given` is what the closing message gave for this milestone, where it is the answer or a part of it."""
        parts = self._search.parts[index]
        rival = best.rival if best else None
        for part in parts[: ENTRIES if parts and isinstance(parts[0], Amount) else 1]:
            found = (
                self._numbers(part, rival)
                if isinstance(part, Amount)
                else self._names(part, best, listed=len(parts) > 1)
            )
            for sighting, origin in (*self._answered(part, given if len(parts) == 1 else None), *found):
                amount = part if isinstance(part, Amount) else None
                if best is None or (sighting.passage, sighting.start) != (best.sighting.passage, best.sighting.start):
                    yield weigh_other(self._run, part.key, sighting, amount, origin, is_answer=given is not None)

    def _answered(self, part: Part, given: str | None) -> Iterator[tuple[Sighting, str]]:
        """The given answer, where a tool printed it if one did."""
        if not given:
            return
        closing = self._run.passages[-1]
        at = closing.text.rfind(given)
        if isinstance(part, Name):
            if at >= 0 and _differs(given, part.value, listed=False):
                recent = [p for p in self._run.passages[-3:] if len(p.text) <= BARE_OUTPUT and given in p.text]
                passage = recent[0] if recent and not isinstance(part.value, bool) else closing
                start = passage.text.rfind(given)
                yield Sighting(passage, start, start + len(given)), "answered"
        elif (
            at >= 0
            and (said := next(find_numbers(closing.text, at, at + len(given)), None))
            and not part.matches(said.value)
        ):
            printed = [s for s in self._bare if (n := s.number) and rounds_to(n.value, said.value, said.decimals)]
            yield printed[-1] if printed else Sighting(closing, said.start, said.end, number=said), "answered"

    def _numbers(self, amount: Amount, rival: Sighting | None) -> Iterator[tuple[Sighting, str]]:
        found = {(s.passage, s.start): (s, "labelled") for s in labelled_like(self._run, amount.key, numeric=True)}
        if rival is not None:
            found[rival.passage, rival.start] = rival, "rival"
        for sighting, origin in found.values():
            number = sighting.number
            if (
                number
                and not _IN_DATE.match(sighting.passage.text, number.start)
                and not amount.matches(number.value)
                and not self._is_gold(number)
            ):
                if origin == "rival" or factor(amount, number) < FAR or amount.key.fit(sighting.label).score > 0.7:
                    yield sighting, origin
        off, _, nearest = min(
            [
                (factor(amount, n), -i, s)
                for i, s in enumerate(self._bare)
                if (n := s.number) and (n.decimals > 0) != amount.is_whole
            ],
            default=(CLOSE, 0, None),
        )
        if (
            nearest
            and nearest.number
            and off < CLOSE
            and (nearest.passage, nearest.start) not in found
            and not amount.matches(nearest.number.value)
        ):
            yield nearest, "nearest"

    def _names(self, part: Name, best: Candidate | None, *, listed: bool) -> Iterator[tuple[Sighting, str]]:
        numeric = isinstance(part.value, str) and part.value.isdigit()
        found = [(sighting, "labelled") for sighting in labelled_like(self._run, part.key, numeric=numeric)]
        if best and best.rival:
            found.append((best.rival, "rival"))
        if best and not listed and (leader := _leader(best)):
            found.append((leader, "leader"))
        return (entry for entry in found if _differs(entry[0].written, part.value, listed=listed))

    def _is_gold(self, number: Number) -> bool:
        """Whether a number is one of the task's own, digit for digit. A single digit may be anything."""
        return any([round(number.value, decimals or 6) in values for decimals, values in self._gold.items()])

    @lazy
    def _bare(self) -> list[Sighting]:
        """The numbers of the outputs that are only a result or two, and of a bare closing message, latest first."""
        found: list[Sighting] = []
        for passage in reversed(self._run.passages):
            short = len(passage.text) <= (BARE_OUTPUT // 12 if passage.said else BARE_OUTPUT)
            if (
                short
                and len(found) < BARE_NUMBERS
                and (passage.step == self._run.last_step if passage.said else not passage.is_dump)
            ):
                numbers = [
                    number
                    for number in find_numbers(passage.text)
                    if not self._is_gold(number) and not _IN_DATE.match(passage.text, number.start)
                ]
                found += [Sighting(passage, n.start, n.end, number=n) for n in reversed(numbers)]
        return found[:BARE_NUMBERS]


def _differs(written: str, value: str | bool, *, listed: bool) -> bool:
    """Whether a text is another value of the same kind."""
    if isinstance(value, bool):
        return truth_of(written) is (not value)
    if listed:
        return written.startswith("[")
    if value.isdigit():
        return written.isdigit() and written != value and (len(written) == len(value) or len(value) < 4)
    same_kind = (whole_date(written) is None) == (whole_date(value) is None) and truth_of(written) is None
    return (
        same_kind
        and name_words(written)[:1] != name_words(value)[:1]
        and any(map(str.isalpha, written)) >= (whole_date(value) is None and any(map(str.isalpha, value)))
    )


def _leader(best: Candidate) -> Sighting | None:
    """The name at the top of a ranking in which the expected one stands lower."""
    sighting = best.sighting
    if not best.features.get("in_listing") or sighting.passage.is_dump:
        return None
    place, line = standing(sighting), sighting.line
    if not place.order or not 0 < place.above < REACH or "[" in line.text or "{" in line.text:
        return None
    above = sighting.passage.lines_above(line.start, place.above)
    top = read_line(sighting.passage, line.start - sum(len(row) + 1 for row in above))
    own, other = ([span for span, _ in row.values(numeric=False)] for row in (line, top))
    column = next((i for i, (start, end) in enumerate(own) if start <= sighting.start < end), None)
    if column is not None and column < len(other):
        return Sighting(sighting.passage, *other[column])
    if found := _ROW_NAME.match(top.text, sighting.start - line.start):
        return Sighting(sighting.passage, top.start + found.start(), top.start + found.end())
    return None
