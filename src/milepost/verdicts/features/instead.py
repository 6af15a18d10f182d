"""What speaks for another value being the agent's own for a milestone, and not some other quantity."""

import math

from milepost.evidence.code import printed_by
from milepost.evidence.keys import Key
from milepost.evidence.numbers import Amount
from milepost.evidence.passages import Run
from milepost.evidence.sighting import Sighting
from milepost.language.numbers import Number
from milepost.language.words import is_year
from milepost.verdicts.candidate import Candidate, weigh


def weigh_other(
    run: Run,
    key: Key,
    sighting: Sighting,
    amount: Amount | None,
    *,
    is_rival: bool,
    is_answer: bool,
    is_leader: bool = False,
) -> Candidate:
    passage, label, read = sighting.passage, sighting.label, key.vocabulary.terms
    fit, size = key.fit(label), max(len(key.terms), 1)
    name, own = read(label.name), read(label.name) | read(label.row)
    code = read(passage.code)
    expression = frozenset() if name else read(printed_by(sighting))
    words = {term for term in name if not term.isdigit()}
    number = sighting.line.number_at(sighting.start) if amount else None
    features = {
        "fit": fit.score,
        "fits_whole_key": fit.score == 1,
        "name_fits": not name.isdisjoint(key.terms - key.entities),
        "name_is_foreign": len(words - key.terms - key.hints) / len(words) if words else 0,
        "covered": len(key.terms & (own | fit.shared | code)) / size,
        "expression_fits": len(key.terms & expression) / size,
        "hint_in_label": min(len(own & key.hints), 2) / 2,
        "entity_absent": not key.entities <= own | fit.shared | code,
        "conflict": bool(key.conflicts(own)),
        "other_row": label.tabular
        and read(label.row).isdisjoint(key.terms | key.hints)
        and passage.text.count("\n", 0, 2000) > 3,
        "unlabelled": not own,
        "is_rival": is_rival,
        "is_leader": is_leader,
        "is_name": amount is None,
        "said": passage.said,
        "answer_for_answer": is_answer
        and bool(run.passages)
        and run.passages[-1].said
        and _is_given(sighting.written, run.passages[-1].text),
        "length": math.log10(max(len(passage.text), 60) / 60),
        "distance": min(math.log2(factor(amount, number)), 3) if amount and number else 0,
        "close": bool(amount and number and factor(amount, number) < 1.25),
        "other_form": bool(amount and number) and _other_form(amount, number),
        "year": amount is not None and is_year(sighting.written),
        "typed_in_code": amount is not None and sighting.written in passage.code,
    }
    return weigh(sighting, "instead", {name: float(value) for name, value in features.items()})


def factor(amount: Amount, number: Number) -> float:
    """How many times off a number is, in the unit that suits it best."""
    if not amount.value or not number.value or not math.isfinite(number.value):
        return 2.0
    wanted, gap = amount.key.scale or 0, math.log10(abs(amount.value)) - math.log10(abs(number.value))
    return 10 ** min(min(abs(gap - power) for power in (0, (number.scale or 0) - wanted)), 9)


def _other_form(amount: Amount | None, number: Number | None) -> bool:
    """A fraction for a count, or a count for a fraction."""
    assert amount is not None and number is not None
    if isinstance(amount.value, int):
        return amount.value < 10_000 and (
            not float(number.value).is_integer() or (number.scale == -2) != (amount.key.scale == -2)
        )
    return not number.decimals and abs(amount.value) < 1000


def _is_given(written: str, closing: str) -> bool:
    return written[:3] in closing[:80] or f"**{written[:3]}" in closing
