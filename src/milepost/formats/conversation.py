"""Turns messages into steps, and pairs each tool result with its call. Every format feeds one of these."""

from collections.abc import Sequence

from milepost.decoding import Unreadable, check_depth
from milepost.trajectory import Step, ToolCall, ToolResult, Trajectory

_Place = tuple[int, str]
"""A call: its step's position, and its id within that step."""


class Conversation:
    """Takes a run's messages in order."""

    def __init__(self) -> None:
        self._prompts: list[str] = []
        self._turns: list[tuple[str, tuple[ToolCall, ...], list[ToolResult], str | None]] = []
        self._by_id: dict[str, list[_Place]] = {}
        self._by_name: dict[str, list[_Place]] | None = None
        self._answered: set[_Place] = set()
        self._last_answer: dict[str, _Place] = {}
        self._strays = 0

    def user(self, text: str) -> None:
        self._prompts.append(text)

    def assistant(self, text: str, calls: Sequence[ToolCall] = (), error: str | None = None) -> None:
        """One model call. The calls' ids are as logged: they may be empty or repeat."""
        unique = tuple(calls) if not calls or (len(calls) == 1 and calls[0].id) else _with_unique_ids(calls)
        # Stacked so that the latest step's calls are answered first, and those of one step in order.
        for i in range(len(calls) - 1, -1, -1):
            check_depth(calls[i].arguments)
            self._by_id.setdefault(calls[i].id, []).append((len(self._turns), unique[i].id))
        self._by_name = None
        self._turns.append((_without_thinking(text), unique, [], error))

    def result(self, text: str, call_id: str = "", name: str = "", is_error: bool = False) -> None:
        """A tool's output. It goes to the step that made the call, or to the latest step if no call fits."""
        if not self._turns:
            self._strays += 1
            return
        waiting = self._by_id.get(call_id) if call_id else None
        place = self._answer(self._latest_calls(call_id, name) if waiting is None else waiting)
        if place is None:
            # A tool may report twice on one call.
            place = self._last_answer.get(call_id, (len(self._turns) - 1, ""))
        elif call_id:
            self._last_answer[call_id] = place
        self._turns[place[0]][2].append(ToolResult(place[1], text, is_error))

    def trajectory(
        self,
        *,
        id: str = "",
        model: str | None = None,
        task_id: str | None = None,
        outcome: float | None = None,
        error: str | None = None,
        warnings: Sequence[str] = (),
    ) -> Trajectory:
        if not self._turns and not self._prompts and error is None:
            raise Unreadable("no readable message from a user or an assistant")
        if self._strays:
            warnings = [*warnings, f"{self._strays} tool result(s) came before any step, and were left out"]
        steps = [
            Step(index, text, calls, tuple(results), failure)
            for index, (text, calls, results, failure) in enumerate(self._turns, 1)
        ]
        return Trajectory(
            id=id,
            steps=tuple(steps),
            prompts=tuple(self._prompts),
            model=model,
            task_id=task_id,
            outcome=outcome,
            error=error,
            warnings=tuple(warnings),
        )

    def _answer(self, waiting: list[_Place] | None) -> _Place | None:
        while waiting:
            place = waiting.pop()
            if place not in self._answered:
                self._answered.add(place)
                return place
        return None

    def _latest_calls(self, call_id: str, name: str) -> list[_Place] | None:
        """The calls that a result may answer when ids do not tell: the latest step's, of that tool if it names one."""
        step = len(self._turns) - 1
        unnamed = self._by_id.get("")
        if call_id and not (unnamed and unnamed[-1][0] == step):
            return None  # The calls have ids, and this is none of them.
        if self._by_name is None:
            self._by_name = {}
            for call in reversed(self._turns[step][1]):
                for key in {"", call.name}:
                    self._by_name.setdefault(key, []).append((step, call.id))
        return self._by_name.get(name)


def _with_unique_ids(calls: Sequence[ToolCall]) -> tuple[ToolCall, ...]:
    logged = {call.id for call in calls}
    if len(logged) == len(calls) and "" not in logged:
        return tuple(calls)
    return tuple(
        ToolCall(f"{call.id or 'call'}#{number}", call.name, call.arguments) for number, call in enumerate(calls, 1)
    )


def _without_thinking(text: str) -> str:
    """Open-weight models think in the message itself, between tags at its start."""
    if not text.startswith(("<think>", "\n<think>")):
        return text
    return text.partition("</think>")[2].lstrip()
