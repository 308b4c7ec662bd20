"""The Cox kernels against likelihoods written straight from their definitions."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.errors import InputError
from outlive_workers.learners.linear import Baseline
from outlive_workers.stats.cox.fit import CoxData, fit_cox
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.cox.stepwise import stepwise
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets


def sample(seed, n=24, p=2):
    rng = np.random.default_rng(seed)
    time = rng.integers(1, 12, n).astype(float)
    start = np.floor(time * rng.random(n)) if seed % 2 else None
    return rng.normal(size=(n, p)), Survival(time, rng.random(n) < 0.7, start), rng.integers(0, 2, n)


def plain_loglik(eta, outcome, strata, ties):
    total = 0.0
    for stratum, t in set(zip(strata[outcome.event], outcome.time[outcome.event], strict=True)):
        at_risk = (strata == stratum) & (outcome.time >= t) & (outcome.start is None or outcome.start < t)
        failing = at_risk & outcome.event & (outcome.time == t)
        d, risk = failing.sum(), np.exp(eta)
        total += eta[failing].sum()
        if ties == "exact":
            total -= np.log(sum(np.prod(subset) for subset in combinations(risk[at_risk], d)))
        else:
            total -= np.log(
                risk[at_risk].sum() - (ties == "efron") * np.arange(d) / d * risk[failing].sum()
            ).sum()
    return total


@settings(max_examples=45, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(["efron", "breslow", "exact"]))
def test_the_fit_is_the_maximum_and_the_variance_its_curvature(seed, ties):
    x, outcome, strata = sample(seed)
    fit = fit_cox(x, outcome, strata, ties)

    def at(shift):
        return plain_loglik(x @ (fit.coef + shift), outcome, strata, ties)

    assert fit.loglik == pytest.approx(at(0))
    if fit.estimable.all():
        steps = 1e-4 * np.eye(2)
        assert [(at(a) - at(-a)) / 2e-4 for a in steps] == pytest.approx([0, 0], abs=1e-5)
        curvature = [[(at(a + b) - at(a - b) - at(b - a) + at(-a - b)) / 4e-8 for a in steps] for b in steps]
        np.testing.assert_allclose(np.linalg.inv(fit.variance), np.negative(curvature), atol=1e-4)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from([1e-12, 1e-3, 1e12]))
def test_units_and_the_order_of_rows_do_not_matter(seed, unit):
    x, outcome, strata = sample(seed, 60)
    order = np.random.default_rng(seed).permutation(60)
    fit = fit_cox(x, outcome, strata)
    other = fit_cox((x[order] + 1000) * [unit, 1], outcome.take(order), strata[order])
    np.testing.assert_allclose(other.coef * [unit, 1], fit.coef, atol=1e-7)
    assert other.estimable.all()


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_whole_weights_are_copies_and_residuals_sum_to_zero(seed):
    x, outcome, strata = sample(seed, 60)
    counts = np.random.default_rng(seed).integers(1, 4, 60)
    copies = np.repeat(np.arange(60), counts)
    data = CoxData(x, risk_sets(outcome, strata), "breslow", weights=counts.astype(float))
    fit, copied = data.fit(), fit_cox(x[copies], outcome.take(copies), strata[copies], "breslow")
    np.testing.assert_allclose(fit.coef, copied.coef)
    np.testing.assert_allclose(fit.variance, copied.variance)
    hazards = Hazards(data, fit)
    assert counts @ hazards.martingale == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(counts @ hazards.scores(), 0, atol=1e-5)


def test_subsets_and_new_columns_reuse_the_sort():
    x, outcome, _ = sample(2, 50, 5)
    data, alone = CoxData(x, risk_sets(outcome)), fit_cox(x[:, [3, 1]], outcome)
    np.testing.assert_allclose(data.fit([3, 1]).coef, alone.coef)
    np.testing.assert_allclose(data.with_x(x[:, [3, 1]]).fit().coef, alone.coef)
    assert data.fit([]).loglik == alone.null_loglik
    chosen = stepwise(data, [[0], [1], [2]], start=[0], forced=[4], penalty=100)
    assert chosen.fit.columns.tolist() == [4]


def test_without_events_every_column_is_aliased():
    fit = fit_cox(np.arange(4.0)[:, None], Survival(np.arange(4.0), np.zeros(4, bool)))
    assert (fit.loglik, fit.df, fit.aliased.tolist()) == (0, 0, [True])


@pytest.fixture(scope="module")
def large():
    rng, n = np.random.default_rng(0), 200_000
    x = rng.normal(size=(n, 2))
    return x, Survival(np.ceil(rng.exponential(500 * np.exp(-x[:, 0] / 2))), rng.random(n) < 0.7)


def test_rounding_in_a_large_study_hides_no_collinearity(large):
    x, outcome = large
    columns = np.column_stack([x, x @ [0.1, 7.3] + 5, np.full(len(x), 0.1)])
    assert fit_cox(columns, outcome).aliased.tolist() == [False, False, True, True]


def test_a_rare_level_in_a_large_study_is_judged_rightly(large):
    """The likelihood settles long before such a coefficient does, whether it is finite or not."""
    x, outcome = large
    order = np.argsort(outcome.time)
    early, silent = np.zeros((2, len(x)))
    early[order[outcome.event[order]][3000:3003]] = 1
    silent[np.flatnonzero(~outcome.event)[:3]] = 1
    data = CoxData(np.column_stack([x[:, 0], early, silent]), risk_sets(outcome))
    fit = data.fit()
    assert fit.diverging.tolist() == [False, False, True]
    finite = data.fit([0, 1])
    assert finite.estimable.all()
    assert early @ Hazards(data, finite).martingale == pytest.approx(0, abs=1e-3)
    # As the reference level, the silent rows take every other level to infinity with them.
    common = (x[:, 1] > 0) * (1 - silent)
    levels = np.column_stack([common, 1 - silent - common, x[:, 0]])
    assert fit_cox(levels, outcome).diverging.tolist() == [True, True, False]


def test_perfect_order_diverges_without_overflow():
    time = np.arange(2000.0)
    fit = fit_cox(-time[:, None], Survival(time, np.ones(2000, bool)))
    assert fit.diverging.tolist() == [True]
    assert np.isfinite(fit.loglik)
    assert fit.coef[0] > 0


def test_exact_ties_survive_a_huge_tie_and_refuse_endless_work(large):
    x, outcome = large
    rng = np.random.default_rng(1)
    # One time for all makes it a logistic regression, conditional on the number of events.
    event = rng.random(3000) < 1 / (1 + np.exp(-x[:3000, 0]))
    fit = fit_cox(x[:3000, :1], Survival(np.ones(3000), event), ties="exact")
    assert fit.coef[0] == pytest.approx(1, abs=3 * fit.se[0])
    with pytest.raises(InputError, match="Efron"):
        fit_cox(x, Survival(np.ceil(outcome.time / 500), outcome.event), ties="exact")


def test_untied_strata_across_many_stretches_of_rows():
    rng, n = np.random.default_rng(2), 20_000
    x, strata = rng.normal(size=n), rng.integers(0, 7, n)
    outcome = Survival(rng.exponential(np.exp(-x)), rng.random(n) < 0.6)
    fit = fit_cox(x[:, None], outcome, strata)
    score = information = 0.0
    for stratum in range(7):
        rows = np.flatnonzero(strata == stratum)
        rows = rows[np.argsort(-outcome.time[rows])]
        s0, s1, s2 = (np.cumsum(np.exp(fit.coef * x[rows]) * x[rows] ** power) for power in range(3))
        score += (x[rows] - s1 / s0) @ outcome.event[rows]
        information += (s2 / s0 - (s1 / s0) ** 2) @ outcome.event[rows]
    assert score / information == pytest.approx(0, abs=1e-8)
    assert fit.variance[0, 0] == pytest.approx(1 / information)


def test_whole_days_are_counted_into_the_same_risk_sets_as_sorting_gives(large):
    outcome = large[1]
    counted, by_sorting = risk_sets(outcome), risk_sets(Survival(outcome.time + 0.5, outcome.event))
    assert counted.known_order is None
    np.testing.assert_array_equal(counted.times + 0.5, by_sorting.times)
    for name in ("bounds", "first", "last", "at_risk"):
        np.testing.assert_array_equal(getattr(counted, name), getattr(by_sorting, name))
    np.testing.assert_array_equal(counted.last[counted.order], by_sorting.last[by_sorting.order])


@pytest.mark.parametrize("wild", [-9999, -1e7])
def test_a_wild_value_without_risk_leaves_the_fit_and_its_residuals_alone(wild):
    """A code of -9999 dragged the mean so far that the others' risks were capped, and robust errors wrong."""
    rng = np.random.default_rng(3)
    x = rng.normal(size=(25, 2))
    outcome = Survival(rng.exponential(np.exp(-x[:, 0])), np.arange(25) > 0)
    x[0, 0] = wild
    data, rest = CoxData(x, risk_sets(outcome)), CoxData(x[1:], risk_sets(outcome.take(outcome.event)))
    found, expected = Hazards(data, data.fit()), Hazards(rest, rest.fit())
    assert found.fit.estimable.all()
    np.testing.assert_allclose(found.fit.coef, expected.fit.coef, rtol=1e-6)
    np.testing.assert_allclose(found.robust_variance(None), expected.robust_variance(None), rtol=1e-6)
    curves = [hazards.predict(x[1], hazards.fit.variance).values for hazards in (found, expected)]
    np.testing.assert_allclose(*curves, rtol=1e-6)


