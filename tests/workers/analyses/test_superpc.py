import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from outlive_workers.analyses.external_validation import EXTERNAL_VALIDATION
from outlive_workers.analyses.predict import PREDICT
from outlive_workers.analyses.superpc import SUPERPC
from outlive_workers.analyses.superpc.figures import expected_times
from outlive_workers.errors import InputError
from outlive_workers.figures import to_plotly
from outlive_workers.stats.cox.fit import fit_cox
from outlive_workers.stats.outcomes import Survival
from tests.support.analyses import make_cohort, run
from tests.support.signatures import reference, reference_data, simulate

MARKED = {"source": "column", "column": "part", "value": "test"}
OTHER = {"source": "cohort", "cohort": "other"}
TRAINING, TEST = np.arange(80), np.arange(80, 120)


def values(result, table, name):
    return [row[name] for row in result.tables[table].rows()]


@cache
def cohort():
    genes, outcome = simulate(120, 40, effect=1.5)
    rng = np.random.default_rng(5)
    columns = {
        "part": ["training"] * 80 + ["test"] * 40,
        "age": genes[:, 0] + rng.normal(size=120),
        "stage": rng.choice(["I", "II", "III"], 120).tolist(),
        "size": genes[:, 0] - genes[:, 1] + rng.normal(size=120),
    }
    return make_cohort(outcome.time, outcome.event, genes=genes, columns=columns)


def with_matrix(cohort, values, genes=None):
    return replace(
        cohort, expression=replace(cohort.expression, values=values, genes=genes or cohort.expression.genes)
    )


@pytest.mark.parametrize("kind", ["survival", "regression"])
def test_workflow_matches_r(kind):
    data, expected = reference_data("dlbcl"), reference(f"superpc_{kind}_dlbcl")
    first = int(kind == "regression")
    dlbcl = make_cohort(
        data.survival.time,
        data.survival.event,
        genes=data.genes[:, first:],
        gene_names=data.gene_names[first:],
        columns={"part": ["training"] * 160 + ["test"] * 80, "y": data.genes[:, 0]},
    )
    short = expected["reduced"]
    result = run(
        SUPERPC,
        dlbcl,
        test=MARKED,
        outcome="y" if first else None,
        threshold=expected["parameters"]["threshold"],
        components=1,
        shrinkage=short["shrinkages"][5],
    )
    predicted = expected["predict"][0]
    assert_allclose(values(result, "scores", "score"), predicted["test_score_1df"], atol=1e-5)
    groups = [1 + label.startswith("High") for label in values(result, "scores", "score_group")]
    assert groups == predicted["test_group_1df"]
    assert_allclose(result.summary["p"], predicted["test_fit"]["p"], rtol=1e-5)
    assert_allclose(values(result, "coefficients", "coef")[0], predicted["test_fit"]["coef"], rtol=1e-5)
    assert_allclose(values(result, "test_curve", "statistic"), expected["test_curve"]["statistic"], atol=1e-5)
    assert_allclose(values(result, "threshold_curve", "threshold"), expected["cv"]["thresholds"], rtol=1e-8)
    assert values(result, "reduced_test_curve", "genes") == short["n_features"]
    reduced = predicted["train_coef"] * np.array(short["test_scores_at_shrinkage_index"]["5"])
    assert_allclose(values(result, "scores", "reduced"), reduced, atol=1e-5)
    assert result.gene_lists["selected"][:10] == short["top10"]["gene"]
    assert len(result.gene_lists["reduced"]) == short["n_features"][5]


def test_the_test_patients_choose_nothing():
    endpoint, genes = cohort().endpoint(), cohort().matrix().values.copy()
    genes[100:] += 3
    changed = replace(endpoint, time=np.append(endpoint.time[:80], endpoint.time[:79:-1]))
    options = {"test": MARKED, "terms": ["age", "stage"], "decorrelate": True}
    before = run(SUPERPC, cohort(), **options)
    after = run(SUPERPC, with_matrix(replace(cohort(), endpoints=(changed,)), genes), **options)
    assert after.summary["c_index"] != before.summary["c_index"]
    for table in ("genes", "threshold_curve", "shrinkage_curve", "correlations"):
        assert after.tables[table] == before.tables[table]
    assert_allclose(values(after, "scores", "score")[:20], values(before, "scores", "score")[:20])


