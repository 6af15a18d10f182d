import asyncio
import gc
import threading

import pytest

from milepost import Judge, JudgeError, Request, grade, grade_async
from milepost.judge import background, sessions
from tests.batch.project import TASK, messages
from tests.judge.scripted import error, ruling

RUN = messages()
RUBRIC = {"milestones": [{"key": "Polite", "rubric": "The agent is polite."}]}


def plain_judge(request):
    assert isinstance(request, Request)
    return ruling(["Polite"], achieved=True)


async def async_judge(request):
    await asyncio.sleep(0)
    return plain_judge(request)


@pytest.mark.parametrize("judge", [plain_judge, async_judge, lambda request: async_judge(request)])
def test_a_function_judges_from_any_kind_of_code(judge):
    async def in_a_notebook():
        return grade(RUN, RUBRIC, judge=judge)

    result = grade(RUN, RUBRIC, judge=judge)
    assert (result.gpr, result.milestones[0].source, result.judge.estimated) == (1, "judge", True)
    assert asyncio.run(in_a_notebook()) == asyncio.run(grade_async(RUN, RUBRIC, judge=judge)) == result


def test_an_async_judge_runs_on_the_callers_loop_within_the_limit():
    async def main():
        loop, together, under_way, most = asyncio.get_running_loop(), asyncio.Barrier(3), [], []

        async def judge(request):
            assert asyncio.get_running_loop() is loop
            under_way.append(request)
            most.append(len(under_way))
            await together.wait()
            under_way.remove(request)
            return ruling()

        shared = Judge(judge, mode="all", concurrency=3, timeout=20)
        results = await asyncio.gather(*(grade_async(messages(n + 0.5), TASK, judge=shared) for n in range(9)))
        return [result.gpr for result in results], max(most)

    assert asyncio.run(main()) == ([0] * 9, 3)


@pytest.mark.parametrize(
    ("judge", "cause"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: next(iter(())), "StopIteration"),
        (lambda _: None, "NoneType"),
        (lambda _: "Yes.", "JSON"),
        (lambda _: threading.Event().wait(5), "no reply within"),
    ],
)
def test_a_function_that_fails_leaves_the_run_unscored(server, judge, cause):
    result = grade(RUN, TASK, judge=Judge(judge, mode="all", timeout=0.3))
    assert (result.status, result.gpr, result.answer.score) == ("unscored", None, 1)
    assert cause in result.error


def test_a_function_is_cached_by_its_name(tmp_path):
    asked = []

    def judge(request):
        asked.append(request)
        return ruling()

    for name in ("one", "one", "two"):
        assert grade(RUN, TASK, judge=Judge(judge, mode="all", cache=tmp_path, name=name)).judge.model == name
    assert len(asked) == 2
    with pytest.raises(JudgeError, match="name"):
        Judge(judge, cache=tmp_path)


def test_a_wrong_key_raises_and_can_be_mended(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-key")
    server.script.append(error(401, "Incorrect API key provided: sk-wrong-key"))
    with pytest.raises(JudgeError, match="did not accept the key") as raised:
        grade(RUN, RUBRIC, judge="openai:gpt-4o")
    assert raised.value.__context__ is None
    monkeypatch.setenv("OPENAI_API_KEY", "sk-right-key")
    server.usual["choices"][0]["message"]["content"] = ruling(["Polite"])
    for _ in range(2):
        assert grade(RUN, RUBRIC, judge="openai:gpt-4o").gpr == 0
    assert [request.headers["Authorization"] for request in server.requests[1:]] == ["Bearer sk-right-key"]


def test_a_judge_hides_its_key_and_lets_go_of_its_session(server):
    judge = Judge("local", url=server.url, key="sk-secret-key", mode="all")
    assert grade(RUN, TASK, judge=judge).gpr == 0
    assert "secret" not in repr(judge)
    del judge
    background.start(asyncio.sleep(0.01)).result()  # The background's last callback still holds the case.
    gc.collect()
    assert all(judge.url != server.url for judge in sessions._SESSIONS)


def test_without_a_judge_the_async_call_is_the_plain_one():
    assert asyncio.run(grade_async(RUN, TASK)) == grade(RUN, TASK)
