"""How a sighting's label and the code behind it fit a key. Every kind of value shares these features."""

import math

from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key
from milepost.evidence.passages import Run
from milepost.evidence.rivals import rival_of
from milepost.evidence.sighting import Sighting
from milepost.language.words import SPELLINGS, is_year, terms_of, words
from milepost.verdicts.model import Features

_STATISTICS = frozenset({"mean", "median", "deviation", "variance", "max", "min", "total"})


def label_features(run: Run, key: Key, sighting: Sighting, *, numeric: bool) -> tuple[Features, Sighting | None]:
    """The features, and the rival value if there is one."""
    passage, label, read = sighting.passage, sighting.label, key.vocabulary.terms
    name, row, context = read(label.name), read(label.row), read(label.context)
    fit = key.fit(label)
    expression = read(printed_by(sighting)) if not name else frozenset()
    code = read(passage.code) if not passage.is_dump or len(passage.code) < 300 else frozenset()
    size = max(len(key.terms), 1)
    missing = key.terms - fit.own - fit.shared
    absent = key.entities & missing - code
    own = name | row
    rival = rival_of(run, key, sighting, fit, numeric=numeric)
    rival_fit = key.fit(rival.label) if rival else fit
    gained = (rival_fit.own - fit.own) | (rival_fit.shared & missing)
    beaten = rival_fit.beats(fit)
    sibling = rival is not None and _are_siblings(sighting, rival)
    words_of_name = {term for term in name if not term.isdigit()}
    conflicts = key.conflicts(own) or key.conflicts(own | context)
    features = {
        "fit": fit.score,
        "fits_whole_key": not missing and bool(key.terms),
        "name_fits": not name.isdisjoint(key.terms - key.entities),
        "name_is_foreign": len(words_of_name - key.terms - key.hints) / len(words_of_name) if words_of_name else 0,
        "hint_in_label": min(len(own & key.hints), 2) / 2,
        "subject_in_label": bool(key.subject) and bool(read(key.subject)) and read(key.subject) <= own | context,
        "entity_in_label": bool(key.entities) and key.entities <= fit.own | fit.shared,
        "entity_absent": bool(absent),
        "other_entity": bool(absent) and _names_another(key, f"{label.name} {label.row}"),
        "other_row": label.tabular
        and not passage.said
        and bool(row)
        and row.isdisjoint(key.terms | key.hints)
        and sighting.passage.text.count("\n") > 4,
        "conflict": bool(conflicts),
        "other_period": any(map(is_year, conflicts)),
        "other_statistic": key.terms.isdisjoint(_STATISTICS)
        and not (name | row if label.tabular else name).isdisjoint(_STATISTICS - key.hints - {"total"}),
        "other_figure": any(map(str.isdigit, missing))
        and any(t.isdigit() and not is_year(t) for t in name - key.terms - key.hints),
        "term_elsewhere": bool(own - key.terms - key.hints) * _elsewhere(run, key, sighting, missing) / size,
        "rival": rival is not None,
        "rival_beats": beaten,
        "rival_alike": beaten and rival is not None and _are_alike(sighting, rival),
        "rival_in_table": beaten and sibling and label.tabular,
        "rival_sibling": sibling,
        "rival_has_entity": not gained.isdisjoint(key.subjects),
        "rival_fits_whole_key": beaten and rival_fit.score > 0.74,
        "unlabelled": not own,
        "expression_fits": len(key.terms & expression) / size,
        "expression_conflicts": bool(key.conflicts(expression)),
        "covered": 1 - len(missing - code) / size,
        "code_conflicts": bool(key.conflicts(code | own)),
        "said": passage.said,
        "dump": passage.is_dump,
        "length": math.log10(max(len(passage.text), 60) / 60),
    }
    return {name: float(value) for name, value in features.items()}, rival


def _elsewhere(run: Run, key: Key, sighting: Sighting, missing: frozenset[str]) -> int:
    """How many of the terms that a label lacks stand somewhere else in its passage."""
    start = sighting.passage.offset
    low, high = start + max(sighting.start - 3000, 0), start + min(sighting.end + 3000, len(sighting.passage.text))
    return len(
        {term for needle, term in key.needles.items() if term in missing and run.folded.find(needle, low, high) >= 0}
    )


def _are_alike(a: Sighting, b: Sighting) -> bool:
    """Whether two values are written alike, as two values of one quantity are."""
    (whole_a, _, part_a), (whole_b, _, part_b) = a.written.partition("."), b.written.partition(".")
    return abs(len(whole_a) - len(whole_b)) <= 1 and bool(part_a) == bool(part_b)


def _are_siblings(a: Sighting, b: Sighting) -> bool:
    """Whether two values stand in one row or under one name, so that their labels differ in a single respect."""
    return (
        a.label.name == b.label.name
        or a.line is b.line
        or (a.label.row == b.label.row and a.label.context == b.label.context)
    )


def _names_another(key: Key, label: str) -> bool:
    known = key.terms | key.hints
    return any(
        (word[0].isupper() or word > "\u4e00")
        and any(term not in known and (term not in SPELLINGS or word > "\u4e00") for term in terms_of(word))
        for word in words(label)
    )
