import numpy as np
import pytest
from numpy.testing import assert_allclose

from outlive_workers.learners.superpc import Superpc
from outlive_workers.stats.cox.fit import fit_cox
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.superpc.split import Study
from tests.support.signatures import make_dataset, reference, reference_data, simulate


def scores_of(fit, data):
    return fit.model.scores(fit.model.predictors.matrix_of(data))


@pytest.mark.parametrize("kind", ["survival", "regression"])
@pytest.mark.parametrize("run", [0, 1])
def test_the_model_gives_rs_test_scores(kind, run):
    data, whole, intercept = reference_data("dlbcl"), reference(f"superpc_{kind}_dlbcl"), 0
    if kind == "regression":
        data, intercept = (
            make_dataset(data.genes[:, 1:], Numbers(data.genes[:, 0])),
            data.genes[:160, 0].mean(),
        )
    expected = whole["predict"][run]
    learner = Superpc(threshold=whole["parameters"]["threshold"], components=expected["n_components"])
    fit = learner.fit(data.take(np.arange(160)), 1)
    assert len(fit.selected) == whole["n_selected"]
    found = scores_of(fit, data.take(np.arange(160, 240))) - intercept
    assert_allclose(found, expected["test_score_1df"], atol=1e-5 if kind == "survival" else 1e-8)


def hidden_factor(n=120):
    """Ten genes follow the risk, and ninety a stronger factor that means nothing."""
    rng = np.random.default_rng(2)
    risk, other = rng.normal(size=(2, n, 1))
    genes = np.hstack([risk * np.ones(10), 2 * other * rng.normal(size=90)]) + 0.7 * rng.normal(size=(n, 100))
    return genes, risk[:, 0], Survival(rng.exponential(np.exp(-1.5 * risk[:, 0])), rng.random(n) < 0.8)


@pytest.mark.parametrize("numeric", [False, True])
def test_tuning_finds_the_factor_that_plain_components_miss(numeric):
    genes, risk, outcome = hidden_factor()
    genes[::5, 3] = np.nan
    data = make_dataset(genes, Numbers(risk) if numeric else outcome)
    fit, explained = (Superpc(components=2).fit(data, 1, explain) for explain in (False, True))
    assert set(fit.selected) <= set(range(10))
    assert np.corrcoef(scores_of(fit, data), risk)[0, 1] > 0.9
    assert (explained.tuned, list(explained.figures)) == (fit.tuned, ["threshold"])


@pytest.mark.parametrize("decorrelate", [False, True])
def test_clinical_terms_are_fitted_beside_the_components(decorrelate):
    genes, risk, outcome = hidden_factor()
    age = 60 + 5 * risk + 5 * genes[:, 50]
    data = make_dataset(genes, outcome, columns={"age": age})
    fit = Superpc(threshold=0, components=2, decorrelate=decorrelate).fit(data, 1)
    design = np.column_stack([np.ones(len(age)), age][: 1 + decorrelate])
    residuals = genes - design @ np.linalg.lstsq(design, genes)[0]
    x = np.column_stack([age - age.mean(), np.linalg.svd(residuals, full_matrices=False)[0][:, :2]])
    assert_allclose(scores_of(fit, data), x @ fit_cox(x, outcome).coef, atol=1e-7)


def test_a_threshold_that_no_gene_reaches_leaves_the_clinical_model():
    genes, risk, _ = hidden_factor()
    data = make_dataset(genes, Numbers(3 + 2 * risk), columns={"risk": risk})
    fit = Superpc(threshold=1000).fit(data, 1, explain=True)
    assert "The threshold emptied the gene list: 0 genes reached 1,000" in fit.notes[0].text
    assert_allclose(scores_of(fit, data), 3 + 2 * risk)


def test_constant_genes_leave_a_model_that_still_gives_curves():
    genes, outcome = simulate()
    data = make_dataset(np.full_like(genes, 0.1), outcome)
    fit = Superpc().fit(data, 1, explain=True)
    assert any("The scoring emptied" in note.text for note in fit.notes)
    curves = fit.model.survival(fit.model.predictors.matrix_of(data), np.array([0.5]))
    assert 0 < curves.min() == curves.max() < 1


def test_genes_that_repeat_one_another_give_one_component():
    genes, outcome = simulate()
    fit = Superpc().fit(make_dataset(np.repeat(genes[:, :1], 4, axis=1), outcome), 1)
    assert_allclose(fit.model.weights, np.full(4, fit_cox(genes[:, :1], outcome).coef / 4))


def test_default_folds():
    genes, risk, outcome = hidden_factor()

    def sizes(outcome):
        study = Study(genes, outcome, genes[:, :0], genes[:, :0])
        return [len(rows) for rows in Superpc().held_out_sets(study, np.arange(120), 1)]

    assert sizes(outcome) == [60] * 10
    assert sizes(Survival(outcome.time, np.ones(120, bool))) == [60] * 2
    assert sizes(Numbers(risk)) == [12] * 10
