"""A gold name or label, and the rival names that a message may give in its place."""

import re

from msgspec import Struct

from milepost.language.names import fold, short_name
from milepost.verdicts.answer.amounts import REPEATS_QUESTION
from milepost.verdicts.answer.commitment import Mention
from milepost.verdicts.answer.message import Message, Span
from milepost.verdicts.answer.provinces import PROVINCES, province_spellings
from milepost.verdicts.answer.question import Question
from milepost.verdicts.answer.wording import CJK, FUNCTION_WORDS

MAYBE_NO_NAME = -1.5
"""Points for a rival that may be an ordinary word with a capital, at the start of a sentence."""
UNLIKE_GOLD = -2.0
"""Points for a rival of another shape than the gold: an acronym, or a capitalised word beside a lower-case label."""
LONGEST_LABEL = 60
"""Characters up to which a marked or bold phrase is itself a name, whatever its case."""

_TOKEN = re.compile(rf"[{CJK}]|[0-9]+(?:\.[0-9]+)*|[^\W\d_{CJK}]+(?:[+#]{{1,2}}|(?<=\b[a-f])-(?!\w))?|[<>≤≥]")
_CAPITALISED = r"[A-ZÀ-Þ][\w&]*+(?:['’-](?!s\b)\w+)*+"
_RIVAL = re.compile(
    rf"(?<![A-Za-z0-9]){_CAPITALISED}(?:(?: | & | of |\., ){_CAPITALISED}){{0,9}}"
    rf"|(?:{'|'.join(PROVINCES.values())})[省市]?|(?:(?![的是为和与或于在比了])[{CJK}]){{2,10}}?(?:公司|集团|[市县区业](?![{CJK}]))",
    re.ASCII,
)
_KIND_WORDS = "province municipality region county state sar co ltd limited inc llc plc corp corporation company industry sector"
_KINDS = frozenset(_KIND_WORDS.split())
_KIND_AFTER = re.compile(rf"(?:\.?,? (?:(?:\w+ )?autonomous region|{'|'.join(_KINDS)})\b)+|[省市县]|\w{{0,3}}自治区|(?:股份)?(?:有限)?(?:责任)?公司")
_WORD_BEFORE = re.compile(r"([A-Z][A-Za-z]*)[ -]$|\b((?i:non|not|un))-$")
_WORD_AFTER = re.compile(r"[ -]([A-Z][A-Za-z]*)|-([0-9]+)")
_QUALIFIER = re.compile(r"\b(?:north|south|east|west|central|new|upper|lower|inner|outer|greater|very|non|not|un)(?:ern)?\b")
_PLAIN_OPENER = re.compile(r"\w+(?:ing|ed|ly)|Looks?|Data|Other|Step|Top|Rank|Source|Summary|Analysis|One|Two|Three|Four|Five")
_SHORT_FORMS = {"saint": "st", "mount": "mt", "fort": "ft", "and": "", "the": ""}


