"""What speaks for a list or a dict: all of its members stand together, and nothing else stands among them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from milepost.evidence.amounts import NumberSighting
from milepost.evidence.keys import Key
from milepost.evidence.listing import standing
from milepost.evidence.passages import Passage
from milepost.evidence.rivals import rival_of
from milepost.evidence.run import Run
from milepost.evidence.sighting import Sighting
from milepost.verdicts.candidate import Candidate, weigh
from milepost.verdicts.features.label import label_features
from milepost.verdicts.features.name import placing

Member = tuple[Key, list[Sighting]]

_ORDERED = re.compile(
    r"(?i)\brank(?:ing|ed)?\b|\bin order\b|\border(?:ed)? (?:by|of)\b|descending|ascending|排名|排序|依次"
)
_ITEM_BEFORE = re.compile(r"""(?:["'][,，] ?["']|\b[A-Z0-9][\w.]*(?:,| and) |、)$""")
_ITEM_AFTER = re.compile(r"""["'][,，] ?["']|(?:,|,? and) [A-Z0-9]|[省市]?[、和]""")
_OTHER_CLAUSE = re.compile(r"[;；。]|\. [A-Z]|\b(?:but|while|whereas)\b")
_SEPARATOR = re.compile(r"[,，、]")


def weigh_groups(run: Run, key: Key, members: Sequence[Member]) -> Iterator[Candidate]:
    """One candidate for each passage that shows every member."""
    by_passage: dict[Passage, list[tuple[int, int, Sighting]]] = {}
    for index, (_, sightings) in enumerate(members):
        for sighting in sightings:
            by_passage.setdefault(sighting.passage, []).append((sighting.start, index, sighting))
    for passage in sorted(by_passage, key=lambda passage: passage.offset):
        if chosen := _tightest(sorted(by_passage[passage], key=lambda entry: entry[:2]), len(members)):
            yield _weigh(run, key, members, chosen)


def _tightest(entries: list[tuple[int, int, Sighting]], size: int) -> list[Sighting]:
    """The sightings, one for each member, that lie closest together."""
    latest: dict[int, Sighting] = {}
    best: list[Sighting] = []
    span, twins = 0, len({start for start, _, _ in entries}) < len(entries)
    for start, index, sighting in entries:
        # Members with one value each need a place of their own: the one that has waited longest takes it.
        if any(other.start == start for other in latest.values()):
            continue
        waiting = [i for at, i, _ in entries if at == start] if size > 1 and twins else [index]
        latest[min(waiting, key=lambda i: latest[i].start if i in latest else -1)] = sighting
        if len(latest) == size:
            width = start - min(other.start for other in latest.values())
            if not best or width < span:
                best, span = [latest[i] for i in range(size)], width
    return best


def _weigh(run: Run, key: Key, members: Sequence[Member], chosen: list[Sighting]) -> Candidate:
    first, last = min(chosen, key=lambda s: s.start), max(chosen, key=lambda s: s.end)
    passage, size = first.passage, len(chosen)
    between = passage.text[first.start : last.end]
    lines = between.count("\n") + 1
    names = [sighting for sighting in chosen if not isinstance(sighting, NumberSighting)]
    numbers = [sighting for sighting in chosen if isinstance(sighting, NumberSighting)]
    entries = [(own, sighting) for (own, _), sighting in zip(members, chosen, strict=True) if own is not key]
    misplaced = any(
        (rival := rival_of(run, own, sighting, own.fit(sighting.label), numeric=isinstance(sighting, NumberSighting)))
        and not (own.fit(rival.label).own - own.fit(sighting.label).own).issubset(key.terms)
        for own, sighting in entries[:6]
    )
    shared = label_features(key, first)
    place = standing(first, size + 2)
    placed = placing(key, first, place)
    in_order = all(a.start < b.start for a, b in pairwise(chosen))
    rows = len({sighting.line.start for sighting in chosen})
    crowded = (
        lines == 1
        and not entries
        and (
            len(_SEPARATOR.findall(between))
            > (size - 1) * (2 if re.search(r"[)\]], [(\[]", between) else 1) + sum(s.written.count(",") for s in chosen)
            or bool(
                _ITEM_BEFORE.search(passage.text, max(first.start - 30, 0), first.start)
                or _ITEM_AFTER.match(passage.text, last.end)
            )
        )
    )
    features = {
        name: shared[name]
        for name in ("fit", "conflict", "entity_absent", "other_entity", "said", "dump", "length", "covered")
    } | {
        "one_is_left_out": bool(names) and lines == 1 and bool(_OTHER_CLAUSE.search(between)),
        "in_header": lines == 1
        and first.label.tabular
        and len(names) == size
        and len(first.line.values(numeric=True)) > size,
        "listed_with_others": bool(names) and not entries and place.rows > size and not key.selects,
        "summary_of_rows": bool(numbers)
        and bool(key.aggregates - passage.code_terms - {"count", "total"})
        and passage.text.count("\n") > 2 * size + 2,
        "members": min(size, 6) - 1,
        "digits": min(sum(s.digits if s.is_exact else 1 for s in numbers), 8),
        "near_miss": any(not s.is_exact for s in numbers),
        "one_line": lines == 1,
        "scattered": bool(names) and lines > rows + 1 if entries else lines > rows,
        "whole_listing": 1 < lines == rows == place.rows and place.above == 0,
        "top_of_ranking": bool(placed["top_of_ranking"]) and lines <= rows and key.selects,
        "inside_listing": bool(names) and not entries and place.rows > max(lines, size),
        "starts_lower": bool(names) and place.above > 0,
        "extra_members": crowded and not (placed["top_of_ranking"] and key.selects),
        "in_order": in_order and size > 2,
        "out_of_order": not in_order and not entries and bool(_ORDERED.search(key.text)),
        "entries_named": sum(not (own.terms - key.terms).isdisjoint(own.fit(s.label).own) for own, s in entries)
        / len(entries)
        if entries
        else 0,
        "entry_misplaced": misplaced,
        "typed_in_code": all(sighting.written in passage.code for sighting in chosen),
    }
    return weigh(Sighting(passage, first.start, last.end if lines <= size + 2 else first.end), "group", features)
