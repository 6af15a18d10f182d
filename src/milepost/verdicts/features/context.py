"""What the rest of the run says of a milestone: its inputs, what was computed from it, and the answer."""

from milepost.verdicts.findings import Findings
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
        "other_value": own.doubt,
        "rules_skipped": loose * findings.skipped(index),
        "inputs_wrong": loose * max((f.doubt * (1 - f.chance) for f in inputs), default=0),
        "inputs_wrong_near_miss": own.best.features.get("near_miss", 0)
        * max((f.doubt * (1 - f.chance) for f in inputs), default=0),
        "referent_missed": loose
        * (1 - own.best.features.get("referent_in_label", 0))
        * max([1 - each[i].chance for i in findings.gold.referents[index]], default=0),
        "winner_missed": loose
        * max(
            [
                1 - each[i].chance
                for i in findings.upstream[index]
                if findings.gold.keys[i].selects and isinstance(findings.task.milestones[i].value, str)
            ],
            default=0,
        ),
        "truth_after_miss": own.best.model == "truth"
        and any(each[i].chance < 0.5 and findings.is_answer_part(i) for i in range(index)),
        "figure_shown": not numeric
        and max(
            [each[j].chance for j, referents in enumerate(findings.gold.referents) if index in referents], default=0
        ),
        "figure_wrong": not numeric
        and max(
            [
                each[j].doubt * (1 - each[j].chance)
                for j, referents in enumerate(findings.gold.referents)
                if index in referents
            ],
            default=0,
        ),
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
