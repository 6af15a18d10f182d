"""Requests and replies in the Chat Completions format, as servers and batch files hold them."""

from typing import Any

import msgspec
from msgspec import Struct

from milepost.judge.exchange import FAULTS, Reply
from milepost.judge.request import Request
from milepost.result import JudgeUsage

SCHEMA_NAME = "verdicts"


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(Struct):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Tokens | None = None
    error: Any = None

    def reply(self, judge: str) -> Reply:
        tokens = self.usage or _Tokens()
        usage = JudgeUsage(
            model=judge, requests=1, input_tokens=tokens.prompt_tokens or 0, output_tokens=tokens.completion_tokens or 0
        )
        choice = self.choices[0] if self.choices else _Choice()
        ending = "content_filter" if choice.message.refusal else choice.finish_reason
        return Reply(choice.message.content or "", usage, FAULTS.get(ending or ""))


def body_of(model: str, request: Request) -> dict[str, Any]:
    """It sets no temperature, which reasoning models reject."""
    schema = {"name": SCHEMA_NAME, "strict": True, "schema": request.schema}
    return {
        "model": model,
        "messages": request.messages,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }


def message_in(error: Any) -> str:
    """The words of an error's body."""
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("code")):
        error = inner
    return str(error or "")
