"""What the agent got in a milestone's stead."""

import math
from collections.abc import Iterator

from msgspec import Struct

from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key
from milepost.evidence.labels import read_line
from milepost.evidence.listing import standing
from milepost.evidence.numbers import Amount
from milepost.evidence.rivals import labelled_like
from milepost.evidence.sighting import Sighting
from milepost.language.dates import whole_date
from milepost.language.names import name_words, truth_of
from milepost.language.numbers import Number
from milepost.verdicts.candidate import Candidate
from milepost.verdicts.direct import Search, key_of

CLEAR = 0.6
"""From this fit on, a value is reported as the agent's own for the milestone. Below it, it only raises doubt."""
FAR = 30
"""A number this many times off is another quantity, unless its label has the whole key."""
CLOSE = 1.5
"""An unlabelled number can stand for a milestone only within this factor."""
BARE_OUTPUT = 300
"""Characters up to which an output is a few printed results."""


class Instead(Struct, frozen=True):
    sighting: Sighting
    fit: float


def find_instead(search: Search, index: int, best: Candidate | None) -> Instead | None:
    """The other value that fits a milestone best; of equals, the first."""
    parts = search.parts[index]
    if not parts:
        return None
    part, found = parts[0], []
    if best and best.rival:
        found.append(Instead(best.rival, search.gold.keys[index].fit(best.rival.label).score))
    if isinstance(part, Amount):
        found = [other for other in found if _other_number(search, part, other.sighting)]
        for amount in [part for part in parts[:4] if isinstance(part, Amount)]:
            found += _numbers(search, amount)
    else:
        found += _names(search, key_of(part), part[1], listed=len(parts) > 1)
        if best and len(parts) == 1 and (leader := _leader(best)):
            found.append(Instead(leader, CLEAR))
    return max(found, key=lambda other: (round(other.fit, 1), -other.sighting.passage.step), default=None)


def _numbers(search: Search, amount: Amount) -> Iterator[Instead]:
    key = amount.key
    for sighting, fit in labelled_like(search.run, key, numeric=True):
        number = _other_number(search, amount, sighting)
        if number and _is_about(key, sighting) and (fit.score == 1 or _factor(amount, number) < FAR):
            whole = isinstance(amount.value, int) and not amount.key.scale
            if not (whole and (number.value != round(number.value) or number.scale == -2) and fit.score < 1):
                yield Instead(sighting, fit.score if fit.own else fit.score / 2)
    for sighting in _bare(search):
        number = _other_number(search, amount, sighting)
        if (
            number
            and _factor(amount, number) < CLOSE
            and isinstance(amount.value, int) == (number.value == round(number.value))
        ):
            expression = key.vocabulary.terms(printed_by(sighting))
            yield Instead(sighting, 0.3 + 0.6 * len(key.terms & expression) / max(len(key.terms), 1))


def _bare(search: Search) -> list[Sighting]:
    return [
        Sighting(passage, number.start, number.end)
        for passage in search.run.passages
        if len(passage.text) <= BARE_OUTPUT and not passage.said and not passage.is_dump
        for line in search.run.lines_of(passage)
        for number in read_line(passage, line).numbers
    ]


def _other_number(search: Search, amount: Amount, sighting: Sighting) -> Number | None:
    """The number at a place, unless it is a milestone's own."""
    number = sighting.line.number_at(sighting.start)
    if (
        number is None
        or search.is_gold(number.value)
        or (not number.decimals and 1900 < number.value < 2100 and not 1500 < amount.value < 2500)
    ):
        return None
    return None if amount.matches(number.value) and sighting.passage.said else number


def _factor(amount: Amount, number: Number) -> float:
    """How many times off a number is, in the unit that suits it best."""
    if not amount.value or not number.value or not math.isfinite(number.value):
        return 1 + abs(amount.value - number.value)
    wanted, gap = amount.key.scale or 0, math.log10(abs(amount.value)) - math.log10(abs(number.value))
    return 10 ** min(min(abs(gap - power) for power in (0, (number.scale or 0) - wanted)), 9)


def _names(search: Search, key: Key, value: str | bool, *, listed: bool) -> Iterator[Instead]:
    numeric = isinstance(value, str) and value.isdigit()
    for sighting, fit in labelled_like(search.run, key, numeric=numeric):
        written = sighting.written
        if isinstance(value, bool):
            differs = truth_of(written) is (not value)
        elif numeric:
            differs = written.isdigit() and written != value and (len(written) == len(value) or len(value) < 4)
        elif listed:
            differs = written.startswith("[")
        else:
            same_kind = (whole_date(written) is None) == (whole_date(value) is None) and truth_of(written) is None
            differs = same_kind and not set(name_words(value)) & set(name_words(written))
        if differs and _is_about(key, sighting) and not (key.selects and sighting.label.tabular and fit.score < 1):
            yield Instead(sighting, fit.score)


def _is_about(key: Key, sighting: Sighting) -> bool:
    """Whether a label names the key's quantity, and neither rules the key out nor lacks its entity."""
    label, read = sighting.label, key.vocabulary.terms
    own = read(label.name) | read(label.row)
    around = own | read(label.context)
    named = not own.isdisjoint(key.terms - key.entities)
    return named and not key.conflicts(own) and key.entities <= around | read(sighting.passage.code)


def _leader(best: Candidate) -> Sighting | None:
    """The name at the top of a ranking in which the expected one stands lower."""
    sighting = best.sighting
    if not best.features.get("selection_in_listing") or sighting.passage.is_dump:
        return None
    place, line = standing(sighting), sighting.line
    column = next((i for i, (start, end) in enumerate(line.texts()) if start <= sighting.start < end), None)
    if not place.order or not place.above or column is None or place.rows > 28 or "[" in line.text or "{" in line.text:
        return None
    above = sighting.passage.lines_above(line.start, place.above)
    texts = read_line(sighting.passage, line.start - sum(len(row) + 1 for row in above)).texts()
    return Sighting(sighting.passage, *texts[column]) if column < len(texts) and place.above < 14 else None
