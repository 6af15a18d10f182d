"""A small folder of tasks and runs, and the command line run on it."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from milepost.batch.store import Store
from milepost.cli import main

TASK = {
    "question": "How many orders were there, and what was the revenue?",
    "answer": 48213.75,
    "steps": ["Count", "Sum"],
    "milestone": {"Orders": 7319, "Revenue": 48213.75},
}


def write(path, content=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def messages(revenue=48213.75, prompt="Go on.", output=""):
    call = {"id": "c", "type": "function", "function": {"name": "bash", "arguments": '{"command": "python sum.py"}'}}
    return [
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": "Let me look.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": f"{output}orders = 7319\nrevenue = {revenue}"},
        {"role": "assistant", "content": f"The answer is {revenue}."},
    ]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write_run(path, **how):
    return write(path, lines(messages(**how)))


def write_many(path, prompts):
    """A file with a run for each prompt, whose ids are r0, r1..."""
    return write(path, lines({"id": f"r{n}", "messages": messages(prompt=p)} for n, p in enumerate(prompts)))


def stored(out="milepost-results"):
    with Store(Path(out)) as store:
        return list(store.runs())


def posix(results, field="run"):
    return [result[field].replace("\\", "/") for result in results]


@pytest.fixture
def milepost(tmp_path, monkeypatch, capsys):
    """Runs the command line in a folder that holds tasks/sales.json."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    write("tasks/sales.json", TASK)

    def call(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        results = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        counts = re.search(r"(\d+) graded, (\d+) reused", err)
        return SimpleNamespace(
            code=code, out=out, err=err, results=results, counts=counts and tuple(map(int, counts.groups()))
        )

    return call


@pytest.fixture
def grade(milepost):
    """`milepost grade --json`, by default on runs/."""
    return lambda *arguments, runs=("runs",): milepost("grade", *runs, "--tasks", "tasks", "--json", *arguments)
