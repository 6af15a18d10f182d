"""What happened: one run of an agent, whatever format recorded it."""

from typing import Any

from msgspec import Struct


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: Any
    """Usually a dict; the raw text where the model wrote something that is not JSON."""

    @property
    def text(self) -> str:
        """The values of its arguments, a line each."""
        values = self.arguments.values() if isinstance(self.arguments, dict) else (self.arguments,)
        return "\n".join([value if isinstance(value, str) else str(value) for value in values])


class ToolResult(Struct, frozen=True):
    call_id: str
    """The `id` of the call that this answers; empty where the log does not say."""
    text: str
    is_error: bool = False


class Step(Struct, frozen=True):
    """One model call of the main agent, with the results of the tools that it called."""

    index: int
    """Counts from 1."""
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_results: tuple[ToolResult, ...] = ()
    error: str | None = None
    """Why the model call failed or was interrupted."""


class Trajectory(Struct, frozen=True, kw_only=True):
    id: str = ""
    format: str = ""
    steps: tuple[Step, ...] = ()
    prompts: tuple[str, ...] = ()
    """The user's messages. They can identify the task, and are never evidence."""
    model: str | None = None
    task_id: str | None = None
    outcome: float | None = None
    """The answer score that the harness recorded, in [0, 1]."""
    error: str | None = None
    """Why the harness or the provider ended the run. Such a run is unscored; one cut off at a limit has no error."""
    warnings: tuple[str, ...] = ()
