"""What the agent got in a milestone's stead."""

import re
from collections.abc import Iterator

from milepost.evidence.labels import read_line
from milepost.evidence.listing import REACH, standing
from milepost.evidence.numbers import Amount
from milepost.evidence.rivals import labelled_like
from milepost.evidence.sighting import Sighting
from milepost.language.dates import whole_date
from milepost.language.names import name_words, truth_of
from milepost.verdicts.candidate import Candidate
from milepost.verdicts.direct import Search, key_of
from milepost.verdicts.features.instead import factor, weigh_other

FAR = 30
"""A number this many times off is another quantity, unless its label fits the key well."""
CLOSE = 2.5
"""An unlabelled number can stand for a milestone only within this factor."""
ENTRIES = 3
"""How many entries of a dict are looked into."""

_ROW_NAME = re.compile(r"[^\s:,|(]+(?: [A-Z&][^\s:,|(]*)*")


def other_values(search: Search, index: int, best: Candidate | None, *, is_answer: bool) -> Iterator[Candidate]:
    """Values that differ from a milestone's and may be the agent's own for it, weighed."""
    parts = search.parts[index]
    amounts = [part for part in parts[:ENTRIES] if isinstance(part, Amount)]
    rivals = [best.rival] if best and best.rival else []
    for amount in amounts:
        labelled = [sighting for sighting, fit in labelled_like(search.run, amount.key, numeric=True) if fit.own]
        seen = set()
        for sighting in (*rivals, *labelled, *search.bare_numbers):
            number = sighting.line.number_at(sighting.start)
            if number is None or (sighting.passage, sighting.start) in seen:
                continue
            seen.add((sighting.passage, sighting.start))
            off = factor(amount, number)
            near = off < CLOSE or (sighting in labelled and (off < FAR or amount.key.fit(sighting.label).score > 0.7))
            if (near or sighting in rivals) and not amount.matches(number.value) and not search.is_gold(number.value):
                yield weigh_other(
                    search.run, amount.key, sighting, amount, is_rival=sighting in rivals, is_answer=is_answer
                )
    if parts and not isinstance(parts[0], Amount):
        key, value = key_of(parts[0]), parts[0][1]
        numeric = isinstance(value, str) and value.isdigit()
        leader = _leader(best) if best and len(parts) == 1 else None
        for sighting in (
            *rivals,
            *(sighting for sighting, fit in labelled_like(search.run, key, numeric=numeric) if fit.own),
            *filter(None, [leader]),
        ):
            if _differs(sighting.written, value, listed=len(parts) > 1):
                yield weigh_other(
                    search.run,
                    key,
                    sighting,
                    None,
                    is_rival=sighting in rivals,
                    is_answer=is_answer,
                    is_leader=sighting is leader,
                )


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
    column = next((i for i, (start, end) in enumerate(line.texts()) if start <= sighting.start < end), None)
    if column is not None and column < len(top.texts()):
        return Sighting(sighting.passage, *top.texts()[column])
    if found := _ROW_NAME.match(top.text, sighting.start - line.start):
        return Sighting(sighting.passage, top.start + found.start(), top.start + found.end())
    return None
