"""Chat Completions messages: a bare list of them, or objects that each hold one run's list."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from milepost.decoding import UNTYPED, Unreadable, convert
from milepost.formats.conversation import Conversation
from milepost.formats.fields import arguments_of, json_text, outcome_of
from milepost.formats.log import Log
from milepost.trajectory import ToolCall, Trajectory

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_BODIES = frozenset({"content", "tool_calls", "function_call"})
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_SILENT_PARTS = (
    *("thinking", "redacted_thinking", "reasoning"),
    *("image", "image_url", "input_image", "audio", "input_audio", "video", "video_url", "file", "document"),
)


class _Function(Struct):
    name: str | None = None
    arguments: Any = None
    input: str | None = None
    """A custom tool's free text."""


class _Call(_Function):
    """Its name and arguments are under `function` or `custom`, or in the call itself."""

    id: str | int | None = None
    function: _Function | None = None
    custom: _Function | None = None


class _Message(Struct):
    role: str
    content: Any = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    function_call: _Call | None = None
    tool_call_id: str | int | None = None
    name: str | None = None
    parts: Any = None
    # tau2-bench: a result answers by `id`, and the simulated user has tools too.
    id: str | int | None = None
    requestor: str | None = None
    error: Any = None


class _Choice(Struct):
    message: dict[str, Any]
    finish_reason: str | None = None


class _Response(Struct):
    choices: list[_Choice] = []
    model: str | None = None
    error: Any = None


class _Run(Struct):
    messages: list[Any] | None = None
    traj: list[Any] | None = None
    """tau-bench's name for the messages."""
    response: _Response | str | None = None
    id: str | int | None = None
    task_id: str | int | None = None
    model: Any = None
    reward: Any = None
    error: Any = None


def recognises(record: object) -> bool:
    messages = record.get("messages") or record.get("traj") if isinstance(record, dict) else record
    return _is_message(messages[0] if messages and isinstance(messages, list) else record)


def _is_message(record: object) -> bool:
    return isinstance(record, dict) and record.get("role") in _ROLES and not _BODIES.isdisjoint(record)


def read(log: Log) -> Iterator[Trajectory]:
    sample = next((record for _, record in log.records(UNTYPED) if recognises(record)), None)
    records = log.records(UNTYPED)
    if sample is None or _is_message(sample):
        yield _conversation(records).trajectory(warnings=log.warnings)
        return
    # Each run is held back until the next is seen: only then is it known whether it is alone, or the last.
    held = next(records)
    number = 1
    for following in records:
        yield _run_or_fault(*held, number, [])
        held, number = following, number + 1
    yield _run_or_fault(*held, number, log.warnings) if number > 1 else _run(held[1], "", log.warnings)


def _run_or_fault(line: int | None, record: Any, number: int, warnings: list[str]) -> Trajectory:
    """One run of many. If it is damaged it is unscored, and the others are still read."""
    try:
        return _run(record, str(number), warnings)
    except Unreadable as fault:
        return Trajectory(id=str(number), error=f"line {line}: {fault}" if line else f"run {number}: {fault}")


def _run(record: Any, default_id: str, warnings: list[str]) -> Trajectory:
    if isinstance(record, Unreadable):
        raise record
    run = _Run(record) if isinstance(record, list) else convert(record, _Run)
    messages = run.messages or run.traj or []
    model = run.model if isinstance(run.model, str) else None
    error: Any = run.error if isinstance(run.error, str | dict) else None
    reply: dict[str, Any] | None = None
    if isinstance(run.response, _Response):
        model, error = model or run.response.model, error or run.response.error
        if run.response.choices:
            reply = run.response.choices[0].message
            error = error or run.response.choices[0].finish_reason == "error"
        elif not error:
            raise _foreign("a `response` without `choices`")
    elif run.response:
        reply = {"content": run.response}
    if reply is not None and not _ends_with(messages, reply):
        messages = [*messages, {"role": "assistant", **reply}]
    outcome, doubts = (None, []) if run.reward is None else outcome_of(run.reward, "`reward`")
    return _conversation((None, message) for message in messages).trajectory(
        id=default_id if run.id is None else str(run.id),
        model=model,
        task_id=None if run.task_id is None else str(run.task_id),
        outcome=outcome,
        error=_ending(error) if error else None,
        warnings=warnings + doubts,
    )


def _ends_with(messages: list[Any], reply: dict[str, Any]) -> bool:
    """Whether the reply is in the list already, as it is where the log was written after the list had grown."""
    last = messages[-1] if messages and isinstance(messages[-1], dict) else {}
    return last.get("role") == "assistant" and last.get("content") == reply.get("content")


def _ending(error: Any) -> str:
    cause = error.get("message") if isinstance(error, dict) else error
    return f"the run ended on an error: {cause}" if isinstance(cause, str) else "the run ended on an error"


def _conversation(records: Iterable[tuple[int | None, Any]]) -> Conversation:
    conversation = Conversation()
    for number, (line, record) in enumerate(records, 1):
        if isinstance(record, Unreadable):
            raise record
        try:
            _add(convert(record, _Message), conversation)
        except Unreadable as fault:
            raise Unreadable(str(fault) if line else f"message {number}: {fault}", line) from None
    return conversation


def _add(message: _Message, conversation: Conversation) -> None:
    if message.role not in _ROLES:
        raise _foreign(f"the role {message.role!r}")
    if message.role in ("system", "developer"):
        return
    if message.parts and not message.content:
        raise _foreign("`parts`")
    if message.role == "assistant":
        calls = message.tool_calls or ([message.function_call] if message.function_call else [])
        conversation.assistant(_text(message.content) or message.refusal or "", [_call(call) for call in calls])
    elif message.role == "user":
        conversation.user(_text(message.content))
    elif message.requestor != "user":
        call_id = message.id if message.tool_call_id is None and message.requestor else message.tool_call_id
        conversation.result(_output(message.content), _id(call_id), message.name or "", bool(message.error))


def _call(call: _Call) -> ToolCall:
    function = call.function or call.custom or call
    if function.name is None:
        raise _foreign("a tool call without a `name`")
    arguments = arguments_of(function.arguments) if function.input is None else function.input
    return ToolCall(_id(call.id), function.name, arguments)


def _id(logged: str | int | None) -> str:
    return "" if logged is None else str(logged)


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, int | float):
        return json_text(content)
    texts = []
    for part in content if isinstance(content, list) else [content]:
        kind = part.get("type") if isinstance(part, dict) else None
        if isinstance(part, str):
            texts.append(part)
        elif kind in _TEXT_PARTS:
            texts.append(convert(part.get("text") or part.get("refusal") or "", str))
        elif kind not in _SILENT_PARTS:
            raise _foreign(f"a {kind!r} block" if isinstance(kind, str) else "content without a `type`")
    return "\n".join(texts)


def _output(content: Any) -> str:
    """A tool's output: text, text parts, or whatever data the tool returned."""
    if content is None or isinstance(content, str):
        return content or ""
    in_parts = isinstance(content, list) and content and all(map(_is_part, content))
    return _text(content) if in_parts else json_text(content)


def _is_part(item: Any) -> bool:
    kind = item.get("type") if isinstance(item, dict) else None
    if kind in _TEXT_PARTS:
        return "text" in item
    # A listing's {"type": "file", "size": 3} is data: a part has a payload.
    return kind in _SILENT_PARTS and not item.keys().isdisjoint((kind, "source", "data"))


def _foreign(what: str) -> Unreadable:
    return Unreadable(f"{what} is not part of OpenAI's chat format; convert the messages to that format")
