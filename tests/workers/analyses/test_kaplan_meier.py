import numpy as np
import pytest

from outlive_workers.analyses.kaplan_meier import KAPLAN_MEIER
from outlive_workers.errors import InputError
from outlive_workers.stats.rank_tests import log_rank
from tests.support.analyses import make_cohort, run
from tests.support.reference import assert_matches, cases, clinical_data, from_r

LUNG, HEART = clinical_data("lung"), clinical_data("heart")
LUNG_COHORT = make_cohort(LUNG["time"], LUNG["status"] - 1, columns=LUNG | {"w": LUNG["age"] / 60.5})
HEART_COHORT = make_cohort(
    HEART["stop"], HEART["event"], start=HEART["start"], columns=HEART, ids=HEART["id"]
)


def marks(result, kind):
    return [mark for mark in result.figures["survival"].panels[0].marks if mark.mark == kind]


def notes(result):
    return " ".join(note.text for note in result.notes)


@pytest.mark.parametrize("case", cases("km"), ids=str)
def test_groups_match_r(case):
    result = run(KAPLAN_MEIER, case.cohort(), group=case.params.get("group"))
    assert result.summary["flow"]["in_cohort"] - result.summary["n"] == case.expected["n_dropped"]
    for row, group in zip(result.tables["groups"].rows(), case.expected["groups"], strict=True):
        assert row["group"] == group["group"] or "group" not in case.params
        median = {"estimate": row["median"], "lower": row["median_lower"], "upper": row["median_upper"]}
        assert_matches(
            row | {"median_log": median}, {key: group[key] for key in ("n", "events", "median_log")}
        )


@pytest.mark.parametrize("case", [c for c in cases("rank_tests") if c.expected["logrank"]["df"]], ids=str)
def test_tests_match_r(case):
    params = {key: case.params[key] for key in ("group", "strata", "trend_scores") if key in case.params}
    tables = run(KAPLAN_MEIER, case.cohort(), **params).tables
    assert len(tables["tests"]) == 5
    for row in tables["tests"].rows():
        assert_matches(row, {key: case.expected[row["test"]][key] for key in ("chisq", "df", "p")})
    for row in tables["trend"].rows() if "trend_scores" in params else []:
        assert_matches(row, case.expected[row["test"]]["trend"])


@pytest.mark.parametrize("case", cases("two_group"), ids=str)
def test_ratios_match_r(case):
    tables = run(KAPLAN_MEIER, case.cohort(), group=case.params["group"]).tables
    (hazard,), (odds,) = tables["hazard_ratios"].rows(), tables["odds_ratio"].rows()
    assert_matches(hazard | {"estimate": hazard["hr"]}, case.expected["cox_hazard_ratio"])
    assert_matches(odds | {"estimate": odds["odds_ratio"]}, case.expected["event_odds_ratio"]["mid_p"])
    test = log_rank(case.survival(), case.codes("group"))
    ratios = test.observed / test.expected
    assert_matches(ratios[1] / ratios[0], case.expected["observed_expected_ratio"])
    assert_matches(
        np.exp((test.observed - test.expected)[1] / test.variance[1, 1]), case.expected["peto_ratio"]
    )


def test_the_first_page_and_the_remarks():
    result = run(KAPLAN_MEIER, LUNG_COHORT, group="sex")
    assert result.headline == (
        "Survival differed by sex (log-rank p = 0.0013): the median was 270 days for sex 1 and 426 days "
        "for sex 2."
    )
    remarks = {remark.key: remark.text for remark in result.figures["survival"].remarks}
    assert remarks["hazard_ratio"] == "HR 0.59 (95% CI 0.42–0.82)"
    assert remarks["counts"] == "Events / patients\nsex 1: 112 / 138\nsex 2: 53 / 90"
    assert remarks["follow_up"] == "Median follow-up: 588 days"
    assert {"medians", "p_value", "odds_ratio"} < set(remarks)


def test_several_variables_make_one_group_of_each_combination():
    steps = [{"step": "split", "variable": "age", "cuts": [65]}]
    rows = run(KAPLAN_MEIER, LUNG_COHORT, group=["sex", "age"], steps=steps).tables["groups"].rows()
    assert [row["group"] for row in rows[:3]] == ["sex 1, age ≤ 65", "sex 1, age > 65", "sex 2, age ≤ 65"]
    assert rows[1]["n"] == ((LUNG["sex"] == 1) & (LUNG["age"] > 65)).sum()


def test_weights_give_a_robust_hazard_ratio_and_no_odds_ratio():
    result = run(KAPLAN_MEIER, LUNG_COHORT, group="sex", weights="w")
    (row,) = result.tables["hazard_ratios"].rows()
    assert_matches([row["hr"], row["lower"], row["upper"]], from_r("weighted_hazard_ratio"))
    assert "odds_ratio" not in result.tables


