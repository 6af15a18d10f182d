"""Finding the lists that a message spells out, and their items: in brackets, between commas, or one to a line."""

import re
from collections.abc import Iterator

from msgspec import Struct

from milepost.task import Value
from milepost.verdicts.answer.message import READ_LIMIT, Message, Place, Span, Standing

_QUOTED = r"\"[^\"\n]{0,300}\""
_BRACKET = re.compile(_QUOTED + r"|[\[\]{}]")
_INDEXED = re.compile(r"[A-Za-z_\])]")
_COMMA = r"(?:(?<![0-9]),|(?<=[0-9]{4}),|,(?![0-9]{3}(?![0-9]))|[，、;])(?! ?(?:Ltd|Inc|LLC)\b)(?: and )?"
_LINES, _COMMAS, _EVERY_COMMA, _WORDS, _SPACES = (
    re.compile(rf"{_QUOTED}|(?<!\w)'[^'\n]{{0,300}}'(?!\w)|(?P<cut>{cut})|[\[\](){{}}]")
    for cut in (
        r"[;\n>→]| -> | \| ",
        _COMMA,
        "[,，、;]",
        rf"{_COMMA}| and | [&/—–] |\. (?=[A-Z]\w+:)|[和及与]| (?=\(?[2-9][.)] )",
        r"(?<=[0-9]) +(?=-?[0-9])",
    )
)
_BULLET = re.compile(r"(?m)^ *+(?:[-*•] +|\(?[0-9]{1,2}(?:[.):] +|、)|(?=\|))(.+)")
_LINE = re.compile(r"(?m)^.*[^\s:](?= *$)")
_TABLE_RULE = re.compile(r"[-|: ]+")
_EDGE = " \n\"'.。,"
_NUMBERED = re.compile(r"(?:[-*•] +|\(?[0-9]{1,2}[.)] +|\([0-9]\))(?=\S)")
_SENTENCE_WORD = re.compile(
    r"\b(?:is|are|was|were|has|have|had|with|followed|then|by|at|in|ranks|not|or)\b|[是为或]|其次"
)


class Shape(Struct, frozen=True):
    """What the gold says about how to split a reply."""

    count: int
    names: tuple[str, ...]
    """Its text parts in lower case. A comma or an "and" inside one of them separates nothing."""


def shape_of(parts: list[Value]) -> Shape:
    return Shape(len(parts), tuple(part.lower() for part in parts if isinstance(part, str) and part))


def lists_in(message: Message, place: Place, shape: Shape) -> Iterator[list[Span]]:
    """The lists that a marked, lone or bold place spells out, the likeliest answer first."""
    text = message.text
    for start, end in reversed(place.spans) if place.standing is Standing.BOLD else place.spans:
        opens = text.startswith(("[", "{"), start)
        if opens or place.standing is Standing.MARKED:
            for literal in bracketed(text, (start, start + READ_LIMIT if opens else end))[:1]:
                yield inside(message, literal, shape)
        if text.startswith(("|", "- ", "* "), start) and place.standing is not Standing.MARKED:
            continue
        span = trim(text, (start, end))
        enclosed = text.startswith("(", span[0]) and text.find(")", *span) == span[1] - 1
        items = split(message, (span[0] + 1, span[1] - 1) if enclosed else span, shape)
        sole = len(place.spans) == 1
        fits = len(items) == shape.count and (sole or shape.count > 1)
        if (fits or (sole and len(items) > 1)) and _is_bare(message, items, shape) and text[start] != "|":
            yield items
    if place.standing is Standing.ALONE:
        literals = bracketed(text, (max(len(text) - 2 * READ_LIMIT, 0), len(text)))
        lists = [inside(message, literal, shape) for literal in reversed(literals)]
        yield from (items for items in lists if len(items) == shape.count)
        yield from (items for items in lists if len(items) > 1 and text[items[0][0] - 1] in "\"'")


