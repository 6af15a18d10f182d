"""What a server's error means for us: try again, give up on the run, or stop the call."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from milepost.decoding import plain
from milepost.errors import JudgeError
from milepost.judge.exchange import DETAIL, Failure

_OVERFLOW = re.compile(
    r"(?i)context[ _](?:length|size|window)|maximum model length|(?:prompt|input) is too long|input token count"
)
"""Each server words it differently, and not all give it status 400."""
_UNKNOWN_MODEL = re.compile(r"(?i)not a valid model|invalid model|model\b.{0,100}\b(?:not found|does not exist)")
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as `none`, which also occurs as a word."""


@dataclass(frozen=True)
class Errors:
    """Those of one judge. No message holds its key."""

    judge: str
    key: str | None = field(repr=False)

    def hidden(self, text: str) -> str:
        """Text from the server, which may repeat the key."""
        if self.key and len(self.key) >= _SHORTEST_SECRET:
            text = text.replace(self.key, "[key]")
        return str(plain(text))

    def unreachable(self, url: str) -> Failure:
        return Failure(f"the judge cannot be reached at {urlsplit(url).netloc.rpartition('@')[2]}", "outage")

    def meaning(
        self, words: str, status: int | None = None, retry_after: float | None = None, like: int | None = None
    ) -> Failure | JudgeError:
        """`like` is the usual status for this error, where a provider gives it another."""
        words = " ".join(self.hidden(words).split())[:DETAIL]
        said = f"status {status}: {words}" if status else words
        kind = like or status or 500
        if kind in (401, 403):
            # A provider's words on a wrong key quote a part of it.
            said = said if status == 403 else f"status {status}"
            if self.key:
                return JudgeError(f"{self.judge} did not accept the key ({said})")
            return JudgeError(f"{self.judge} wants a key ({said}); name its variable with --judge-key-env")
        if kind == 402:
            return JudgeError(f"the account for {self.judge} is out of credit or quota ({said})")
        if kind == 429:
            return Failure(f"the judge is at its rate limit ({said})", "rate limit", retry_after)
        if 413 in (kind, status) or _OVERFLOW.search(words):
            return Failure(f"the judge's context is full ({said})", "overflow")
        if kind in (404, 405) or 300 <= kind < 400 or (kind == 400 and _UNKNOWN_MODEL.search(words)):
            return JudgeError(f"{self.judge} was not found ({said}); check the model's name and any URL")
        if 400 <= kind < 500 and kind not in (408, 409):
            return Failure(f"the judge rejected the request ({said})")
        return Failure(f"the judge failed ({said})", "outage", retry_after)