def test_restricted_means_and_their_difference():
    cohort = make_cohort([2, 4, 9, 1, 3, 8], [1, 1, 0, 1, 1, 0], columns={"arm": list("AAABBB")})
    tables = run(KAPLAN_MEIER, cohort, group="arm").tables
    assert [row["rmst"] for row in tables["restricted_mean"].rows()] == pytest.approx([14 / 3, 4])
    (row,) = tables["restricted_mean_differences"].rows()
    variance = (np.var([2, 4, 8]) + np.var([1, 3, 8])) / 3  # nobody is censored before the horizon
    assert (row["difference"], row["se"]) == pytest.approx((-2 / 3, variance**0.5))


def test_nothing_is_estimated_past_the_follow_up():
    result = run(KAPLAN_MEIER, LUNG_COHORT, times=[365, 5000], restricted_mean_to=5000)
    assert [row["survival"] for row in result.tables["survival_at"].rows()] == [pytest.approx(0.409242), None]
    assert result.tables["restricted_mean"].rows()[0]["rmst"] is None
    assert "ends before" in notes(result)


def test_a_patients_next_row_is_not_a_censoring():
    last = np.append(np.diff(HEART["id"]) != 0, True)
    by_patient = run(KAPLAN_MEIER, make_cohort(HEART["stop"][last], HEART["event"][last]))
    by_row = run(KAPLAN_MEIER, HEART_COHORT)
    assert by_row.tables["curve"].rows() == by_patient.tables["curve"].rows()
    assert by_row.summary["median_follow_up"] == by_patient.summary["median_follow_up"]
    assert by_row.highlights[0].value == "103"
    assert "change group" in notes(run(KAPLAN_MEIER, HEART_COHORT, group="transplant"))


def test_one_minus_the_curve_of_one_cause_is_never_shown():
    cohort = make_cohort([1, 2, 3, 4], [1, 2, 1, 0])
    result = run(KAPLAN_MEIER, cohort)
    assert "Cumulative incidence" in notes(result)
    assert "Cause-specific" in result.figures["survival"].panels[0].y.label
    assert "ause-specific" in result.headline
    with pytest.raises(InputError, match="overstates"):
        run(KAPLAN_MEIER, cohort, plot="events")
    (line,) = marks(run(KAPLAN_MEIER, make_cohort([1, 2], [1, 0]), plot="events"), "line")
    assert line.y.tolist() == [0, 0.5, 0.5]


def test_without_events_there_is_a_flat_curve_and_no_test():
    result = run(KAPLAN_MEIER, make_cohort([1, 2, 3], [0, 0, 0], columns={"arm": list("AAB")}), group="arm")
    assert "0 events in 3" in notes(result)
    assert [row["p"] for row in result.tables["tests"].rows()] == [None] * 5
    assert all((line.y == 1).all() for line in marks(result, "line"))


def test_a_group_without_events_has_no_hazard_ratio():
    cohort = make_cohort(range(1, 9), [1, 0] * 4, columns={"arm": ["old", "new"] * 4})
    result = run(KAPLAN_MEIER, cohort, group="arm")
    assert result.tables["hazard_ratios"].rows()[0]["hr"] is None
    assert "no event in new" in notes(result)


def test_no_ratio_is_given_against_a_reference_that_shares_no_stratum():
    # C and D meet only each other, so one of them is aliased and the other is not a ratio against A.
    columns = {"arm": list("ABBACDDC"), "site": [1] * 4 + [2] * 4}
    result = run(KAPLAN_MEIER, make_cohort(range(1, 9), [1] * 8, columns=columns), group="arm", strata="site")
    assert [row["hr"] is None for row in result.tables["hazard_ratios"].rows()] == [False, True, True]


def test_a_tiny_early_risk_set_is_pointed_out():
    assert "delayed entry" in notes(run(KAPLAN_MEIER, make_cohort([1, 5, 6], [1, 1, 0], start=[0, 2, 2])))


def test_a_large_cohort_gives_a_small_result_with_exact_numbers_at_risk():
    rng = np.random.default_rng(1)
    time = rng.exponential(500, 100_000)
    result = run(KAPLAN_MEIER, make_cohort(time, rng.random(len(time)) < 0.7))
    assert len(result.to_bytes()) < 1_500_000
    (row,) = marks(result, "at_risk")
    ticks = [0, 250, 365, 365.25, 2000]
    assert row.counts[np.searchsorted(row.times, ticks)].tolist() == [(time >= t).sum() for t in ticks]
    assert sum(row["events"] for row in result.tables["curve"].rows()) == result.summary["events"]


def test_each_restricted_mean_is_compared_with_the_first_groups():
    """Without censoring it is a plain mean, whose variance here is the spread squared over 2."""
    cohort = make_cohort([9, 11, 8, 12, 7, 15], [1] * 6, columns={"arm": list("aabbcc")})
    table = run(KAPLAN_MEIER, cohort, group="arm", restricted_mean_to=20).tables[
        "restricted_mean_differences"
    ]
    found = {column.name: column.values for column in table.columns}
    assert found["difference"] == pytest.approx([0, 1])
    assert found["se"] == pytest.approx(np.sqrt([(1 + 4) / 2, (1 + 16) / 2]))
