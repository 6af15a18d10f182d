"""A gold number: its precision, unit and sign, and the numbers of a message that could stand for it."""

import math
import re

from msgspec import Struct
from msgspec.structs import replace

from milepost.language.dates import find_dates
from milepost.language.numbers import Number, decimals_of, find_numbers, plain, rounds_to
from milepost.language.units import stated_scale
from milepost.verdicts.answer.commitment import Mention
from milepost.verdicts.answer.measures import conversion
from milepost.verdicts.answer.message import Message, Span
from milepost.verdicts.answer.question import Question
from milepost.verdicts.answer.wording import CJK, FALLS, HIGH, LOW, RISES, content_words, number_words

MOST_FIGURES = 10
"""Significant figures compared. Beyond them, two right computations differ by floating-point error."""
YEARS = range(1800, 2101)
"""Whole numbers that read as years when written without a separator."""

# Points for the form of a number; see `stance` for those of its context.
REPEATS_QUESTION, WRONG_KIND, OPERAND, POPULATION, IN_WORDS = -3.5, -4.0, -3.0, -2.0, -0.5
FITS_FORM, COUNTS_THE_THING = 1.5, 1.5

_NOT_A_VALUE_BEFORE = re.compile(r"(?:\b(?:step|per|top|table|figure|line|row|part)[ -]|[a-z]-|[0-9]:|±|\+/-|前|每) ?$")
_NOT_A_VALUE_AFTER = re.compile(r"[- ]?(?:decimal|d\.?p\b|significant|位小数)|:[0-9]|-[a-z]|\.[a-z]{2}|_")
_LIST_MARKER = re.compile(r"(?m)^[ #>*-]*\(?[0-9]{1,2}(?:[.)] +(?=\S)|、)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_ORDINAL_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_RANK = re.compile(r"\b(" + "|".join(_ORDINAL_WORDS) + r")\b|(?<=第)[一二三四五六七八九十]{1,3}")
_OPERAND_AFTER = re.compile(r"[ )]*(?:[-+×x*/÷] ?[($]*[0-9]|= ?[-$]?[0-9])| (?:divided by|minus|plus) [0-9]")
_POPULATION = re.compile(r"\b(?:out of|of the|of all|across|among|from|over|with|on|[0-9] of|n ?=)(?: the| all)? ?$")
_FRACTION = re.compile(r"/([1-9][0-9]{0,8})(?![0-9/.]| ?[=≈×*])")
_LONG_SCALE = re.compile(r" ?(?:\(?(?:in )?(?:hundred|ten)[ -](?:million|thousand)|\((?:in )?[^()]{1,24}\))")
_DIRECTION_BEFORE = re.compile(rf"([a-z]+|[{CJK}]{{2}})(?: (?:by|of)|了|幅度为)?:?(?: ?(?:about|roughly|approximately|约))? ?[$€£¥]?$")
_DIRECTION_AFTER = re.compile(r"(?: (?:percentage|points?|pp|[a-z]+s))* \(?(?:an? )?([a-z]+)")
_NEGATIVE = re.compile(r"(?:\bnegative |(?<![0-9%)] )\bminus |负)$")
_GOLD_UNIT = re.compile(rf"(?: ?(?:[a-z°²/]{{2,12}}|[{CJK}]{{1,4}})(?: points?)?)?")


class Amount(Struct, frozen=True):
    value: float
    decimals: int | None
    """None for a count or a year, which must be exact."""
    scales: frozenset[int]
    """The powers of ten of the units that the gold may be in; empty where nothing says."""
    question: Question
    directed: bool = False
    """The gold says "rose" or "fell", so a reply with no such word is in doubt."""

    @property
    def selects(self) -> bool:
        return self.is_year

    @property
    def is_year(self) -> bool:
        wording = self.question.wording
        return self.decimals is None and self.value in YEARS and not self.question.counted and bool(
            re.search("year|when|年", wording) or not wording.strip()
        )  # fmt: skip

    def mentions(self, message: Message, span: Span) -> list[Mention]:
        text, lower = message.text, message.lower
        numbers = list(find_numbers(text, *span))
        if len(numbers) == 1 and (numbers[0].start, numbers[0].end) == span:
            return [self._mention(lower, numbers[0])]
        skipped = [found.span() for found in _LIST_MARKER.finditer(lower, span[0], span[1] + 2)]
        if len(numbers) > 1 and not self.is_year:
            skipped += [(date.start, date.end) for date in find_dates(text, *span) if date.day]
        if self.value.is_integer():
            numbers = sorted([*numbers, *self._in_words(lower, span)], key=lambda number: number.start)
        mentions: list[Mention] = []
        for number in numbers:
            covered = mentions and number.start < mentions[-1].end
            if not covered and not any(start <= number.start < end for start, end in skipped) and _is_value(lower, number):
                mentions.append(self._mention(lower, number))
        return mentions

    def _in_words(self, lower: str, span: Span) -> list[Number]:
        numbers = list(number_words(lower, *span))
        if self.value == 0 and (none := re.compile(r"\bnone\b|\bno(?= [a-z])|没有").search(lower, *span)):
            numbers.append(Number(*none.span(), 0.0))
        if re.search("rank|place|position|第几|排名", self.question.wording):
            for found in _RANK.finditer(lower, *span):
                rank = _ORDINAL_WORDS.index(found[1]) + 1 if found[1] else next(number_words(found[0])).value
                numbers.append(Number(*found.span(), float(rank)))
        return numbers

    def _mention(self, lower: str, number: Number) -> Mention:
        before, after = lower[max(number.start - 40, 0) : number.start], lower[number.end : number.end + 40]
        if not self.value.is_integer() and (below := _FRACTION.match(after)):
            number = replace(number, end=number.end + below.end(), value=number.value / int(below[1]), decimals=MOST_FIGURES)
            after = after[below.end() :]
        elif number.scale is None and (unit := _LONG_SCALE.match(after)) and (scale := stated_scale(unit[0])):
            number = replace(number, scale=scale if "%" not in unit[0] or len(unit[0]) < 5 else None)
        right, sure = self._compare(number, before, after)
        weight = self._weight(number, lower[number.start : number.end], before, after)
        return Mention(number.start, number.end, number.value, right, sure, weight, number.scale)

    def _compare(self, number: Number, before: str, after: str) -> tuple[bool, bool]:
        """Whether a number is the gold, and whether that is beyond doubt."""
        size = abs(number.value) * conversion(after, self.question.wording)
        for power, sure in self._powers(number.scale):
            if self._equals(size * 10.0**power):
                right, sure_of_sign = self._has_sign(number, before, after)
                return right, sure and sure_of_sign
        # Where no precision is asked for, a reader may well accept a long gold value cut short.
        shortened = not self.question.decimals and number.decimals > 1 and rounds_to(self.value, number.value, number.decimals)
        return False, not shortened

    def _powers(self, written: int | None) -> list[tuple[int, bool]]:
        """The powers of ten that could take a number to the gold's unit, each with whether that is certain."""
        large = [scale for scale in self.scales if scale > 0]
        if written is None:
            return [(0, True)] + [(-scale, True) for scale in large]
        if written == -2:
            if self.question.as_fraction:
                return [(-2, True)]
            return [(0, True)] if -2 in self.scales else [(0, abs(self.value) > 1), (-2, True)]
        if large:
            return [(written - scale, True) for scale in large] + [(written, False)]
        # The data itself may be in millions, though the task does not say so.
        return [(written, True)] + ([] if self.value.is_integer() or self.scales else [(0, False)])

    def _equals(self, size: float) -> bool:
        gold = abs(self.value)
        if self.decimals is None:
            return math.isclose(size, gold, rel_tol=1e-15)
        return rounds_to(size, round(gold, self.decimals), self.decimals)

    def _has_sign(self, number: Number, before: str, after: str) -> tuple[bool, bool]:
        if self.value == 0:
            return True, True
        if number.value < 0 or _NEGATIVE.search(before):
            return self.value < 0, True
        change, comparison = _direction(before, after)
        if self.value < 0:
            accounting = number.bracketed and not before.strip()
            return change < 0 or comparison < 0 or accounting, not comparison
        if self.directed:
            return change >= 0 and comparison >= 0, bool(change)
        # "Fell by 5" answers "by how much did it fall?" with 5, and "how did it change?" with -5.
        if self.question.signed and (change < 0 or comparison < 0):
            return False, change < 0
        return True, True

    def _weight(self, number: Number, written: str, before: str, after: str) -> float:
        if not before and not after:
            return 0.0
        looks_like_year = len(written) == 4 and number.value in YEARS
        weight = (
            REPEATS_QUESTION * (number.value in self.question.numbers and not self.is_year)
            + WRONG_KIND * (looks_like_year != self.is_year and (self.is_year or abs(self.value) not in YEARS))
            + WRONG_KIND * bool(_ORDINAL.match(after) and not self.question.placing)
            + OPERAND * bool(_OPERAND_AFTER.match(after) or re.search(r"[0-9%)] ?(?:[+×*/÷]| -|minus|divided by) ?\(?$", before))
            + POPULATION * bool(not self.is_year and _POPULATION.search(before))
            + IN_WORDS * written[0].isalpha()
            + COUNTS_THE_THING * bool(content_words(after[: 20 if after.isascii() else 3]) & self.question.counted)
        )
        if self.is_year:
            return weight + REPEATS_QUESTION * (number.value in self.question.numbers and self.value not in self.question.numbers)
        if number.scale == -2 and self.scales != {-2} and self.decimals is None:
            return weight + WRONG_KIND / 2
        if self.decimals:
            return weight + FITS_FORM * (number.decimals > 0) + FITS_FORM / 2 * (number.decimals == self.decimals)
        return weight - FITS_FORM * (number.decimals > 0 and number.scale is None)


def gold_amount(gold: float | str, question: Question) -> Amount | None:
    """The gold as an amount: a number, or text such as "14.08", "3.2 million", "15 days" or "提升0.67"."""
    if not isinstance(gold, str):
        stated = None if isinstance(gold, int) else decimals_of(gold)
        return Amount(float(gold), _precision(gold, stated, question), question.scales, question)
    text = plain(gold).strip()
    numbers = list(find_numbers(text))
    if len(numbers) != 1 or re.match("0[0-9]", text):  # A leading zero makes it a code.
        return None
    number = numbers[0]
    before, after = text[: number.start].lower(), text[number.end :].lower()
    change, _ = _direction(before, after)
    if (before and not (change and _DIRECTION_BEFORE.fullmatch(before))) or not _GOLD_UNIT.fullmatch(after):
        return None
    if after and (number.value in YEARS or text[number.end :].strip().istitle()) and after != "年":
        return None
    value = -abs(number.value) if change < 0 else number.value
    scales = question.scales if number.scale is None else frozenset([number.scale])
    return Amount(value, _precision(value, number.decimals or None, question), scales, question, bool(change))


def _precision(value: float, own: int | None, question: Question) -> int | None:
    """The decimals at which to compare: those asked for, else the gold's `own` (None for a whole number)."""
    magnitude = math.floor(math.log10(abs(value))) + 1 if value else 0
    if question.figures:
        return question.figures - magnitude
    if own is None and (value in YEARS or question.counted) and not any(each <= 0 for each in question.decimals):
        return None
    if question.decimals:
        fitting = [each for each in question.decimals if round(value, each) == value and (each > 0 or not own)]
        return fitting[0] if fitting else question.decimals[-1]
    return None if own is None else min(max(own, 1), max(MOST_FIGURES - magnitude, 2))


def _direction(before: str, after: str) -> tuple[int, int]:
    """The sign that words give a number: as a change ("fell by"), and as a comparison ("lower")."""
    lead, tail = _DIRECTION_BEFORE.search(before), _DIRECTION_AFTER.match(after)
    words = f"{lead[1] if lead else ''} {tail[1] if tail else ''}"
    return bool(RISES.search(words)) - bool(FALLS.search(words)), bool(HIGH.search(words)) - bool(LOW.search(words))


def _is_value(lower: str, number: Number) -> bool:
    """Not a step number, a time of day, a precision or part of a name."""
    return not (
        _NOT_A_VALUE_AFTER.match(lower, number.end)
        or _NOT_A_VALUE_BEFORE.search(lower, max(number.start - 8, 0), number.start)
    )
