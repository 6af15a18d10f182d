"""The labelled sets, and which of their tasks the weights and rules may be tuned on."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from milepost.formats import read_one
from milepost.task import Milestone, Task
from milepost.tasks import load_task
from milepost.trajectory import Step, ToolCall, ToolResult, Trajectory

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
PUBLIC = SHARED / "data" / "labelled-runs"
OWN = ROOT / "benchmarks" / "labelled"
HELD_OUT = ("leisure",)
"""The project's own sets that nothing is tuned on."""


class Example(NamedTuple):
    name: str
    trajectory: Trajectory
    task: Task
    label: dict


def need_shared():
    if not PUBLIC.is_dir():
        print("Skipped: this needs the public data in ../shared.")
        sys.exit(0)


def runs(folder):
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Example(
            label["run"], read_one(folder / label["run"]), load_task(folder / "tasks" / f"{label['task']}.json"), label
        )
        for label in map(json.loads, lines)
    ]


def public(*, held_out):
    """Every third task of the public set, in order of id, is held out."""
    aside = sorted(path.stem for path in (PUBLIC / "tasks").glob("*.json"))[2::3]
    return [example for example in runs(PUBLIC) if (example.label["task"] in aside) == held_out]


def own(*, held_out):
    folders = sorted(path.parent for path in OWN.glob("*/labels.jsonl"))
    return [example for folder in folders if (folder.name in HELD_OUT) == held_out for example in runs(folder)]


def cases(path):
    """Cases of one output and one milestone, each as a run of one step."""
    found = []
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        ((key, value),) = case["milestone"].items()
        step = Step(
            1,
            "",
            (ToolCall("1", "exec", {"command": case.get("command", "python analysis.py")}),),
            (ToolResult("1", case["output"]),),
        )
        verdict = {"key": key, "achieved": case["achieved"], "reason": case["why"], "first_step": 1}
        label = {
            "task": case["name"],
            "answer_score": 0,
            "milestones": [verdict | {"evidence_type": "direct" if case["achieved"] else None}],
        }
        found.append(Example(case["name"], Trajectory(steps=(step,)), Task(milestones=(Milestone(key, value),)), label))
    return found
