"""Scoring a list or dict: the mean of its parts, matched by position, by key or as a set."""

import re
from collections.abc import Iterator

from milepost.task import Value
from milepost.verdicts.answer.amounts import Amount
from milepost.verdicts.answer.commitment import BACKGROUND, Gold, Reading, Weighed, weigh
from milepost.verdicts.answer.items import bracketed, listings, split, trim
from milepost.verdicts.answer.message import READ_LIMIT, Message, Place, Span, Standing, places
from milepost.verdicts.answer.names import Name
from milepost.verdicts.answer.no_data import gives_up
from milepost.verdicts.answer.question import Question, read_question
from milepost.verdicts.answer.single import kind_of, score_single

MOST_EXTRA_ITEMS = 50
"""Items beyond the gold's count that are compared; the rest only lower the score."""

_NOTHING = re.compile(r"\[ *\]|\{ *\}|\b(?:none|null|empty|no \w+)\b|没有|无")
_SENTENCE_WORD = re.compile(r"\b(?:is|are|was|were|has|have|had|with|followed|then|by|at|rank\w*|not|or)\b|[是为或]|其次")
_KEY = re.compile(r"[^:=\n]{1,60}?[\"']? ?(?:[:=]) *(?![0-9]{2}\b(?<=[0-9]:..))")


def score_several(message: Message, gold: list[Value] | dict[str, Value], question: Question) -> Reading:
    """Score the whole message against a list or dict."""
    text = message.text
    if not gold:
        nothing = _NOTHING.search(message.lower)
        return Reading(float(bool(nothing)), len(text) < 10, nothing.span() if nothing else None)
    parts = list(gold.values()) if isinstance(gold, dict) else gold
    for place in places(message):
        if place.standing is not Standing.PROSE and (span := gives_up(message, place)):
            return Reading(0.0, True, span)
        for items in _lists_in(message, place, parts):
            return _score_items(message, items, gold, question)
        if place.standing in (Standing.MARKED, Standing.PROSE) and place.spans:
            reading = _score_prose(message, place, gold, question)
            if reading:
                return reading
    return Reading(0.0, False, None)


def _lists_in(message: Message, place: Place, parts: list[Value]) -> Iterator[list[Span]]:
    """The lists that a place spells out, the likeliest answer first."""
    text, wanted = message.text, len(parts)
    for start, end in reversed(place.spans) if place.standing is Standing.BOLD else place.spans:
        if place.standing is Standing.PROSE:
            break
        opens = text[start : start + 1] in ("[", "{")
        for literal in bracketed(text, (start, start + READ_LIMIT if opens else end))[:1]:
            if opens or place.standing is Standing.MARKED:
                yield _inside(text, literal, wanted)
        span = trim(text, (start, end))
        if text[span[0] : span[0] + 1] == "(" and text[span[1] - 1] == ")" and text.count("(", *span) == 1:
            span = (span[0] + 1, span[1] - 1)
        items = split(text, span, wanted)
        only_line = place.standing is not Standing.ALONE or len(place.spans) == 1
        fits = len(items) == wanted or (only_line and len(items) > 1)
        if fits and (only_line or wanted > 1) and text[start] not in "|-*" * (text[start + 1 : start + 2] == " ") and _is_bare(message, items, parts):
            yield items
    if place.standing is Standing.ALONE:
        literals = bracketed(text, (max(len(text) - 2 * READ_LIMIT, 0), len(text)))
        lists = [_inside(text, literal, wanted) for literal in reversed(literals)]
        yield from (items for items in lists if len(items) == wanted)
        yield from (items for items in lists if len(items) > 1 and text[items[0][0] - 1] in "\"'")
    if place.standing is Standing.PROSE:
        runs = listings(message)[::-1]
        if "\n" in text.strip() and len(text) < READ_LIMIT:
            lines = [trim(text, line.span()) for line in re.finditer(r".*[^\s:] *$", text, re.MULTILINE)]
            runs += [lines] if not runs and _is_bare(message, lines, parts) else []
        alike = len({type(part) for part in parts}) == 1
        yield from (run for run in runs if len(run) == wanted and (alike or text[run[0][0]] != "|"))
        yield from (run for run in runs if len(run) > 1 and alike and isinstance(parts[0], str) and text[run[0][0]] != "|")


