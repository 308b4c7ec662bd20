import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.outcomes import Classes, Numbers, Survival


def test_a_case_worked_by_hand():
    """The death at 1 beats two and ties one; that at 2 beats the one censored then, loses to the last."""
    outcome = Survival(np.array([2.0, 1, 3, 2]), np.array([True, True, False, False]))
    found = concordance(outcome, np.array([2.0, 3, 3, 1]))
    assert (found.concordant, found.discordant, found.tied) == (3, 1, 1)
    assert found.c == pytest.approx(0.7)
    assert found.se == pytest.approx(np.sqrt(0.1**2 + 0.4**2 + 0.9**2 + 0.6**2) / 5)


def test_classes_and_numbers():
    scores = np.array([0.1, 0.4, 0.35, 0.8])
    assert concordance(Classes(np.array([False, False, True, True]), ("a", "b")), scores).c == 0.75
    assert concordance(Numbers(np.array([1.0, 2, 3, 4])), scores).c == pytest.approx(5 / 6)


@given(st.integers(0, 10_000), st.integers(1, 40), st.booleans())
def test_it_equals_the_count_over_all_pairs(seed, n, delayed):
    rng = np.random.default_rng(seed)
    time, event = rng.integers(0, 8, n).astype(float), rng.random(n) < 0.6
    start = time - rng.integers(1, 6, n) if delayed else np.full(n, -1.0)
    scores, strata, clusters = rng.integers(0, 5, n) / 2, rng.integers(0, 3, n), rng.integers(0, n, n)
    weights, event_weights = rng.uniform(0.5, 2, n), rng.uniform(1, 2, n) * (time < 6)
    t = time[:, None]
    comparable = event[:, None] & (strata[:, None] == strata) & (start < t)
    comparable &= (time > t) | ((time == t) & ~event)
    pairs = comparable * np.outer(weights * event_weights, weights)
    right = pairs * (np.sign(scores[:, None] - scores) + 1) / 2
    outcome = Survival(time, event, start if delayed else None)
    found = concordance(
        outcome, scores, strata=strata, weights=weights, clusters=clusters, event_weights=event_weights
    )
    if not pairs.any():
        assert np.isnan(found.c)
        return
    c = right.sum() / pairs.sum()
    excess = (right - c * pairs) / pairs.sum()
    assert found.c == pytest.approx(c)
    assert found.se == pytest.approx(np.linalg.norm(np.bincount(clusters, excess.sum(0) + excess.sum(1))))
