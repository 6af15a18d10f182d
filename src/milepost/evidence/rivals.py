"""Other values whose label fits a key: they take a hit's credit away, and show what an agent got in its stead."""

import re
from collections import Counter
from collections.abc import Iterator

from milepost.evidence.keys import Fit, Key
from milepost.evidence.labels import Line, read_line
from milepost.evidence.passages import Passage, Run
from milepost.evidence.sighting import Sighting
from milepost.language.names import fold

LINES = 3
"""How many of the lines that share the most words with a key are read."""
OCCURRENCES = 30
"""How many places of one word are counted. A word in every row tells no rows apart."""
UNDER_HEADING = 6
"""Lines read below a heading, a header or a record's first field."""
VALUES = 16
"""Values labelled in one line."""

_DIGIT = re.compile(r"[0-9]")


def rival_of(run: Run, key: Key, sighting: Sighting, fit: Fit, *, numeric: bool) -> Sighting | None:
    """A value in the same passage whose label has all that this one's has of the key, and more."""
    passage = sighting.passage
    missing = key.terms - fit.own
    if not missing:
        return None
    lines = [sighting.line]
    start, end = passage.offset, passage.offset + len(passage.text)
    needles = [needle for needle, term in key.needles.items() if term in missing]
    if "\\u" in passage.text:
        needles += [needle.encode("unicode_escape").decode() for needle in needles if not needle.isascii()]
    counts = _count_lines(run, needles, start, end)
    if not counts and key.vocabulary.terms(sighting.line.text).isdisjoint(missing) and not sighting.label.tabular:
        return None
    for offset in sorted(
        counts, key=lambda at: (-counts[at] - _shared(run, at, key), abs(at - start - sighting.start))
    )[:LINES]:
        lines += _with_followers(passage, offset - start)
    best, best_rank = None, (False, fit.score)
    lacking = key.subjects - fit.own - fit.shared
    for line in dict.fromkeys(lines):
        for other in _values(line, numeric=numeric):
            if other.end <= sighting.start or other.start >= sighting.end:
                other_fit = key.fit(other.label)
                has = other_fit.own | other_fit.shared
                rank = other_fit.beats(fit), other_fit.score
                ahead = rank > best_rank or (
                    best is None and other_fit.score >= fit.score - 0.2 and not has.isdisjoint(lacking)
                )
                if (
                    ahead
                    and not other.label.marker
                    and not _restates(key, other)
                    and not key.conflicts(key.vocabulary.terms(other.label.name))
                ):
                    best, best_rank = other, rank
    return best


def labelled_like(run: Run, key: Key, *, numeric: bool) -> list[tuple[Sighting, Fit]]:
    """The values on the lines that share the most words with a key, in what the agent computed or said."""
    counts: Counter[int] = Counter()
    for needle in key.needles:
        counts.update(run.worked_lines(needle))
    found = []
    lines: list[Line] = []
    for offset in sorted(counts, key=lambda at: (-counts[at], at))[:LINES]:
        if counts[offset] * 3 >= len(key.terms):
            lines += _with_followers(*run.locate(offset))
    for line in dict.fromkeys(lines):
        for other in _values(line, numeric=numeric):
            if not other.label.marker and not _restates(key, other):
                found.append((other, key.fit(other.label)))
    return found


def _count_lines(run: Run, needles: list[str], start: int, end: int) -> Counter[int]:
    counts: Counter[int] = Counter()
    for needle in needles:
        counts.update(run.lines_with(needle, start, end, OCCURRENCES))
    return counts


def _shared(run: Run, offset: int, key: Key) -> int:
    line = run.folded[offset : offset + 300].partition("\n")[0]
    return sum([needle in line for needle in key.needles])


def _with_followers(passage: Passage, offset: int) -> Iterator[Line]:
    line = read_line(passage, offset)
    yield line
    if "\\\n" in passage.text[max(offset - 5000, 0) : offset] and (index := line.text.split(None, 1)):
        # A wrapped frame goes on in the next block, under the same index.
        at = passage.text.find(f"\n{index[0]} ", line.end)
        if at >= 0:
            yield read_line(passage, at + 1)
    elif not any(number.decimals or not 1900 < number.value < 2100 for number in line.numbers):
        for _ in range(UNDER_HEADING):
            if line.end + 1 >= len(passage.text) or passage.text[line.end] != "\n":
                return
            line = read_line(passage, line.end + 1)
            yield line


def _values(line: Line, *, numeric: bool) -> list[Sighting]:
    spans = [(number.start, number.end) for number in line.numbers] if numeric else line.texts()
    return [Sighting(line.passage, start, end) for start, end in spans[:VALUES]]


def _restates(key: Key, other: Sighting) -> bool:
    """Whether a value is only a word of the key itself: its year, its entity, a column's name."""
    terms = key.vocabulary.terms(fold(other.written))
    if _DIGIT.search(other.written):
        return other.written.strip("()") in key.terms
    return terms <= key.terms or (other.label.tabular and not other.label.name)