@pytest.mark.parametrize("extreme", [40, 200])
def test_a_late_entrant_of_extreme_risk_costs_the_others_no_digits(extreme):
    """Taking it out of the running sums left only rounding error: the coefficient was called infinite,
    and a signature's baseline hazard was. It dies at once, as predicted, so it should change nothing."""
    rng = np.random.default_rng(0)
    x, start = rng.normal(size=(200, 2)), rng.integers(10, size=200) * 1.0
    time, event = start + np.ceil(rng.exponential(10 * np.exp(-x[:, 0]))), rng.random(200) < 0.8
    start[0], time[0], event[0], x[0, 0] = 15.2, 15.4, True, extreme
    outcome, strata, rest = Survival(time, event, start), np.arange(200) % 2, np.arange(1, 200)
    data, others = (CoxData(x[r], risk_sets(outcome.take(r), strata[r])) for r in (np.arange(200), rest))
    found, expected = Hazards(data, data.fit()), Hazards(others, others.fit())
    np.testing.assert_allclose(
        [found.fit.coef, found.fit.se], [expected.fit.coef, expected.fit.se], rtol=1e-6
    )
    np.testing.assert_allclose(found.martingale, [0, *expected.martingale], atol=1e-6)
    np.testing.assert_allclose(found.robust_variance(None), expected.robust_variance(None), rtol=1e-6)
    baselines = Baseline.breslow(outcome, x[:, 0]), Baseline.breslow(outcome.take(rest), x[rest, 0])
    np.testing.assert_allclose(*(one.survival(np.zeros(1), time) for one in baselines))
