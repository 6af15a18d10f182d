"""Lines that are no table: `name = value`, sentences, JSON and Python literals, YAML and other indented records."""

import re
from functools import cached_property

from milepost.evidence.labels.line import Label, Line, is_amount, title_among
from milepost.evidence.passages import Passage
from milepost.language.numbers import UNGROUPED

CLAUSE_REACH = 160
"""Characters to each side of a value that can belong to its clause."""
RECORD_LINES = 30
"""Lines above a field in which its record and its parents are sought."""

# An amount ends the clause of the one before it. Years, dates and the digits in a name (Q3, PM2.5) do not.
_AMOUNT = (
    r"(?<![A-Za-z0-9_./:-])(?!(?:19|20)[0-9]{2}(?![0-9.,]?[0-9]))-?[0-9]++(?:[.,][0-9]++)*+(?![月日-]|[A-Za-z]{2})%?"
)
_BREAK = r"[;；。，、|{}\[\]]|[,.!?](?:\s|$)|,(?=[\"'A-Za-z])|\s(?:and|but|while|whereas|versus|vs\.?|against|compared (?:with|to)|->|→)\s"
_BEFORE = re.compile(rf"(?P<amount>{_AMOUNT})|{_BREAK}")
_AFTER = re.compile(rf"(?P<amount>{_AMOUNT})|(?P<key>[:=：])|{_BREAK}|\s\s|[()（）]")
_CONTINUES = re.compile(r"(?:[\s=≈/÷×*+()（$€£¥–~>-]|\bto\b|至|到)*")
_AND = re.compile(r",? and |, |[、和与及]")
_SENTENCE = re.compile(r"[;；。]|[.!?]\s")
_FIRST_AMOUNT = re.compile(_AMOUNT)
_TOKEN = re.compile(r"""\"(?:[^"\\]|\\.)*+"|(?<![A-Za-z])'(?:[^'\\]|\\.)*+'|[{}\[\]()]""")
_KEY_BEFORE = re.compile(r"""(?:["']([^"']*)["']|([\w-]+)|\(([^()]*)\))\s*[:=]\s*(?:[\w.]+)?$""")
_WRAPPER = re.compile(r"(?:np\.\w+|Decimal|Timestamp|array)\($")
_FIELD = re.compile(r"""[\s-]*["']?([^:=：|"']{1,60})["']?\s*[:=：|]\s*(.*)""")
_MARKER = re.compile(r"\s*(?:[#(]|step )?[0-9]{1,3}(?=[.)、]\s|:(?=\S))|.*\bline [0-9]+", re.IGNORECASE)
_STATED = re.compile(
    r"""(?:: |：|= ?|\bis (?=[A-Z*]))[\s"'*]*+(\[[^\]]{1,120}\]|[^,;，；。"'*(){}\[\]:=]{1,60}(?<![ .]))(?![\w ]*["']?[:=])"""
)
_LITERAL = re.compile(r"[\[{(][^\]})]*[0-9],[0-9]")
_LETTER = re.compile(r"[^\W\d_]")


