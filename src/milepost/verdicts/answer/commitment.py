"""Choosing, among the values that a message mentions, the one that it commits to."""

import re
from collections.abc import Hashable, Iterable
from typing import Protocol

from msgspec import Struct

from milepost.verdicts.answer.message import READ_LIMIT, Message, Place, Span, Standing
from milepost.verdicts.answer.no_data import gives_up, is_unfinished
from milepost.verdicts.answer.question import Question
from milepost.verdicts.answer.stance import ASSERTED, REACH, Context

CLEAR_LEAD = 3.0
"""Points by which a value must lead its rivals to be more than a guess: over any one cue's worth."""
OPENS_MARKED = 5.0
"""Points for standing straight after a marker, which only a withdrawal outweighs."""
IN_BOLD = 3.0
LAST_SENTENCE, FIRST_SENTENCE = 1.0, 0.75
REPEATS_QUESTION, WRONG_KIND = -3.5, -4.0
"""Points for a value that the question already has, and for one of another kind (a year for a count)."""
BACKGROUND = -3.0
"""A value whose own weight is this low repeats the question or has the wrong form."""
MOST_MENTIONS = 80
"""Values weighed in one place, half from each end, which bounds the cost of a dump."""

_UNIT = r"(?:[%°]?\s?[^\W\d]{1,12}(?: [^\W\d]{1,12})?|%)??"
_ALTERNATIVE = re.compile(
    rf"{_UNIT}[\"']?(?: ?\([^()]{{0,40}}\))?[ ,，]*\(?(?:or|and/or|或者?是?|还是|也?可能是|possibly|maybe|perhaps)"
    r"(?: (?:possibly|maybe|perhaps|about|else|the|in|it is|it could be))*[ \"'$€£¥]*"
)
_LISTED = re.compile(r"[\"']?\s*(?:[,，、/;~～–\n-]|,? ?and|to|[到至和与])?\s*[\"'$€£¥]?")
_JOINED = re.compile(r"(?: ?\([^()]{0,40}\))?(?:,? (?:and|or) |[、和与及])")
_TRIMMINGS = re.compile(r"[\W_]*(?:(?:about|approximately|approx|roughly|around|the|约)\W*)?")
_TRAILER = re.compile(rf"{_UNIT}[^\w:]*(?:\([^()]*\)\W*)?")


class Mention(Struct, frozen=True):
    """A value of the gold's kind, somewhere in the message."""

    start: int
    end: int
    value: Hashable
    """Equal for two mentions of one value."""
    right: bool
    sure: bool = True
    """Whether `right` is beyond doubt."""
    weight: float = 0.0
    """Points for having the form of an answer."""
    unit: Hashable = None
    """Values in different units restate or describe each other; only those in the same one are alternatives."""


class Gold(Protocol):
    """A single gold value, which knows how values of its kind are written."""

    @property
    def selects(self) -> bool:
        """Whether it is a thing picked among others, rather than an amount."""

    def mentions(self, message: Message, span: Span) -> list[Mention]:
        """The values of this kind in a span, in order."""


class Reading(Struct, frozen=True):
    score: float
    settled: bool
    span: Span | None
    """What the message commits to; None where it has nothing of the kind."""
    verb: str = "gave"


class Weighed(Struct, frozen=True):
    mention: Mention
    weight: float
    context: Context


def mean_of(readings: list[Reading], count: int, span: Span, complete: bool) -> Reading:
    """The share of `count` parts that are right. Credit for a list that is not `complete` is a guess."""
    right = sum(reading.score for reading in readings)
    return Reading(right / count, (complete or not right) and all(reading.settled for reading in readings), span)


def commitment(message: Message, places: Iterable[Place], gold: Gold, question: Question) -> Reading:
    """Score the value in the first place that commits to one."""
    dismissed = None
    for place in places:
        if place.standing is not Standing.PROSE and (span := gives_up(message, place)):
            return Reading(0.0, True, span)
        found = [(mention, span) for span in place.spans for mention in gold.mentions(message, span)]
        if place.standing is Standing.ALONE:
            found = [(mention, span) for mention, span in found if _is_alone(message, mention, span)]
        if not found:
            continue
        if len(found) == 1 and _is_all(message, place, found[0][0]):
            only = found[0][0]
            return Reading(float(only.right), only.sure, (only.start, only.end))
        standing = weigh(message, place, found, gold, question)
        # Bold can be mere emphasis. Unless its words assert the value, it is one cue among those of the prose.
        if place.standing is Standing.BOLD and all(each.weight < ASSERTED for each in standing):
            continue
        if standing:
            return _choose(message, place, standing, gold, question)
        dismissed = next(((mention.start, mention.end) for mention, _ in found if mention.right), dismissed)
    return Reading(0.0, True, None) if dismissed is None else Reading(0.0, False, dismissed, "set aside")


