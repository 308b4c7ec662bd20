import numpy as np
import pytest
from numpy.testing import assert_allclose

from outlive_workers.learners import fcms
from outlive_workers.learners.fcms import Fcms
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.cox.fit import fit_cox
from outlive_workers.stats.outcomes import Survival
from tests.support.signatures import make_dataset, reference, reference_data, simulate

CLOSE = {"rtol": 1e-6, "atol": 1e-6}


def scores_of(fit, data):
    return fit.model.scores(fit.model.predictors.matrix_of(data))


def assert_same_search(work, expected):
    names, path, cox = list(work.clusters), work.selection.path, work.selection.fit
    assert [len(one.genes) for one in work.sets] == [expected["n_positive"], expected["n_negative"]]
    assert len(names) == expected["n_clusters"]
    for name, genes in (expected.get("clusters") or expected["selected_clusters"]).items():
        assert work.gene_names(work.clusters[name]) == genes
    moves = ["start", *(f"{'+' if move.added else '-'} {names[move.group]}" for move in path[1:])]
    assert moves == [step["move"] for step in expected["steps"]]
    assert_allclose([move.aic for move in path], [step["aic"] for step in expected["steps"]], **CLOSE)
    assert work.chosen == list(expected["coef"])
    assert_allclose([cox.coef, cox.se], [list(expected[key].values()) for key in ("coef", "se")], **CLOSE)
    assert_allclose([cox.null_loglik, cox.loglik], [expected["loglik_null"], expected["loglik"]], **CLOSE)


@pytest.mark.parametrize("run", [0, 1])
def test_matches_signs(run):
    data, expected = reference_data("breast"), reference("fcms_breast")["runs"][run]
    learner = Fcms(**expected["parameters"])
    assert_same_search(learner.work_out(data), expected)
    fit = learner.fit(data, 1, explain=True)
    assert_allclose(scores_of(fit, data), expected["scores"], **CLOSE)
    assert fit.tables["stepwise"].rows()[0]["move"] == "start with " + " and ".join(expected["start_pair"])


def test_reproduces_the_published_example():
    data, expected = reference_data("breast"), reference("fcms_breast")["published_example"]
    fit = Fcms(max_p=0.1).fit(data, 1, explain=True)
    model = {row["component"]: row for row in fit.tables["components"].rows() if row["coef"] is not None}
    assert {name: row["genes"] for name, row in model.items()} == expected["clusters"]
    assert {name: round(row["coef"], 4) for name, row in model.items()} == expected["coef"]
    assert_allclose(scores_of(fit, data), expected["scores"], **CLOSE)


def test_outer_folds_match_signs():
    data, expected = reference_data("breast"), reference("fcms_breast")["outer_cv"]
    fold, scores = np.array(expected["fold"]), np.empty(len(data))
    for run in expected["folds"]:
        training = data.take(fold != run["fold"])
        assert_same_search(Fcms().work_out(training), run)
        scores[fold == run["fold"]] = scores_of(Fcms().fit(training, 1), data.take(fold == run["fold"]))
    assert_allclose(scores, expected["out_of_fold_scores"], **CLOSE)
    assert_allclose(concordance(data.outcome, scores).c, expected["harrell_c_pooled"], **CLOSE)


def modules(effects, *, delayed=False, term=None):
    """Twelve noisy copies of each of a few hidden factors, which act on the hazard."""
    rng = np.random.default_rng(3)
    factors = rng.normal(size=(150, len(effects)))
    genes = np.repeat(factors, 12, axis=1) + 0.3 * rng.normal(size=(150, 12 * len(effects)))
    time = rng.exponential(np.exp(-factors @ effects))
    outcome = Survival(time, rng.random(150) < 0.8, time * rng.random(150) / 2 if delayed else None)
    return make_dataset(genes, outcome, columns=None if term is None else {"age": term(factors)})


@pytest.mark.parametrize("delayed", [False, True])
def test_a_lone_cluster_gets_a_converged_fit(delayed):
    """SignS stops this fit after two iterations."""
    data = modules([2.0], delayed=delayed)
    coef = fit_cox(data.genes.mean(axis=1, keepdims=True), data.outcome).coef
    assert_allclose(Fcms().fit(data, 1).model.weights, np.full(12, coef / 12))


