"""Signs that are given in words: "fell by 5", "5 lower", "negative 5", 下降5."""

import re

from msgspec import Struct

from milepost.verdicts.answer.commitment import Mention
from milepost.verdicts.answer.message import Message, Span
from milepost.verdicts.answer.wording import CJK, FALLS, RISES, change_in, extreme_in

DIRECTION_BEFORE = re.compile(
    rf"(?<![a-z])([a-z]+|[{CJK}]{{2}})(?: (?:by|of)|了|幅度为)?:?(?: ?(?:about|roughly|approximately|约))? ?[$€£¥]?$"
)
_DIRECTION_AFTER = re.compile(r"(?: (?:percentage|points?|pp|[a-z]+s))* \(?(?:an? )?([a-z]+)")
_NEGATIVE = re.compile(r"(?:\bnegative |(?<![0-9%)] )\bminus |负)$")
_DIRECTION = re.compile(f"{RISES.pattern}|{FALLS.pattern}")


class Direction(Struct, frozen=True):
    """A gold that is only a direction, such as "increase", which any word for that direction gives."""

    sign: int
    selects: bool = False

    def mentions(self, message: Message, span: Span) -> list[Mention]:
        said = [(found.span(), change_in(found[0])) for found in _DIRECTION.finditer(message.lower, *span)]
        return [Mention(*where, sign, sign == self.sign) for where, sign in said]


def gold_direction(gold: str) -> Direction | None:
    return Direction(change_in(gold.lower())) if _DIRECTION.fullmatch(gold.lower()) else None


def says_minus(before: str) -> bool:
    return bool(_NEGATIVE.search(before))


def direction(before: str, after: str) -> tuple[int, int]:
    """The sign that the words around a number give it: as a change ("fell by"), and as a comparison ("lower")."""
    lead, tail = DIRECTION_BEFORE.search(before), _DIRECTION_AFTER.match(after)
    words = f"{lead[1] if lead else ''} {tail[1] if tail else ''}"
    return (change_in(words), extreme_in(words)) if lead or tail else (0, 0)