def weigh(
    message: Message,
    place: Place,
    found: list[tuple[Mention, Span]],
    gold: Gold,
    question: Question,
    ranking: bool = False,
) -> list[Weighed]:
    """The mentions that are not dismissed, in order, each with its points. A `ranking` keeps its runners-up."""
    if len(found) > MOST_MENTIONS:
        found = found[: MOST_MENTIONS // 2] + found[-MOST_MENTIONS // 2 :]
    lower, marked, prose = message.lower, place.standing is Standing.MARKED, place.standing is Standing.PROSE
    standing, dismissed_until = [], None
    for mention, span in found:
        context = Context(lower, (mention.start, mention.end), span if marked else (0, len(lower)))
        # "ahead of A and B" dismisses both.
        joined = dismissed_until is not None and _JOINED.fullmatch(lower, dismissed_until, mention.start)
        if joined or context.denies() or (not ranking and context.ranks_below(question)):
            dismissed_until = mention.end
            continue
        if not prose and context.withdraws():
            continue
        weight = mention.weight + context.weight(question, gold.selects)
        weight += IN_BOLD * ((marked or prose) and message.is_bold(mention.start))
        if marked:
            weight += OPENS_MARKED * bool(_TRIMMINGS.fullmatch(lower, span[0], mention.start) and mention.weight >= 0)
        elif prose:
            weight += LAST_SENTENCE * (span is place.spans[-1]) + FIRST_SENTENCE * (span is place.spans[0])
        standing.append(Weighed(mention, weight, context))
    return standing


def _choose(message: Message, place: Place, standing: list[Weighed], gold: Gold, question: Question) -> Reading:
    best = max(standing, key=lambda each: each.weight)
    chosen = best.mention
    span = (chosen.start, chosen.end)
    if hedge := _hedge(message, place, best, standing, gold):
        # "Austin, Texas" looks like two names.
        qualified = gold.selects and len(standing) == 2 and ", " in message.text[hedge[0] : hedge[1]]
        return Reading(0.0, not qualified, hedge, "hedged with")
    rivals = [each for each in standing if each.mention.right != chosen.right]
    clear = all(best.weight - each.weight >= CLEAR_LEAD for each in rivals)
    if place.standing is Standing.PROSE and chosen.right:
        if refusal := gives_up(message, place):
            return Reading(0.0, False, refusal)
        if (best.weight < ASSERTED or not clear or best.context.supposes()) and is_unfinished(message, place):
            return Reading(0.0, False, place.spans[-1], "ended with")
        clear = clear and best.weight > 0
    return Reading(float(chosen.right), clear and chosen.sure, span)


def _hedge(message: Message, place: Place, best: Weighed, standing: list[Weighed], gold: Gold) -> Span | None:
    """The stretch in which the chosen value is offered as one of several."""
    chosen, lower = best.mention, message.lower
    # An alternative may lie outside the bold: "**12** or 13".
    start, end = place.spans[0] if place.standing is Standing.MARKED else (0, len(lower))
    around = (max(chosen.start - REACH, start), min(chosen.end + REACH, end))
    for other in gold.mentions(message, around):
        if not _competes(chosen, other):
            continue
        first, second = sorted((chosen, other), key=lambda mention: mention.start)
        if _ALTERNATIVE.fullmatch(lower, first.end, second.start):
            caveat = (
                "(" in lower[first.end : second.start] and Context(lower, (other.start, other.end), around).supposes()
            )
            if not caveat:
                return first.start, second.end
        elif other.weight >= (min(chosen.weight, 0) if gold.selects else BACKGROUND) and _is_enumeration(
            lower, first, second
        ):
            return first.start, second.end
    if best.context.supposes():
        for each in standing:
            if _competes(chosen, each.mention) and each.context.supposes():
                start = min(chosen.start, each.mention.start)
                return start, min(max(chosen.end, each.mention.end), start + READ_LIMIT)
    return None


def _competes(chosen: Mention, other: Mention) -> bool:
    apart = other.end <= chosen.start or other.start >= chosen.end
    return apart and other.value != chosen.value and other.unit == chosen.unit and not (chosen.right and other.right)


def _is_enumeration(lower: str, first: Mention, second: Mention) -> bool:
    """Whether two values stand side by side in a list or range, and the second starts no new clause."""
    if not _LISTED.fullmatch(lower, first.end, second.start) or "\n\n" in lower[first.end : second.start]:
        return False
    lead, rest = lower[max(first.start - 30, 0) : first.start], lower[second.end : second.end + 30]
    if re.search(r"\b(?:from|than|of|not|in|among|and) $|[从由]$", lead):
        return False
    if "\n" in lower[first.end : second.start] and lead.rpartition("\n")[2].strip():
        return False
    return lead.endswith("between ") or bool(re.match(r" *(?:[^\w (]|[0-9]|$|and |or |are |之间)", rest))


def _is_alone(message: Message, mention: Mention, line: Span) -> bool:
    lower = message.lower
    before = lower[line[0] : mention.start]
    return bool(
        _TRIMMINGS.fullmatch(before)
        and not before.lstrip().startswith(("- ", "* ", "|", "#", "("))
        and _TRAILER.fullmatch(lower, mention.end, line[1])
        and (mention.weight > BACKGROUND or not lower[mention.end : line[1]].strip(" ."))
    )


def _is_all(message: Message, place: Place, mention: Mention) -> bool:
    """Whether a value has no words around it that could qualify it."""
    start, end = place.spans[0] if place.standing is Standing.MARKED else (0, len(message.text))
    return len(message.text[start:end].strip(" \n.。")) == mention.end - mention.start
