"""Replies that say the data is missing, which can be the gold answer or a way of giving up."""

import re

from milepost.verdicts.answer.message import Message, Place, Span, Standing

_DATA = r"(?:data|information|records?|results?|entries|entry|rows?|match(?:es)?)\b"
_STOCK_PHRASE = re.compile(
    rf"no (?:relevant |matching |such )?{_DATA}(?: (?:was|were|is|are|could be|can be))?(?: found| available)?"
    rf"|(?:the )?(?:relevant )?{_DATA} (?:(?:was|is|were|could|can) ?)?(?:not (?:be )?(?:found|available)|unavailable)"
    rf"|(?:insufficient|not enough) {_DATA}|not found|not available|unanswerable"
    r"|(?:未能?|没有?|无法)(?:查询到|查到|找到|检索到|发现)(?:相关|有关)?的?(?:数据|信息|记录)|(?:暂?无"
    r"|没有)相关(?:数据|信息|记录)|数据不足"
)
_CANNOT = re.compile(
    r"(?:\b(?:can ?not|could not|unable to|did not|not able to|not possible to|impossible to)|n't) (?:be )?"
    r"(?:determine|answer|tell|say|decide|identif|comput|calculat)|无法(?:确定|回答|计算|判断|得出)"
)
_REWORDED = re.compile(
    rf"{_CANNOT.pattern}|(?:not|n't|unable to|not able to) (?:be )?(?:find|found|locate)"
    r"|(?:not|n't) available|unavailable|\bnothing (?:relevant|on|about|for|match)|^unknown\W*$"
    r"|\b(?:does|do)(?: not|n't) (?:contain|include|have|cover|appear|exist)|\b(?:is|are) (?:missing|absent"
    r"|not (?:present|in the))"
    rf"|\bno (?:\w+ ){{1,3}}{_DATA}|\bn/a\b|[找查]不到|无法找到|未(?:找到|查询到|包含|收录)|没有?(?:找到|查到)"
    r"|没有\w{0,16}(?:数据|记录|信息)|数据缺失"
)
_UNFINISHED = re.compile(
    r"\blet me (?!know)|\b(?:next|now),? (?:i|we)\b|\bi(?:'ll| will| still| need to)(?! go with)\b|\b(?:could ?not"
    r"|couldn't|unable to|ran out of)\b"
    r"|接下来|下一步|让我|未能"
)
_GUESSES = re.compile(
    r"best (?:guess|estimate)|\b(?:probably|most likely|i(?:'d| would) (?:guess|say))\b|估计|推测|可能是"
)
_FINDS = re.compile(r"\b(?:is|was) (?:about )?(?:[A-Z$]|(?!(?:19|20)[0-9]{2}\b)[0-9])|\n[^\n ]+\s*\Z")


def means_no_data(gold: str) -> bool:
    return bool(_STOCK_PHRASE.fullmatch(gold.lower().strip(" .。")))


def gives_up(message: Message, place: Place) -> Span | None:
    """The words with which a place reports missing data in place of an answer."""
    lower = message.lower
    for start, end in place.spans:
        found = _STOCK_PHRASE.match(lower, start + lower.startswith('"', start), end)
        if found is None and place.standing is Standing.MARKED:
            found = _REWORDED.search(lower, start, min(end, start + 30))
            found = None if found and re.search(r"[0-9.,;(]", lower[start : found.start()]) else found
        # "No data for Tibet, so I left it out" is a remark on the way to an answer.
        ends = found and not lower[found.end() : end].strip(' ."。!')
        if found and (
            ends or place.standing is Standing.MARKED or (place.standing is Standing.PROSE and "relevant" in found[0])
        ):
            return found.span()
    return None


def is_unfinished(message: Message, place: Place) -> bool:
    """Whether the first or last sentence admits failure, or the last plans more work."""
    lower, first, last = message.lower, place.spans[0], place.spans[-1]
    return bool(_CANNOT.search(lower, *first) or _REWORDED.search(lower, *last) or _UNFINISHED.search(lower, *last))


def reports_no_data(message: Message, span: Span) -> Span | None:
    """Where a span says, in any words, that data is missing."""
    found = _STOCK_PHRASE.search(message.lower, *span) or _REWORDED.search(message.lower, *span)
    return found.span() if found else None


def answers_anyway(message: Message, report: Span, end: int) -> bool:
    """Whether a report of missing data is one alternative, or is followed by a guess or a finding."""
    if message.lower.endswith((" or ", "或"), 0, report[0]) or _GUESSES.search(message.lower, report[1], end):
        return True
    final = "relevant" in message.lower[report[0] : report[1]] and message.text.startswith(".", report[1])
    return not final and bool(_FINDS.search(message.text, report[1], end))
