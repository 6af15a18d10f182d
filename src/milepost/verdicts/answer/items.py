"""Splitting a reply into the items of a list: brackets, lines, table rows or commas."""

import re

from milepost.verdicts.answer.message import READ_LIMIT, Message, Span

MOST_DEPTH = 8
"""Brackets open at once. Gold answers nest two or three deep."""

_BRACKET = re.compile(r"\"[^\"\n]{0,300}\"|[\[\]{}]")
_SPLITTER = r"\"[^\"\n]{0,300}\"|(?<!\w)'[^'\n]{0,300}'(?!\w)|[\[\](){}]|"
_SEPARATORS = (
    re.compile(_SPLITTER + r"(?P<cut>[;\n]| -?> |>| ?→ ?| \| )"),
    re.compile(_SPLITTER + r"(?P<cut>(?:(?<![0-9]),|,(?![0-9]{3}(?![0-9]))|[，、])(?! ?(?:Ltd|Inc|LLC)\b)(?: and )?)"),
    re.compile(_SPLITTER + r"(?P<cut>(?:,(?! ?(?:Ltd|Inc|LLC)\b)|[，、;])(?: and )?)"),
    re.compile(_SPLITTER + r"(?P<cut>(?:(?<![0-9]),|,(?![0-9]{3}(?![0-9]))|[，、;])(?! ?(?:Ltd|Inc|LLC)\b)(?: and )?| and | & | / |[和及与])"),
)
_BULLET = re.compile(r"(?m)^ *(?:[-*•] +|\(?[0-9]{1,2}(?:[.):] +|、)|(?=\|))(.+)")
_TABLE_RULE = re.compile(r"[-|: ]+")
_EDGE = " \n\"'.。"
_NUMBERED = re.compile(r"(?:[-*•] +|\(?[0-9]{1,2}[.)] +|\([0-9]\))(?=\S)")


def bracketed(text: str, span: Span) -> list[Span]:
    """The outermost [...] and {...} in a span, brackets included."""
    found, opened = [], list[int]()
    for mark in _BRACKET.finditer(text, *span):
        if mark[0] in "[{":
            opened = [*opened, mark.start()][-MOST_DEPTH:]
        elif mark[0] in "]}" and opened:
            start = opened.pop()
            # After a word it is an index, and before a parenthesis a link.
            if not opened and not re.match(r"[A-Za-z_\])]", text[start - 1 : start]) and text[mark.end() : mark.end() + 1] != "(":
                found.append((start, mark.end()))
    return found


def split(text: str, span: Span, wanted: int) -> list[Span]:
    """The items of a span, by the separators that give `wanted` of them, or else by the nearest to that."""
    best: list[Span] = []
    for separators in _SEPARATORS:
        items = _split_at(text, span, separators)
        if len(items) == wanted:
            return items
        if separators is not _SEPARATORS[2] and len(items) > len(best):
            best = items
    return best


def _split_at(text: str, span: Span, separators: re.Pattern[str]) -> list[Span]:
    items, start, depth = [], span[0], 0
    for mark in separators.finditer(text, *span):
        if mark["cut"] is None:
            depth = max(depth + (mark[0] in "[({") - (mark[0] in "])}"), 0)
        elif depth == 0:
            items.append((start, mark.start()))
            start = mark.end()
    trimmed = (trim(text, item) for item in [*items, (start, span[1])])
    return [item for item in trimmed if item[0] < item[1]]


def trim(text: str, span: Span) -> Span:
    """A span less its quotes, its list marker and its closing punctuation."""
    piece = text[span[0] : span[1]]
    start = span[1] - len(piece.lstrip(" \n\"'"))
    marker = _NUMBERED.match(text, start, span[1])
    return marker.end() if marker else start, span[0] + len(piece.rstrip(_EDGE + ","))


def listings(message: Message) -> list[list[Span]]:
    """Each run of bullets, numbered lines or table rows near the end of the message."""
    text = message.text
    runs: list[list[Span]] = []
    for line in _BULLET.finditer(text, max(len(text) - 2 * READ_LIMIT, 0)):
        if _TABLE_RULE.fullmatch(line[1]):
            runs[-1:] = [[]]  # What stands above the rule is the header.
        elif runs and (not runs[-1] or not text[runs[-1][-1][1] : line.start()].strip(_EDGE + ",")):
            runs[-1].append(trim(text, line.span(1)))
        else:
            runs.append([trim(text, line.span(1))])
    return [run for run in runs if run]
