import hashlib
import json

import numpy as np
import pytest
from pydantic import ValidationError
from pydantic_core import to_json

from outlive_workers.analyses.predict import PREDICT
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import read_model
from outlive_workers.validation.published import PublishedSignature, published_model
from outlive_workers.validation.reliance import remaining_correlation
from outlive_workers.validation.scoring import ScoreRequest, score_samples
from tests.support.analyses import as_source, make_cohort, run
from tests.support.models import fit_model, gene_cohort, values_of

RIDGE = {"name": "ridge"}


@pytest.fixture(scope="module")
def cohort():
    return gene_cohort(prefix="SECRET")


@pytest.fixture(scope="module")
def saved(cohort):
    return fit_model(cohort, RIDGE, {"folds": 5}, terms=["age", "stage"])


def values(cohort, row=0, **changes):
    clinical = {
        "age": cohort.columns["age"].values[row],
        "stage": cohort.columns["stage"].spell(cohort.columns["stage"].values[row]),
    }
    return {
        **dict(zip(cohort.expression.genes, cohort.expression.values[row], strict=True)),
        **clinical,
        **changes,
    }


def score(model, *samples, **more):
    request = ScoreRequest(samples=[{"id": k, "values": one} for k, one in enumerate(samples)], **more)
    return score_samples(model, request).samples


def kinds(sample):
    return {flag.kind: flag.names for flag in sample.flags}


def test_an_export_scores_identically_and_holds_no_patient(cohort, saved):
    exported = saved.export()
    indented = json.dumps(json.loads(exported), indent=2).encode()
    for content in (exported, indented, as_source(saved).open().read()):
        assert score(read_model(content), values(cohort), times=[1]) == score(
            saved, values(cohort), times=[1]
        )
    assert b"SECRET" not in as_source(saved).open().read()
    assert read_model(exported).fingerprints is None
    assert json.loads(exported)["holds_patient_values"] is False
    assert json.loads(fit_model(cohort, {"name": "forest"}).export())["holds_patient_values"] is True


def resealed(document):
    document["checksum"] = "sha256:" + hashlib.sha256(to_json(document["content"])).hexdigest()


@pytest.mark.parametrize(
    ("change", "reseal", "message"),
    [
        (lambda d: d["content"]["model"]["weights"].__setitem__(0, 9.0), False, "checksum"),
        (lambda d: d.pop("content"), False, "checksum"),
        (lambda d: d.update(version=2), False, "format version 2"),
        (lambda d: d.update(format="other"), False, "not an Outlive model"),
        (lambda d: d["content"]["model"].update(kind="pickle"), True, "damaged"),
        (lambda d: d["content"]["model"]["predictors"]["gene_means"].pop(), True, "damaged"),
        (lambda d: d["content"]["model"]["baseline"].update(hazard=[]), True, "damaged"),
        (lambda d: d["content"].update(selected=[999]), True, "damaged"),
        (lambda d: d["content"].update(history=[{"step": "unknown"}]), True, "damaged"),
        (lambda d: d["content"]["model"]["weights"].__setitem__(0, None), True, "damaged"),
    ],
)
def test_a_damaged_file_is_refused(saved, change, reseal, message):
    document = json.loads(saved.export())
    change(document)
    if reseal:
        resealed(document)
    with pytest.raises(InputError, match=message):
        read_model(json.dumps(document).encode())


@pytest.mark.parametrize("content", [b"", b"[1]", b"\x80\x04pickle", b'{"format": "outlive-mo', b"[" * 9999])
def test_a_foreign_file_is_refused(content):
    with pytest.raises(InputError, match="not an Outlive model"):
        read_model(content)


def test_the_card(cohort, saved):
    card = saved.card()
    assert (card["learner"], card["time_unit"], card["data"]["n"]) == ("ridge", "years", 120)
    by_name = {predictor["name"]: predictor for predictor in card["predictors"]}
    assert by_name["stage"]["levels"] == ["I", "II", "III"]
    g3 = cohort.variable("g3").values
    assert by_name["g3"]["limits"] == pytest.approx([g3.min(), g3.max()])
    assert (card["validation"], card["performance"][0]["metric"]) == (
        "stratified 5-fold cross-validation",
        "c_index",
    )


def test_cut_points_come_from_the_out_of_fold_scores(cohort):
    result = run(SIGNATURE, cohort, validation={"folds": 5})
    assert result.artifacts[0].cuts[2] == pytest.approx(
        [np.median(values_of(result.tables["scores"], "score"))]
    )


