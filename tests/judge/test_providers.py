"""Each provider's request, against the request types that the provider publishes in its own SDK."""

from typing import get_type_hints

import pytest
from anthropic.types.beta.message_create_params import MessageCreateParamsNonStreaming
from google.genai import types as google
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from tests.judge.scripted import completion, error, ruling, write_runs

KEY = "key-0123456789"
CLAUDE, GEMINI, GPT = "anthropic:claude-sonnet-5-5", "google:gemini-3.5-flash", "openai:gpt-4o-mini"
ROUTED = "openrouter:openai/gpt-4o-mini"


def claude_reply(stop="end_turn"):
    reply = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": stop}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    return reply | {"content": [{"type": "text", "text": ruling()}], "usage": usage}


def gemini_reply(stop="STOP"):
    candidate = {"content": {"role": "model", "parts": [{"text": ruling()}]}, "finishReason": stop}
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 60, "thoughtsTokenCount": 40, "totalTokenCount": 1100}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "m"}


def routed_reply(finish="stop"):
    return completion(finish=finish) | {"provider": "OpenAI"}


REPLIES = {GPT: completion(), CLAUDE: claude_reply(), GEMINI: gemini_reply(), ROUTED: routed_reply()}


@pytest.fixture
def ask(grade, server, monkeypatch):
    """Grades a run with a provider's model. OpenRouter alone has no variable for its address."""
    write_runs(1)
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI", "OPENROUTER"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)

    def call(model):
        address = ("--judge-url", server.url, "--judge-key-env", "OPENROUTER_API_KEY") if model == ROUTED else ()
        return grade("--judge", model, "--judge-mode", "all", *address)

    return call


@pytest.fixture
def request_to(ask, server):
    def call(model):
        server.usual = REPLIES[model]
        [result] = ask(model).results
        usage = result["judge"]
        assert (result["error"], result["gpr"], usage["input_tokens"], usage["output_tokens"]) == (None, 0, 1000, 100)
        assert 0 < usage["cost"] < 0.01
        [request] = server.requests
        return request

    return call


def assert_fits(body, parameters):
    assert set(body) <= set(get_type_hints(parameters))
    adapter = TypeAdapter(parameters)
    assert len(list(adapter.validate_python(body)["messages"])) == len(body["messages"])


@pytest.mark.parametrize("model", [GPT, ROUTED])
def test_chat_completions(request_to, model):
    request = request_to(model)
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert_fits(request.body, CompletionCreateParamsNonStreaming)
    assert request.body["model"] == model.partition(":")[2]
    schema = request.body["response_format"]["json_schema"]
    assert (schema["strict"], schema["schema"]["required"]) == (True, ["milestones", "answer", "summary"])


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-5.5", "google/gemini-3.5-flash"])
def test_openrouter_gets_no_null_in_an_enum(judged, server, model):
    """Anthropic rejects it, and on the way to Google it becomes the word None."""
    write_runs(1)
    server.usual = routed_reply()
    assert judged(model=f"openrouter:{model}").code == 0
    assert '"enum":["direct","inferred","final_answer"]' in server.requests[0].text


def test_a_reasoning_model_gets_no_temperature(ask, server):
    assert ask("openai:gpt-6.1-sol").code == 0
    assert "temperature" not in server.requests[0].body


def test_anthropic(request_to):
    request = request_to(CLAUDE)
    assert (request.path.partition("?")[0], request.headers["Authorization"]) == ("/v1/messages", f"Bearer {KEY}")
    assert request.headers["anthropic-version"] and not request.body.get("stream")
    assert_fits(request.body, MessageCreateParamsNonStreaming)
    assert request.body["system"] and [message["role"] for message in request.body["messages"]] == ["user"]
    schema = request.body["output_config"]["format"]["schema"]
    assert schema["required"] == ["milestones", "answer", "summary"]
    assert not any(f"'{bound}':" in str(schema) for bound in ("maximum", "maxItems"))  # Anthropic rejects these.


def test_google(request_to):
    request = request_to(GEMINI)
    assert request.path == "/v1beta/models/gemini-3.5-flash:generateContent"
    assert request.headers["x-goog-api-key"] == KEY
    assert set(request.body) == {"contents", "systemInstruction", "generationConfig"}
    assert [google.Content.model_validate(content).role for content in request.body["contents"]] == ["user"]
    config = google.GenerationConfig.model_validate(request.body["generationConfig"])
    assert config.response_mime_type == "application/json"
    assert config.response_json_schema["required"] == ["milestones", "answer", "summary"]


@pytest.mark.parametrize(
    ("model", "reply", "fault"),
    [
        (CLAUDE, claude_reply("max_tokens"), "cut off"),
        (CLAUDE, claude_reply("refusal"), "refused"),
        (GEMINI, gemini_reply("MAX_TOKENS"), "cut off"),
        (GEMINI, gemini_reply("SAFETY"), "refused"),
        (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}}, "refused"),
        (ROUTED, routed_reply("length"), "cut off"),
        (CLAUDE, error(400, "prompt is too long: 9 tokens > 8 maximum", type="invalid_request_error"), "context"),
        (GEMINI, error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."), "context"),
    ],
)
def test_a_providers_own_signs_of_failure(ask, server, model, reply, fault):
    server.usual = reply
    [result] = ask(model).results
    assert result["gpr"] is None and fault in result["error"]


def test_googles_wrong_key_is_a_400(ask, server):
    details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}]
    server.usual = error(400, "API key not valid.", code=400, details=details)
    server.usual[1]["error"]["status"] = "INVALID_ARGUMENT"
    done = ask(GEMINI)
    assert (done.code, "did not accept the key" in done.err) == (2, True)


@pytest.mark.parametrize("model", REPLIES)
def test_no_sdk_adds_retries_of_its_own(ask, server, model):
    server.usual = error(500, "Oops")
    assert (ask(model).code, len(server.requests)) == (3, 4)


@pytest.mark.parametrize("model", [*REPLIES, "qwen3:8b"])
def test_a_url_gets_nothing_from_the_environment(judged, server, monkeypatch, model):
    write_runs(1)
    keys = [f"{provider}_API_KEY" for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OPENROUTER")]
    for name in [*keys, "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"]:
        monkeypatch.setenv(name, "private")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: Bearer private\nX-Gateway: private")
    server.usual = REPLIES.get(model, completion())
    assert judged(model=model).code == 0
    [request] = server.requests
    assert "private" not in f"{request.path} {request.headers} {request.text}"
    assert request.path.count("/v1") == 1


def test_a_server_of_ones_own_gets_its_models_whole_name_and_the_schema(grade, server):
    write_runs(1)
    grade("--judge", "qwen3:8b", "--judge-url", f"{server.url}/chat/completions/", "--judge-mode", "all")
    [request] = server.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "qwen3:8b")
    assert (request.body["response_format"]["type"], request.body["temperature"]) == ("json_schema", 0)
    assert_fits(request.body, CompletionCreateParamsNonStreaming)