def test_competing_predictors_and_what_the_components_add():
    result = run(SUPERPC, cohort(), test=MARKED, terms=["age", "stage"], components=2)
    test = cohort().take(TEST)
    outcome, stage = Survival(test.endpoint().time, test.endpoint().status == 1), test.columns["stage"].values
    clinical = np.column_stack([test.columns["age"].values, stage == 1, stage == 2])
    components = np.transpose([values(result, "scores", f"component_{k}") for k in (1, 2)])
    alone, whole = fit_cox(clinical, outcome), fit_cox(np.hstack([clinical, components]), outcome)
    gains = [alone.loglik - alone.null_loglik, whole.loglik - whole.null_loglik, whole.loglik - alone.loglik]
    assert_allclose(values(result, "tests", "statistic")[-3:], 2 * np.array(gains))
    assert values(result, "tests", "df")[-3:] == [3, 5, 2]
    assert "to age and stage" in result.headline


def test_every_gene_has_its_correlation_and_decorrelation_removes_the_competitor():
    matrix, age = cohort().matrix(), cohort().columns["age"].values
    result = run(SUPERPC, cohort(), test=MARKED, terms=["age"], decorrelate=True, components=1, threshold=0.5)
    slopes, intercepts = np.polyfit(age[TRAINING], matrix.values[TRAINING], 1)
    residuals, weights = matrix.values - np.outer(age, slopes) - intercepts, np.zeros(40)
    weights[[matrix.genes.index(gene) for gene in values(result, "genes", "gene")]] = values(
        result, "genes", "coef"
    )
    assert_allclose(values(result, "scores", "score"), residuals[TEST] @ weights, atol=1e-10)
    expected = np.corrcoef(residuals[TRAINING] @ weights, residuals[TRAINING].T)[0, 1:]
    found = {row["gene"]: row["correlation_1"] for row in result.tables["correlations"].rows()}
    assert_allclose([found[gene] for gene in matrix.genes], expected)


def test_a_second_cohort_is_matched_by_gene_name():
    test, matrix = cohort().take(TEST), cohort().matrix()
    reordered = with_matrix(test, np.ascontiguousarray(test.matrix().values[:, ::-1]), matrix.genes[::-1])
    result = run(SUPERPC, cohort().take(TRAINING), {"other": reordered}, test=OTHER)
    assert result.tables == run(SUPERPC, cohort(), test=MARKED).tables


def test_repeated_names_pair_up_only_if_both_cohorts_repeat_them_alike():
    matrix = cohort().matrix()
    ours = with_matrix(cohort(), matrix.values, ("A", "A", "B", "B", *matrix.genes[4:]))
    theirs = with_matrix(cohort(), matrix.values, ("A", "A", "B", "C", *matrix.genes[4:]))
    result = run(SUPERPC, ours.take(TRAINING), {"other": theirs.take(TEST)}, test=OTHER)
    without = with_matrix(cohort(), np.delete(matrix.values, [2, 3], axis=1), ("A", "A", *matrix.genes[4:]))
    assert result.tables["scores"] == run(SUPERPC, without, test=MARKED).tables["scores"]


def test_another_platform_needs_rescaling_and_lacks_genes():
    test = cohort().take(TEST)
    other = with_matrix(test, 100 + 3 * test.matrix().values[:, :30], test.matrix().genes[:30])
    plain, rescaled = (
        run(SUPERPC, cohort().take(TRAINING), {"other": other}, test=OTHER | {"rescale": rescale})
        for rescale in (False, True)
    )
    assert any("Another platform" in note.text for note in plain.notes)
    assert [note.text for note in rescaled.notes] == [
        "The 30 genes that both cohorts have were used; 10 have no single match."
    ]
    assert np.mean(values(rescaled, "scores", "score")) == pytest.approx(0, abs=1e-9)


def test_training_patients_are_never_tested():
    result = run(SUPERPC, cohort().take(TRAINING), {"other": cohort()}, test=OTHER)
    assert values(result, "scores", "sample") == list(cohort().take(TEST).ids)
    with pytest.raises(InputError, match="is a training patient too"):
        run(SUPERPC, cohort(), {"other": cohort()}, test=OTHER)


def test_a_random_split_follows_its_seed():
    first, again, other = (run(SUPERPC, cohort(), seed=seed, groups=3) for seed in (1, 1, 2))
    assert first.tables == again.tables
    assert values(first, "scores", "sample") != values(other, "scores", "sample")
    assert (first.summary["n_training"], first.summary["n_test"]) == (80, 40)
    assert set(values(first, "scores", "score_group")) == {"Low risk", "Middle risk", "High risk"}


def test_a_score_that_points_the_wrong_way_is_not_called_a_success():
    """Its statistic is as large as that of a right one."""
    genes = cohort().matrix().values.copy()
    genes[TEST] = 10 - genes[TEST]
    result = run(SUPERPC, with_matrix(cohort(), genes), test=MARKED, outcome="size")
    assert "pointed the wrong way" in result.headline
    assert result.summary["r_squared"] < 0
    assert values(result, "test_curve", "coef")[-1] < 0


