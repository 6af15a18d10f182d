"""Replies that say the data is missing, which can be the gold answer or a way of giving up."""

import re

from milepost.verdicts.answer.message import Message, Place, Span, Standing

_DATA = r"(?:data|information|records?|results?|entries|entry|rows?|match(?:es)?)\b"
_STOCK_PHRASE = re.compile(
    rf"no (?:relevant |matching |such )?{_DATA}(?: (?:was|were|is|are|could be|can be))?(?: found| available)?"
    rf"|(?:the )?(?:relevant )?{_DATA} (?:(?:was|is|were|could|can) ?)?(?:not (?:be )?(?:found|available)|unavailable)"
    rf"|(?:insufficient|not enough) {_DATA}|not found|not available|unanswerable"
    r"|(?:未能?|没有?|无法)(?:查询到|查到|找到|检索到|发现)(?:相关|有关)?的?(?:数据|信息|记录)|(?:暂?无|没有)相关(?:数据|信息|记录)|数据不足"
)
_REWORDED = re.compile(
    r"(?:\b(?:can ?not|could not|unable to|did not|not able to|not possible to|impossible to)|n't) (?:be )?"
    r"(?:find|found|locate|determine|answer|tell|identif|comput|calculat)"
    r"|\b(?:does|do)(?: not|n't) (?:contain|include|have|cover|appear|exist)|\b(?:is|are) (?:missing|absent|not (?:present|in the))"
    rf"|\bno (?:\w+ ){{1,3}}{_DATA}|\bn/a\b|无法(?:确定|回答|计算|判断|找到|得出)|[找查]不到|未(?:找到|查询到|包含|收录)|没有?(?:找到|查到)"
    r"|没有\w{0,16}(?:数据|记录|信息)|数据缺失"
)
_GUESSES_ANYWAY = re.compile(
    r"best (?:guess|estimate)|\b(?:but|however|so)\b[^.\n]{0,80}\b(?:likely|probably|guess|estimate|closest|i used|answer is)\b"
    r"|估计|推测|可能是"
)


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
        if found and (ends or place.standing is Standing.MARKED or (place.standing is Standing.PROSE and "relevant" in found[0])):
            return found.span()
    return None


def reports_no_data(message: Message, span: Span) -> tuple[Span, bool] | None:
    """Where a span says that data is missing, and whether in the stock words. A guess after it cancels it."""
    stock = _STOCK_PHRASE.search(message.lower, *span)
    found = stock or _REWORDED.search(message.lower, *span)
    if found is None or _GUESSES_ANYWAY.search(message.lower, found.end(), span[1]):
        return None
    return found.span(), stock is not None
