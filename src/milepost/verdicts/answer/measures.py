"""Units of length, mass, time and proportion, for a reply that uses another one than the task asks for."""

import re
from functools import lru_cache

from milepost.verdicts.answer.question import CACHED_TASKS, Question

_FAMILIES = (
    {"km|kilomet(?:er|re)s?|公里|千米": 1000, "met(?:er|re)s?|米": 1, "cm|centimet(?:er|re)s?|厘米": 0.01,
     "mm|millimet(?:er|re)s?|毫米": 0.001, "miles?|英里": 1609.344, "feet|ft|英尺": 0.3048, "inch(?:es)?|英寸": 0.0254},
    {"tonnes?|吨": 1000, "kg|kilograms?|千克|公斤": 1, "grams?|克": 0.001, "lbs?": 0.45359237},
    {"weeks?": 604800, "days?|天": 86400, "hours?|小时": 3600, "minutes?|分钟": 60,
     "seconds|秒": 1, "ms|milliseconds": 0.001},
)  # fmt: skip
_UNITS = [(family, size) for family, units in enumerate(_FAMILIES) for size in units.values()]
_UNIT = "(?:" + "|".join(f"({spelling})" for units in _FAMILIES for spelling in units) + ")(?![a-z/])"
_WRITTEN = re.compile(f" ?{_UNIT}")
_ASKED = re.compile(rf"(?:\bin |how many |number of |\(|多少|以|单位[为：:]?){_UNIT}")
_PARTS_OF_PERCENT = re.compile(r" ?(?:(?P<tenth>‰|per mille)|basis points?|bps\b)")


def conversion(after: str, question: Question) -> float:
    """What takes a number followed by `after` to the unit that a task asks for; 1 if either names none."""
    if question.scales == {-2} and (part := _PARTS_OF_PERCENT.match(after)):
        return 0.1 if part["tenth"] else 0.01
    written = _WRITTEN.match(after)
    if written is None:
        return 1.0
    family, size = _unit(written)
    asked = [each for kind, each in _asked(question.wording) if kind == family]
    return 1.0 if not asked or size in asked else size / asked[-1]


@lru_cache(maxsize=CACHED_TASKS)
def _asked(wording: str) -> list[tuple[int, float]]:
    return [_unit(found) for found in _ASKED.finditer(wording)]


def _unit(found: re.Match[str]) -> tuple[int, float]:
    assert found.lastindex is not None
    return _UNITS[found.lastindex - 1]
