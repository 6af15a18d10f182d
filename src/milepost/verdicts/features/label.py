"""How a sighting's label and the code behind it fit a key. Every kind of value shares these features."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key
from milepost.evidence.passages import Passage
from milepost.evidence.rivals import rival_of
from milepost.evidence.run import Run
from milepost.evidence.sighting import Sighting
from milepost.language.words import SPELLINGS, Terms, is_year, token_words, tokens
from milepost.verdicts.candidate import Candidate
from milepost.verdicts.model import Features, log_odds

LOST = -2.5
"""Log odds below which no rival is sought: it could only lower them further."""
NEARBY = 3000
"""Characters to each side in which a word that a label lacks may mark a better place."""

Company = Sequence[tuple[int, float]]
"""Where the task's longer gold numbers stand in the run, digit for digit: offset and value, in order."""

_STATISTICS = frozenset({"mean", "median", "deviation", "variance", "max", "min"})
_NEGATED = re.compile(r"(?:(?<![a-z])(?:non|not|without|never)[-_ ]|[未非无])([a-z]+|[\u4e00-\u9fff]{2})")
_BREAK = re.compile(r"[,;，；。|:]\D|  |\. |\w=| and ")
_NONE: Terms = frozenset()


def label_features(key: Key, sighting: Sighting) -> Features:
    passage, label, read = sighting.passage, sighting.label, key.vocabulary.terms
    terms, hints, entities, size = key.terms, key.hints, key.entities, len(key.terms) or 1
    name, row, context, code = read(label.name), read(label.row), read(label.context), passage.code_terms
    own, fit = name | row, key.fit(label)
    missing = terms - own - context
    absent = entities & missing - code
    expression = _NONE if name or label.tabular else read(printed_by(sighting))
    words = [term for term in name if not term.isdigit()]
    present = [referent <= own | context for referent in key.referent_terms]
    wanted = terms & _STATISTICS - {"max", "min"}
    foreign = name - terms - hints
    conflicts = key.conflicts(own) or key.conflicts(own | context)
    return {
        "fit": fit.score,
        "fits_whole_key": bool(terms) and not missing,
        "covered": 1 - len(missing - code) / size,
        "name_fits": not name.isdisjoint(terms - entities),
        "name_is_foreign": len(foreign.intersection(words)) / len(words) if words else 0,
        "hint_in_label": min(len(own & hints), 2) / 2,
        "referent_in_label": sum(present) / len(present) if present else 0,
        "referent_in_other_row": bool(own)
        and any(not here and _stands_in(passage, name) for here, name in zip(present, key.referents, strict=False)),
        "entity_in_label": bool(entities) and entities.isdisjoint(missing),
        "entity_absent": bool(absent),
        "other_entity": bool(absent) and _names_another(key, f"{label.name} {label.row}"),
        "other_row": label.tabular
        and not passage.said
        and bool(row)
        and row.isdisjoint(terms | hints)
        and passage.text.count("\n", 0, NEARBY) > 4,
        "foreign_cell": label.tabular
        and bool(name)
        and name.isdisjoint(terms | hints)
        and not any(present)
        and entities.isdisjoint(own)
        and len(row) > 2,
        "conflict": bool(conflicts),
        "other_period": any(map(is_year, conflicts)),
        "other_statistic": terms.isdisjoint(_STATISTICS)
        and not (own if label.tabular else name).isdisjoint(_STATISTICS - hints),
        "other_figure": any(term.isdigit() and len(term) < 4 for term in missing)
        and any(term.isdigit() and len(term) < 4 for term in own - terms - hints if term in name or len(row) < 4),
        "statistic_swapped": bool(wanted)
        and wanted.isdisjoint(own | context)
        and not (name or row).isdisjoint(_STATISTICS - terms - hints),
        "other_column": label.tabular
        and bool(foreign)
        and name.isdisjoint(terms)
        and not missing.isdisjoint(read(sighting.line.column_names()) - entities - key.aggregates),
        "negation_differs": ("not" in own) != ("not" in terms) and _negates(key, f"{label.name} {label.row}"),
        "unlabelled": not own,
        "expression_fits": len(terms & expression) / size,
        "expression_conflicts": bool(expression and key.conflicts(expression)),
        "code_conflicts": bool(code and not conflicts and key.conflicts(code | own)),
        "said": passage.said,
        "dump": passage.is_dump,
        "length": math.log10(max(len(passage.text), 60) / 60),
    }


