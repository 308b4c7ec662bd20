from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.stats.competing_risks import cumulative_incidence, gray_test
from outlive_workers.stats.kaplan_meier import any_cause, kaplan_meier
from outlive_workers.stats.near_ties import merge_near_ties
from outlive_workers.stats.outcomes import Survival
from tests.support.reference import assert_matches, cases, clinical_data, from_r

MGUS = clinical_data("mgus2")
CAUSE = np.where(MGUS["pstat"] == 1, 1, 2 * MGUS["death"])
TIME = np.where(MGUS["pstat"] == 1, MGUS["ptime"], MGUS["futime"])


def incidence(outcome):
    return cumulative_incidence(kaplan_meier(any_cause(outcome)), outcome.event)


@pytest.mark.parametrize("case", cases("cumulative_incidence"), ids=str)
def test_incidence_and_grays_test_match_r(case):
    first, codes = case.survival(), case.codes("group")
    for k, outcome in enumerate([first, replace(first, event=first.competing, competing=first.event)]):
        test = gray_test(outcome, codes, case.codes("strata"))
        assert_matches({"cause": k + 1, **test._asdict()}, case.expected["gray_test"][k])
        for code, group in enumerate(case.expected["groups"]):
            at = incidence(outcome.take(codes == code)).at(np.array(case.params["at"]))
            assert_matches({"cause": k + 1, "cif": at.values, "se": at.se}, group["causes"][k])


def test_grays_test_on_small_heavily_tied_samples():
    outcome, found = Survival(TIME // 12, CAUSE == 2, None, CAUSE == 1), []
    for k in range(20):
        rows = np.arange(30 * k, 30 * k + 30)
        strata = (MGUS["sex"][rows] == "M").astype(int) if k % 2 else None
        found.append(gray_test(outcome.take(rows), MGUS["id"][rows].astype(int) % 3, strata).chisq)
    assert_matches(found, from_r("gray_small"))


def test_incidence_with_delayed_entry():
    outcome = merge_near_ties(Survival(MGUS["age"] + TIME / 12, CAUSE == 1, MGUS["age"], CAUSE == 2))
    assert_matches(incidence(outcome).at(np.array([70.0, 85])).values, from_r("late_entry_incidence"))


def test_without_censoring_the_incidence_is_a_binomial_share():
    cause = np.array([1, 2, 2, 1, 2])
    found = incidence(Survival(np.arange(1.0, 6), cause == 1, None, cause == 2))
    assert found.values == pytest.approx([0.2, 0.2, 0.2, 0.4, 0.4])
    assert found.se == pytest.approx(np.sqrt(found.values * (1 - found.values) / 5))


def test_grays_test_is_the_same_in_blocks_of_any_size(monkeypatch):
    data = Survival(TIME, CAUSE == 1, None, CAUSE == 2), MGUS["id"].astype(int) % 4, (MGUS["age"] > 70) * 1
    whole = gray_test(*data)
    monkeypatch.setattr("outlive_workers.stats.competing_risks._BLOCK_CELLS", 12)
    assert gray_test(*data) == pytest.approx(whole, rel=1e-10)
