import numpy as np
import pytest

from milepost.analysis.intervals import MAX_UNITS, Figure, Resampling


def figure(tasks, values):
    resampling = Resampling([str(task) for task in tasks])
    return resampling.figure(resampling.units, np.asarray(values))


def test_one_task_has_no_interval():
    assert figure("aaaa", [1, 0, 1, 1]) == Figure(0.75, None, None, 4)


def test_no_error_is_no_certainty():
    found = figure(range(100), [1] * 100)
    assert (found.mean, found.low, found.high) == (1, pytest.approx(0.962, abs=0.001), 1)


def test_repeats_that_tell_nothing_new_do_not_narrow_it():
    values = [1] * 40 + [0] * 10
    once, repeated = figure(range(50), values), figure(list(range(50)) * 20, values * 20)
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high), abs=0.005)


def test_tasks_dealt_into_groups_keep_their_variance():
    size = MAX_UNITS * 10
    found = figure([f"{task:05}" for task in range(size)] * 4, np.tile(np.arange(size) < size / 2, 4))
    assert found.high - found.low == pytest.approx(2 * 1.96 * 0.5 / size**0.5, rel=0.1)


@pytest.mark.parametrize(("tasks", "right", "wrong"), [(20, 9.3, 0.7), (50, 9.3, 0.7), (50, 1, 1)])
def test_intervals_cover_the_truth_when_a_task_s_verdicts_err_together(tasks, right, wrong):
    random, resampling = np.random.default_rng(0), Resampling([str(task) for task in range(tasks)])
    covered, trials = 0, 1000
    for _ in range(trials):
        sizes = random.integers(9, 28, tasks)
        chances = np.repeat(random.beta(right, wrong, tasks), sizes)
        found = resampling.figure(np.repeat(resampling.units, sizes), random.random(len(chances)) < chances)
        covered += found.low <= right / (right + wrong) <= found.high
    assert 0.93 <= covered / trials <= 0.97
