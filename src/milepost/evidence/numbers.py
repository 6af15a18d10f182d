"""Finding the places that show a wanted number, in any unit."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from milepost.evidence.keys import Key
from milepost.evidence.labels import read_line
from milepost.evidence.passages import Passage, Run
from milepost.evidence.scan import scan
from milepost.evidence.sighting import Sighting
from milepost.language.numbers import Number, decimals_of, rounds_to, spellings
from milepost.language.units import stated_scale

SHORTLIST = 8
"""How many hits of one number are labelled. The rest fit its key and its digits worse."""
PER_PASSAGE = 4
"""So that one dump full of the number cannot crowd out the line that computed it."""
SHORT_PASSAGE = 1500
"""Up to this many characters, a near miss in an unstated unit is still worth a look."""
TIGHT = 6e-4
"""The relative error of a number that agrees in three digits or more, which is looked at in any unit."""
ABOUT_ZERO = 1e-6
"""What counts as 0, for which a relative tolerance means nothing."""

_UNIT_POWERS = (3, 4, 6, 8, 9, 12)
_FALL = re.compile(
    r"(?i)\b(?:f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|decreas\w+|down|los[st]\w*|shr[aiu]nk\w*|lower|less|fewer|below|"
    r"reduc\w+|deficit|drawdown|negative|minus|contract\w+|slid|dipped)\b|下降|减少|下跌|下滑|降低|亏损|降幅|跌幅|负|低"
)


class Amount:
    """A gold number with its key."""

    def __init__(self, key: Key, value: float, tolerance: float) -> None:
        self.key, self.value = key, value
        self.decimals = decimals_of(value)
        self.digits = len(f"{abs(value):.{min(self.decimals, 20)}f}".replace(".", "").strip("0")) or 1
        """How many significant digits it states."""
        self.tolerance = tolerance
        rounding = 0.5 * 10.0**-self.decimals / abs(value) if self.decimals else 0.0
        self.reach = max(tolerance, rounding)
        """The largest relative error of a match."""

    def matches(self, value: float) -> bool:
        if not self.value:
            return abs(value) < ABOUT_ZERO
        return abs(value - self.value) <= self.tolerance * abs(self.value) + 1e-12 * abs(self.value) or (
            self.decimals > 0 and rounds_to(value, self.value, self.decimals)
        )


class NumberSighting(Sighting):
    """A number that is the gold one, once `power` and sign are applied."""

    def __init__(self, passage: Passage, number: Number, amount: Amount) -> None:
        super().__init__(passage, number.start, number.end)
        self.number, self.amount = number, amount
        self.power = 0
        self.unit = "same"
        """How its unit relates to the key's: same, converted, percent or guessed (no text says so), or wrong."""
        self.flipped = False

    def reconcile(self) -> bool:
        """Find the sign and the power of ten that make it match, if there are any."""
        value, gold = self.number.value, self.amount.value
        if not gold or not value:
            return self.amount.matches(value)
        if (value < 0) != (gold < 0):
            if not self._may_flip():
                return False
            self.flipped = True
        self.power = round(math.log10(abs(gold)) - math.log10(abs(value))) if math.isfinite(value) else 99
        if abs(self.power) > 15 or not self.amount.matches(self.value):
            return False
        unit = self._unit()
        self.unit = unit or ""
        return unit is not None

    @property
    def value(self) -> float:
        return float(self.number.value * 10.0**self.power * (-1 if self.flipped else 1))

    @cached_property
    def is_exact(self) -> bool:
        """Whether one of the two is the other rounded."""
        decimals = min(self.amount.decimals, self.number.decimals - self.power)
        if isinstance(self.amount.value, int) and decimals >= 0 and self.amount.digits < 4:
            decimals = 2  # 3.4 does not round to a count of 3, and 300.4 is no count of 300.
        if decimals == 0 and not self.power and not self.number.decimals and abs(self.amount.value) < 100:
            return self.value == self.amount.value
        return rounds_to(self.value, self.amount.value, decimals)

    @property
    def digits(self) -> int:
        """How many significant digits the two have in common."""
        lost = max(self.amount.decimals - (self.number.decimals - self.power), 0)
        whole = len(str(int(abs(self.amount.value))))
        stated = self.amount.digits if self.amount.decimals else whole
        return max(min(stated - lost, self.amount.digits + 1), 1)

    def _may_flip(self) -> bool:
        if self.number.value < 0:
            return bool(_FALL.search(self.amount.key.text.replace("_", " ")))  # A loss of 5 is a change of -5.
        if self.written.startswith("+"):
            return False
        return (
            self.number.bracketed
            or bool(_FALL.search(self.label.name.replace("_", " ")))
            or (self.label.tabular and self.passage.said and bool(_FALL.search(self.label.row)))
        )

    def _unit(self) -> str | None:
        wanted, suffix, power = self.amount.key.scale, self.number.scale, self.power
        written = suffix
        if written is None and (power or wanted is not None):
            label = self.label
            written = next(
                (s for part in (label.name, label.row, label.context) if (s := stated_scale(part)) is not None), None
            )
        if written is not None and power == written - (wanted or 0):
            return "converted" if power else "same"
        if suffix is not None:
            # A key without a unit may still mean percent, or millions.
            return "same" if wanted is None and power == 0 else None
        if power == 0:
            return "wrong" if written is not None and wanted is not None and -2 not in (written, wanted) else "same"
        if wanted is not None and power == -wanted:
            return "converted" if written in (None, -2) or wanted == -2 else "wrong"
        if abs(power) == 2 and wanted is None:
            return "percent" if min(abs(self.value), abs(self.number.value)) < 10 else None
        if written is not None or self.digits < 3 or not self.is_exact or "e" in self.written:
            return None
        return "guessed" if (abs(power) if wanted is None else power + wanted) in _UNIT_POWERS else None


