"""What the rest of the run says of a milestone: its inputs, what was computed from it, and the answer."""

from collections.abc import Sequence

from milepost.language.names import truth_of
from milepost.language.numbers import decimals_of
from milepost.verdicts.dependencies import are_twins
from milepost.verdicts.findings import Findings
from milepost.verdicts.gold import is_number, leaves
from milepost.verdicts.instead import CLEAR
from milepost.verdicts.model import Features

ODDS_CAP = 6.0


def shown_features(findings: Findings, index: int) -> Features:
    """For a milestone that has a candidate: does the run around it bear the candidate out?"""
    own, each = findings.each[index], findings.each
    assert own.best is not None
    odds = max(min(own.best.odds, ODDS_CAP), -ODDS_CAP)
    inputs = [each[i] for i in findings.upstream[index]]
    outputs = [each[j] for j, sources in enumerate(findings.upstream) if index in sources]
    others = [finding for i, finding in enumerate(each) if i != index]
    numeric = own.best.model == "number"
    loose = not numeric or not own.best.features["four_digits"]
    passage = own.best.sighting.passage
    return {
        "odds": odds,
        "other_value": own.doubt if own.doubt > own.best.features.get("fit", 0) else 0,
        "inputs_wrong": loose * max((f.doubt * (1 - f.chance) for f in inputs), default=0),
        "inputs_wrong_near_miss": own.best.features.get("near_miss", 0)
        * max((f.doubt * (1 - f.chance) for f in inputs), default=0),
        "outputs_shown": loose * max((f.chance for f in outputs), default=0),
        "others_shown": loose * (sum(f.chance for f in others) / len(others) - 0.4) if others else 0,
        "neighbours_in_passage": loose
        * min(sum(f.chance for f in others if f.best and f.best.sighting.passage is passage), 2),
        "answer_part": findings.is_answer_part(index)
        and passage.said
        and passage.step == findings.search.run.last_step,
        "answer_right": findings.answer.score == 1,
        "answered_otherwise": index == findings.answer_index and findings.answer.score == 0,
    }


def inferred_features(findings: Findings, shown: Sequence[float], index: int) -> tuple[Features, int | None]:
    """For a milestone that is not shown: was it used on the way to one that is? Also gives the earliest such one."""
    own, gold, task = findings.each[index], findings.gold, findings.task
    key, value, place = gold.keys[index], task.milestones[index].value, gold.places[index]
    support: Features = dict.fromkeys(
        (
            "operand",
            "feeds_number",
            "feeds_short_number",
            "feeds_name",
            "feeds_next",
            "chose_winner",
            "owns_figure",
            "feeds_truth",
        ),
        0.0,
    )
    witnesses = []
    for j, finding in enumerate(findings.each):
        if j == index or shown[j] < 0.5 or finding.best is None or finding.first is None:
            continue
        link, features, other = findings.upstream[j].get(index), finding.best.features, task.milestones[j].value
        named = finding.best.model in ("name", "group") and not features.get("digits")
        copied = finding.first.sighting.passage.is_dump or (link == "flow" and are_twins(key, gold.keys[j]))
        kinds = []
        if link and truth_of(other) is not None:
            kinds.append("feeds_truth")
        elif link and link != "flow" and (link == "stated" or not copied):
            kinds.append("operand")
        elif link and not copied:
            kinds.append(
                "feeds_name" if named else "feeds_number" if features.get("digits", 0) >= 2 else "feeds_short_number"
            )
            if place is not None and (gold.places[j] or 0) - place <= 1:
                kinds.append("feeds_next")
        if named and is_number(value) and gold.keys[j].selects and gold.places[j] == place and not copied:
            kinds.append("chose_winner")
        if gold.keys[j].subject == str(value) and not copied:
            kinds.append("owns_figure")
        for kind in kinds:
            support[kind] = max(support[kind], shown[j])
        if kinds and kinds != ["feeds_truth"]:
            witnesses.append((kinds[0] not in ("operand", "feeds_number"), finding.first.sighting.passage.step, j))
    supported = bool(witnesses)
    right = findings.answer.score == 1 and _leads_to_answer(findings, index)
    inputs = findings.upstream[index]
    wrong = [(1 - shown[j]) * f.doubt for j, f in enumerate(findings.each)]
    outputs = [j for j, sources in enumerate(findings.needs) if index in sources]
    features = support | {
        "supported": supported,
        "answer_proves": right and not _could_be_luck(task.answer),
        "answer_may_be_luck": right and _could_be_luck(task.answer),
        "other_value": own.doubt,
        "other_value_clear": own.doubt >= CLEAR,
        "inputs_wrong": max((wrong[i] for i in inputs), default=0),
        "outputs_wrong": max((wrong[j] for j in outputs), default=0),
        "others_shown": (sum(shown) - shown[index]) / max(len(shown) - 1, 1),
        "truth_from_inputs": truth_of(value) is not None
        and bool(inputs)
        and all(shown[i] > 0.5 for i in findings.needs[index]),
        "is_count": supported and isinstance(value, int),
        "is_name": supported and not is_number(value),
        "glimpsed": own.chance,
    }
    return features, min(witnesses, key=lambda w: w[1:])[2] if witnesses else None


def _leads_to_answer(findings: Findings, index: int) -> bool:
    """Every milestone does, unless the task's own `needs` say otherwise."""
    answer = findings.answer_index
    if answer is None or answer == index or not findings.task.milestones[answer].needs:
        return True
    return index in findings.upstream[answer]


def _could_be_luck(answer: object) -> bool:
    """A yes or no, one name or one digit can be right after a wrong turn."""
    values = [leaf for _, leaf in leaves(answer)]
    numbers = [
        abs(float(leaf))
        for leaf in values
        if is_number(leaf) or (isinstance(leaf, str) and leaf.replace(".", "", 1).isdecimal())
    ]
    return len(values) < 3 and not any(number >= 10 or decimals_of(number) for number in numbers)
