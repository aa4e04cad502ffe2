import numpy as np
import pytest
import scipy.stats

from studio.evaluation.bench.estimates import estimate

ANYWHERE = (-np.inf, np.inf)


def own_files(count):
    return [str(number) for number in range(count)]


@pytest.mark.parametrize("files", [own_files(5), ["one"] * 5])
def test_independent_trials_get_students_interval(files):
    values = [3.1, 3.9, 3.4, 3.6, 4.0]
    figure = estimate(values, files, ANYWHERE)
    assert (figure.low, figure.high) == pytest.approx(scipy.stats.ttest_1samp(values, 0).confidence_interval())


def test_repeating_the_same_files_narrows_nothing():
    once = estimate([3.1, 3.9, 3.4], own_files(3), ANYWHERE)
    often = estimate([3.1, 3.9, 3.4] * 50, own_files(3) * 50, ANYWHERE)
    assert (often.low, often.high, often.trials, often.files) == pytest.approx((once.low, once.high, 150, 3))


@pytest.mark.parametrize("hits", [0, 200])
def test_all_or_none_of_independent_trials_gets_the_exact_binomial_interval(hits):
    figure = estimate([number < hits for number in range(200)], own_files(200), (0, 1))
    assert (figure.low, figure.high) == pytest.approx(scipy.stats.binomtest(hits, 200).proportion_ci())
    assert figure.count == hits


def test_failures_that_all_come_from_one_file_widen_a_share():
    files = own_files(10) * 20
    bunched = estimate([file != "0" for file in files], files, (0, 1))
    spread = estimate([number >= 20 for number in range(200)], files, (0, 1))
    assert bunched.value == spread.value == 0.9
    assert bunched.low < 0.6 < 0.8 < spread.low


@pytest.mark.parametrize("values", [[0.9], [1.0, 1.0, 1.0]])
def test_without_spread_no_interval_is_claimed(values):
    assert estimate(values, own_files(len(values)), (0, 1)).low is None


def test_an_interval_stays_within_what_the_measure_can_be():
    assert estimate([1.0, 0.9], own_files(2), (0, 1)).high == 1