def listings(message: Message, shape: Shape) -> list[list[Span]]:
    """Each run of bullets, numbered lines or table rows near the end, the last first; else the bare lines."""
    text, start = message.text, max(len(message.text) - 2 * READ_LIMIT, 0)
    runs: list[list[Span]] = []
    for line in _BULLET.finditer(text, start):
        if _TABLE_RULE.fullmatch(line[1]):
            runs[-1:] = [[]]  # What stands above the rule is the header.
        elif runs and (not runs[-1] or not text[runs[-1][-1][1] : line.start()].strip(_EDGE)):
            runs[-1].append(trim(text, line.span(1)))
        else:
            runs.append([trim(text, line.span(1))])
    if not runs:
        lines = [trim(text, line.span()) for line in _LINE.finditer(text, start)]
        runs = [lines] if _is_bare(message, lines, shape) else []
    return [run for run in reversed(runs) if len(run) > 1]


def bracketed(text: str, span: Span) -> list[Span]:
    """The outermost [...] and {...} in a span, brackets included."""
    found, opened = [], []
    for mark in _BRACKET.finditer(text, *span):
        if mark[0] in "[{":
            opened.append(mark.start())
        elif mark[0] in "]}" and opened:
            start = opened.pop()
            # After a word it is an index, and before a parenthesis a link.
            if not (opened or _INDEXED.match(text[start - 1 : start]) or text.startswith("(", mark.end())):
                found.append((start, mark.end()))
    return found


def inside(message: Message, literal: Span, shape: Shape) -> list[Span]:
    """The items between a pair of brackets."""
    items = split(message, (literal[0] + 1, literal[1] - 1), shape)
    # {"cities": [...]} and [[...]] wrap the list that is meant.
    if len(items) == 1 < shape.count and (inner := bracketed(message.text, items[0])):
        return split(message, (inner[0][0] + 1, inner[0][1] - 1), shape)
    return items


def split(message: Message, span: Span, shape: Shape) -> list[Span]:
    """The items of a span, by the separators that give as many as the gold has, or else by those that give most."""
    names = [(at, at + len(name)) for name in shape.names if (at := message.lower.find(name, *span)) >= 0]
    best: list[Span] = []
    # The last two would cut 1,250 or "Block 7 12" apart, so they are for a gold of numbers alone.
    for separators in (_LINES, _COMMAS, _WORDS, *(() if shape.names else (_EVERY_COMMA, _SPACES))):
        items = _split_at(message.text, span, separators, names)
        hides_more = separators is _COMMAS and items and _split_at(message.text, items[-1], _WORDS, names)[1:]
        if len(items) == shape.count and not hides_more and len(items) >= len(best):
            return items
        if separators in (_LINES, _COMMAS, _WORDS) and len(items) > len(best):
            best = items
    return best


def _split_at(text: str, span: Span, separators: re.Pattern[str], names: list[Span]) -> list[Span]:
    items, start, depth = [], span[0], 0
    for mark in separators.finditer(text, *span):
        if mark["cut"] is None:
            depth = max(depth + (mark[0] in "[({") - (mark[0] in "])}"), 0)
        elif depth == 0 and not any(first <= mark.start() < last for first, last in names):
            items.append((start, mark.start()))
            start = mark.end()
    trimmed = (trim(text, item) for item in [*items, (start, span[1])])
    return [item for item in trimmed if item[0] < item[1]]


def trim(text: str, span: Span) -> Span:
    """A span less its quotes, its list marker and its closing punctuation."""
    piece = text[span[0] : span[1]]
    start = span[1] - len(piece.lstrip(" \n\"'"))
    marker = _NUMBERED.match(text, start, span[1])
    return marker.end() if marker else start, max(span[0] + len(piece.rstrip(_EDGE)), start)


def _is_bare(message: Message, items: list[Span], shape: Shape) -> bool:
    """Whether items are values, perhaps labelled, rather than the clauses of a sentence."""
    own = {word for name in shape.names for word in _SENTENCE_WORD.findall(name)}
    return all(own.issuperset(_SENTENCE_WORD.findall(message.lower, *item)) for item in items)
