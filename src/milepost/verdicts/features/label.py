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
    gained = key.fit(rival.label).own - fit.own if rival else frozenset()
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
        "rival": rival is not None,
        "rival_sibling": sibling,
        "rival_has_entity": not gained.isdisjoint(key.entities),
        "rival_fits_whole_key": rival is not None and key.fit(rival.label).score > 0.74,
        "unlabelled": not own,
        "expression_fits": len(key.terms & expression) / size,
        "expression_conflicts": bool(key.conflicts(expression)),
        "code_fits": len(missing & code) / size,
        "code_conflicts": bool(key.conflicts(code | own)),
        "said": passage.said,
        "dump": passage.is_dump,
        "length": math.log10(max(len(passage.text), 60) / 60),
    }
    return {name: float(value) for name, value in features.items()}, rival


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