def weigh_against_rivals(run: Run, key: Key, sighting: Sighting, model: str, features: Features) -> Candidate:
    """Weigh a sighting and, unless it is lost already, let the other values of its passage speak against it."""
    odds, label = log_odds(model, features), sighting.label
    fit = key.fit(label)
    if odds < LOST or fit.own == key.terms:
        return Candidate(sighting, model, features, odds)
    missing = key.terms - fit.own - fit.shared
    against: Features = {"term_elsewhere": 0 if features["unlabelled"] else _elsewhere(run, key, sighting, missing)}
    rival = rival_of(run, key, sighting, fit, numeric=model == "number")
    if rival is not None:
        other, rival_fit = rival.label, key.fit(rival.label)
        beaten = rival_fit.beats(fit)
        # Two values in one row or under one name have labels that differ in a single respect.
        sibling = (
            other.name == label.name
            or rival.line is sighting.line
            or (other.row, other.context) == (label.row, label.context)
        )
        against |= {
            "rival": 1,
            "rival_beats": beaten,
            "rival_alike": beaten and _are_alike(sighting.written, rival.written),
            "rival_sibling": sibling,
            "rival_in_table": beaten and sibling and label.tabular,
            "rival_has_entity": not key.subjects.isdisjoint((rival_fit.own - fit.own) | (rival_fit.shared & missing)),
            "rival_is_the_row": label.tabular
            and other.name == label.name
            and not key.subjects.isdisjoint(rival_fit.own & missing),
            "entity_is_rivals": bool(features["entity_absent"])
            and not key.entities.isdisjoint((rival_fit.own | rival_fit.shared) & missing),
            "rival_gain": max(rival_fit.score - fit.score, 0),
            "rival_in_same_clause": rival.line is sighting.line
            and not label.tabular
            and not _BREAK.search(
                sighting.passage.text, min(rival.end, sighting.end), max(rival.start, sighting.start)
            ),
            "rival_beyond_code": beaten and sibling and sighting.passage.code_terms.isdisjoint(rival_fit.own),
            "rival_fits_whole_key": beaten and rival_fit.score > 0.74,
        }
    features = features | against
    return Candidate(sighting, model, features, log_odds(model, features), rival)


def in_company(company: Company, start: int, end: int, own: float | None = None) -> bool:
    """Whether another milestone's number stands between two offsets into the run."""
    return any(value != own for _, value in company[bisect_left(company, (start,)) : bisect_left(company, (end,))])


def _elsewhere(run: Run, key: Key, sighting: Sighting, missing: Terms) -> float:
    """The share of the key that a label lacks, though it stands somewhere else in the passage."""
    passage = sighting.passage
    low, high = (
        passage.offset + max(sighting.start - NEARBY, 0),
        passage.offset + min(sighting.end + NEARBY, len(passage.text)),
    )
    found = {
        term for needle, term in key.needles.items() if term in missing and run.folded.find(needle, low, high) >= 0
    }
    return len(found) / len(key.terms)


def _are_alike(a: str, b: str) -> bool:
    """Whether two values are written alike, as two values of one quantity are."""
    (whole_a, _, part_a), (whole_b, _, part_b) = a.partition("."), b.partition(".")
    return abs(len(whole_a) - len(whole_b)) <= 1 and bool(part_a) == bool(part_b)


def _negates(key: Key, label: str) -> bool:
    """Whether a word that the key and the label share is negated in one of them."""
    read = key.vocabulary.terms
    negated = [read(word) for word in _NEGATED.findall(f"{key.text} | {label}".lower())]
    return any(word and word <= key.terms & read(label) for word in negated)


def _stands_in(passage: Passage, name: str) -> bool:
    """Whether a listing has a row for a name. A script that was told the name prints nothing but its figures."""
    return (
        len(name) > 2
        and name in passage.text[:20_000]
        and name not in passage.code
        and passage.text.count("\n", 0, NEARBY) > 1
    )


def _names_another(key: Key, label: str) -> bool:
    known = key.terms | key.hints
    return any(
        term not in known and (word > "\u4e00" or (word[0].isupper() and term not in SPELLINGS))
        for token in tokens(label)
        for word, term in token_words(token)
    )
