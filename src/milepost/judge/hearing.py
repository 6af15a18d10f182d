"""One run before a judge: what is asked, and how the reply joins the offline verdicts."""

from msgspec.structs import replace

from milepost.judge.prompt import build_request
from milepost.judge.reply import Ruling, read_reply
from milepost.judge.request import BUDGET, JudgeMode
from milepost.settings import Settings
from milepost.task import Task
from milepost.trajectory import Trajectory
from milepost.verdicts import Outcome, decide, score_answer
from milepost.verdicts.findings import Findings


class Hearing:
    def __init__(
        self, trajectory: Trajectory, task: Task, settings: Settings, mode: JudgeMode = "doubtful", budget: int = BUDGET
    ) -> None:
        self.trajectory, self.task, self.settings = trajectory, task, settings
        self.answer = answer = score_answer(trajectory, task, settings)
        """As scored offline."""
        self._findings = findings = Findings(trajectory, task, answer, settings.tolerance)
        self._offline = decide(findings)
        verdicts, everything = self._offline.verdicts, mode == "all"
        # A run that failed, or has no text, gives a judge nothing to read.
        readable = trajectory.error is None and bool(findings.run.passages)
        self._asked = [i for i, verdict in enumerate(verdicts) if readable and (everything or not verdict.settled)]
        self._asks_answer = readable and answer.evidence is not None and (everything or not answer.settled)
        self.request = (
            build_request(findings, verdicts, self._asked, mode, budget, answer=self._asks_answer)
            if self._asked or self._asks_answer
            else None
        )
        """None where nothing is in doubt."""

    def read(self, reply: str) -> Ruling:
        """Check a reply to `request`. Raises `BadReply`."""
        asked = [self.task.milestones[index] for index in self._asked]
        return read_reply(reply, self.trajectory, asked, answer=self._asks_answer)

    def outcome(self, ruling: Ruling | None) -> Outcome:
        """The verdicts with the judge's in place, and inference run again on them."""
        if ruling is None:
            return self._offline
        findings = self._findings
        if ruling.answer is not None:
            answer = replace(ruling.answer, given=self.answer.given, evidence=self.answer.evidence)
            findings = Findings(self.trajectory, self.task, answer, self.settings.tolerance)
        return decide(findings, {index: ruling.verdicts[self.task.milestones[index].key] for index in self._asked})