def test_samples_score_as_a_cohort_does_and_none_is_flagged(cohort, saved):
    table = run(PREDICT, cohort, {"m": saved}, model="m", times=[1]).tables["scores"]
    samples = score(
        saved, *(values(cohort, row, note="text") for row in range(120)), times=[12], time_unit="months"
    )
    assert [s.score for s in samples] == values_of(table, "score")
    assert [s.risk_group for s in samples] == values_of(table, "risk_group")
    assert [s.survival[0] for s in samples] == values_of(table, "survival_1")
    assert not any(s.flags for s in samples)


def test_flags(cohort, saved):
    mean = cohort.variable("g7").values.mean()
    lacking, filled, unseen, old, hopeless, unlogged = score(
        saved,
        values(cohort, g7=None),
        values(cohort, g7=mean),
        values(cohort, stage="IV"),
        values(cohort, age=140),
        values(cohort, g0=None, g1=None),
        {name: 2**v if name[0] == "g" else v for name, v in values(cohort).items()},
    )
    assert (kinds(lacking), lacking.score) == ({"missing": ["g7"]}, pytest.approx(filled.score))
    assert (kinds(unseen), kinds(old)) == ({"unseen": ["stage"]}, {"out_of_range": ["age"]})
    for refused in (hopeless, unlogged):
        assert (refused.score, refused.risk_group, "not_scored" in kinds(refused)) == (None, None, True)
    (late,) = score(saved, values(cohort), times=[0, 1000])
    assert (late.survival, list(kinds(late))) == ([1, None], ["unsupported_time"])
    with pytest.raises(InputError, match='the text "old" for "age"'):
        score(saved, values(cohort, age="old"))
    with pytest.raises(InputError, match="infinite"):
        score(saved, values(cohort, g1="inf"))


def test_raw_values_go_through_the_training_steps(cohort):
    counts = make_cohort(
        cohort.endpoint().time,
        cohort.endpoint().status,
        genes=2**cohort.expression.values,
        columns={"age": cohort.columns["age"].values},
    )
    steps = [{"step": "log_matrix"}, {"step": "split", "variable": "age", "into": "older"}]
    model = fit_model(counts, RIDGE, steps=steps, terms=["older"])
    expected = values_of(run(PREDICT, counts, {"m": model}, model="m").tables["scores"], "score")
    raw = dict(
        zip(counts.expression.genes, counts.expression.values[3], strict=True),
        age=counts.columns["age"].values[3],
    )
    (sample,) = score(model, raw, raw=True)
    assert (sample.score, sample.flags) == (pytest.approx(expected[3]), [])
    assert score(model, raw)[0].score is None


def test_repeated_gene_names_keep_their_own_weights():
    cohort = gene_cohort(p=4, gene_names=["A", "A", "B", "C"])
    model = fit_model(cohort, RIDGE)
    expected = (cohort.expression.values - 5) @ model.model.weights
    assert values_of(
        run(PREDICT, cohort, {"m": model}, model="m").tables["scores"], "score"
    ) == pytest.approx(expected)
    named = dict(zip(["A", "A (2)", "B", "C"], cohort.expression.values[0], strict=True))
    assert score(model, named)[0].score == pytest.approx(expected[0])


@pytest.mark.parametrize(("n", "p", "tolerance"), [(120, 20, 1e-3), (50, 300, 1e-3), (200, 300, 0.04)])
def test_the_remaining_correlation_is_that_of_the_training_data(n, p, tolerance):
    cohort = gene_cohort(n, p)
    model = read_model(fit_model(cohort, {"name": "ridge", "penalty": 50}).export())
    missing = np.random.default_rng(0).random((20, p)) < 0.25
    parts = cohort.expression.values * model.model.weights
    exact = [np.corrcoef(parts[:, ~row].sum(axis=1), parts.sum(axis=1))[0, 1] for row in missing]
    np.testing.assert_allclose(remaining_correlation(model, missing), exact, atol=tolerance)


def test_a_published_signature():
    genes = [{"gene": "A", "weight": 2}, {"gene": "B", "weight": -0.1}]
    model = read_model(published_model(PublishedSignature(name="Two", genes=genes, cuts=[5])).export())
    whole, lacking = score(model, {"A": 3, "B": 10}, {"A": 3})
    assert (whole.score, whole.risk_group, whole.flags) == (5, "High risk", [])
    # Without a training mean, taking the missing value for 0 would shift the score.
    assert lacking.score is None
    platform = make_cohort(genes=np.array([[2.0], [3.0]]), gene_names=["A"])
    rows = run(PREDICT, platform, {"m": model}, model="m").tables["scores"].rows()
    assert [(row["score"], row.get("risk_group")) for row in rows] == [(4, None), (6, None)]
    with pytest.raises(ValidationError, match="repeated: A"):
        PublishedSignature(name="Twice", genes=genes + genes[:1])