def _inside(text: str, literal: Span, wanted: int) -> list[Span]:
    items = split(text, (literal[0] + 1, literal[1] - 1), wanted)
    # {"answer": [...]} and [[...]] wrap the list that is meant.
    if len(items) == 1 < wanted and (inner := bracketed(text, items[0])):
        return split(text, (inner[0][0] + 1, inner[0][1] - 1), wanted)
    return items


def _is_bare(message: Message, items: list[Span], parts: list[Value]) -> bool:
    """Whether items are values, perhaps labelled, rather than the clauses of a sentence."""
    own = str(parts).lower()
    words = (found[0] for item in items for found in _SENTENCE_WORD.finditer(message.lower, *item))
    return bool(items) and all(re.search(rf"\b{word}\b", own) for word in words)


def _score_items(message: Message, items: list[Span], gold: list[Value] | dict[str, Value], question: Question) -> Reading:
    if not items:
        return Reading(0.0, True, None)
    parts = list(gold.values()) if isinstance(gold, dict) else gold
    compared = items[: len(parts) + MOST_EXTRA_ITEMS]
    span, count = (items[0][0], items[-1][1]), max(len(parts), len(items))
    if isinstance(gold, dict) and (keyed := _by_key(message, compared, gold)):
        readings = [_score_part(message, item, gold[key], question) for key, item in keyed.items()]
        return _mean(readings, len(parts), span, True)
    if _is_set(parts, question):
        return _mean(_match_set(message, compared, parts, question), count, span, len(items) == len(parts))
    readings = [_score_part(message, item, part, question) for item, part in zip(compared, parts, strict=False)]
    # Labelled items of different kinds say what they are, so their order is no matter.
    if not all(reading.score for reading in readings) and all(_KEY.match(message.text, *item) for item in items) and len({type(part) for part in parts}) > 1:
        matched = _match_set(message, compared, parts, question)
        if sum(each.score for each in matched) > sum(each.score for each in readings):
            return _mean(matched, count, span, False)
    return _mean(readings, count, span, len(items) == len(parts))


def _is_set(parts: list[Value], question: Question) -> bool:
    return question.any_order or (question.members and len({type(part) for part in parts}) == 1 and not isinstance(parts[0], float))


def _match_set(message: Message, items: list[Span], parts: list[Value], question: Question) -> list[Reading]:
    """For each part, the reading of the first unused item that gives it."""
    unused, readings = list(items), []
    for part in parts:
        settled = True
        for item in unused:
            reading = _score_part(message, item, part, question)
            settled = settled and reading.settled
            if reading.score:
                unused.remove(item)
                break
        else:
            reading = Reading(0.0, settled, None)
        readings.append(reading)
    return readings


def _by_key(message: Message, items: list[Span], gold: dict[str, Value]) -> dict[str, Span]:
    """The values of the items that start with one of the gold's keys."""
    keys = {_bare_key(str(key)): key for key in gold}
    labels = [(found, item) for item in items if (found := _KEY.match(message.text, *item))]
    return {
        keys[key]: trim(message.text, (found.end(), item[1])) for found, item in labels if (key := _bare_key(found[0])) in keys
    }


def _bare_key(key: str) -> str:
    return re.sub(r"[\W_]+", "", key.lower())


def _score_part(message: Message, item: Span, part: Value, question: Question) -> Reading:
    """A part is right or wrong as a whole, even when it is a list or dict."""
    text = message.text
    if isinstance(part, list | dict) and part:
        inner = bracketed(text, item)
        enclosed = text[item[0]] == "(" and text[item[1] - 1] == ")"
        span = inner[0] if inner else item if enclosed else None
        items = _inside(text, span, len(part)) if span else split(text, item, len(part))
        reading = _score_items(message, items, part, read_question("", question.wording)) if len(items) == len(part) else None
        reading = reading or _score_prose(message, Place(Standing.MARKED, [item]), part, question)
        return Reading(float(bool(reading and reading.score == 1)), bool(reading and reading.settled), item)
    if not part and not isinstance(part, int | float):
        return Reading(float(bool(_NOTHING.fullmatch(message.lower, *item))), True, item)
    reading = score_single(message, [Place(Standing.MARKED, [item])], part, question)
    if not reading.score and reading.verb == "gave" and (label := _KEY.match(text, *item)) and isinstance(part, str):
        # In "Guangdong: 412" the name is the label; in "Province: Fujian" it is the value.
        for side in ((item[0], label.end()), (label.end(), item[1])):
            other = score_single(message, [Place(Standing.MARKED, [trim(text, side)])], part, question)
            reading = other if other.score else reading
    return reading


