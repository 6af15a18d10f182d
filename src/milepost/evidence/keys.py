"""What a milestone's key asks for, as terms that labels can be compared with."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from milepost.evidence.labels import Label
from milepost.language.units import stated_scale
from milepost.language.words import CONTRASTS, SPELLINGS, is_year, terms_of, words

Terms = frozenset[str]

CONTEXT_WEIGHT = 0.5
"""A term in a title counts for less than one in the value's own label: its neighbours share it."""
NEEDLE_LENGTH = 5
"""A word is searched for by its start, so that other endings are found too."""

_SUPERLATIVE = re.compile(
    r"(?i)(?<![a-z])(?!interest|forest|harvest|request|protest|suggest|contest|invest|\w*west|\w*test)[a-z]{3,}est(?![a-z])|worst|最"
)
_LOW = frozenset(
    {
        "min",
        "declin",
        "decline",
        "worst",
        "calmest",
        "driest",
        "coldest",
        "cheapest",
        "slowest",
        "first",
        "nearest",
        "quietest",
    }
)
_AGGREGATES = frozenset(
    {
        "mean",
        "median",
        "deviation",
        "variance",
        "total",
        "count",
        "correlation",
        "ratio",
        "difference",
        "share",
        "change",
    }
)
_IDENTIFIES = re.compile(
    r"(?i)(?:^|[ _])(?:year|id|code|zip|rank|ranking|position)$|^(?:the |its )?(?:year|hour|rank|id|day|week|month|decade)[ _](?!over|on\b|to\b)"
    r"|which (?:year|hour|day|week|month)|(?:peak|busiest)[ _]hour$|年份|哪一?年|第几|编号|代码|排名$|名次|的小时$"
)
_SKELETON = re.compile(r"[a-z][b-df-hj-np-tv-z]{2,5}")
_MEASURE = re.compile(r"[(（][A-Za-z°/ ]{1,12}[)）]\s*$")
_UNIT = re.compile(r"[(（][^()（）]{0,25}[)）]\s*$")


