"""What speaks for a number: how many of its digits agree, in what unit, and in whose company it stands."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from milepost.evidence.numbers import NumberSighting
from milepost.evidence.passages import Run
from milepost.language.dates import find_dates
from milepost.language.words import is_year
from milepost.verdicts.candidate import Candidate, weigh
from milepost.verdicts.features.label import label_features

MAX_DIGITS = 6
"""More equal digits than this prove nothing more."""

_SUMMARIES = frozenset({"mean", "median", "deviation", "correlation"})
_CLOCK_OR_CODE = re.compile(r"(?<=[0-9]:)|(?<=[A-Za-z]-)|(?<=#)")
_PART_OF_WORD = re.compile(r":[0-9]|[-_]?[A-Za-z]{3}|\.[a-z]{2,4}\b|(?:st|nd|rd|th)\b")
_THRESHOLD = re.compile(
    r"(?i)(?:[<>≥≤]=?|at least|more than|less than|under|above|below|top|first|last|至少|超过|不少于|前)\s*$"
)


def is_measure(sighting: NumberSighting) -> bool:
    """Whether the digits measure something: an index, a line number and a piece of a date do not."""
    text, start, end = sighting.passage.text, sighting.start, sighting.end
    if sighting.number.decimals or sighting.number.scale is not None and sighting.number.scale > 0:
        return True
    if sighting.label.marker:
        return False
    if text[start - 1 : start] == ":" and text[start - 2 : start - 1].isdigit() and len(sighting.written) == 2:
        return False
    return end - start > 4 or not any(
        date.start <= start and end <= date.end and (date.year or not sighting.label.tabular)
        for date in find_dates(text, max(start - 14, sighting.line.start), min(end + 14, sighting.line.end))
    )


def weigh_number(run: Run, sighting: NumberSighting, company: Sequence[int], question: str) -> Candidate:
    """`company` holds the sorted offsets at which other milestones' numbers stand with many equal digits."""
    amount, passage, line = sighting.amount, sighting.passage, sighting.line
    key, written = amount.key, sighting.written.strip("()+-$%")
    features, rival = label_features(run, key, sighting, numeric=True)
    exact = sighting.is_exact
    digits = min(sighting.digits, MAX_DIGITS) if exact else 0
    label_terms = key.vocabulary.terms(sighting.label.name) | key.vocabulary.terms(sighting.label.row)
    whole = not amount.decimals and isinstance(amount.value, int)
    nearby = max(line.start - 300, 0), min(line.end + 300, len(passage.text))
    features |= {
        "digits": max(digits - 1, 0),
        "three_digits": digits >= 3,
        "four_digits": digits >= 4,
        "near_miss": not exact,
        "near_miss_of_count": not exact and whole,
        "near_miss_in_table": not exact and features["length"] > 0.8,
        "fraction_for_count": whole
        and amount.value < 1000
        and (sighting.number.scale == -2) != (key.scale == -2)
        or whole
        and sighting.value != round(sighting.value),
        "short_and_fits": features["fit"] if digits < 3 else 0,
        "short_in_long": features["length"] if digits < 3 else 0,
        "short_in_dump": passage.is_dump and digits < 4,
        "aggregate_in_row": sighting.label.tabular
        and bool(
            (key.aggregates & _SUMMARIES) - label_terms - key.vocabulary.terms(passage.code + sighting.label.context)
        ),
        "bare_and_short": bool(features["unlabelled"]) and digits < 3,
        "crowded_line": min(len(line.numbers), 8) / 8 if digits < 3 and not sighting.label.tabular else 0,
        "unit_converted": sighting.unit == "converted",
        "unit_percent": sighting.unit == "percent",
        "unit_guessed": sighting.unit == "guessed",
        "unit_wrong": sighting.unit == "wrong",
        "sign_implied": sighting.flipped,
        "aggregate_in_dump": passage.is_dump and bool(key.aggregates - label_terms),
        "count_for_count": whole and "count" in label_terms and (not key.aggregates or "count" in key.terms),
        "looks_like_year": is_year(written)
        and not sighting.number.decimals
        and (not exact or not features["name_fits"]),
        "in_question": not sighting.number.decimals and _has_number(question, written),
        "typed_in_code": _has_number(passage.code, written),
        "threshold": bool(_THRESHOLD.search(passage.text, max(sighting.start - 12, 0), sighting.start)),
        "part_of_word": not sighting.number.decimals
        and bool(_CLOCK_OR_CODE.match(passage.text, sighting.start) or _PART_OF_WORD.match(passage.text, sighting.end)),
        "company_in_line": _any_between(company, passage.offset + line.start, passage.offset + line.end),
        "company_nearby": _any_between(company, passage.offset + nearby[0], passage.offset + nearby[1]),
    }
    return weigh(sighting, "number", features, rival)


def _has_number(text: str, written: str) -> bool:
    at = text.find(written)
    while at >= 0:
        before, after = text[at - 1 : at], text[at + len(written) : at + len(written) + 1]
        if not before.isalnum() and before != "." and not after.isdigit():
            return True
        at = text.find(written, at + 1)
    return False


def _any_between(offsets: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)
