"""A gold Yes or No, given as that word or as a statement."""

import re

from msgspec import Struct

from milepost.verdicts.answer.commitment import Mention, Reading
from milepost.verdicts.answer.message import Message, Span
from milepost.verdicts.answer.no_data import reports_no_data
from milepost.verdicts.answer.question import Question
from milepost.verdicts.answer.wording import CJK, NEGATION, change_in, content_words, extreme_in

OPENS_REPLY = 3.0
"""Points for being the reply's first word, the usual place of a yes or no."""
RESTATES = 0.4
"""The share of a sentence's words that must be the question's for it to answer the question."""

_ENDS = (
    r"(?= *(?:[^\w\s]|$|\n)| (?:if|or|and|because|since|as|but|when|for|by|on|otherwise|it|they|the|there|i)\b)(?!-\w"
    r"|\. ?[0-9]+\b(?! [a-z%]))"
)
_WORD = re.compile(
    r"\b(?:(?P<denied>not (?:true|the case|correct|at all))"
    rf"|(?P<yes>yes\b|yep\b|(?:true|(?:^|(?<=that's )|(?<=that is ))correct|^y$){_ENDS})"
    rf"|(?:no|nope|false|^incorrect|^n$){_ENDS})"
    # 是 is also the verb "is", so a Chinese word counts only where it stands alone.
    rf"|(?:(?<![{CJK}])|(?<=[是为或]))(?:不是的?|否|不对|不|不会|没有|(?P<shi>是的?(?!:)|对|会))"
    rf"(?=或|还是|[^{CJK}]|$)(?! ?\"?[0-9a-z])"
)
_OPEN_QUESTION = re.compile(r"\b(?:whether|if|may|might|unclear)\b|是否|可能")
_SHORT_ANSWER = re.compile(r"(?:it|they|there|that) (?:is|are|was|were|does|do|did|has|have)(?: not|n't)?\b")


class Truth(Struct, frozen=True):
    value: bool
    selects: bool = False

    def mentions(self, message: Message, span: Span) -> list[Mention]:
        mentions = []
        for found in _WORD.finditer(message.lower, *span):
            said = bool(found["yes"] or found["shi"]) and not found["denied"]
            mentions.append(Mention(*found.span(), said, said == self.value, weight=OPENS_REPLY * (found.start() == 0)))
        return mentions


def implied_truth(message: Message, sentences: list[Span], gold: Truth, question: Question) -> Reading:
    """A guess at a reply with no yes or no: does its sentence nearest to the question affirm or deny it?"""
    lower = message.lower
    if any(reports_no_data(message, span) for span in sentences):
        return Reading(0.0, len(sentences) == 1, None)
    spans = [span for span in sentences if _restates(lower[span[0] : span[1]], question)]
    if not spans:
        return Reading(0.0, False, None)
    span = max(reversed(spans), key=lambda each: len(content_words(lower[each[0] : each[1]]) & question.words))
    sentence = lower[span[0] : span[1]]
    denies = bool(NEGATION.search(sentence)) != bool(NEGATION.search(question.text))
    reverses = _lean(sentence) * _lean(question.text) < 0
    return Reading(float((denies == reverses) == gold.value), False, span)


def _restates(sentence: str, question: Question) -> bool:
    words = content_words(sentence)
    if _OPEN_QUESTION.search(sentence) or sentence in question.text:
        return False
    return bool(_SHORT_ANSWER.match(sentence)) or len(words & question.words) > RESTATES * len(words)


def _lean(words: str) -> int:
    return extreme_in(words) or change_in(words)
