"""Models fitted in one cohort and validated in another, through HTTP."""

import polars as pl
import pytest

from tests.support.client import ok
from tests.support.models import assert_matches_metrics
from tests.support.paths import DATA
from tests.support.reference import cases, load_data


def import_frame(client, frame, **more):
    return client.cohort(client.upload(frame.write_csv().encode(), "patients.csv"), unit="days", **more)


def cox_model(client, cohort, terms):
    return client.run("cox", cohort=cohort, terms=terms)["task"]["models"][0]["id"]


def test_a_cox_model_of_rotterdam_matches_r_in_gbsg(client):
    (case,) = (case for case in cases("metrics") if "test_data" in case.params)
    p, names = case.params, ["pid", "rfstime", "status", *case.params["terms"]]
    rotterdam, gbsg = (
        import_frame(
            client, pl.DataFrame({n: data[n] for n in names}), id_column="pid", time="rfstime", event="status"
        )
        for data in (case.data(), load_data(p["test_data"]))
    )
    model = cox_model(client, rotterdam, p["terms"])
    settings = {name: p[name] for name in ("horizon", "grid", "calibration_groups")}
    result = client.run("external_validation", model=model, cohorts=[gbsg], times=p["at"], **settings)
    assert_matches_metrics(
        result["summary"], {name: t["rows"] for name, t in result["tables"].items()}, case.expected
    )

    first = {term: load_data(p["test_data"])[term][0] for term in p["terms"]}
    request = {"samples": [{"id": "a", "values": first}], "times": [p["horizon"]]}
    (sample,) = ok(client.post(f"/models/{model}/scores", json=request))["samples"]
    assert 1 - sample["survival"][0] == pytest.approx(case.expected["inputs"]["risk_at_horizon"][0])


def test_follow_up_that_outlasts_the_training_data(client):
    whole = pl.read_csv(DATA / "inputs/cases/longer_follow_up.csv")
    train, test = (
        import_frame(client, whole.filter(set=part), id_column="id", event="status")
        for part in ("train", "test")
    )
    model = cox_model(client, train, ["MKI67"])
    summary = client.run("external_validation", model=model, cohorts=[test], horizon=730)["summary"]
    assert (summary["c_index"], summary["auc"]) == pytest.approx((0.560472, 0.652778), abs=5e-7)
    predicted = client.run("predict", model=model, cohort=test, times=[730, 1500])
    assert {
        (row["survival_1"] is None, row["survival_2"]) for row in predicted["tables"]["scores"]["rows"]
    } == {(False, None)}
    assert any("past 900 days are unsupported" in note["text"] for note in predicted["notes"])
