"""What speaks for another value being the agent's own for a milestone, and not some other quantity."""

import math

from milepost.evidence.amounts import Amount
from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key
from milepost.evidence.run import Run
from milepost.evidence.sighting import Sighting
from milepost.language.numbers import Number
from milepost.language.words import is_year
from milepost.verdicts.candidate import Candidate, weigh


def weigh_other(
    run: Run, key: Key, sighting: Sighting, amount: Amount | None, origin: str, *, is_answer: bool
) -> Candidate:
    """`origin` says how the value was found: labelled, rival, leader (of a ranking) or nearest (of the bare results)."""
    passage, label, read, number = sighting.passage, sighting.label, key.vocabulary.terms, sighting.number
    fit, size, code = key.fit(label), len(key.terms) or 1, passage.code_terms
    name, row = read(label.name), read(label.row)
    own, words = name | row, [term for term in name if not term.isdigit()]
    expression = frozenset() if name or label.tabular else read(printed_by(sighting))
    closing = run.passages[-1]
    given = closing.said and (sighting.written[:3] in closing.text[:80] or f"**{sighting.written[:3]}" in closing.text)
    features = {
        origin: 1.0,
        "fit": fit.score,
        "fits_whole_key": fit.score == 1,
        "name_fits": not name.isdisjoint(key.terms - key.entities),
        "name_is_foreign": len((name - key.terms - key.hints).intersection(words)) / len(words) if words else 0,
        "covered": len(key.terms & (own | fit.shared | code)) / size,
        "expression_fits": len(key.terms & expression) / size,
        "entity_absent": not key.entities <= own | fit.shared | code,
        "conflict": bool(key.conflicts(own)),
        "other_row": label.tabular and row.isdisjoint(key.terms | key.hints) and passage.text.count("\n", 0, 2000) > 3,
        "unlabelled": not own,
        "marker": label.marker,
        "said": passage.said,
        "answer_for_answer": is_answer and given,
        "answer_for_other": not is_answer and given,
        "length": math.log10(max(len(passage.text), 60) / 60),
    }
    if amount is None or number is None:
        features["is_name"] = 1
    else:
        off = factor(amount, number)
        features |= {
            "distance": min(math.log2(off), 3),
            "close": off < 1.25,
            "other_form": _other_form(amount, number),
            "year": is_year(sighting.written),
            "typed_in_code": sighting.written in passage.code,
        }
    return weigh(sighting, "instead", features)


def factor(amount: Amount, number: Number) -> float:
    """How many times off a number is, in the unit that suits it best."""
    ratio = abs(number.value / amount.value) if amount.value else 2.0
    converted = ratio * 10.0 ** ((number.scale or 0) - (amount.key.scale or 0))
    return min(max(ratio, 1 / ratio), max(converted, 1 / converted)) if ratio and converted else 2.0


def _other_form(amount: Amount, number: Number) -> bool:
    """A fraction for a count, or a count for a fraction."""
    if amount.is_whole:
        return amount.value < 10_000 and (bool(number.value % 1) or (number.scale == -2) != (amount.key.scale == -2))
    return not number.decimals and abs(amount.value) < 1000
