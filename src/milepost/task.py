"""What should happen: a question, its gold answer and the milestones on the way."""

from typing import Any

from msgspec import Struct

Value = Any
"""A gold value: a number, string or boolean, or a list or dict of values."""


class Milestone(Struct, frozen=True):
    key: str
    value: Value
    tolerance: float | None = None
    """The relative error allowed; None takes the setting."""
    needs: tuple[str, ...] | None = None
    """The keys of the milestones that this one is computed from; None has them derived."""
    rubric: str | None = None
    """What the agent should do, in words, for a judge. Such a milestone has no value."""

    @property
    def expected(self) -> Value:
        return self.value if self.rubric is None else self.rubric


class Task(Struct, frozen=True, kw_only=True):
    id: str = ""
    question: str = ""
    guidelines: str = ""
    answer: Value = None
    """None where the task has no gold answer."""
    steps: tuple[str, ...] = ()
    """The gold solution in words."""
    gold_steps: int | None = None
    """How many steps the gold solution takes; None where the task does not say."""
    milestones: tuple[Milestone, ...] = ()
    metadata: dict[str, Any] = {}
