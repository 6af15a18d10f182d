import pytest

import milepost
from milepost.verdicts.dependencies import dependencies
from milepost.verdicts.gold import Gold
from tests.runs import credits, run_of

MARGIN = {
    "id": "margin",
    "question": "What is the profit margin?",
    "answer": 18.42,
    "steps": ["Sum the revenue.", "Sum the profit.", "Divide."],
    "milestone": {"Total revenue": 91250, "Total profit": 16808, "Profit margin (%)": 18.42},
}
STATED = {
    "id": "stated",
    "steps_num": 2,
    "milestones": [
        {"key": "Orders", "value": 449},
        {"key": "Visitors", "value": 7310},
        {"key": "Refund share (%)", "value": 3.61, "needs": ["Orders"]},
    ],
}
MISSED = (None, None)


def test_operands_are_inferred_at_the_step_of_their_result():
    result = milepost.grade(run_of("loaded", "profit margin: 18.42%", closing="I could not finish."), MARGIN)
    assert credits(result) == [("inferred", 2), ("inferred", 2), ("direct", 2)]
    assert "Profit margin" in result.milestones[0].reason


def test_stated_needs_are_followed_and_nothing_else():
    result = milepost.grade(run_of("refund share: 3.61%"), STATED)
    assert credits(result) == [("inferred", 1), MISSED, ("direct", 1)]
    assert (result.root_causes, result.gpr_range) == (("Visitors",), (0.6667, 0.6667))


@pytest.mark.parametrize("wrong", [512, 12, 44900])
def test_another_value_stops_inference(wrong):
    result = milepost.grade(run_of(f"orders: {wrong}", "refund share: 3.61%"), STATED)
    assert (result.milestones[0].achieved, result.milestones[0].got, result.break_step) == (False, str(wrong), 1)


def test_a_recorded_right_answer_credits_what_it_was_computed_from():
    result = milepost.grade(run_of("loaded", closing="See the file.", outcome=1.0), MARGIN)
    assert credits(result) == [("final_answer", 2)] * 3


def test_a_yes_or_no_vouches_for_nothing():
    task = MARGIN | {
        "answer": "Yes",
        "milestone": {"Total revenue": 91250, "Total profit": 16808, "Is profitable": "Yes"},
    }
    assert credits(milepost.grade(run_of("loaded", closing="Yes"), task)) == [MISSED, MISSED, ("direct", 2)]


def test_a_gold_step_that_goes_back_to_the_data_starts_a_branch():
    steps = ["Count the rows of loans.csv: 92318.", "Sum fines.csv: 1630.55."]
    task = {"steps": steps, "milestone": {"Total loans": 92318, "Fines collected": 1630.55}}
    assert credits(milepost.grade(run_of("fines collected: 1630.55"), task)) == [MISSED, ("direct", 1)]


def test_a_parallel_branch_gets_no_credit():
    task = {
        "steps": [
            "Count Hull's ships: 212.",
            "Its mean load is 840.52.",
            "Count Cork's ships: 97.",
            "Its mean load is 311.27.",
        ],
        "question": "Compare Hull and Cork.",
        "milestone": {"Hull ships": 212, "Hull mean load": 840.52, "Cork ships": 97, "Cork mean load": 311.27},
    }
    result = milepost.grade(run_of(("print(cork.load.mean())", "Cork mean load 311.27"), closing="Cork: 311.27"), task)
    assert [verdict.achieved for verdict in result.milestones] == [False, False, True, True]
    assert result.root_causes == ("Hull ships",)


def test_many_like_milestones_keep_apart():
    values = {f"Revenue of depot D{i}": 1000 + 7.25 * i for i in range(40)}
    lines = [f"{key}: {value if i % 2 else value * 1.1}" for i, (key, value) in enumerate(values.items())]
    task = {"milestone": values, "steps": [f"{key} is {value}." for key, value in values.items()]}
    assert [v.achieved for v in milepost.grade(run_of(*lines), task).milestones] == [False, True] * 20


def test_the_break_is_where_the_root_cause_went_wrong():
    run = run_of("total revenue: 91,250", "total profit: 21,400", "profit margin: 23.45%", closing="23.45")
    result = milepost.grade(run, MARGIN)
    assert (result.break_point, result.root_causes, result.break_step) == (1, ("Total profit",), 2)
    assert [verdict.got for verdict in result.milestones] == [None, "21,400", "23.45%"]


@pytest.mark.parametrize(
    ("values", "needs"),
    [
        ({"A": 1250, "B": 830, "Difference": 420}, {0, 1}),
        ({"A": 1250, "B": 1412, "Growth (%)": 12.96}, {0, 1}),
        ({"A": 17.21, "B": 40.03, "C": 22.97, "Average": 26.74}, {0, 1, 2}),
        ({"Loss (yuan)": 2052595485.6, "Loss (100 million yuan)": 20.53}, {0}),
        ({"A": 1250, "B": 830, "C": 77.19}, set()),
    ],
)
def test_dependencies_follow_from_arithmetic_and_not_from_order(values, needs):
    assert set(dependencies(Gold(milepost.load_task({"milestone": values})))[-1]) == needs
