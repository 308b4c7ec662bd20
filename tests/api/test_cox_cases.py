"""Ordinary files on which other survival tools have gone wrong, through the service. The numbers are R's."""

import pytest

from tests.support.paths import DATA


def load(client, name, **more):
    return client.cohort(DATA / "inputs" / "cases" / f"{name}.csv", id_column="id", event="status", **more)


def fitted(result):
    """Coefficient and standard error by level or term, to six decimals."""
    return {
        row["level"] or row["term"]: None
        if row["coef"] is None
        else (round(row["coef"], 6), round(row["se"], 6))
        for row in result["tables"]["coefficients"]["rows"]
    }


def said(result, *words):
    return any(all(word in note["text"] for word in words) for note in result["notes"])


def test_status_coded_1_and_2(client):
    result = client.run("cox", cohort=load(client, "status_1_2", event_values=[2]), terms=["arm"])
    assert result["summary"]["events"] == 32
    assert [model["learner"] for model in result["task"]["models"]] == ["cox"]


def test_time_zero_stays_in_every_model(client):
    cohort = load(client, "time_zero")
    result = client.run("cox", cohort=cohort, terms=["MKI67"])
    assert fitted(result) == {"MKI67": (0.286823, 0.152597)}
    others = [
        client.run("fine_gray", cohort=cohort, terms=["MKI67"]),
        client.run("spline", cohort=cohort, marker="MKI67"),
        client.run("subgroups", cohort=cohort, treatment="MKI67", subgroups=["ESR1"]),
        client.run("neural_network", cohort=cohort, terms=["MKI67", "ESR1"], hidden=2),
    ]
    assert [one["summary"]["n"] for one in (result, *others)] == [60] * 5


def test_a_level_without_events_is_not_estimable(client):
    result = client.run("cox", cohort=load(client, "level_without_events"), terms=["stage", "age"])
    assert fitted(result) == {
        "II": (0.081465, 0.395085),
        "III": (-0.050686, 0.531567),
        "X": None,
        "age": (0.044850, 0.021062),
    }
    silent = result["tables"]["coefficients"]["rows"][2]
    assert [silent[key] for key in ("hr", "hr_lower", "hr_upper", "se", "p")] == [None] * 5
    assert said(result, "stage (X)", "not estimable", "towards 0")
    picture = client.get(f"/tasks/{result['task']['id']}/figures/forest", params={"format": "png"})
    assert picture.content.startswith(b"\x89PNG")


def test_constant_and_collinear_columns_are_named(client):
    terms = ["age", "age_months", "centre", "MKI67"]
    result = client.run("cox", cohort=load(client, "constant_and_collinear"), terms=terms)
    assert fitted(result) == {
        "age": (0.055171, 0.019442),
        "age_months": None,
        "centre": None,
        "MKI67": (0.387246, 0.169188),
    }
    assert said(result, "age_months", "collinear with age")
    assert said(result, "centre", "constant")


def test_levels_keep_their_stated_order(client):
    cohort = load(client, "level_order", factors={"risk": ["low", "medium", "high"]})
    found = fitted(client.run("cox", cohort=cohort, terms=["risk"]))
    assert [(level, coef) for level, (coef, _) in found.items()] == [("medium", 0.967477), ("high", 0.777529)]


def test_nothing_is_predicted_past_the_training_follow_up(client):
    steps = [{"step": "subset", "variable": "set", "levels": ["train"]}]
    result = client.run(
        "cox", cohort=load(client, "longer_follow_up"), terms=["MKI67"], steps=steps, times=[730, 1500]
    )
    assert fitted(result) == {"MKI67": (0.643464, 0.304439)}
    assert [row["survival"] is None for row in result["tables"]["predicted"]["rows"]] == [False, True] * 3


def test_late_entry(client):
    result = client.run("cox", cohort=load(client, "late_entry", start="entry"), terms=["x"])
    assert fitted(result) == {"x": (1.120759, 0.731038)}


def test_a_mostly_zero_gene(client):
    result = client.run("cox", cohort=load(client, "mostly_zero_gene"), terms=["NKX2-1"])
    assert fitted(result) == {"NKX2-1": (-0.024854, 0.042157)}


def test_a_tiny_p_is_never_zero(client):
    result = client.run("cox", cohort=load(client, "tiny_p"), terms=["group"])
    rows = [*result["tables"]["coefficients"]["rows"], *result["tables"]["tests"]["rows"]]
    assert all(0 < row["p"] < 1e-15 for row in rows)
    assert "p = 0" not in result["headline"]


def test_time_varying_rows_clustered_by_their_id(client):
    cohort = client.cohort(DATA / "clinical" / "heart.csv", id_column="id", start="start", time="stop")
    terms = ["age", "year", "surgery", "transplant"]
    by_id, by_patient = (
        client.run("cox", cohort=cohort, terms=terms, **robust)
        for robust in ({"cluster": "id"}, {"robust": True})
    )
    assert fitted(by_id) == fitted(by_patient)
    assert fitted(by_id)["transplant"] == pytest.approx((-0.010251, 0.316882))