class ProseLine(Line):
    def __init__(self, passage: Passage, start: int, end: int) -> None:
        super().__init__(passage, start, end)
        if '\\"' in self.text:
            self.text = self.text.replace('\\"', " '")  # JSON inside a JSON string.
        if ("[" in self.text or "{" in self.text) and ", " not in self.text and _LITERAL.search(self.text):
            self.style = UNGROUPED

    def label(self, start: int, end: int) -> Label:
        start, end = start - self.start, end - self.start
        path, record = self._enclosing(start, end)
        before, after = self._before(start), self._after(end)
        head = self._head(start) if not path else ""
        if (subject := self._respective(start)) is not None:
            before, after, head = subject, "", f"{before} {self.text[end : end + CLAUSE_REACH]}"
        marker = _MARKER.match(self.text)
        row, context = self._surroundings
        return Label(
            f"{before} {after}".strip(),
            " ".join([*path, *record, row]).strip(),
            f"{head} {context}".strip(),
            marker=marker is not None and marker.start() <= start and marker.end() == end,
        )

    def texts(self) -> list[tuple[int, int]]:
        found = (match.span(1) for match in _STATED.finditer(self.text) if not is_amount(match[1]))
        return [(self.start + start, self.start + end) for start, end in found]

    def _before(self, start: int) -> str:
        """The words from the last break up to the value. In an equation, a range or an aside they are further left."""
        text = _WRAPPER.sub("", self.text[max(start - CLAUSE_REACH, 0) : start])
        end = len(text)
        for found in reversed(list(_BEFORE.finditer(text))):
            piece = text[found.end() : end].strip()
            if not found["amount"] or not _CONTINUES.fullmatch(piece):
                # After an amount, words up to a wide gap are that amount's unit.
                return piece.split("  ", 1)[-1] if found["amount"] else piece
            end = found.start()
        return text[:end].strip()

    def _respective(self, start: int) -> str | None:
        """In "A, B and C have 1, 2 and 3, respectively", the subject that goes with a value."""
        if "respectively" not in self.text and "分别" not in self.text:
            return None
        low = max((found.end() for found in _SENTENCE.finditer(self.text, 0, start)), default=0)
        high = _SENTENCE.search(self.text, start)
        amounts = [
            found.end() for found in _FIRST_AMOUNT.finditer(self.text, low, high.end() if high else len(self.text))
        ]
        subjects = _AND.split(self.text[low : amounts[0]])[-len(amounts) :] if amounts else []
        if len(subjects) != len(amounts) or len(amounts) < 2:
            return None
        index = min(sum(end <= start for end in amounts), len(subjects) - 1)
        return subjects[index] if index < len(subjects) - 1 else _FIRST_AMOUNT.sub("", subjects[index])

    def _after(self, end: int) -> str:
        """The words that follow the value, unless they name the next one."""
        found = _AFTER.search(self.text, end, end + CLAUSE_REACH)
        words = self.text[end : found.start() if found else end + CLAUSE_REACH]
        if found and found["key"]:
            return words if not self.text[found.end() :].strip() or not self.text[:end].strip("0123456789 ") else ""
        if found and found["amount"] and is_amount(self.text.rsplit(None, 1)[-1]):
            return ""
        if found and found[0] in "(（" and not words.strip():
            aside = re.match(r"[^()（）0-9]*(?:(?:19|20)[0-9]{2})?[)）]", self.text[found.end() : found.end() + 60])
            return aside[0][:-1] if aside else ""
        return words.strip()

    def _head(self, start: int) -> str:
        """The start of the value's sentence, and of its line: they often name what the rest is about."""
        low = max((found.end() for found in _SENTENCE.finditer(self.text, 0, start)), default=0)
        first = _FIRST_AMOUNT.search(self.text, low, start)
        head = self.text[low : first.start() if first else start][:CLAUSE_REACH]
        subject, colon, _ = self.text[: min(low, 60)].replace("：", ":").partition(":")
        return f"{subject} {head}" if colon else head

    def _enclosing(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """The keys of the brackets around a place, and the strings that share its innermost record."""
        text = self.text
        if "{" not in text and "[" not in text and "('" not in text:
            return [], []
        stack: list[tuple[int, list[str]]] = []
        path: list[str] | None = None
        records: list[list[str]] = []
        for token in _TOKEN.finditer(text):
            if path is None and token.end() > start:
                path, records = self._path(stack), [strings for at, strings in stack if self._is_record(at)]
            if token[0] in "{[(":
                stack.append((token.start(), []))
            elif token[0] in "}])":
                del stack[-1:]
            elif stack and not token.start() <= start < token.end() and text[token.end() : token.end() + 1] != ":":
                stack[-1][1].append(token[0][1:-1])
        return path or [], [string for strings in records for string in strings[:6]]

    def _is_record(self, opener: int) -> bool:
        """An object or a tuple describes one thing. So does a list inside a list."""
        return self.text[opener] != "[" or self.text[:opener].rstrip().endswith(("[", ","))

    def _path(self, stack: list[tuple[int, list[str]]]) -> list[str]:
        path = []
        for depth, (opener, _) in enumerate(stack[:20]):
            before = self.text[max(opener - 80, 0) : opener]
            if depth == 0:
                path.append(_BEFORE.split(before.rsplit(")", 1)[-1])[-1].strip())
            elif (key := _KEY_BEFORE.search(before)) and not _WRAPPER.search(before + "("):
                path.append(key[1] or key[2] or key[3] or "")
        return path

    @cached_property
    def _surroundings(self) -> tuple[str, str]:
        """The record that this line is a field of, with its parents by indentation; and the title above."""
        above = self.passage.lines_above(self.start, RECORD_LINES)
        field = _FIELD.match(self.text)
        indent = _indent(self.text) if not field or " = " not in self.text else 0
        row = []
        if field and not self.passage.said:
            row = _record(above, indent, field[1], opens=self.text.lstrip().startswith("- "))
            if field[0].lstrip().startswith(('"', "'")) or indent:
                row += _record(self.passage.lines_below(self.end, 8), indent, field[1], below=True)
        for i, line in enumerate(above):
            if indent and line.strip() and _indent(line) < indent:
                indent = _indent(line)
                row.append(line.strip(" \t{[:,\"'-#*")[:CLAUSE_REACH])
                row += _record(above[i + 1 :], indent, "") if indent else []
        return " ".join(row), title_among(above[:12])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _record(lines: list[str], indent: int, own_key: str, *, opens: bool = False, below: bool = False) -> list[str]:
    """The words among the neighbouring fields of one record. A blank line, a bracket or a repeated key ends it."""
    values, seen = [], {own_key.strip()}
    for line in [] if opens else lines:
        field, item = _FIELD.match(line), line.lstrip().startswith("- ")
        if not field or field[1].strip() in seen or (indent and _indent(line) != indent) or (item and below):
            break
        seen.add(field[1].strip())
        value = field[2].strip(" ,\"'")
        if len(value) < 60 and not is_amount(value) and not _FIRST_AMOUNT.search(value):
            values.append(value)
        if item:
            break
    return values[:6]
