"""What a task's question and guidelines say about the answer: its precision, unit, sign and order."""

import re
from functools import lru_cache

from msgspec import Struct

from milepost.language.numbers import find_numbers, plain
from milepost.language.units import stated_scale
from milepost.verdicts.answer.wording import CJK, FALLS, HIGH, LOW, RISES, content_words, number_words

CACHED_TASKS = 4096
"""More than the tasks of a large benchmark, so that each is read once."""

_COUNT = r"([0-9]{1,2}|one|two|three|four|five|six|seven|eight|[一二两三四五六七八])"
_DECIMALS = re.compile(rf"{_COUNT}[- ]?(?:decimal|d\.?p\b|digits? after|places|位小数)|小数点后 ?{_COUNT}")
_NEAREST = {"tenth": 1, "hundredth": 2, "cent": 2, "thousandth": 3, "ten": -1, "hundred": -2, "thousand": -3}
_ROUNDED = re.compile(r"nearest ([a-z]+)|round\w* (?:\w+ ){0,3}(?:integer|whole)|no decimals|取整|(?:保留|到|至|为)整数")
_FIGURES = re.compile(rf"{_COUNT} ?(?:significant|sig\b|s\.f|位有效)")
_NO_DATA_CLAUSE = re.compile(r"(?:if (?:the |no )?relevant data|如果无法找到)[^.。]*")
_THRESHOLD = re.compile(r"(?:least|most|than|over|above|below|under|[<>≥≤于过]=?) ?[$€£¥]?[0-9.,]+ ?(?:%|[a-z]+|[万亿]+)")
_CLAUSE_BREAK = re.compile(r"[;；。，？?]|[,.] ")
_FRACTION = re.compile(r"fraction|proportion|as a decimal|between 0 and 1|not (?:as )?a percent|小数形式")
_SIGNED = re.compile(r"\bsign(?:ed)?\b(?<!% sign)|negative (?:for|if|value|means|number)|positive (?:for|if|value)|正负|负[数值号]")
_ANY_ORDER = re.compile(
    r"any order|order (?:does not|doesn't|is not|is irrel|not )|unordered|no particular order|regardless of order"
    r"|\bset\b|顺序不限|不限顺序|不分先后|任意顺序|顺序无关|顺序任意|不要求顺序|不计顺序|集合"
)
_IN_ORDER = re.compile(r"order|rank|sort|\btop\b|first|then|chronolog|alphabet|respectiv|\[|依次|顺序|排[序名列]|前.|从.到")
_MEMBERS = re.compile(r"\b(?:which|what) (?:\w+ ){0,3}?\w+s\b|\b(?:list|name) (?:all|every|the)\b|哪些|哪几|所有|列出")
_COUNTED = re.compile(rf"(?:how many|number of) ((?:[a-z-]+ ?){{1,3}})|(?:多少|几)([{CJK}]{{1,2}})")
_PLACING = re.compile(r"second|third|runner|\b[23](?:nd|rd)|what (?:rank|place|position)|its rank|第[二三几23]|次高")


class Question(Struct, frozen=True, eq=False):
    text: str
    """The question in lower case."""
    wording: str
    """The question and the guidelines in lower case."""
    words: frozenset[str]
    numbers: frozenset[float]
    counted: frozenset[str]
    """What "how many" asks about."""
    decimals: tuple[int, ...]
    """Each precision that is asked for, from the coarsest; the parts of a list may differ."""
    figures: int | None
    """Significant figures."""
    scales: frozenset[int]
    """The powers of ten of the units that are asked for; -2 is percent."""
    as_fraction: bool
    signed: bool
    """Whether a fall is to be a negative number."""
    extreme: int
    """1 where the highest of something is wanted, -1 the lowest, otherwise 0."""
    placing: bool
    """Whether a place in a ranking is wanted, so that "second" dismisses nothing."""
    any_order: bool
    """Whether a list is said to be a set."""
    members: bool
    """Whether it asks which things qualify, and names no order."""


@lru_cache(maxsize=CACHED_TASKS)
def read_question(question: str, guidelines: str) -> Question:
    text, rules = plain(question).lower(), _NO_DATA_CLAUSE.sub("", plain(guidelines).lower())
    wording = f"{text}\n{rules}"
    # A long question sets the scene first; its last sentence is what it asks.
    ask = re.split(r"[.。] (?=.)|。(?=.)", text.strip())[-1]
    figures = _FIGURES.search(wording)
    high, low = HIGH.search(ask), LOW.search(_THRESHOLD.sub("", ask))
    return Question(
        text=text,
        wording=wording,
        words=content_words(text or rules),
        numbers=frozenset(number.value for number in find_numbers(text)),
        counted=content_words(" ".join(a or b for a, b in _COUNTED.findall(ask))),
        decimals=_decimals(rules) or _decimals(text),
        figures=_count(figures[1]) if figures else None,
        scales=_scales(rules) or _scales(_THRESHOLD.sub("", ask)),
        as_fraction=bool(_FRACTION.search(rules)),
        signed=bool(_SIGNED.search(wording) or ((RISES.search(ask) or "change" in ask) and not FALLS.search(ask))),
        extreme=bool(high) - bool(low),
        placing=bool(_PLACING.search(wording)),
        any_order=bool(_ANY_ORDER.search(rules) or _ANY_ORDER.search(ask.replace("set", ""))),
        members=bool(_MEMBERS.search(wording) and not _IN_ORDER.search(f"{ask} {rules}")),
    )


def _count(written: str) -> int:
    return int(written) if written.isdigit() else int(next(number_words(written)).value)


def _decimals(text: str) -> tuple[int, ...]:
    stated = {_count(before or after) for before, after in _DECIMALS.findall(text)}
    return tuple(sorted(stated | {_NEAREST.get(unit, 0) for unit in _ROUNDED.findall(text)}))


def _scales(text: str) -> frozenset[int]:
    clauses = _CLAUSE_BREAK.split(re.sub(r"nearest (?:thousand|million)|not (?:as )?a percent\w*", "", text))
    return frozenset(scale for clause in clauses if (scale := stated_scale(clause)) is not None)