def test_the_rainbow_plot_sorts_its_labels_with_its_strips():
    result = run(SUPERPC, cohort(), test=MARKED, terms=["age", "stage"])
    score, _, age, stage = result.figures["rainbow"].panels
    rows = [cohort().ids.index(sample) for sample in stage.x.categories]
    assert_allclose(score.marks[0].values[0], sorted(values(result, "scores", "score")))
    assert_allclose(age.marks[0].values[0], cohort().columns["age"].values[rows])


def test_the_rainbow_plot_can_be_sent_to_a_browser():
    """Its layout once held a NumPy boolean, so that the page got a server error in its place."""
    figure = run(SUPERPC, cohort(), test=MARKED).figures["rainbow"]
    assert json.loads(json.dumps(to_plotly.render(figure)))["data"]


def test_expected_times_by_hand():
    # Whoever outlives time 2 ends at 4 or at 6, with equal chances.
    outcome = Survival(np.array([1.0, 2, 4, 6]), np.array([True, False, True, False]))
    assert_allclose(expected_times(outcome), [1, 5, 4, 6])


def test_a_shrinkage_that_leaves_no_gene_is_reported():
    result = run(SUPERPC, cohort(), shrinkage=1e9)
    assert result.gene_lists["reduced"] == []
    assert any("there is no reduced predictor" in note.text for note in result.notes)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"threshold": 50}, "The threshold emptied"),
        ({"decorrelate": True}, "needs at least one competing predictor"),
        ({"test": {"source": "split", "share": 0.02}}, "The test set has 2 patients"),
        ({"test": MARKED | {"value": "none"}}, "has no value"),
        ({"outcome": "part"}, "not two classes"),
        ({"components": 1, "listed_component": 2}, "no component 2"),
    ],
)
def test_refusals(params, words):
    with pytest.raises(InputError, match=words):
        run(SUPERPC, cohort(), **params)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(seed=st.integers(0, 999), n=st.integers(16, 30), p=st.integers(3, 40), numeric=st.booleans())
def test_small_tied_and_gappy_data_give_a_score_for_everyone(seed, n, p, numeric):
    genes, outcome = simulate(n, p, seed, ties=True)
    genes[::3, 0], genes[:, 2] = np.nan, 1
    columns = {"y": genes[:, 1].round(1), "sex": (["f", "m"] * n)[:n]}
    small = make_cohort(outcome.time - 1, outcome.event, genes=genes.round(), columns=columns)
    result = run(SUPERPC, small, outcome="y" if numeric else None, terms=["sex"], decorrelate=seed % 2 == 0)
    assert np.isfinite(values(result, "scores", "score")).sum() == result.summary["n_test"]
    assert "nan" not in result.headline


@pytest.mark.parametrize("more", [{}, {"decorrelate": True}, {"outcome": "size"}], ids=str)
def test_both_scores_are_saved_as_models_of_the_training_patients(more):
    result = run(SUPERPC, cohort(), test=MARKED, terms=["age"], groups=3, threshold=0.3, shrinkage=15, **more)
    full, short = result.artifacts
    scored, rescored = (
        run(PREDICT, cohort().take(TEST), {"m": model}, model="m", risk_groups=3) for model in (full, short)
    )
    expected = values(result, "scores", "predicted" if "outcome" in more else "score")
    assert_allclose(values(scored, "scores", "score"), expected, atol=1e-10)
    pair = values(rescored, "scores", "score"), values(result, "scores", "reduced")
    assert np.corrcoef(pair)[0, 1] == pytest.approx(1, abs=1e-10)
    assert len(short.model.predictors.genes) == result.summary["reduced_genes"] < result.summary["genes"]
    assert (full.training.n, full.performance[0].value) == (80, result.summary["c_index"])
    assert [variable.name for variable in full.variables] == ["age"] * ("decorrelate" in more)
    if "outcome" not in more:
        groups = [name.replace("Middle", "Intermediate") for name in values(result, "scores", "score_group")]
        assert values(scored, "scores", "risk_group") == groups
        trained = values(run(PREDICT, cohort().take(TRAINING), {"m": short}, model="m"), "scores", "score")
        endpoint = cohort().endpoint().take(TRAINING)
        slope = fit_cox(np.array(trained)[:, None], Survival(endpoint.time, endpoint.status == 1)).coef
        assert slope == pytest.approx([1])
    tested = run(
        EXTERNAL_VALIDATION, items={"m": full, "c": cohort()}, model="m", cohorts=["c"], resamples=100
    )
    assert (tested.summary["n"], tested.summary["c_index"]) == (40, result.summary["c_index"])
