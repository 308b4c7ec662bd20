from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.stats.kaplan_meier import curves_by_group, kaplan_meier, median_follow_up, step_values
from outlive_workers.stats.near_ties import merge_near_ties
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.rank_tests import log_rank, rank_tests
from outlive_workers.stats.risk_sets import risk_sets
from tests.support.reference import assert_matches, cases, clinical_data, from_r

WEIGHTINGS = ["logrank", "peto_peto", "peto_prentice", "tarone_ware", "gehan"]
LUNG, HEART = clinical_data("lung"), clinical_data("heart")
LUNG_OS = Survival(LUNG["time"], LUNG["status"] == 2)
HEART_OS = Survival(HEART["stop"], HEART["event"] == 1, HEART["start"])


def describe(curve, params):
    table = {
        "time": curve.times,
        "n_risk": curve.at_risk,
        "n_event": curve.events,
        "n_censor": curve.censored,
    }
    table |= {"surv": curve.survival, "se": curve.survival * curve.log_se}
    table["cumhaz"], table["se_cumhaz"] = curve.cumulative_hazard()
    found = {"n": len(curve.outcome), "events": curve.events.sum(), "table": table}
    for kind in ("log", "log-log", "plain"):
        key = kind.replace("-", "")
        table[f"lower_{key}"], table[f"upper_{key}"] = curve.limits(kind)
        lower, upper = curve.median_limits(kind)
        found[f"median_{key}"] = {"estimate": curve.median(), "lower": lower, "upper": upper}
    # Where a curve ends on the level, R's quantile() goes on to the middle of that last stretch.
    shares = [0.25, 0.5, 0.75]
    ends_on = np.isclose(curve.survival[-1], 1 - np.array(shares))
    quantiles = np.array([curve.quantile(share) for share in shares])
    quantiles[ends_on] = (quantiles[ends_on] + curve.times[-1]) / 2
    found["quantile_function"] = {"probs": shares, "time": quantiles}
    found["median_follow_up"] = median_follow_up(curve.outcome)
    if "rmst_tau" in params:
        found["rmst"] = dict(zip(["estimate", "se"], curve.restricted_mean(params["rmst_tau"]), strict=True))
    at = np.array(params.get("at", []), dtype=float)
    found["at"] = {"time": at, "n_risk": curve.number_at_risk(at), "surv": curve.at(at)}
    found["at"]["se"] = step_values(curve.times, table["se"], at, 0)
    found["at"]["lower_log"], found["at"]["upper_log"] = curve.limits_at(at)
    return found


@pytest.mark.parametrize("case", cases("km"), ids=str)
def test_curves_match_r(case):
    outcome, codes = case.survival(), case.codes("group")
    curves = [kaplan_meier(outcome)] if codes is None else curves_by_group(outcome, codes)
    expected = [{k: v for k, v in group.items() if k != "group"} for group in case.expected["groups"]]
    assert_matches([describe(curve, case.params) for curve in curves], expected)


@pytest.mark.parametrize("case", cases("rank_tests"), ids=str)
def test_rank_tests_match_r(case):
    tests = rank_tests(risk_sets(case.survival(), case.codes("strata")), case.codes("group"), WEIGHTINGS)
    for name, test in tests.items():
        found = asdict(test)
        if "trend_scores" in case.params:
            found["trend"] = dict(zip("zp", test.trend(np.array(case.params["trend_scores"])), strict=True))
        assert_matches(found, case.expected[name], name)


def test_a_curve_worked_by_hand():
    curve = kaplan_meier(Survival(np.array([3.0, 1, 2, 2, 5]), np.array([1, 1, 1, 0, 0], dtype=bool)))
    assert curve.survival == pytest.approx([4 / 5, 3 / 5, 3 / 10, 3 / 10])
    assert curve.log_se[1] ** 2 == pytest.approx(1 / 20 + 1 / 12)
    assert curve.before(np.array([1.0, 2])) == pytest.approx([1, 0.8])
    assert curve.median() == 3
    assert curve.restricted_mean(4)[0] == pytest.approx(1 + 0.8 + 0.6 + 0.3)


def read(curve, times):
    times = np.array(times, dtype=float)
    se = curve.at(times) * step_values(curve.times, curve.log_se, times, 0)
    return np.hstack([curve.at(times), se, *curve.limits_at(times)])


def test_sampling_weights_get_robust_variances():
    curve = kaplan_meier(LUNG_OS, LUNG["age"] / 60.5)
    assert_matches(read(curve, [180, 365, 730]), from_r("weighted_curve"))
    assert_matches(curve.restricted_mean(500), from_r("weighted_restricted_mean"))
    late = kaplan_meier(HEART_OS, HEART["year"] / 3 + 0.5)
    assert_matches(read(late, [30, 365]), from_r("weighted_late_entry"))


def test_the_weighted_log_rank_test_is_the_robust_score_test():
    sets = risk_sets(LUNG_OS, LUNG["sex"].astype(int) - 1)
    test = rank_tests(sets, LUNG["age"].astype(int) % 3, ["logrank"], LUNG["age"] / 60.5)["logrank"]
    assert_matches([test.chisq], from_r("weighted_log_rank"))
    groups, patients = HEART["transplant"].astype(int), HEART["id"].astype(int)
    test = rank_tests(risk_sets(HEART_OS), groups, ["logrank"], HEART["year"] / 3 + 0.5, patients)["logrank"]
    assert_matches([test.chisq], from_r("weighted_log_rank_by_patient"))


def test_groups_that_never_meet_lose_their_degree_of_freedom():
    # Groups 0 and 1 share one stratum, 2 and 3 another: R's survdiff fails on the singular variance.
    strata = LUNG["sex"].astype(int) - 1
    old = (LUNG["age"] > 62).astype(int)
    test = log_rank(LUNG_OS, 2 * strata + old, strata)
    apart = [log_rank(LUNG_OS.take(strata == s), old[strata == s]).chisq for s in (0, 1)]
    assert (test.df, test.chisq) == (2, pytest.approx(sum(apart)))


def test_near_ties_merge_in_chains_across_starts_and_stops():
    outcome = Survival(
        np.array([0.1 + 0.2, 1, 1 + 1e-8, 1 + 2e-8]), np.ones(4, bool), np.array([0, 0.3, 0, 0])
    )
    assert merge_near_ties(outcome).time.tolist() == [0.3, 1, 1, 1]


rows = st.tuples(st.integers(0, 3), st.integers(1, 6), st.booleans(), st.integers(0, 2), st.integers(1, 3))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(rows, min_size=1, max_size=25))
def test_whole_weights_are_repeated_rows(table):
    start, length, event, groups, weights = np.array(table).T
    outcome = Survival(1.0 * (start + length), event == 1, 1.0 * start)
    copies = np.repeat(np.arange(len(table)), weights)
    weighted, repeated = kaplan_meier(outcome, 1.0 * weights), kaplan_meier(outcome.take(copies))
    np.testing.assert_allclose(
        [weighted.survival, *weighted.limits()], [repeated.survival, *repeated.limits()]
    )
    ticks = np.arange(11.0)
    counted = [weights[(start < t) & (t <= outcome.time)].sum() for t in ticks]
    assert weighted.number_at_risk(ticks).tolist() == counted
    ours = rank_tests(risk_sets(outcome), groups, WEIGHTINGS, 1.0 * weights)
    theirs = rank_tests(risk_sets(outcome.take(copies)), groups[copies], WEIGHTINGS)
    for name in WEIGHTINGS:
        assert ours[name].chisq == pytest.approx(theirs[name].chisq, abs=1e-9)
        assert ours[name].df == theirs[name].df
