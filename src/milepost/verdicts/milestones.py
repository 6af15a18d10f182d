"""From findings to verdicts: direct credit, then inference, each with its reason."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from milepost.result import Answer, Verdict
from milepost.settings import Settings
from milepost.task import Task
from milepost.trajectory import Trajectory
from milepost.verdicts.features.context import shown_features
from milepost.verdicts.features.inference import witnesses
from milepost.verdicts.findings import Findings
from milepost.verdicts.model import chance, log_odds
from milepost.verdicts.reasons import why_missed, why_shown

SETTLED = 0.9
"""The confidence from which a verdict is settled."""
ANSWERED = 0.99
"""The confidence of a milestone that is the gold answer, in a run that gave that answer."""


def judge_milestones(
    trajectory: Trajectory, task: Task, answer: Answer, settings: Settings
) -> tuple[list[Verdict], Sequence[Collection[int]]]:
    """A verdict for each milestone, and each milestone's inputs by index."""
    if not task.milestones:
        return [], []
    findings = Findings(trajectory, task, answer, settings.tolerance)
    shown = shown_chances(findings)
    return [_verdict(findings, shown, index) for index in range(len(shown))], findings.needs


def shown_chances(findings: Findings) -> list[float]:
    """For each milestone, the chance that the run shows it."""
    return [
        chance(log_odds("shown", shown_features(findings, index))) if finding.best else 0.0
        for index, finding in enumerate(findings.each)
    ]


def _verdict(findings: Findings, shown: Sequence[float], index: int) -> Verdict:
    milestone, finding, answer = findings.task.milestones[index], findings.each[index], findings.answer
    last_step = findings.search.run.last_step
    vouching = list(witnesses(findings, shown, index)) if shown[index] < 0.99 else []
    grounded = bool(vouching)
    strongest = max((w.odds for w in vouching), default=0)
    inferred = chance(strongest) if vouching else 0.02
    credible = [w.index for w in vouching if w.index is not None and w.odds >= min(strongest, 0)]
    witness = min(credible, key=lambda j: findings.each[j].first.sighting.passage.step, default=None)
    total = shown[index] + (1 - shown[index]) * inferred
    answered = index == findings.answer_index and answer.score == 1 and last_step > 0
    if answered:
        total = max(total, ANSWERED if answer.settled else 0.7)
    achieved = total >= 0.5 and (answered or finding.first is not None or bool(grounded)) and last_step > 0
    confidence = round(max(total if achieved else 1 - total, 0.5), 3)
    verdict = Verdict(
        key=milestone.key,
        expected=milestone.value,
        achieved=achieved,
        settled=confidence >= SETTLED,
        confidence=confidence,
    )
    if not achieved:
        reason, place, got = why_missed(findings, index)
        return replace(verdict, reason=reason, evidence=place, got=got)
    if finding.first and (shown[index] >= min(0.5, inferred / 2) or not (grounded or answered)):
        sighting = finding.first.sighting
        return replace(
            verdict,
            evidence_type="direct",
            first_step=sighting.passage.step,
            reason=why_shown(finding.first),
            evidence=sighting.cite(),
        )
    if answered and answer.evidence:
        return replace(
            verdict,
            evidence_type="direct",
            first_step=answer.evidence.step,
            reason="given as the answer",
            evidence=answer.evidence,
        )
    if witness is not None and (source := findings.each[witness].first):
        reason = f"not shown, but needed for {findings.task.milestones[witness].key}, which was achieved"
        return replace(
            verdict,
            evidence_type="inferred",
            first_step=source.sighting.passage.step,
            reason=reason,
            evidence=source.sighting.cite(),
        )
    return replace(
        verdict,
        evidence_type="final_answer",
        first_step=last_step,
        reason="not shown, but needed for the answer, which is right",
        evidence=answer.evidence,
    )
