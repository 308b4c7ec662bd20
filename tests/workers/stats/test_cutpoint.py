"""The null distribution of the best cut: by permutation or, in a large study, from its limit."""

import numpy as np
import pytest

from outlive_workers.stats.cutpoint import candidates, limiting_maxima, permutation_p, shuffled_maxima
from outlive_workers.stats.outcomes import Survival


def search(n, event_share, distinct):
    rng = np.random.default_rng(0)
    outcome = Survival(rng.exponential(size=n), rng.random(n) < event_share)
    return candidates(outcome, rng.integers(0, distinct, n).astype(float), 0.1)


@pytest.mark.parametrize("distinct", [4, 10**9])
def test_the_limit_agrees_with_permutations(distinct):
    found = search(5000, 0.6, distinct)
    shuffled, limit = shuffled_maxima(found, (1, 4000)), limiting_maxima(found, 10_000, 1)
    # Three standard errors of the simulations.
    assert limit.mean() == pytest.approx(shuffled.mean(), abs=0.035)
    assert (limit > np.quantile(shuffled, 0.95)).mean() == pytest.approx(0.05, abs=0.012)


def test_permutations_that_equal_the_observed_statistic_count():
    """Of the 6 ways to halve four patients, 2 part the two deaths from the two survivors."""
    outcome = Survival(np.array([1.0, 1, 2, 2]), np.array([True, True, False, False]))
    found = candidates(outcome, np.array([0.0, 0, 1, 1]), 0.1)
    assert permutation_p(found, shuffled_maxima(found, (1, 10_000))) == pytest.approx(1 / 3, abs=0.015)


def test_small_studies_and_rare_events_are_permuted():
    studies = [search(30_000, 0.5, 99), search(30_000, 0.002, 99), search(10_000, 0.5, 99)]
    assert [found.in_the_limit for found in studies] == [True, False, False]
