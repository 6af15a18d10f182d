"""Which milestone is computed from which: as the task states it, or as its gold steps and values show."""

import math
import re
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import combinations
from typing import Literal

from milepost.evidence.keys import Key
from milepost.language.numbers import decimals_of
from milepost.language.words import CONTRASTS
from milepost.task import Task
from milepost.verdicts.gold import is_number, leaves

Link = Literal["stated", "arithmetic", "flow"]
"""How a dependency is known: the task says so, the values add up, or one gold step leads on to the other."""

WINDOW = 10
"""How many earlier milestones are tried as a milestone's inputs, so that the work grows with their number."""

_AFRESH = re.compile(r"(?i)\b(?:the same|likewise|similarly|repeat|separately)\b|同样|同理")
_COMBINES = frozenset({"difference", "total", "ratio", "change", "share", "mean", "rate", "decline", "count"})
# A mean may well be chosen by a maximum: statistics make no branches.
_SIDES = [group for group in CONTRASTS if group.isdisjoint({"mean", "max", "revenue"})]
_POWERS = (0, 2, 3, 4, 6, 8, -2, -3, -4, -5, -6, -8)


def dependencies(task: Task, keys: Sequence[Key], places: Sequence[int | None]) -> list[dict[int, Link]]:
    """Each milestone's inputs, by index. `places` holds the gold step in which each is reached."""
    index = {milestone.key: i for i, milestone in enumerate(task.milestones)}
    stated = any(milestone.needs for milestone in task.milestones)
    amounts = [
        [leaf for _, leaf in leaves(m.value) if is_number(leaf) and not key.identifies(leaf)]
        for m, key in zip(task.milestones, keys, strict=True)
    ]
    found: list[dict[int, Link]] = []
    for j, milestone in enumerate(task.milestones):
        earlier = range(max(j - WINDOW, 0), j)
        if milestone.needs is not None or stated:
            found.append({index[key]: "stated" for key in milestone.needs or ()})
        elif operands := _operands(amounts, j, earlier, keys[j]):
            found.append(dict.fromkeys(operands, "arithmetic"))
        else:
            found.append({i: "flow" for i in earlier if _leads_to(task, keys, places, i, j)})
    return found


def upstream(needs: Sequence[dict[int, Link]]) -> list[dict[int, Link]]:
    """All that each milestone is computed from, directly or not, each by the weakest link of its best path."""
    found: list[dict[int, Link]] = [{} for _ in needs]
    for j in TopologicalSorter(dict(enumerate(needs))).static_order():
        for via, link in needs[j].items():
            for i, further in (*found[via].items(), (via, link)):
                if found[j].get(i, "flow") == "flow":
                    found[j][i] = "flow" if link == "flow" else further
    return found


def _operands(amounts: list[list[float]], j: int, earlier: range, key: Key) -> tuple[int, ...]:
    """The earlier milestones whose values give this one by simple arithmetic."""
    if len(amounts[j]) != 1 or not amounts[j][0]:
        return ()
    target = abs(amounts[j][0])
    decimals = decimals_of(target)
    slack = 0.5 * 10.0**-decimals
    # Two or three digits are hit by chance, unless the key says that it combines others.
    rich = target / slack >= 1000
    if not rich and key.terms.isdisjoint(_COMBINES) and target / slack < 200:
        return ()
    pool = [
        (i, value, 0.5 * 10.0 ** -decimals_of(value) if decimals_of(value) else 0.0)
        for i in reversed(earlier)
        for value in amounts[i][:6]
        if value
    ][: 2 * WINDOW]
    scales, size_of_target = _POWERS if rich else (0, -2, -3), math.log10(target)
    for (i, a, da), (k, b, db) in combinations(pool, 2):
        if (
            min(abs(abs(a + b) - target), abs(abs(a - b) - target)) <= (slack if decimals else 0) + da + db + 1e-9
            and da + db < target / 20
        ):
            return (k, i)
        if not decimals and target < 1000:
            continue
        error = slack / target + da / abs(a) + db / abs(b)
        if error < 0.02:
            total, gap = abs(a + b) or 1, abs(a - b) or 1e-300
            for result, spread in (
                (a / b, 1),
                (b / a, 1),
                (a * b, 1),
                (gap / a, 2),
                (gap / b, 2),
                (a / total, 1),
                (b / total, 1),
                (total / 2, 1),
            ):
                powers = math.log10(abs(result) or 1e-300) - size_of_target
                if abs(powers - round(powers)) * math.log(10) <= error * spread and round(powers) in scales:
                    return (k, i)
    for size in range(1, len(pool) + 1):
        total = abs(sum(value for _, value, _ in pool[:size]))
        sums = (
            (total, total / size)
            if size > 2
            else [total * 10.0**power for power in _POWERS]
            if size == 1 and rich
            else ()
        )
        if any(abs(result - target) <= (2 * slack if decimals else 0) for result in sums):
            return tuple(sorted({i for i, _, _ in pool[:size]}))
    return ()


def _leads_to(task: Task, keys: Sequence[Key], places: Sequence[int | None], i: int, j: int) -> bool:
    """Whether the gold steps go on from one milestone to a later one, rather than along a parallel branch."""
    first, second = places[i], places[j]
    if first is None or second is None or second < first:
        return False
    a, b = keys[i], keys[j]
    if are_parallel(a, b):
        return False
    numeric = is_number(task.milestones[i].value), is_number(task.milestones[j].value)
    if are_twins(a, b) and numeric[0] == numeric[1] and (first == second or _AFRESH.search(task.steps[second])):
        return False
    # Two figures of one step stand side by side; a winner and its figure do not.
    return first < second or not all(numeric) or bool(b.aggregates - a.aggregates - {"count"})


def are_parallel(a: Key, b: Key) -> bool:
    """Whether two keys are about different entities, periods or sides."""
    if (a.entities - b.entities) and (b.entities - a.entities):
        return True
    return any((group & a.terms) and (group & b.terms) and not (group & a.terms & b.terms) for group in _SIDES)


def are_twins(a: Key, b: Key) -> bool:
    """Whether two keys name one quantity for two subjects."""
    shared = len(a.terms & b.terms)
    return (
        shared * 2 >= max(len(a.terms), len(b.terms))
        and a.aggregates == b.aggregates
        and shared < min(len(a.terms), len(b.terms))
    )
