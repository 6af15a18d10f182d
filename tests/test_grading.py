import json
import os
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import milepost
from benchmarks import sets
from benchmarks.accuracy import measure
from benchmarks.long_runs import LAYOUTS, long_run
from milepost import Settings, Step, Trajectory
from tests.runs import run_of

TASK = {"id": "t", "answer": 12.5, "steps_num": 1, "milestone": {"Mean fare": 12.5}}


def test_a_run_that_the_provider_ended_is_unscored_and_not_wrong():
    result = milepost.grade(Trajectory(steps=(Step(1, error="overloaded"),), error="overloaded"), TASK)
    assert (result.status, result.error, result.answer.score, result.gpr, result.steps) == (
        "unscored",
        "overloaded",
        None,
        None,
        1,
    )


def test_a_run_with_no_steps_achieved_nothing():
    result = milepost.grade(Trajectory(), TASK)
    assert (result.status, result.answer.score, result.gpr, result.efficiency) == ("graded", 0, 0, None)


def test_a_task_without_milestones_has_no_progress():
    result = milepost.grade(run_of(closing="12.5"), {"answer": 12.5, "steps_num": 2})
    assert (result.answer.score, result.efficiency, result.gpr, result.tgpr, result.tpe) == (1, 2, None, None, None)


def test_settings():
    run = run_of("loaded", "mean fare: 12.9", closing="12.9", outcome=1.0)
    assert milepost.grade(run, TASK).answer.source == "recorded"
    result = milepost.grade(run, TASK, Settings(gamma=0.5, tolerance=0.05, answer="rules"))
    assert (result.answer.score, result.gpr, result.tgpr) == (0, 1, 0.5)
    with pytest.raises(milepost.MilepostError, match="gamma"):
        Settings(gamma=0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_long_run_in_each_layout(tmp_path, layout):
    transcript, task = long_run(layout, 100_000, seed=0)
    (tmp_path / "chat.jsonl").write_text(transcript, encoding="utf-8")
    result = milepost.grade(tmp_path / "chat.jsonl", task)
    assert [verdict.first_step for verdict in result.milestones] == [6, 6, 6, 18, 28, None, None]


def test_results_do_not_depend_on_the_hash_seed():
    script = (
        "import milepost, msgspec; from benchmarks import sets\n"
        "for e in sets.runs(sets.OWN / 'industry'): print(msgspec.json.encode(milepost.grade(e.trajectory, e.task)))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=sets.ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1


def test_agreement_with_the_project_s_tuning_labels_does_not_slip():
    figures = measure(sets.own(held_out=False))
    assert figures.wrong_answer_runs.accuracy.mean >= 0.91
    assert figures.wrong_answer_runs.first_step.mean >= 0.93
    assert figures.answer.mean >= 0.98


def test_agreement_with_the_public_labels_does_not_slip(shared):
    assert measure(sets.public(held_out=False)).wrong_answer_runs.accuracy.mean >= 0.93


PIECES = [
    *[
        "0",
        "1",
        "7",
        "12.5",
        "1,250",
        "2021",
        "-3",
        "(4)",
        "8e+400",
        "0.125",
        "3%",
        "9万",
        "1e-320",
        "2021-03-04",
        "March",
        "Hull",
        "Cork",
        "mean",
        "top",
        "fare",
        "True",
        "no",
        "是",
        "总额",
    ],
    *[
        " ",
        "  ",
        "\n",
        "\n\n",
        ",",
        ", ",
        ";",
        "\t",
        "|",
        "│",
        ": ",
        "=",
        '"',
        "'",
        "[",
        "]",
        "{",
        "}",
        "(",
        ")",
        "-",
        ".",
    ],
    *[
        "\\\n",
        "\\n",
        "\\u4e2d",
        "\r\n",
        "İ",
        "é",
        "\u2028",
        "respectively",
        " and ",
        "print(",
        "select ",
        " from ",
        "１２",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
PLAIN = st.sampled_from(
    [0, 1, 7, -3, 12.5, 1250, 2021, 1e-320, 1e300, 10**30, True, "Hull", "March", "2021-03-04", "是", "-", "İ"]
)
VALUES = (
    PLAIN
    | st.lists(PLAIN, min_size=1, max_size=3)
    | st.dictionaries(st.sampled_from(["Hull", "Cork", ""]), PLAIN, min_size=1)
)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(TEXTS, TEXTS), max_size=3),
    st.none() | TEXTS,
    st.dictionaries(TEXTS.map(lambda text: text[:30]), VALUES, max_size=4),
    st.lists(TEXTS, max_size=3),
    VALUES,
)
def test_any_run_is_graded_and_every_quote_is_in_its_step(steps, closing, values, gold_steps, answer):
    milestones = tuple(milepost.Milestone(key, value) for key, value in values.items())
    run = run_of(*steps, closing=closing)
    result = milepost.grade(run, milepost.Task(answer=answer, steps=tuple(gold_steps), milestones=milestones))
    assert json.loads(msgspec.json.encode(result))["status"] == "graded"
    for verdict in result.milestones:
        assert verdict.reason
        assert verdict.achieved == (verdict.first_step is not None) == (verdict.evidence_type is not None)
        if verdict.evidence:
            step = run.steps[verdict.evidence.step - 1]
            assert any(verdict.evidence.quote in text for text in (step.text, *(r.text for r in step.tool_results)))