def find_hits(run: Run, amounts: Sequence[Amount]) -> list[list[tuple[int, bool]]]:
    """For each amount, the offsets where it may stand, each with whether all of its digits seem to agree."""
    hits: list[list[tuple[int, bool]]] = [[] for _ in amounts]
    if not amounts:
        return hits
    starts = np.array(run.starts)
    short = np.diff(starts) <= SHORT_PASSAGE
    units = np.array([-(amount.key.scale or 0) for amount in amounts])
    rich = np.array([amount.digits >= 3 for amount in amounts])
    large = np.array(
        [abs(amount.value) >= 1000 or bool(amount.key.scale and amount.key.scale > 0) for amount in amounts]
    )
    exact = np.array([max(0.51 * 10.0**-a.decimals / abs(a.value), 1e-7) if a.decimals else 1e-7 for a in amounts])
    values = [amount.value for amount in amounts]
    for offset, target, power, error, suffixed in scan(run.numeric_text, values, [a.reach for a in amounts]):
        size = np.abs(power)
        keep = (
            (size == 0)
            | (size == 2)
            | (power == units[target])
            | (suffixed & (size < 40))
            | (
                (size < 16)
                & (
                    ((error < TIGHT) & rich[target])
                    | (large[target] & short[np.searchsorted(starts, offset, "right") - 1])
                )
            )
        )
        agrees = error <= exact[target]
        for at, index, agree in zip(offset[keep].tolist(), target[keep].tolist(), agrees[keep].tolist(), strict=True):
            hits[index].append((at, agree))
    return hits


def sight_number(run: Run, amount: Amount, hits: list[tuple[int, bool]]) -> Iterator[NumberSighting]:
    """The most promising places that show an amount, in the run's order."""
    found = [sighting for offset in _shortlist(run, amount, hits) if (sighting := _read(run, amount, offset))]
    found += _in_words(run, amount)
    found.sort(key=lambda sighting: sighting.passage.step)
    return (sighting for sighting in found if sighting.reconcile())


def _read(run: Run, amount: Amount, offset: int) -> NumberSighting | None:
    passage, at = run.locate(offset)
    if passage.text[at - 1 : at].isalpha() and passage.text[at - 1].isascii():
        return None
    number = read_line(passage, at).number_at(at)
    return NumberSighting(passage, number, amount) if number else None


def _shortlist(run: Run, amount: Amount, hits: list[tuple[int, bool]]) -> list[int]:
    agreement = dict(hits)
    if len(agreement) <= PER_PASSAGE:
        return sorted(agreement)
    needles, text, ranked = list(amount.key.all_needles), run.folded, []
    for offset, agrees in agreement.items():
        if text[offset - 1] in "-:/" and text[offset - 2].isdigit() and amount.digits < 3:
            continue  # Part of a date or a time.
        passage, at = run.locate(offset)
        start, end = passage.line_at(at)
        line = text[offset - at + start : offset - at + end]
        promise = agrees * amount.digits + sum([needle in line for needle in needles]) - math.log10(len(passage.text))
        ranked.append((-promise, offset, passage))
    kept: list[int] = []
    taken: dict[Passage, int] = {}
    for _, offset, passage in sorted(ranked):
        taken[passage] = taken.get(passage, 0) + 1
        if taken[passage] <= PER_PASSAGE and len(kept) < SHORTLIST:
            kept.append(offset)
    return sorted(kept)


def _in_words(run: Run, amount: Amount) -> list[NumberSighting]:
    """Small counts that the agent spelled out."""
    if amount.decimals or not 2 <= amount.value < 100:
        return []
    english, chinese = spellings(int(amount.value))
    found = []
    for passage in run.passages:
        if (passage.said or len(passage.text) < SHORT_PASSAGE) and (
            english in passage.text.lower() or chinese in passage.text
        ):
            pattern = rf"(?i)(?<![a-z-]){english}(?![a-z-])|(?<![第零一二三四五六七八九十]){chinese}(?=[个家条项次天座种名省])"
            for match in list(re.finditer(pattern, passage.text))[:PER_PASSAGE]:
                found.append(NumberSighting(passage, Number(*match.span(), amount.value), amount))
    return found