def test_clinical_terms_stay_in_the_model_and_displace_what_they_explain():
    data = modules([1.0, -1.0], term=lambda factors: factors[:, 0])
    fit = Fcms().fit(data, 1, explain=True)
    x = np.column_stack([data.clinical["age"].values, data.genes[:, 12:].mean(axis=1)])
    assert sorted(fit.selected) == list(range(12, 24))
    assert_allclose(scores_of(fit, data), (x - x.mean(axis=0)) @ fit_cox(x, data.outcome).coef, atol=1e-9)
    assert [row["term"] for row in fit.tables["cox_model"].rows()] == ["age", "N.1"]
    assert "biased" in fit.tables["cox_model"].title
    made = [row["move"] for row in fit.tables["stepwise"].rows() if row["made"]]
    assert made == ["start with P.1 and N.1", "remove P.1"]
    assert {"dendrogram_positive", "clusters_negative", "correlations"} <= set(fit.figures)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"min_size": 13}, "The filter emptied the gene list: 12 with a positive and 12 with a negative"),
        ({"min_cor": 0.999}, "The clustering emptied"),
        ({"max_size": 11}, "The clustering emptied"),
    ],
)
def test_a_note_names_the_step_that_emptied_the_list(settings, words):
    data = modules([1.0, -1.0])
    fit = Fcms(**settings).fit(data, 1, explain=True)
    assert words in fit.notes[0].text
    assert not scores_of(fit, data).any()
    assert 0 < fit.model.survival(fit.model.predictors.matrix_of(data), np.array([1.0]))[0, 0] < 1


def test_the_search_may_end_empty():
    # Each patient has a twin with the same outcome and opposite genes; a trace of risk lets the genes pass.
    half = modules([0.0, 0.0])
    outcome = half.outcome.take(np.tile(np.arange(150), 2))
    data = make_dataset(np.vstack([half.genes, -half.genes]) - 0.001 * outcome.time[:, None], outcome)
    fit = Fcms(max_p=1, min_size=3).fit(data, 1, explain=True)
    assert "The model selection emptied" in fit.notes[0].text
    assert len(fit.selected) == 0


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_term_that_orders_the_times_is_named_and_the_curves_stay_valid():
    genes, outcome = simulate(25, 3, seed=2)
    fit = Fcms().fit(data := make_dataset(genes, outcome, columns={"stay": outcome.time}), 1)
    curves = fit.model.survival(fit.model.predictors.matrix_of(data), np.sort(outcome.time))
    assert fit.notes[0].text.startswith("stay could not be estimated")
    assert ((curves >= 0) & (curves <= 1)).all()


def test_the_gene_table_flags_what_could_not_be_fitted():
    genes, outcome = simulate(30, 3)
    genes[:, 0], genes[:, 1] = 7, -outcome.time.argsort().argsort()
    rows = Fcms().fit(make_dataset(genes, outcome), 1, explain=True).tables["gene_screen"].rows()
    assert [(row["gene"], row["warning"]) for row in rows] == [
        ("g2", ""),
        ("g0", "constant"),
        ("g1", "no finite estimate"),
    ]


def test_of_too_many_genes_the_most_significant_are_clustered(monkeypatch):
    """A large cohort, in which most genes pass the default filter, used to be refused."""
    monkeypatch.setattr(fcms, "MOST_GENES_OF_ONE_SIGN", 12)
    genes, outcome = simulate(200, effect=1.5)
    genes = genes[:, :1] + 0.4 * np.random.default_rng(1).normal(size=(200, 30))
    alone = [fit_cox(gene[:, None], outcome) for gene in genes.T]
    z = np.array([one.coef[0] / one.se[0] for one in alone])
    assert z.min() > 2
    fit = Fcms().fit(make_dataset(genes, outcome), 1)
    assert sorted(fit.selected) == sorted(np.argsort(-z)[:12])
    assert "Over 12 genes with a positive coefficient" in fit.notes[0].text
