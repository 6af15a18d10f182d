"""One request to a model, and what its outcome means for us."""

import re

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, SystemPromptPart, TextPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from milepost.decoding import plain
from milepost.errors import JudgeError
from milepost.judge.client.providers import http_client, model_of
from milepost.judge.exchange import CUT_OFF, REFUSED, SCHEMA_NAME, Failure, Reply
from milepost.judge.options import Judge
from milepost.judge.request import Message, Request
from milepost.result import JudgeUsage

_FAULTS = {"length": CUT_OFF, "content_filter": REFUSED, "error": "the provider ended it with an error"}
_OVERFLOW = re.compile(r"(?i)context[ _](?:length|size|window)|maximum model length|(?:prompt|input) is too long")
"""Servers of one's own each word it differently."""
_UNKNOWN_MODEL = re.compile(r"(?i)not a valid model|invalid model|model\b.{0,100}\b(?:not found|does not exist)")
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as `none`, which also occurs as a word."""
_DETAIL = 300
"""Characters of a server's message: it may be a whole web page."""


class Client:
    def __init__(self, judge: Judge, key: str | None) -> None:
        self._label = judge.label
        self._key = key
        self._http = http_client(judge, key)
        try:
            self._model = model_of(judge, key, self._http)
        except exceptions.UserError as error:
            raise JudgeError(f"{self._label} cannot be the judge: {self._hidden(str(error))}") from None
        # Votes that could not differ would be worth no more than one.
        self._settings = ModelSettings(temperature=0) if judge.votes == 1 else ModelSettings()

    async def close(self) -> None:
        await self._http.aclose()

    async def __call__(self, request: Request) -> Reply:
        parameters = ModelRequestParameters(
            output_mode="native" if self._model.profile.get("supports_json_schema_output") else "prompted",
            output_object=OutputObjectDefinition(request.schema, name=SCHEMA_NAME, strict=True),
        )
        try:
            response = await model_request(
                self._model,
                [_message(message) for message in request.messages],
                model_settings=self._settings,
                model_request_parameters=parameters,
                instrument=False,
            )
        except Exception as error:  # A body that is no completion can fail anywhere in an SDK.
            meaning = self._meaning(error)
        else:
            used = response.usage
            usage = JudgeUsage(
                model=self._label, requests=1, input_tokens=used.input_tokens, output_tokens=used.output_tokens
            )
            return Reply(self._hidden(response.text or ""), usage, _FAULTS.get(response.finish_reason or ""))
        # Raised out here so that it is not chained to the SDK's error, which may hold the key.
        raise meaning

    def _meaning(self, error: Exception) -> Failure | JudgeError:
        status = getattr(error, "status_code", None)
        detail = " ".join(self._hidden(_said(error)).split())[:_DETAIL]
        said = f"status {status}: {detail}" if status else detail
        match error:
            case exceptions.ModelAuthenticationError():
                # A provider's words on a wrong key quote a part of it.
                said = said if status == 403 else f"status {status}"
                if self._key:
                    return JudgeError(f"{self._label} did not accept the key ({said})")
                return JudgeError(f"{self._label} wants a key ({said}); name its variable with --judge-key-env")
            case exceptions.ModelQuotaExceededError():
                return JudgeError(f"the account for {self._label} is out of credit or quota ({said})")
            case exceptions.ModelRateLimitError():
                return Failure(f"the judge is at its rate limit ({said})", "rate limit", error.retry_after)
        if isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413 or _OVERFLOW.search(detail):
            return Failure(f"the judge's context is full ({said})", "overflow")
        if isinstance(error, exceptions.ModelNotFoundError) or (status == 400 and _UNKNOWN_MODEL.search(detail)):
            return JudgeError(f"{self._label} was not found ({said}); check the model's name and any URL")
        if isinstance(error, exceptions.ModelRequestRejectedError):
            return Failure(f"the judge rejected the request ({said})")
        return Failure(f"the judge failed ({said})", "outage", getattr(error, "retry_after", None))

    def _hidden(self, text: str) -> str:
        """Text from the server, which may repeat the key."""
        return str(plain(text.replace(self._key, "[key]") if self._key and self._key[_SHORTEST_SECRET - 1 :] else text))


def _message(message: Message) -> ModelMessage:
    if message.role == "assistant":
        return ModelResponse([TextPart(message.content)])
    return ModelRequest([(SystemPromptPart if message.role == "system" else UserPromptPart)(message.content)])


def _said(error: Exception) -> str:
    """The message in an error's body, where it has one."""
    body = getattr(error, "body", None) if isinstance(error, exceptions.ModelHTTPError) else None
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or error) or type(error).__name__
