import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlive_workers.stats.intervals import corrected_mean, pool_concordance, wilson
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.prediction import Censoring, brier, dynamic_rocs, uno
from outlive_workers.validation.metrics import Predictions, Yardstick

# An event and a censoring tie at 2. The event leaves first, so G falls there to 2/3, and not to 3/4.
OUTCOME = Survival(np.array([1.0, 2, 2, 3, 4]), np.array([True, True, False, True, False]))


def test_censoring_weights_let_events_leave_first():
    weights = Censoring.of(OUTCOME).weights(np.array([1, 2, 3, 4, 4.5]))
    np.testing.assert_allclose(weights, [1, 1, 1.5, 1.5, np.nan])


def test_auc_uno_and_brier_worked_by_hand():
    censoring, scores, at = Censoring.of(OUTCOME), np.array([5.0, 1, 4, 2, 2]), np.array([3.0])
    # Against the one control, the cases of weight 1, 1 and 1.5 win, lose and tie.
    assert dynamic_rocs(OUTCOME, scores, censoring, at)[0].area == pytest.approx(1.75 / 3.5)
    assert uno(OUTCOME, scores, censoring, 3).c == pytest.approx((4 + 0 + 2.25 / 2) / (4 + 3 + 2.25))
    survival = np.array([[0.2], [0.4], [0.9], [0.6], [0.7]])
    assert brier(OUTCOME, survival, censoring, at) == pytest.approx((0.04 + 0.16 + 1.5 * (0.36 + 0.09)) / 5)


def test_measures_are_undefined_once_nobody_is_followed():
    censoring, late = Censoring.of(OUTCOME), np.array([5.0])
    assert np.isnan(dynamic_rocs(OUTCOME, np.arange(5.0), censoring, late)[0].area)
    assert np.isnan(brier(OUTCOME, np.full((5, 1), 0.5), censoring, late)[0])


@given(st.integers(0, 10_000))
def test_without_censoring_the_brier_score_is_a_mean_squared_error(seed):
    rng = np.random.default_rng(seed)
    outcome, times = Survival(rng.integers(0, 9, 30) * 1.0, np.ones(30, bool)), np.array([2.0, 5.5])
    survival = rng.random((30, 2))
    expected = np.mean(((outcome.time[:, None] > times) - survival) ** 2, axis=0)
    np.testing.assert_allclose(brier(outcome, survival, Censoring.of(outcome), times), expected)


def test_the_corrected_interval_does_not_vanish_with_repeats():
    values = np.array([0.6, 0.7, 0.8, np.nan])
    once = corrected_mean(values, 1 / 2)
    assert once.upper == pytest.approx(0.7 + 4.302653 * np.sqrt((1 / 3 + 1 / 2) * 0.01))
    often = corrected_mean(np.tile(values, 1000), 1 / 2)
    assert often.upper - 0.7 > 1.96 * np.sqrt(0.5 * 0.02 / 3)
    assert np.isnan(corrected_mean(np.full(5, 0.5), 1 / 4).lower)


def test_wilson_matches_newcombes_example():
    found = wilson(81 / 263, 263)
    assert (found.lower, found.upper) == pytest.approx((0.2553, 0.3662), abs=5e-5)


def test_pooling_worked_by_hand():
    """Logits 0, 1 and 2 with variance 1/4 each: Q = 8, tau squared = 3/4, and the mean has variance 1/3."""
    c = 1 / (1 + np.exp(-np.arange(3.0)))
    pooled = pool_concordance(c, 0.5 * c * (1 - c))
    assert (pooled.tau**2, pooled.i_squared) == pytest.approx((0.75, 0.75))
    assert pooled.interval.upper == pytest.approx(1 / (1 + np.exp(-1 - 4.302653 / np.sqrt(3))))


@pytest.mark.parametrize("count", [1, 3, 40])
def test_a_stratified_models_auc_compares_patients_only_within_a_stratum(count):
    """Its scores lack the strata's baselines, and the AUC once compared them across strata all the same."""
    rng = np.random.default_rng(count)
    outcome = Survival(rng.integers(1, 10, 80) * 1.0, rng.random(80) < 0.7)
    strata, yardstick = rng.integers(count, size=80), Yardstick.of(outcome, 5.0)
    scores = np.round(rng.normal(-outcome.time / 3)) + 10 * strata
    cases = outcome.event * (outcome.time <= 5) * yardstick.censoring.weights(outcome.time)
    pairs = np.outer(cases, outcome.time > 5) * (strata[:, None] == strata)
    expected = np.average((np.sign(scores[:, None] - scores) + 1) / 2, weights=pairs)
    assert yardstick.measure(outcome, Predictions(scores), strata).values["auc"] == pytest.approx(expected)
