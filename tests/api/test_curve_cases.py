"""Ordinary files on which other survival tools have gone wrong, through HTTP: curves and tables."""

from math import log

import pytest

from tests.support.client import ok
from tests.support.paths import DATA

CASES = DATA / "inputs" / "cases"


def load(client, name, **more):
    return client.cohort(CASES / f"{name}.csv", id_column="id", event="status", **more)


def cells(result, table, name):
    return [row[name] for row in result["tables"][table]["rows"]]


def notes(result):
    return " ".join(note["text"] for note in result["notes"])


def near(expected):
    return pytest.approx(expected, abs=5e-7)


def test_status_coded_1_and_2(client):
    result = client.run("kaplan_meier", cohort=load(client, "status_1_2", event_values=[2]))
    assert (cells(result, "groups", "events"), cells(result, "groups", "median")) == ([32], [1396])


def test_patients_at_time_zero_stay_in_every_analysis(client):
    cohort = load(client, "time_zero")
    result = client.run("kaplan_meier", cohort=cohort, times=[0, 730])
    assert cells(result, "survival_at", "at_risk")[0] == 60
    assert cells(result, "survival_at", "survival") == near([0.966667, 0.626109])
    incidence = client.run("cumulative_incidence", cohort=cohort, times=[0])
    assert cells(incidence, "incidence_at", "incidence") == near([2 / 60])
    assert (
        sum(cells(client.run("hazard", cohort=cohort), "histogram", "events")) == result["summary"]["events"]
    )
    assert client.run("cutpoint", cohort=cohort, marker="MKI67", permutations=99)["summary"]["n"] == 60


def test_a_level_without_events_has_no_hazard_ratio(client):
    cohort = load(client, "level_without_events")
    result = client.run("kaplan_meier", cohort=cohort, group="stage")
    assert [value is None for value in cells(result, "hazard_ratios", "hr")] == [False, False, True]
    assert cells(result, "hazard_ratios", "upper")[-1] is None
    assert "no event in stage X" in notes(result)
    assert cells(client.run("hazard", cohort=cohort, group="stage"), "peaks", "time")[-1] is None


def test_a_constant_column_is_named_and_not_tested(client):
    cohort = load(client, "constant_and_collinear")
    assert "one group, centre 3" in notes(client.run("kaplan_meier", cohort=cohort, group="centre"))
    assert client.run("cutpoint", cohort=cohort, marker="centre")["summary"]["cutpoint"] is None


def test_medians_that_are_open_flat_or_thin(client):
    result = client.run("kaplan_meier", cohort=load(client, "medians"), group="group")
    medians = dict(zip(cells(result, "groups", "group"), cells(result, "groups", "median"), strict=True))
    assert medians == {"open": None, "flat": 19.5, "thin": 21}
    assert "not reached for open" in result["headline"]


@pytest.mark.parametrize("order", [["low", "medium", "high"], ["low", "high", "medium"]])
def test_curves_legend_and_numbers_at_risk_follow_the_order_of_levels(client, order):
    cohort = load(client, "level_order", factors={"risk": order})
    result = client.run("kaplan_meier", cohort=cohort, group="risk", times=[0, 365, 730])
    at_risk = {"low": [28, 23, 20], "medium": [20, 16, 9], "high": [12, 9, 5]}
    assert cells(result, "groups", "group") == order
    assert cells(result, "survival_at", "at_risk") == [n for level in order for n in at_risk[level]]
    coefficients = {"medium": 0.967477, "high": 0.777529}
    assert [log(hr) for hr in cells(result, "hazard_ratios", "hr")] == near(
        [coefficients[k] for k in order[1:]]
    )
    lines = [trace for trace in result["figures"]["survival"]["data"] if trace.get("showlegend")]
    assert [line["name"] for line in lines] == [f"risk {level}" for level in order]


def test_no_survival_is_claimed_past_a_groups_follow_up(client):
    result = client.run("kaplan_meier", cohort=load(client, "longer_follow_up"), group="set", times=[1000])
    assert [value is None for value in cells(result, "survival_at", "survival")] == [False, True]
    assert "for train ends" in notes(result)


def test_those_entering_at_an_event_time_are_not_yet_at_risk(client):
    result = client.run("kaplan_meier", cohort=load(client, "late_entry", start="entry"), times=[3, 6, 9])
    assert cells(result, "survival_at", "at_risk") == [6, 7, 8]
    assert cells(result, "survival_at", "survival") == near([0.833333, 0.595238, 0.446429])


def test_a_mostly_zero_gene_splits_unevenly_and_has_no_cutpoint(client):
    cohort, steps = load(client, "mostly_zero_gene"), [{"step": "split", "variable": "NKX2-1"}]
    result = client.run("kaplan_meier", cohort=cohort, group="NKX2-1", steps=steps)
    assert cells(result, "groups", "n") == [55, 5]
    assert "Ties unbalanced" in notes(result)
    assert (cells(result, "tests", "chisq")[0], cells(result, "tests", "p")[0]) == near((0.446916, 0.503803))
    search = client.run("cutpoint", cohort=cohort, marker="NKX2-1")
    assert search["summary"]["cutpoint"] is None
    assert "55 of 60" in notes(search)


def test_a_tiny_p_is_never_zero(client):
    result = client.run("kaplan_meier", cohort=load(client, "tiny_p"), group="group")
    assert cells(result, "tests", "chisq")[0] == near(204.004753)
    assert cells(result, "tests", "p")[0] == pytest.approx(2.7922e-46, rel=2e-5, abs=0)
    assert "p = 2.8e-46" in result["headline"]
    drawn = client.get(f"/tasks/{result['task']['id']}/figures/survival", params={"format": "svg"})
    ok(drawn)
    assert "2.8e-46" in drawn.text
