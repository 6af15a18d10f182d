from pathlib import Path

import pytest

from tests.batch.project import TASK, stored, write, write_run

TASK_ID = "task_007_retail_trade_easy_easy001"
SUMMARY = "runs/summary_big_model-1.5.json"


@pytest.fixture(autouse=True)
def gold(milepost):
    for category in ("retail_trade", "mining"):
        write(f"tasks/{category}/easy001.json", TASK | {"id": "easy001", "metadata": {"category": category}})


def folder(number, model="big_model-1.5"):
    return Path(f"runs/{TASK_ID}/{model}_20260102_0304_00000{number}")


def run(number, score=None, seconds=None, **how):
    write_run(folder(number, **how) / "chat.jsonl")
    if score is not None:
        write(folder(number, **how) / "score.json", {"task_id": TASK_ID, "score": score})
    if seconds:
        write(folder(number, **how) / "usage.json", {"elapsed_time": seconds})


def record(error=None, score=None, seconds=None):
    grade = None if score is None else {"score": score}
    return {"task_id": TASK_ID, "error": error, "grade": grade, "usage": {"elapsed_time": seconds} if seconds else {}}


def errors(done):
    return [result["error"] and result["error"].rpartition(": ")[2] for result in done.results]


def test_an_output_folder_is_read_as_it_is(grade):
    run(1, score=0.5, seconds=3)
    for name in ("judge_chat.jsonl", "judge_process_chat.jsonl"):
        write_run(folder(1) / name)
    write(folder(1) / "agent.log", '{"role": "assistant"')
    write(SUMMARY, {"tasks": [record(score=0.5, seconds=3)]})
    done = grade()
    [result] = done.results
    assert (result["task"], result["model"], result["answer"]["score"]) == (
        "retail_trade/easy001",
        "big_model-1.5",
        0.5,
    )
    assert "6 other files passed over" in done.err
    assert grade(runs=list(folder(1).iterdir())).out == done.out
    assert grade("--answer", "rules").results[0]["answer"]["score"] == 1


def test_elsewhere_a_summary_may_be_a_transcript(grade):
    write_run("runs/sales/summary_of_sales.json")
    assert len(grade().results) == 1


def test_a_run_folder_without_a_transcript_is_unscored(grade):
    write(folder(1) / "gateway.log")
    folder(2).mkdir()
    write("runs/sales/renamed/usage.json", {})
    done = grade()
    assert [(r["status"], r["model"]) for r in done.results] == [
        ("unscored", "renamed"),
        ("unscored", "big_model-1.5"),
        ("unscored", "big_model-1.5"),
    ]
    grade(runs=["runs/*/renamed"])
    assert len(stored()) == 3


def test_an_error_is_tied_by_usage(grade):
    for number in (1, 2, 3):
        run(number, seconds=number)
    run(2, seconds=2, model="other")
    write(SUMMARY, {"tasks": [record(seconds=1), record("container failed", seconds=2)]})
    assert errors(grade()) == [None, "container failed", None, None]


def test_an_error_is_tied_by_elimination(grade):
    run(1, score=1, seconds=5)
    write(folder(2) / "agent.log")
    completed = [{"task_id": TASK_ID, "result": r} for r in (record(score=1, seconds=5), record("no container"))]
    write("runs/progress_big_model-1.5.json", {"completed": completed})
    assert errors(grade()) == [None, "no container"]


def test_repeats_that_all_failed_are_all_unscored(grade):
    run(1)
    run(2)
    write(SUMMARY, {"tasks": [record("down"), record("down")]})
    assert errors(grade()) == ["down", "down"]


@pytest.mark.parametrize(
    ("runs", "records"),
    [
        ([{}, {}], [record("down")]),
        ([{}, {}], [record("down"), record()]),
        ([{"score": 1}], [record("down")]),
        ([{"seconds": 8}], [record("down", seconds=2)]),
    ],
    ids=["an older folder fits too", "a good run fits too", "a later rerun was scored", "another usage"],
)
def test_an_error_that_could_be_another_run_s_is_not_tied(grade, runs, records):
    for number, how in enumerate(runs):
        run(number, **how)
    write(SUMMARY, {"tasks": records})
    assert grade().code == 0


@pytest.mark.parametrize(
    ("error", "score", "ended"),
    [
        ("Grading failed: the judge timed out", None, False),
        ("Process grading failed: GPR judge failed after 5 attempts", 0.5, False),
        ("Output collection failed: disk full", 0.5, False),
        ("API error (1 occurrence(s)): 429", None, False),
        ("anything, once it has a grade", 0.5, False),
        ("Execution error: Container start failed", None, True),
        ("Execution error: cannot register the judge", None, True),
    ],
)
def test_only_an_error_that_ended_the_run_leaves_it_unscored(grade, error, score, ended):
    run(1, score=score, seconds=3)
    write(SUMMARY, {"tasks": [record(error, score=score, seconds=3)]})
    [result] = grade().results
    assert (result["status"], result["gpr"]) == (("unscored", None) if ended else ("graded", 1))
    assert result["answer"]["score"] == (None if ended else score or 1)


def test_an_api_error_in_the_last_turn_leaves_the_run_unscored(grade):
    failed = {"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "overloaded"}
    write(folder(1) / "chat.jsonl", {"type": "message", "message": failed})
    write(SUMMARY, {"tasks": [record("API error (1 occurrence(s)): overloaded")]})
    assert errors(grade()) == ["overloaded"]


def test_a_new_summary_regrades_the_run_and_show_agrees(grade, milepost):
    run(1)
    assert grade().code == 0
    write(SUMMARY, {"tasks": [record("down")]})
    done = grade()
    assert (done.code, done.counts) == (3, (1, 0))
    shown = milepost("show", folder(1) / "chat.jsonl", "--tasks", "tasks", "--json")
    assert (shown.code, shown.results[0]["result"]) == (3, done.results[0])


def test_a_damaged_summary_is_a_warning(grade):
    run(1)
    run(2)
    write(SUMMARY, '{"tasks": [')
    done = grade()
    assert (done.code, done.err.count("summary_big_model-1.5.json")) == (0, 1)
