"""What a task's own text says of its milestones: the gold step that reaches each, and the names that a key leaves unsaid."""

import math
import re
from collections.abc import Iterator
from typing import TypeGuard

from milepost.evidence.keys import Key
from milepost.evidence.lazy import lazy
from milepost.evidence.vocabulary import Vocabulary
from milepost.language.names import truth_of
from milepost.language.numbers import decimals_of, find_numbers, plain, rounds_to
from milepost.language.words import Terms
from milepost.task import Task, Value

_CLAUSE = re.compile(r"[;；。]|\.\s")
_REFERS = re.compile(r"(?<![a-z])(?:its|it|that|there|this|those|their|selected|same|top)(?![a-z])|该|其|当|那")


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def leaves(value: Value, path: str = "") -> Iterator[tuple[str, Value]]:
    """The plain values inside a gold value, each with the keys and the record's names that lead to it."""
    if isinstance(value, dict):
        names = " ".join(item for item in value.values() if isinstance(item, str)) if path.endswith(" ") else ""
        for name, item in value.items():
            yield from leaves(item, f"{path} {name} {'' if isinstance(item, str) else names}".strip())
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, f"{path} ")
    else:
        yield path.strip(), value


class Gold:
    """A task, read for grading."""

    def __init__(self, task: Task) -> None:
        self.task = task
        milestones = task.milestones
        self.vocabulary = Vocabulary(
            f"{m.key} {' '.join(path for path, _ in leaves(m.value))}" for m in milestones
        )  # fmt: skip
        steps = [plain(step) for step in task.steps]
        self._numbers = [(i, number) for i, step in enumerate(steps) for number in find_numbers(step)]
        self.places: list[int | None] = []
        """For each milestone, the index of the gold step that reaches it."""
        self.keys: list[Key] = []
        self.referents: list[list[int]] = []
        """For each milestone, the earlier ones whose value it is about, the latest first."""
        named: list[int] = []
        place = 0
        for index, milestone in enumerate(milestones):
            found = self._find(steps, next((leaf for _, leaf in leaves(milestone.value)), ""), place)
            terms = self.vocabulary.terms(milestone.key)
            if found:
                place = found[0]
            elif steps:
                # The first of the next steps that shares the most words with the key.
                ahead = range(place, min(place + 4, len(steps)))
                place = max(ahead, key=lambda i: len(terms & self.vocabulary.terms(steps[i])))
            self.places.append(place if steps else None)
            self.referents.append(self._referents(milestone.key, terms, named))
            names = tuple([str(milestones[i].value) for i in self.referents[index]])
            key = Key(
                milestone.key, self.vocabulary, task.question, _clause(steps[place], found[1]) if found else "", names
            )
            self.keys.append(key)
            if (isinstance(milestone.value, str) and truth_of(milestone.value) is None) or key.identifies(
                milestone.value
            ):
                named.append(index)

    def _referents(self, key: str, terms: Terms, named: list[int]) -> list[int]:
        """A key is about an earlier winner if it points back ("its", "that month"), repeats its noun or shares its step."""
        if not named:
            return []
        points_back, recent = bool(_REFERS.search(key.lower())), named[:-4:-1]
        nouns = [
            i for i in recent if not terms.isdisjoint(self.keys[i].terms - self.keys[i].aggregates - {"max", "min"})
        ]
        chosen = [
            i
            for i in recent
            if (points_back and (i == named[-1] or i in nouns)) or (i in nouns and self.places[i] == self.places[-1])
        ]
        if not chosen and "_" in key:
            chosen = nouns[:1]
        # What that winner was chosen within, as the month's state.
        return list(dict.fromkeys([*chosen, *self.referents[chosen[0]]]))[:2] if chosen else []

    def terms_up_to(self, index: int) -> Terms:
        """The terms of a milestone's key, its gold step and the step before: what it is chosen by."""
        place, read = self.places[index], self.vocabulary.terms
        return self.keys[index].terms.union(
            *map(read, () if place is None else self.task.steps[max(place - 1, 0) : place + 1])
        )

    def constants(self) -> dict[str, int]:
        """The significant digits of the question's thresholds and years, each with the first gold step that uses it."""
        asked = {abs(number.value) for number in find_numbers(plain(self.task.question))}
        used = [(abs(number.value), step) for step, number in reversed(self._numbers)]
        return {f"{value:f}".replace(".", "").strip("0"): step for value, step in used if value in asked}

    def _find(self, steps: list[str], value: Value, start: int) -> tuple[int, int] | None:
        """The gold step and offset that state a value: the first from `start` on, else the last before."""
        if is_number(value):
            decimals, size = decimals_of(value), abs(value)
            found = [
                (i, number.start)
                for i, number in self._numbers
                if (shown := abs(number.value)) == size
                or (
                    decimals
                    and math.isclose(shown, size, rel_tol=0.06)
                    and number.decimals
                    and rounds_to(shown, size, min(decimals, number.decimals))
                )
                or (number.scale and math.isclose(shown * 10.0**number.scale, size, rel_tol=0.002))
            ]
        elif isinstance(value, str) and truth_of(value) is None:
            found = [(i, step.find(value)) for i, step in enumerate(steps) if value in step]
        else:
            return None
        return next((place for place in found if place[0] >= start), found[-1] if found else None)


def _clause(step: str, offset: int) -> str:
    """The words of a gold step just before a value, and a few after."""
    before = _CLAUSE.split(step[:offset])[-1]
    return before[-70:] + re.split(r"[,;，；。(（]|\.\s| and ", step[offset : offset + 40], maxsplit=1)[0].lstrip(
        "0123456789.,-"
    )