def _score_prose(message: Message, place: Place, gold: list[Value] | dict[str, Value], question: Question) -> Reading | None:
    """Parts told in sentences: for each kind of part, the likeliest values in the order in which they are told."""
    parts = [leaf for part in (gold.values() if isinstance(gold, dict) else gold) for leaf in _leaves(part)]
    kinds = [kind_of(part, question) for part in parts]
    groups: dict[object, list[int]] = {}
    for index, kind in enumerate(kinds):
        groups.setdefault((type(kind), kind.selects), []).append(index)
    readings, count = [], len(parts)
    for members in groups.values():
        if len(members) == 1:
            scope = places(message) if place.standing is Standing.PROSE else [place]
            readings.append(score_single(message, scope, parts[members[0]], question))
        else:
            told, extra = _score_alike(message, place, [kinds[index] for index in members], question, len(groups) == 1)
            readings, count = readings + told, count + extra
    spans = [reading.span for reading in readings if reading.span]
    if not spans or (place.standing is Standing.MARKED and len(spans) * 2 <= len(parts)):
        return None
    return _mean(readings, count, (min(start for start, _ in spans), max(end for _, end in spans)), count == len(parts))


def _score_alike(message: Message, place: Place, kinds: list[Gold], question: Question, only: bool) -> tuple[list[Reading], int]:
    """Readings for several parts of one kind, and how many extra members a set was given."""
    told: dict[int, Weighed] = {}
    gives: dict[int, set[int]] = {}
    for index, kind in enumerate(kinds):
        found = [(mention, span) for span in place.spans for mention in kind.mentions(message, span)]
        for each in weigh(message, place, found, kind, question, ranking=True):
            mention = each.mention
            if mention.right:
                gives.setdefault(mention.start, set()).add(index)
            if mention.right or (mention.start not in told or (mention.start not in gives and each.weight > told[mention.start].weight)):
                told[mention.start] = each
    covered = [(told[start].mention.start, told[start].mention.end) for start in gives]
    firsts: dict[object, Weighed] = {}
    for start, each in sorted(told.items()):
        inside = start not in gives and any(a < each.mention.end and start < b for a, b in covered)
        if start in gives or (each.mention.weight > BACKGROUND and not inside):
            firsts.setdefault(each.mention.value, each)
    values = list(firsts.values())
    bold = [each for each in values if any(start <= each.mention.start < end for start, end in message.bold)]
    values = bold if len(bold) >= len(kinds) else values
    if isinstance(kinds[0], Name) or kinds[0].selects:
        values = [each for each in values if each.mention.weight >= 0 or each.mention.start in gives]
    else:
        values = sorted(sorted(values, key=lambda each: -each.weight)[: len(kinds) + 1], key=lambda each: each.mention.start)
    # Amounts in a sentence carry their own labels, so only names are held to their order.
    unordered = question.any_order or question.members or (isinstance(kinds[0], Amount) and not kinds[0].selects)
    readings = []
    for index in range(len(kinds)):
        own = values[index] if index < len(values) else None
        given = next((each for each in (values if unordered else [own] if own else []) if index in gives.get(each.mention.start, ())), None)
        shown = given or own
        settled = len(values) == len(kinds) and given is own if given else not any(index in each for each in gives.values())
        readings.append(Reading(float(given is not None), settled, (shown.mention.start, shown.mention.end) if shown else None))
    is_set = only and kinds[0].selects and (question.any_order or question.members)
    return readings, max(len(values) - len(kinds), 0) if is_set else 0


def _leaves(part: Value) -> Iterator[Value]:
    if isinstance(part, list | dict):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _leaves(each)
    elif part is not None:
        yield part


def _mean(readings: list[Reading], count: int, span: Span, settled: bool) -> Reading:
    right = sum(reading.score for reading in readings)
    return Reading(right / count, (settled or not right) and all(reading.settled for reading in readings), span)
