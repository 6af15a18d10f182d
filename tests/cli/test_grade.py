import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import milepost as package
from tests.batch.project import lines, write, write_many, write_run


def test_json_is_the_python_result_and_nothing_else(grade):
    path = write_run("runs/sales/a/chat.jsonl", revenue=40000.5)
    done = grade()
    expected = msgspec.structs.replace(package.grade(path, "tasks/sales.json"), model="a")
    assert (done.code, done.out) == (0, msgspec.json.encode(expected).decode() + "\n")
    assert "Model" in done.err


def test_the_table_and_the_causes_go_to_stdout(milepost):
    write_run("runs/sales/a/1.jsonl")
    write("runs/sales/a/2.jsonl")
    done = milepost("grade", "runs", "--tasks", "tasks")
    assert done.code == 3
    assert ["a", "2", "1", "1.00", "1.00", "1.00", "1.00", "1.00"] in map(str.split, done.out.splitlines())
    assert done.out.endswith("the file is empty\n")
    assert done.err == "2 runs: 2 graded, 0 reused. Results are in milepost-results\n\n"


def test_a_torn_last_line_is_a_warning_also_when_reused(grade):
    path = write_run("runs/sales/a/chat.jsonl")
    write(path, path.read_text() + '{"role": "assis')
    for done in (grade(), grade()):
        assert done.code == 0
        assert f"warning: {path}: line 5 is cut off" in done.err


def test_a_damaged_run_has_no_step_count_and_one_that_never_began_has_0(grade):
    path = write_many("runs/sales/many.jsonl", ["Go."])
    failed = {"messages": [{"role": "user", "content": "Go."}], "error": "down"}
    write(path, path.read_text() + '{"messages": [}\n' + lines([failed]))
    assert [result["steps"] for result in grade().results] == [2, None, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("regrade", "regrade"),
        ("grade", "RUNS"),
        ("grade runs", "--tasks"),
        ("grade runs --tasks tasks --wat", "--wat"),
        ("grade runs --tasks tasks --jobs 0", "--jobs"),
        ("grade runs --tasks tasks --jobs many", "--jobs"),
        ("grade runs --tasks tasks --answer maybe", "recorded"),
        ("grade runs --tasks tasks --gamma 2", "gamma"),
        ("grade runs --tasks tasks --tolerance nan", "tolerance"),
        ("grade runs --tasks tasks --format word", "openai_chat"),
        ("grade runs --tasks nowhere", "nowhere"),
        ("grade runs --tasks broken.json", "steps_num"),
        ("grade runs nowhere --tasks tasks", "nowhere"),
        ("grade runs/*.nothing --tasks tasks", "*.nothing"),
        ("grade tasks --tasks tasks", "no run in tasks"),
    ],
)
def test_a_wrong_call_is_2_and_writes_nothing(milepost, call, message):
    write_run("runs/sales/a/chat.jsonl")
    write("broken.json", {"answer": 1, "steps_num": "several"})
    done = milepost(*call.split())
    assert (done.code, done.out, Path("milepost-results").exists()) == (2, "", False)
    assert message in done.err


def test_the_labelled_runs_are_all_graded(milepost, shared):
    folder = shared / "data" / "labelled-runs"
    done = milepost("grade", folder, "--tasks", folder / "tasks")
    assert (done.code, done.counts) == (0, (198, 0))


def test_help_imports_neither_numpy_nor_the_grader():
    code = "import sys, milepost.cli; assert milepost.cli.main(['--help']) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert b"milepost.cli" in loaded
    assert not {b"numpy", b"yaml", b"milepost.grading"} & set(loaded)
