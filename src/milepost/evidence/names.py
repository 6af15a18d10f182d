"""Finding the places that show a name, an id, a date or a yes/no."""

import json
import re

from milepost.evidence.keys import PLACES, Key
from milepost.evidence.passages import Run
from milepost.evidence.sighting import Sighting
from milepost.language.dates import MONTHS, Date, find_dates, whole_date
from milepost.language.names import name_words, short_name, truth_of
from milepost.language.words import SPELLINGS, is_year, terms_of

PER_PASSAGE = 12
"""How many occurrences in one passage are looked at, besides the last."""
SHORT_CODE = 3
"""A name this short (CA, NW) is found only in its own letter case."""

_GAP = re.compile(r"[\W_]{0,4}")
_TRUTH_WORDS = {True: ("true", "yes", "是"), False: ("false", "no", "否")}
_TRUTH_END = re.compile(r"""["'*]*(?:[ \t]*(?:$|[\r\n,.;|)}\]!，。；(（—-])|[ \t]{2}| [0-9TF])""")
_TRANSLATED = PLACES | {"male", "female", "north", "south", "east", "west", "spring", "summer", "autumn", "winter", "q1", "q2", "q3", "q4",
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "weekend", "weekday"}  # fmt: skip


def sight_name(run: Run, value: str, key: Key) -> list[Sighting]:
    """The places that show a string, in any of its spellings, in the run's order."""
    date = whole_date(value)
    if date is not None:
        found = _dates(run, date)
    else:
        found = [sighting for spelling in _spellings(value) for sighting in _spelled(run, spelling)]
        found += _shortened(run, value, key, found)
        if is_year(value):
            found += _years_of_dates(run, value)
    distinct = {(sighting.passage.offset + sighting.start): sighting for sighting in reversed(found)}
    return [distinct[offset] for offset in sorted(distinct)]


def sight_truth(run: Run, truth: bool) -> list[Sighting]:
    """The places where True, Yes or 是 (or their opposites) stand as a value, and not as a word in a sentence."""
    found = []
    for word in _TRUTH_WORDS[truth]:
        for offset in run.occurrences(word, PER_PASSAGE):
            passage, start = run.locate(offset)
            text, end = passage.text, start + len(word)
            if (
                not text[start - 1 : start].isalnum()
                and _TRUTH_END.match(text, end)
                and truth_of(text[start:end]) is truth
            ):
                found.append(Sighting(passage, start, end))
    return sorted(found, key=lambda sighting: sighting.passage.offset + sighting.start)


def _spellings(value: str) -> list[str]:
    name = short_name(value)
    terms = terms_of(name.replace(" ", "").removeprefix("Inner")) if len(name) < 20 else ()
    found = [name, *SPELLINGS[terms[0]]] if len(terms) == 1 and terms[0] in _TRANSLATED else [name]
    return found + [json.dumps(spelling)[1:-1] for spelling in found if not spelling.isascii()]


def _spelled(run: Run, name: str) -> list[Sighting]:
    parts = [name.lower()] if "\\u" in name else name_words(name) or [name.lower()]
    if not parts[0].strip():
        return []
    text, found = run.folded, []
    # The whole name where it is written as in the task, else its first word and then the others with any punctuation.
    for offset in sorted(
        {
            *run.occurrences(parts[0], PER_PASSAGE),
            *(run.occurrences(name.lower(), PER_PASSAGE) if len(parts) > 1 else ()),
        }
    ):
        end = offset + len(parts[0])
        for part in parts[1:]:
            gap = _GAP.match(text, end)
            if gap is None or not text.startswith(part, gap.end()):
                break
            end = gap.end() + len(part)
        else:
            passage, start = run.locate(offset)
            stop = start + end - offset
            if (
                stop <= len(passage.text)
                and _stands_alone(passage.text, start, stop)
                and (len(name) > SHORT_CODE or not name.isupper() or passage.text[start:stop] == name)
            ):
                found.append(Sighting(passage, start, stop))
    return found


_JOINED_AFTER = re.compile(r"[A-Za-z0-9]|_[A-Za-z0-9]|(?<=[0-9])(?:\.0*[1-9]|[-/:][0-9])")
_JOINED_BEFORE = re.compile(r"(?<=[A-Za-z0-9])|(?<=[A-Za-z0-9]_)|(?<=[0-9][-./:])(?=[0-9])")


def _stands_alone(text: str, start: int, end: int) -> bool:
    if not text[start].isascii() or text[start] == "\\":
        return True
    return not _JOINED_BEFORE.match(text, start) and not _JOINED_AFTER.match(text, end)


def _shortened(run: Run, value: str, key: Key, whole: list[Sighting]) -> list[Sighting]:
    """Where the agent calls a name of several words by its first."""
    first, _, rest = short_name(value).partition(" ")
    if not rest or len(first) < 5 or not first[0].isupper() or terms_of(first)[:1] and terms_of(first)[0] in SPELLINGS:
        return []
    taken = {(sighting.passage, sighting.start) for sighting in whole}
    return [
        Sighting(s.passage, s.start, s.end, partial=True)
        for s in _spelled(run, first)
        if (s.passage, s.start) not in taken
        and s.written == first
        and not re.match(r"[ -][A-Z0-9]", s.passage.text[s.end : s.end + 2])
    ]


def _years_of_dates(run: Run, year: str) -> list[Sighting]:
    places = (run.locate(offset) for anchor in (f"{year}-", f"/{year}") for offset in run.occurrences(anchor, 3))
    return [
        Sighting(passage, date.start, date.end, partial=True)
        for passage, at in places
        for date in find_dates(passage.text, max(at - 8, 0), at + 12)
        if date.year == int(year) and date.day
    ]


def _dates(run: Run, gold: Date) -> list[Sighting]:
    month, day, name = gold.month, gold.day, MONTHS[gold.month - 1][:3]
    if day is None:
        anchors = {name, f"{month}月", f"-{month:02}", f"{gold.year}/{month:02}", f"{month}/{gold.year}"}
        if gold.year:
            anchors |= {f"{gold.year}-{month:02}"}
    else:
        anchors = {
            f"{month}月{day}",
            f"{month} 月 {day}",
            f"{name} {day}",
            f"{MONTHS[month - 1]} {day}",
            f"{name} {day:02}",
            f"{month}, {day}",
        }
        anchors |= {f"{name}{ending} {day}" for ending in (".", "t", "t.")}
        anchors |= {f"{day}{gap}{name}" for gap in ("-", " ", "th ", "st ", "nd ", "rd ")}
        anchors |= {
            f"{a}{mark}{b:{width}}" for a, b in ((month, day), (day, month)) for mark in "/." for width in ("02", "d")
        }
        anchors |= {f"{month:02}-{day:02}", f"{day:02}-{month:02}", f"{gold.year}{month:02}{day:02}"}
        if gold.minutes:
            anchors.add(f"{gold.minutes // 60}:{gold.minutes % 60:02}")
    found = []
    for offset in sorted({offset for anchor in anchors for offset in run.occurrences(anchor, PER_PASSAGE)}):
        passage, at = run.locate(offset)
        for date in find_dates(passage.text, max(at - 22, 0), at + 32):
            if date.start <= at < date.end and date.agrees_with(gold):
                found.append(Sighting(passage, date.start, date.end, partial=bool(gold.year) and not date.year))
    return found
