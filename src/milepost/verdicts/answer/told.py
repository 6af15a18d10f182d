"""Scoring a list or dict whose parts are told in sentences."""

from collections.abc import Iterator

from milepost.task import Value
from milepost.verdicts.answer.commitment import BACKGROUND, Gold, Reading, Weighed, mean_of, weigh
from milepost.verdicts.answer.message import Message, Place, Standing, places
from milepost.verdicts.answer.question import Question, read_question
from milepost.verdicts.answer.single import kind_of, score_single


def score_told(message: Message, place: Place, gold: Value, question: Question) -> Reading | None:
    """Read each kind of part on its own. None where the place gives too few parts to be the answer."""
    leaves = list(_leaves(gold))
    by_key = isinstance(gold, dict) and len(leaves) == len(gold)
    groups: dict[object, list[tuple[Value, Question]]] = {}
    for key, part in leaves:
        kind = kind_of(part, question)
        # A key tells which of several values is meant, as a question would.
        asked = read_question(f"how many {key}", question.wording) if by_key else question
        groups.setdefault(key if by_key else (type(kind), kind.selects), []).append((part, asked))
    readings, count = [], len(leaves)
    for members in groups.values():
        if len(members) == 1:
            readings.append(
                score_single(message, places(message) if place.standing is Standing.PROSE else [place], *members[0])
            )
            continue
        kinds = [kind_of(*member) for member in members]
        values = _values(message, place, kinds, question)
        readings += _align(values, kinds, question)
        if len(groups) == 1 and kinds[0].selects and question.wants_set:
            count = max(count, len(values))
    spans = [reading.span for reading in readings if reading.span]
    if not spans or (place.standing is Standing.MARKED and len(spans) * 2 <= len(leaves)):
        return None
    return mean_of(readings, count, (min(spans)[0], max(end for _, end in spans)), count == len(leaves))


def _values(message: Message, place: Place, kinds: list[Gold], question: Question) -> list[tuple[Weighed, set[int]]]:
    """The values that could be parts, in the order told, each with the parts that it equals."""
    told: dict[int, tuple[Weighed, set[int]]] = {}
    for index, kind in enumerate(kinds):
        found = [(mention, span) for span in place.spans for mention in kind.mentions(message, span)]
        for each in weigh(message, place, found, kind, question, ranking=True):
            _, equals = told.setdefault(each.mention.start, (each, set()))
            if each.mention.right:
                told[each.mention.start] = (each, equals | {index})
    right = [each.mention for each, equals in told.values() if equals]
    # One sentence that lists enough values is the answer, whatever was mentioned on the way.
    for start, end in reversed(place.spans):
        within = {at: value for at, value in told.items() if start <= at < end}
        if sum(bool(equals) for _, equals in within.values()) * 2 > len(kinds) <= len(within):
            told = within
            break
    firsts: dict[object, tuple[Weighed, set[int]]] = {}
    for _, (each, equals) in sorted(told.items()):
        mention = each.mention
        plausible = mention.weight >= 0 if kinds[0].selects else mention.weight > BACKGROUND
        if equals or (plausible and not any(own.start < mention.end and mention.start < own.end for own in right)):
            firsts.setdefault(mention.value, (each, equals))
    bold = [value for value in firsts.values() if message.is_bold(value[0].mention.start)]
    values = bold if len(bold) >= len(kinds) else list(firsts.values())
    if kinds[0].selects:
        return values
    # One to spare, since the weights of amounts in one sentence differ little.
    likeliest = sorted(values, key=lambda value: -value[0].weight)[: len(kinds) + 1]
    return sorted(likeliest, key=lambda value: value[0].mention.start)


def _align(values: list[tuple[Weighed, set[int]]], kinds: list[Gold], question: Question) -> Iterator[Reading]:
    exact = len(values) == len(kinds)
    # Among other amounts a part is known by its label, not by its place.
    unordered = question.wants_set or not (kinds[0].selects or exact)
    for index in range(len(kinds)):
        holders = [at for at, (_, equals) in enumerate(values) if index in equals]
        right = index in holders or (unordered and bool(holders))
        at = holders[0] if right and index not in holders else index
        span = (values[at][0].mention.start, values[at][0].mention.end) if at < len(values) else None
        yield Reading(float(right), not holders or (exact and right), span)


def _leaves(part: Value, key: str = "") -> Iterator[tuple[str, Value]]:
    if isinstance(part, dict):
        for name, each in part.items():
            yield from _leaves(each, str(name))
    elif isinstance(part, list):
        for each in part:
            yield from _leaves(each, key)
    elif part is not None:
        yield key, part