class Vocabulary:
    """Reads labels in the words of one task's keys: `pop` and `windspeed` become the terms that they stand for."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.known = {term for key in keys for word in words(key) for term in terms_of(word)}
        self._by_start: dict[str, list[str]] = {}
        for term in sorted(self.known):
            if len(term) > 3 and term.isascii() and term.isalpha():
                self._by_start.setdefault(term[:3], []).append(term)
        self._long = [term for terms in self._by_start.values() for term in terms]
        self._words: dict[str, tuple[str, ...]] = {}
        self._texts: dict[str, Terms] = {"": frozenset()}

    def terms(self, text: str) -> Terms:
        found = self._texts.get(text)
        if found is None:
            known = self._words
            found = self._texts[text] = frozenset(
                [term for word in words(text) for term in (known[word] if word in known else self._read(word))]
            )
        return found

    def _read(self, word: str) -> tuple[str, ...]:
        terms = terms_of(word)
        if len(terms) == 1 and terms[0] not in self.known:
            if terms[0] == "decline":
                terms = ("decline", "change")
            elif terms[0] not in SPELLINGS:
                terms = tuple(self._stands_for(terms[0]) or self._abbreviates(word)) or terms
        self._words[word] = terms
        return terms

    def _abbreviates(self, word: str) -> list[str]:
        """FL for Florida, dpth for depth."""
        if not (word.isupper() and len(word) == 2) and not _SKELETON.fullmatch(word):
            return []
        word = word.lower()
        for known in self._long:
            letters = iter(known)
            if known[0] == word[0] and all(letter in letters for letter in word):
                return [known]
        return []

    def _stands_for(self, term: str) -> list[str]:
        for known in self._by_start.get(term[:3], ()):
            if known.startswith(term):
                return [known]
            if term.startswith(known):
                rest = terms_of(term[len(known) :])
                if len(term) - len(known) <= 3 or not self.known.isdisjoint(rest):
                    return [known, *self.known.intersection(rest)]
        return []


class Fit(Struct, frozen=True):
    """How much of a key a label has."""

    own: Terms
    """The key's terms that stand in the label's name or row."""
    shared: Terms
    """Those that stand only in its context."""
    score: float
    """From 0 to 1."""

    def beats(self, other: "Fit") -> bool:
        """Whether this has all that the other has, and more."""
        return self.score > other.score and self.own >= other.own


class Key:
    def __init__(
        self, text: str, vocabulary: Vocabulary, question: str = "", hints: str = "", subject: str = ""
    ) -> None:
        self.text = text
        self.vocabulary = vocabulary
        self._bare = _UNIT.sub("", text) or text
        self.terms = vocabulary.terms(self._bare)
        scale = stated_scale(text)
        self.scale = 0 if scale is None and _MEASURE.search(text) else scale
        self._sides = vocabulary.terms(text)
        self.subject = subject
        """The name behind "its" or "that month"."""
        self._question, self._hints = question, f"{hints} {subject}"

    def of_member(self, path: str) -> "Key":
        """The key of one entry of a dict."""
        return (
            Key(f"{path} {self.text}", self.vocabulary, f"{self._question} {path}", subject=self.subject)
            if path
            else self
        )

    @cached_property
    def hints(self) -> Terms:
        """Terms that the key leaves unsaid: the names behind "its" and "that month", and the words of its gold step."""
        return self.vocabulary.terms(f"{self._hints} {self.text}") - self.terms

    @cached_property
    def entities(self) -> Terms:
        """The proper names and years among the terms."""
        written = words(self._bare)
        capitals = [word for word in written[1:] if word[0].isupper()]
        if len(capitals) > 2 and len(capitals) == sum(
            word[0].isalpha() and bool(terms_of(word)) for word in written[1:]
        ):
            capitals = []  # A Key In Title Case
        if (
            written
            and written[0][0].isupper()
            and (
                f" {written[0]}" in self._question
                or f"{written[0]}'s" in self.text
                or written[1:2] == capitals[:1] != []
            )
        ):
            capitals.append(written[0])
        named = {term for word in capitals for term in terms_of(word)}
        return frozenset(term for term in self.terms if term in named or is_year(term) or term in PLACES)

    @cached_property
    def subjects(self) -> Terms:
        """The entities, and an unknown first word: keys tend to start with what they are about."""
        first = next((term for word in words(self._bare) for term in terms_of(word)), None)
        return self.entities if first is None or first in SPELLINGS else self.entities | {first}

    @cached_property
    def needles(self) -> dict[str, str]:
        """Lower-case strings whose presence in a line suggests a term, each with its term."""
        found = {}
        for word in words(self._bare):
            for term in terms_of(word):
                if len(term) > 1:
                    found[term[:NEEDLE_LENGTH]] = term
                    for spelling in (word.lower(), *SPELLINGS.get(term, ())[1:]):
                        if spelling in self._bare.lower() and len(terms_of(spelling)) == 1:
                            found[spelling[:NEEDLE_LENGTH]] = term
        return found

    @cached_property
    def all_needles(self) -> set[str]:
        """The needles, and those of the names that the key refers to."""
        names = (word.lower()[:NEEDLE_LENGTH] for word in words(self._hints) if word[0].isupper() or is_year(word))
        return {*self.needles, *(name for name in names if len(name) > 2 and terms_of(name))}

    @cached_property
    def selects(self) -> bool:
        """Whether the value is the winner of some comparison."""
        return is_superlative(self._bare, self.terms)

    @property
    def wants_low(self) -> bool:
        return not self.terms.isdisjoint(_LOW)

    @property
    def aggregates(self) -> Terms:
        """The terms that say that the value is computed from many cells."""
        return self.terms & _AGGREGATES

    def identifies(self, value: object) -> bool:
        """Whether a number is a year, a rank or an id: it must be exact, and being near it means nothing."""
        if not isinstance(value, int | float) or value != int(value):
            return False
        if _IDENTIFIES.search(self.text) or _IDENTIFIES.search(self._bare):
            return "count" not in self.terms or self.text.lower().startswith(("year", "rank"))
        return (
            is_year(str(int(value)))
            and not self.aggregates
            and (
                "year" in self.terms
                or (self.selects and self.scale is None and str(int(value))[:2] in ("19", "20") and value < 2040)
            )
        )

    def fit(self, label: Label) -> Fit:
        read = self.vocabulary.terms
        own = self.terms & (read(label.name) | read(label.row))
        shared = (self.terms & read(label.context)) - own
        return Fit(own, shared, (len(own) + CONTEXT_WEIGHT * len(shared)) / max(len(self.terms), 1))

    def conflicts(self, terms: Terms) -> list[str]:
        """The terms that rule this key out: another statistic, period or side than the one that it names."""
        others = terms - self._sides
        found = [
            term
            for group in CONTRASTS
            if not group.isdisjoint(others) and (wanted := group & self._sides) and wanted.isdisjoint(terms)
            for term in sorted(group & others)
        ]
        if "id" in others and "count" in self.terms and "count" not in terms:
            found.append("id")
        years = [term for term in self.terms if is_year(term)]
        if years and terms.isdisjoint(years):
            found += sorted(term for term in others if is_year(term))
        return found


PLACES = frozenset(list(SPELLINGS)[list(SPELLINGS).index("china") :])


def is_superlative(text: str, terms: Terms) -> bool:
    return "max" in terms or "min" in terms or bool(_SUPERLATIVE.search(text)) or "较" in text or "更" in text
