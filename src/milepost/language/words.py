"""The terms of a label: its words with endings, synonyms and language taken out, so that two labels can be compared."""

import re
from functools import lru_cache
from importlib.resources import files

from milepost.language.dates import MONTHS

_FILLERS = (
    "a an the of in on at to for from by with and or as is are was were be been has have had do does did it its "
    "that this these those their there which what who whose where when how many much than per each all any one "
    "i we me my let now so but also into between among across within about value values result s t np pd df "
    "float int str dtype object print usd cny rmb eur yuan dollar dollars percent percentage pct pp point points "
    "thousand thousands million millions billion billions hundred whether"
)
_CHINESE_FILLERS = (
    "的 为 是 在 和 与 及 有 共 其 该 中 了 个 家 条 元 万 亿 所在 是否 多少 哪 其中 百分点 出现 发生 值 额 量"
)

_MONTH_OF_DATE = r"(?<=(?:19|20)[0-9]{2}[-/])[01][0-9](?![0-9])|[01]?[0-9]月"
_WORD = re.compile(
    rf"(?=[\w#])(?:({_MONTH_OF_DATE})|(?:float|int)(?:32|64)|([QqHh][1-4](?![0-9])|[Rr]&[Dd]|[A-Z]+(?![a-z])"
    r"|[A-Z]?[a-zà-ÿ]+|[0-9]+|[\u4e00-\u9fff]+|[\u0370-\u052f]+|#))"
)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|(?<![su])s|es|e|y)$")


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def _load() -> tuple[dict[str, str], dict[str, tuple[str, ...]]]:
    terms, spellings = {"r&d": "rd", "#": "count"}, {}
    for line in files(__package__).joinpath("lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            words = tuple(line.split())
            spellings[words[0]] = words
            terms |= dict.fromkeys(words, words[0])
    plurals = {word[:-1] + "ies" if word.endswith("y") else word + "s": term for word, term in terms.items()}
    return plurals | terms | dict.fromkeys(f"{_FILLERS} {_CHINESE_FILLERS}".split(), ""), spellings


_TERMS, SPELLINGS = _load()
_BY_STEM = {_stem(word): term for word, term in _TERMS.items() if term and len(word) > 4 and word == term}
_CHINESE = re.compile("(" + "|".join(sorted((w for w in _TERMS if not w.isascii()), key=len, reverse=True)) + ")")

CONTRASTS = tuple(
    frozenset(group.split())
    for group in (
        "mean median deviation variance total",
        "max min",
        "male female",
        "net gross operating",
        "before after",
        "above below",
        "pearson spearman",
        "start end",
        "train test validation",
        "passed failed skipped",
        "morning afternoon evening night",
        "spring summer autumn winter",
        "km mile meter foot",
        "kg gram tonne pound",
        "celsius fahrenheit",
        "slope intercept",
        "export import",
        "weekday weekend",
        "north south east west",
        "q1 q2 q3 q4 h1 h2",
        "revenue profit cost asset liability",
        " ".join(MONTHS),
    )
)
"""Sets of terms that exclude each other: a label with one of them is not about another."""


def unescape(text: str) -> str:
    """Turn JSON's \\uXXXX escapes back into characters. Surrogates, which no encoding can hold alone, stay."""
    if "\\u" not in text:
        return text
    return _ESCAPE.sub(lambda found: found[0] if found[1].lower() >= "d8" else chr(int(found[1], 16)), text)


def words(text: str) -> list[str]:
    """The words of a label as written. snake_case and camelCase are split, and a date's month is named."""
    found = _WORD.findall(unescape(text))
    return [word or _month(month) for month, word in found if word or month]


@lru_cache(maxsize=1 << 15)
def terms_of(word: str) -> tuple[str, ...]:
    """The terms of one of `words`: none for a filler, several for a run of Chinese."""
    word = word.lower()
    if word in _TERMS:
        return (_TERMS[word],) if _TERMS[word] else ()
    if word < "\u4e00":
        stem = _stem(word)
        return (_BY_STEM.get(stem, stem),)
    found: list[str] = []
    for piece in _CHINESE.split(word):
        if piece in _TERMS:
            found += terms_of(piece)
        elif piece:
            # Unknown Chinese has no word boundaries; pairs of characters match wherever it was cut.
            found += [piece[i : i + 2] for i in range(max(len(piece) - 1, 1))]
    return tuple(found)


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of(word)]


def is_year(term: str) -> bool:
    return len(term) == 4 and "1700" <= term <= "2199" and term.isdigit()


def _month(written: str) -> str:
    number = int(written.removesuffix("月"))
    return MONTHS[number - 1] if 1 <= number <= 12 else written
