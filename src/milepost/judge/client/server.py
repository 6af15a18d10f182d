"""A Chat Completions server at a URL.

It is asked without an SDK, which would add secrets from the environment and take one to two seconds to load.
"""

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

import httpx2
import msgspec
from msgspec.structs import replace

from milepost.decoding import UNTYPED, Unreadable, decode
from milepost.judge.client.errors import Errors
from milepost.judge.completions import Completion, body_of, message_in
from milepost.judge.exchange import Reply
from milepost.judge.options import Judge
from milepost.judge.request import Request

_COMPLETION = msgspec.json.Decoder(Completion)


def http_client(judge: Judge) -> httpx2.AsyncClient:
    """It follows no redirect, and leaves time-outs and the number of connections to our own limits."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=judge.concurrency)
    return httpx2.AsyncClient(timeout=judge.timeout * 2, limits=limits)


class ServerClient:
    def __init__(self, judge: Judge, key: str | None) -> None:
        provider, self._model = judge.provider_and_model
        self._url = f"{judge.base_url}/chat/completions"
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        # OpenAI's newer models reject a temperature. Votes that could not differ would be worth no more than one.
        self._sampling = {"temperature": 0} if provider is None and judge.votes == 1 else {}
        self._errors = Errors(judge.label, key)
        self._http = http_client(judge)

    async def close(self) -> None:
        await self._http.aclose()

    async def __call__(self, request: Request) -> Reply:
        body = msgspec.json.encode(body_of(self._model, request) | self._sampling)
        try:
            response = await self._http.post(self._url, content=body, headers=self._headers)
        except httpx2.ConnectError:
            raise self._errors.unreachable(self._url) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._errors.meaning(str(error) or type(error).__name__) from None
        with suppress(Unreadable):
            if response.is_success and (completion := decode(response.content, _COMPLETION)).choices:
                reply = completion.reply(self._errors.judge)
                return replace(reply, text=self._errors.hidden(reply.text))
        words = response.text
        with suppress(Unreadable):
            words = message_in(decode(response.content, UNTYPED))
        like = 402 if "insufficient_quota" in response.text else None
        words = f"no completion in {words!r}" if response.is_success else words
        raise self._errors.meaning(words, response.status_code, _seconds(response.headers.get("Retry-After", "")), like)


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    date = parsedate_tz(retry_after)
    return max(0, mktime_tz(date) - time.time()) if date else None
