"""Each provider's model. A provider's SDK takes a second or more to load, so only the one in use does."""

from functools import partial

import httpx2
from pydantic_ai.models import Model

from milepost.judge.options import Judge

_NO_KEY = "none"
"""Given no key at all, an SDK would take one from the environment."""

_PLAIN_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
    | {"anthropic-version", "anthropic-beta"}
)
_KEY_HEADERS = frozenset({"authorization", "x-api-key", "x-goog-api-key"})


async def _withhold(key: str | None, request: httpx2.Request) -> None:
    """The SDKs add organisations and custom headers from the environment, which are not for a server at a URL."""
    for name, value in list(request.headers.items()):
        ours = key and name in _KEY_HEADERS and value.removeprefix("Bearer ") == key
        if name not in _PLAIN_HEADERS and not ours:
            del request.headers[name]


def model_of(judge: Judge, key: str | None, http: httpx2.AsyncClient) -> Model:
    """Each has its SDK's retries turned off, which would multiply ours."""
    provider, name = judge.provider_and_model
    if judge.url:
        http.event_hooks["request"].append(partial(_withhold, key))
    key, url = key or _NO_KEY, judge.base_url
    root = url and url.removesuffix("/v1").removesuffix("/v1beta")  # Two SDKs add the version themselves.
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=root, http_client=http))
    if provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(api_key=key, base_url=root, http_client=http)
        anthropic.client.max_retries = 0
        return AnthropicModel(name, provider=anthropic)
    if provider == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        router = OpenRouterProvider(api_key=key, base_url=url, http_client=http)
        router.client.max_retries = 0
        return OpenRouterModel(name, provider=router)

    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(api_key=key, http_client=http)
    openai.client.max_retries = 0
    return OpenAIChatModel(name, provider=openai)
