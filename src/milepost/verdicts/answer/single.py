"""Scoring one value: which kind the gold is, and how a reply is read for that kind."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from milepost.language.dates import whole_date
from milepost.language.names import truth_of
from milepost.verdicts.answer.amounts import gold_amount
from milepost.verdicts.answer.commitment import Gold, Reading, commitment
from milepost.verdicts.answer.days import Day, gold_time
from milepost.verdicts.answer.message import READ_LIMIT, Message, Place, Standing
from milepost.verdicts.answer.names import Name, gold_name
from milepost.verdicts.answer.no_data import gives_up, means_no_data, reports_no_data
from milepost.verdicts.answer.phrases import reworded
from milepost.verdicts.answer.question import CACHED_TASKS, Question
from milepost.verdicts.answer.wording import CJK
from milepost.verdicts.answer.yes_no import Truth, implied_truth

Scalar = str | float | bool

# Three lower-case words in a row, a measured number beside words, or a long stretch of Chinese.
_FREE_TEXT = re.compile(rf"(?: [a-z]+,?){{3}}|[^\W\d] ?[0-9]+(?:\.[0-9]|%)|[{CJK}，]{{16}}|[{CJK}]，")


@lru_cache(maxsize=CACHED_TASKS, typed=True)
def kind_of(gold: Scalar, question: Question) -> Gold:
    if (truth := truth_of(gold)) is not None:
        return Truth(truth)
    if isinstance(gold, str):
        if (date := whole_date(gold)) and (not gold.isdigit() or re.search("date|day|日", question.wording)):
            return Day(date, question)
        return gold_time(gold) or gold_amount(gold, question) or gold_name(gold, question)
    finite = abs(gold) < 1e300 and math.isfinite(gold)
    return (finite and gold_amount(gold, question)) or gold_name(str(gold), question)


def score_single(message: Message, places: Iterable[Place], gold: Scalar, question: Question) -> Reading:
    """Score the answer that these places give against one gold value."""
    if isinstance(gold, str) and means_no_data(gold):
        return _score_no_data(message, places)
    kind = kind_of(gold, question)
    if isinstance(kind, Name) and _FREE_TEXT.search(kind.written):
        return _score_free_text(message, list(places), kind, question)
    reading = commitment(message, places, kind, question)
    if reading.span is None and isinstance(kind, Truth):
        return implied_truth(message, kind, question)
    if reading.span is None and isinstance(kind, Name) and not reports_no_data(message, (0, READ_LIMIT)):
        return replace(reading, settled=False)
    return reading


def _score_no_data(message: Message, places: Iterable[Place]) -> Reading:
    other = None
    for place in places:
        if not place.spans:
            continue
        if place.standing is not Standing.PROSE and (span := gives_up(message, place)):
            return Reading(1.0, True, span)
        if place.standing is Standing.ALONE:
            continue
        whole = (place.spans[0][0], place.spans[-1][1])
        if place.standing is Standing.BOLD:
            other = place.spans[-1]
        elif report := reports_no_data(message, whole):
            span, stock = report
            # "No data for 2021, but the ratio is **4.2**" answers; "no data on **Acme**" does not.
            if other and other[0] > span[1] and re.search("(?:is|was|[是为:]) ?$", message.lower[span[1] : other[0]]):
                return Reading(0.0, False, other)
            return Reading(1.0, len(place.spans) == 1 or (stock and other is None and span[0] == whole[0]), span)
        else:
            return Reading(0.0, place.standing is Standing.MARKED or len(place.spans) == 1, other or place.spans[-1])
    return Reading(0.0, True, None)


def _score_free_text(message: Message, places: list[Place], gold: Name, question: Question) -> Reading:
    exact = commitment(message, places, gold, question)
    if exact.score or exact.verb != "gave":
        return exact
    marked = [place.spans for place in places if place.standing is Standing.MARKED]
    prose = places[-1].spans
    spans = marked[0] if marked else [*prose, (prose[0][0], prose[-1][1])] if prose else []
    readings = [reworded(message, span, gold.written) for span in spans]
    return next((reading for reading in readings if reading.score), readings[-1] if readings else exact)
