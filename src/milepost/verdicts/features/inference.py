"""What speaks for a milestone that is not shown: something that was computed from it is right."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from milepost.language.names import truth_of
from milepost.language.numbers import decimals_of, whole_number
from milepost.verdicts.dependencies import are_parallel, are_twins
from milepost.verdicts.findings import Findings
from milepost.verdicts.gold import is_number, leaves
from milepost.verdicts.model import Features, log_odds


class Witness(Struct, frozen=True):
    """An achieved milestone, or with no index the right answer, that may vouch for an unshown milestone."""

    index: int | None
    features: Features
    odds: float


def witnesses(findings: Findings, shown: Sequence[float], index: int) -> Iterator[Witness]:
    """`shown` holds each milestone's chance of being shown."""
    vouchers = [j for j, chance in enumerate(shown) if chance >= 0.5 and j != index and _may_vouch(findings, index, j)]
    right = findings.answer.score == 1 and _leads_to_answer(findings, index)
    if not vouchers and not right:
        return
    own = _own_features(findings, shown, index) | {"witnesses": min(len(vouchers), 4) / 4}
    for j in vouchers:
        features = own | _pair_features(findings, shown, index, j)
        yield Witness(j, features, log_odds("inferred", features))
    if right:
        features = own | {"answer_may_be_luck" if _could_be_luck(findings.task.answer) else "answer_proves": 1.0}
        yield Witness(None, features, log_odds("inferred", features))


def _may_vouch(findings: Findings, i: int, j: int) -> bool:
    """A dependent may; so may a milestone of the same gold step, as a winner and its figure imply each other."""
    milestones, places = findings.task.milestones, findings.gold.places
    if truth_of(milestones[j].value) is not None:
        return False  # A yes or no is right half of the time.
    if i in findings.upstream[j]:
        return True
    if any(milestone.needs is not None for milestone in milestones) or places[i] is None:
        return False
    keys = findings.gold.keys
    same_step = places[i] == places[j] or j in findings.gold.referents[i]
    return same_step and not are_parallel(keys[i], keys[j])


def _own_features(findings: Findings, shown: Sequence[float], index: int) -> Features:
    value, own, key = findings.task.milestones[index].value, findings.each[index], findings.gold.keys[index]
    wrong = [(1 - shown[j]) * finding.doubt for j, finding in enumerate(findings.each)]
    passages = findings.search.run.passages
    return {
        "other_value": own.doubt,
        "other_value_clear": own.doubt >= 0.6,
        "inputs_wrong": max((wrong[i] for i in findings.upstream[index]), default=0),
        "rules_skipped": findings.skipped(index),
        "rules_added": findings.adds_rules,
        "few_steps": findings.search.run.last_step <= 4,
        "statistic_skipped": bool(key.conflicts(findings.search.run.code_terms)),
        "is_count": isinstance(value, int) and not key.identifies(value),
        "is_name": isinstance(value, str) or key.identifies(value),
        "is_group": isinstance(value, list | dict),
        "referent_wrong": max([wrong[i] for i in findings.gold.referents[index]], default=0),
        "is_first": index == 0,
        "listed_lower": own.best is not None
        and bool(own.best.features.get("selection_in_listing"))
        and not own.best.features["dump"],
        "cut_off": not passages or not passages[-1].said,
        "answer_right": findings.answer.score == 1,
    }


def _pair_features(findings: Findings, shown: Sequence[float], i: int, j: int) -> Features:
    gold, each, milestones = findings.gold, findings.each, findings.task.milestones
    key, other, best = gold.keys[i], gold.keys[j], each[j].first
    assert best is not None
    link, passage = findings.upstream[j].get(i), best.sighting.passage
    named = best.model != "number" and not best.features.get("digits")
    figure = is_number(milestones[i].value) and not key.identifies(milestones[i].value)
    steps = (gold.places[j] or 0) - (gold.places[i] or 0)
    together = steps == 0 or j in gold.referents[i][:1] or i in gold.referents[j][:1]
    wrong = [(1 - shown[k]) * finding.doubt for k, finding in enumerate(each)]
    exact = link in ("stated", "arithmetic")
    later = range(max(i, j) + 1, len(each))
    return {
        "operand": exact,
        "flows": link == "flow",
        "same_step": steps == 0 and not exact,
        "steps_apart": 0 if exact else min(steps, 4) / 4,
        "twins": not exact and are_twins(key, other),
        "keys_overlap": len(key.terms & other.terms) / max(min(len(key.terms), len(other.terms)), 1),
        "witness_doubted": 1 - shown[j],
        "witness_precise": min(best.features.get("digits", 0), 3) / 3,
        "witness_near_miss": best.features.get("near_miss", 0),
        "witness_is_name": named,
        "witness_is_count": isinstance(milestones[j].value, int) and not named,
        "witness_is_raw": passage.is_dump,
        "witness_is_bare": len(passage.text) < 250,
        "witness_is_last": not later and findings.answer.score != 1,
        "chose_winner": named and figure and together and other.selects,
        "owns_figure": not named and not figure and together,
        "adjacent": named and figure and i - j in (1, -1),
        "criterion": named and figure and together and len(key.terms & gold.terms_up_to(j)) / (len(key.terms) or 1),
        "listed_after": i > j and not (named and figure),
        "witness_figure_wrong": named
        and max(
            [
                wrong[k]
                for k in range(len(each))
                if j in gold.referents[k][:1] and gold.places[k] == gold.places[j] or k == j + 1
            ],
            default=0,
        ),
        "misread_later": max([findings.misread(k) for k in later], default=0) > findings.misread(max(i, j)),
        "misread_before_witness": named * findings.misread(j),
        "witness_step_is_last_tool": passage.step == findings.search.run.last_step - 1,
        "both_counts": isinstance(milestones[i].value, int)
        and isinstance(milestones[j].value, int)
        and figure
        and not named
        and milestones[j].value < milestones[i].value,
        "sum_of_parts": "total" in key.terms and not exact,
        "within_it": i in gold.referents[j],
        "its_figure": j in gold.referents[i],
        "ranked_by_it": named and figure and len(key.terms & other.terms) >= 2,
        "rate_of_count": isinstance(milestones[i].value, int)
        and not other.terms.isdisjoint({"rate", "share", "mean", "ratio"}),
        "code_has_key": len(key.terms & passage.code_terms) / max(len(key.terms), 1),
        "wrong_between": max((wrong[k] for k in range(i + 1, j)), default=0),
        "wrong_later": max((wrong[k] for k in later), default=0),
        "precise_later": max(
            (shown[k] for k in later if (b := each[k].best) and b.features.get("three_digits")), default=0
        ),
    }


def _leads_to_answer(findings: Findings, index: int) -> bool:
    """Every milestone does, unless the task's own `needs` say otherwise."""
    answer = findings.answer_index
    if answer is None or answer == index or not findings.task.milestones[answer].needs:
        return True
    return index in findings.upstream[answer]


def _could_be_luck(answer: object) -> bool:
    """A yes or no, a name or a single digit can be right after a wrong turn."""
    values = [leaf for _, leaf in leaves(answer)]
    numbers = [leaf if is_number(leaf) else found.value for leaf in values if (found := whole_number(str(leaf)))]
    return not any((abs(number) >= 10 and not 1900 < number < 2100) or decimals_of(number) for number in numbers)