class Name(Struct, frozen=True):
    written: str
    spellings: frozenset[str]
    """Each way to write it, as its words run together."""
    words: tuple[str, ...]
    question: Question
    offered: bool
    """The question names it, as one of the choices."""
    selects: bool = True

    def mentions(self, message: Message, span: Span) -> list[Mention]:
        start, end = span
        phrase = message.text[start:end]
        words = _words(phrase) if len(phrase) <= max(LONGEST_LABEL, 2 * len(self.written)) else []
        if words and ("".join(words) in self.spellings or self._is_reordered(words)):
            return [Mention(start, start + len(phrase.rstrip(" .。")), self.written, True)]
        own = self._own(message, span)
        rivals = [
            rival
            for found in _RIVAL.finditer(message.text, start, end)
            if not any(each.start < found.end() and found.start() < each.end for each in own)
            and (rival := self._rival(message, found))
        ]
        if own or rivals or not words or not (span in message.bold or len(words) <= len(self.words) + 1):
            return sorted(own + rivals, key=lambda mention: mention.start)
        if any(word.isalpha() for word in words) != any(word.isalpha() for word in self.words):
            return []
        if all(word in FUNCTION_WORDS for word in words):
            return []
        weight = REPEATS_QUESTION * (phrase.lower() in self.question.text and not self.offered)
        return [Mention(start, end, "".join(words), False, not self._may_mean(phrase), weight)]

    def _is_reordered(self, words: list[str]) -> bool:
        """Q3 2021 for 2021 Q3."""
        return "q" in self.words and sorted(words) == sorted(self.words)

    def _own(self, message: Message, span: Span) -> list[Mention]:
        """Each place that spells the gold, perhaps within a longer name."""
        folded = fold(message.lower[span[0] : span[1]])
        tokens = list(_TOKEN.finditer(folded))
        words = [_SHORT_FORMS.get(token[0], token[0]) for token in tokens]
        mentions: list[Mention] = []
        for first, word in enumerate(words):
            last, joined, at = None, word, first
            while word and any(spelling.startswith(joined) for spelling in self.spellings):
                last = at if joined in self.spellings and words[at] else last
                at += 1
                if at == len(words):
                    break
                joined += words[at]
            start = span[0] + tokens[first].start()
            if last is not None and not (mentions and start < mentions[-1].end):
                mention = self._occurrence(message, start, span[0] + tokens[last].end())
                mentions += [mention] if mention else []
        return mentions

    def _occurrence(self, message: Message, start: int, end: int) -> Mention | None:
        text = message.text
        if len(self.written) <= 2 and self.written.isupper() and not text[start:end].isupper():
            return None  # The article "a" is not option A, nor "or" Oregon.
        if kind := _KIND_AFTER.match(message.lower, end):
            end = kind.end()
        before, after = _WORD_BEFORE.search(text, max(start - 30, 0), start), _WORD_AFTER.match(text, end)
        added = [(found, (found[1] or found[2]).lower()) for found in (before, after) if found]
        for found, word in added:
            opens = found is before and _opens_sentence(text, found.start()) and not _QUALIFIER.fullmatch(word)
            harmless = word in _KINDS or (word in FUNCTION_WORDS and not _QUALIFIER.fullmatch(word))
            described = re.search(rf"\b{word}\b", self.question.wording) and not _QUALIFIER.fullmatch(word)
            if not (harmless or described or opens or not text[start:end].isascii() or self.written.islower() > bool(found[2] or _QUALIFIER.fullmatch(word))):
                longer = (min(start, found.start()), max(end, found.end()))
                return Mention(*longer, message.lower[longer[0] : longer[1]], False, bool(_QUALIFIER.fullmatch(word)))
        return Mention(start, end, self.written, True)

    def _rival(self, message: Message, found: re.Match[str]) -> Mention | None:
        start, name = found.start(), found[0]
        head, _, rest = name.partition(" ")
        if head.lower() in FUNCTION_WORDS and not (len(head) == 1 and len(self.written) == 1):
            start, name = start + len(head) + 1, rest
        opens = _opens_sentence(message.text, start) and " " not in name and name.isascii()
        if not name or name.lower() in _KINDS or (opens and _PLAIN_OPENER.fullmatch(name) and name.lower() not in PROVINCES):
            return None
        if message.text[found.end() : found.end() + 1] == ":":
            return None
        weight = (
            REPEATS_QUESTION * (name.lower() in self.question.text and not self.offered)
            + MAYBE_NO_NAME * (opens and not re.match(r"(?: \w+s\b| had\b| led\b| came\b| ranked\b|\W|$)", message.text[found.end() : found.end() + 12]))
            + UNLIKE_GOLD * (name.isupper() > self.written.isupper() or (self.written.islower() and not self.offered))
        )
        return Mention(start, found.end(), "".join(_words(short_name(name))), False, not self._may_mean(name), weight)

    def _may_mean(self, other: str) -> bool:
        """Whether another name could be a translation, abbreviation, part or synonym of the gold."""
        words, own = _words(short_name(other)), set(self.words)
        joined = "".join(words)
        if province_spellings(joined) and any(spelling in PROVINCES for spelling in self.spellings):
            return False
        return (
            other.isascii() != self.written.isascii()
            or own > set(words)
            or own <= set(words)
            or (other.isupper() != self.written.isupper() and joined[:1] == self.words[0][:1] and min(len(other), len(self.written)) <= 5)
            or (self.written.islower() and not self.offered)
        )


def gold_name(gold: str, question: Question) -> Name:
    gold = gold.strip()
    outside, _, inside = gold.replace("（", "(").partition("(")
    forms = [gold, short_name(gold)]
    if inside and outside and inside.rstrip(")）").isupper():
        forms += [outside, inside]
    head, _, last = gold.rpartition(" ")
    if head and last.lower() in _KINDS:
        forms.append(head)
    spellings = {"".join(_words(form)) for form in forms} - {""}
    spellings |= {other for spelling in spellings for other in province_spellings(spelling)}
    words = tuple(_words(short_name(gold))) or (gold,)
    offered = bool(re.search(rf"(?<![a-z]){re.escape(short_name(gold).lower())}(?![a-z])", question.wording))
    return Name(gold, frozenset(spellings), words, question, offered)


def _words(name: str) -> list[str]:
    words = _TOKEN.findall(fold(name))
    return [short for word in words if (short := _SHORT_FORMS.get(word, word))] or words


def _opens_sentence(text: str, start: int) -> bool:
    return text[max(start - 6, 0) : start].rstrip(" -*#")[-1:] in ("", ".", "\n", "!", "?")
