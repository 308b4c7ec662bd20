import pickle
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from pydantic import ValidationError

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.errors import InputError
from outlive_workers.figures import to_matplotlib, to_plotly
from outlive_workers.figures.style import FigureStyle
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import centre
from outlive_workers.learners.linear import LinearModel
from outlive_workers.stats.outcomes import Classes
from outlive_workers.validation.risk_groups import groups_within_folds, quantile_cuts
from tests.support.analyses import as_source, make_cohort, public_cohort, run
from tests.support.models import BOOSTING, gene_cohort, notes_of, values_of
from tests.support.signatures import simulate

FIVE = {"folds": 5}


@pytest.fixture(scope="module")
def cohort():
    return gene_cohort()


@pytest.fixture(scope="module")
def result(cohort):
    return run(SIGNATURE, cohort, learners=[{"name": "ridge"}, BOOSTING], terms=["stage"], validation=FIVE)


def test_c_is_the_mean_within_folds_as_scikit_survival_counts_it(cohort, result):
    from sksurv.metrics import concordance_index_censored

    endpoint, scores = cohort.endpoint(), result.tables["scores"]
    for learner in ("ridge", "boosting"):
        assert values_of(scores, "sample", learner=learner) == list(cohort.ids)
        fold, score = (np.array(values_of(scores, name, learner=learner)) for name in ("fold", "score"))
        by_fold = [
            concordance_index_censored(endpoint.status[rows] == 1, endpoint.time[rows], score[rows])[0]
            for rows in (fold == k for k in range(1, 6))
        ]
        (row,) = (row for row in result.tables["performance"].rows() if row["learner"] == learner)
        assert row["c_index"] == pytest.approx(np.mean(by_fold))
        half = 2.776445 * np.std(by_fold, ddof=1) * np.sqrt(1 / 5 + 1 / 4)
        assert row["upper"] - row["c_index"] == pytest.approx(half)
        assert row["integrated_brier"] < row["integrated_brier_null"]
    assert values_of(scores, "fold", learner="ridge") == values_of(scores, "fold", learner="boosting")


def test_out_of_fold_calibration_agrees_with_other_libraries(cohort):
    from lifelines import CoxPHFitter, KaplanMeierFitter
    from pandas import DataFrame
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    time, event = cohort.endpoint().time, cohort.endpoint().status == 1
    horizon = np.sort(time[event])[50]
    params = {"learners": [{"name": "cox"}], "terms": ["g0", "age"], "horizon": horizon, "validation": FIVE}
    result = run(SIGNATURE, cohort, **params)
    fold, score = (np.array(values_of(result.tables["scores"], name)) for name in ("fold", "score"))
    x, risk = np.column_stack([cohort.variable(name).values for name in ("g0", "age")]), np.empty(len(time))
    for held in (fold == k for k in range(1, 6)):
        fit = CoxPHSurvivalAnalysis().fit(x[~held], Surv.from_arrays(event[~held], time[~held]))
        risk[held] = [1 - curve(horizon) for curve in fit.predict_survival_function(x[held])]
    observed = 1 - KaplanMeierFitter().fit(time, event).predict(horizon)
    assert result.summary["observed_over_expected"] == pytest.approx(observed / risk.mean())
    rows = DataFrame({"time": time, "event": event, "score": score, "fold": fold})
    slope = CoxPHFitter().fit(rows, "time", "event", strata="fold").params_["score"]
    assert result.summary["calibration_slope"] == pytest.approx(slope, rel=1e-4)


def test_a_paired_difference_is_the_first_less_the_second(result):
    ridge, boosting = (values_of(result.tables["folds"], "c_index", learner=n) for n in ("ridge", "boosting"))
    (row,) = (row for row in result.tables["differences"].rows() if row["metric"] == "c_index")
    by_fold = np.subtract(ridge, boosting)
    assert (row["a"], row["b"], row["difference"]) == ("ridge", "boosting", pytest.approx(by_fold.mean()))
    half = 2.776445 * by_fold.std(ddof=1) * np.sqrt(1 / 5 + 1 / 4)
    assert row["upper"] - row["difference"] == pytest.approx(half)


def test_the_first_page_holds_the_answer_alone(cohort, result):
    def front(found):
        return [name for parts in (found.figures, found.tables) for name, p in parts.items() if not p.section]

    assert front(result) == ["comparison", "performance"]
    assert "better than chance" in result.headline
    assert "after looking" in notes_of(result)
    assert all("optimistic" in f.title for name, f in result.figures.items() if "training" in name)
    assert not any(figure.remarks for name, figure in result.figures.items() if "groups" in name)
    single = run(SIGNATURE, cohort, validation=FIVE)
    assert front(single) == ["ridge_risk_groups_2", "performance", "ridge_top_genes"]
    assert set(values_of(single.tables["ridge_top_genes"], "gene")[:2]) == {"g0", "g1"}


def test_the_genes_table_rebuilds_the_saved_models_scores(cohort):
    result = run(SIGNATURE, cohort, learners=[{"name": "ridge"}, BOOSTING], validation=None)
    assert values_of(result.tables["performance"], "c_index") == [None, None]
    for saved in result.artifacts:
        genes, coef = (
            values_of(result.tables["genes"], name, learner=saved.learner) for name in ("gene", "coef")
        )
        rebuilt = np.column_stack([cohort.variable(gene).values for gene in genes]) @ coef
        predictors = saved.model.predictors
        scores = saved.model.scores(predictors.matrix(cohort.expression.values[:, predictors.positions], {}))
        np.testing.assert_allclose(scores, rebuilt - rebuilt.mean(), atol=1e-12)


def test_stability_tables_agree_with_the_genes_of_each_fold(result):
    def genes(fold):
        return set(values_of(result.tables["fold_genes"], "gene", learner="boosting", fold=f"Fold {fold}"))

    assert values_of(result.tables["boosting_overlap"], "fit_2", fit="Fold 1") == [len(genes(1) & genes(2))]
    share = len(genes(1) & genes(2)) / len(genes(1))
    assert values_of(result.tables["boosting_overlap_shares"], "fit_2", fit="Fold 1") == [share]
    for row in result.tables["selection_frequency"].rows():
        if row["learner"] == "boosting":
            assert row["folds"] == sum(row["gene"] in genes(fold) for fold in range(1, 6))
    assert set(
        result.gene_lists[next(name for name in result.gene_lists if "oosting: fold 3" in name)]
    ) == genes(3)
    assert values_of(result.tables["agreement"], "correlation")[0] > 0.7


def test_neither_the_workers_nor_the_other_learners_change_a_result(cohort, result):
    class Elsewhere(Context):
        def map(self, function, shared, units, message="", span=(0, 1)):
            shared = pickle.loads(pickle.dumps(shared))
            return pickle.loads(pickle.dumps([function(shared, unit) for unit in reversed(units)][::-1]))

    params = SIGNATURE.params(cohort="c", learners=[{"name": "ridge"}], terms=["stage"], validation=FIVE)
    alone = SIGNATURE.run(params, Elsewhere({"c": as_source(cohort)}))
    assert values_of(alone.tables["scores"], "score") == values_of(
        result.tables["scores"], "score", learner="ridge"
    )


def test_risk_groups_are_formed_within_each_fold():
    scores, folds = np.array([1.0, 2, 3, 101, 102, 103, 7, 7]), np.array([0, 0, 0, 1, 1, 1, 2, 2])
    assert groups_within_folds(scores, folds, 2).tolist() == [0, 1, 1, 0, 1, 1, -1, -1]
    assert quantile_cuts(np.array([0.0, 0, 0, 1]), 2) == [0.5]


def test_a_fold_without_a_model_still_scores_its_patients(cohort):
    result = run(SIGNATURE, cohort, learners=[{"name": "boosting", "steps": 0}], validation=FIVE)
    assert values_of(result.tables["scores"], "score") == [0] * len(cohort)
    assert result.summary["c_index"] == 0.5
    assert "selected no gene in 5 of 5 folds" in notes_of(result)


def test_own_folds_and_a_level_that_one_of_them_holds_alone():
    centre_of = np.repeat(["north", "south", "west"], 40)
    cohort = gene_cohort(columns={"centre": centre_of, "grade": ["rare"] * 4 + ["a", "b"] * 58})
    result = run(
        SIGNATURE,
        cohort,
        learners=[{"name": "cox"}],
        terms=["g0", "grade"],
        validation={"fold_column": "centre"},
    )
    assert values_of(result.tables["scores"], "fold") == centre_of.tolist()
    assert 'In 1 of 3 folds, level "rare" of "grade" could not be estimated' in notes_of(result)
    assert np.isfinite(values_of(result.tables["scores"], "score")).all()


def test_a_patients_rows_stay_in_one_fold():
    rng = np.random.default_rng(0)
    ends = rng.uniform(1, 5, 40)
    cohort = make_cohort(
        [*np.ones(40), *ends],
        [0] * 40 + [1] * 40,
        start=[0] * 40 + [1] * 40,
        ids=[*range(40)] * 2,
        columns={"x": rng.normal(size=80), "half": [0] * 40 + [1] * 40},
    )
    result = run(SIGNATURE, cohort, terms=["x"], validation={"folds": 4, "repeats": 2})
    for repeat in (1, 2):
        folds = values_of(result.tables["scores"], "fold", repeat=repeat)
        assert folds[:40] == folds[40:]
    assert "delayed entry" in notes_of(result)
    assert "brier" not in result.summary
    with pytest.raises(InputError, match="one patient in different folds"):
        run(SIGNATURE, cohort, terms=["x"], validation={"fold_column": "half"})


def test_a_cohort_sampled_by_outcome_gets_no_absolute_risk():
    result = run(SIGNATURE, gene_cohort(sampled_by_outcome=True), learners=[BOOSTING], validation=FIVE)
    assert not {"brier", "calibration"} & result.figures.keys()
    assert "sampled by their outcome" in notes_of(result)
    assert values_of(result.tables["metrics"], "metric") == ["c_index", "uno_c", "auc"]


def test_a_number_gets_r_squared_and_rmse(cohort):
    y = cohort.variable("g0").values + np.random.default_rng(0).normal(0, 0.3, len(cohort))
    result = run(SIGNATURE, gene_cohort(columns={"y": y}), outcome="y", validation={"folds": 7})
    errors = np.array(values_of(result.tables["scores"], "score")) - y
    assert result.summary["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.summary["r_squared"] == pytest.approx(1 - np.mean(errors**2) / y.var())
    assert "better than chance" in result.headline


class FirstGene(Learner):
    name: str = "first_gene"
    title: ClassVar[str] = "First gene"
    outcomes: ClassVar[tuple] = (Classes,)

    def fit(self, data, seed, explain=False):
        first = np.array([0])
        return Fit(LinearModel(predictors=centre(data).predictors(first), weights=np.ones(1)), first)

    def methods(self):
        return "The first gene was cut at its mean."


def test_two_classes_left_out_one_at_a_time():
    genes = np.array([[-3.0], [-2], [-1], [1], [-1.5], [2], [3], [4]])
    cohort = make_cohort(columns={"kind": ["ALL"] * 4 + ["AML"] * 4}, genes=genes)
    params = SIGNATURE.params(cohort="c", outcome="kind", validation={"leave_one_out": True})
    result = SIGNATURE.run(
        params.model_copy(update={"learners": [FirstGene()]}), Context({"c": as_source(cohort)})
    )
    assert values_of(result.tables["scores"], "call") == ["ALL"] * 3 + ["AML", "ALL"] + ["AML"] * 3
    assert values_of(result.tables["confusion"], "called_target") == [3, 1]
    (row,) = result.tables["performance"].rows()
    assert (row["accuracy"], row["sensitivity"], row["auc"], row["c_index"]) == (0.75, 0.75, 0.875, 0.875)
    assert "roc" in result.figures
    assert result.artifacts[0].target.classes == ("ALL", "AML")


def test_training_on_the_genes_shared_with_other_cohorts(cohort):
    names = ["g0", "old_g1", "g5", "elsewhere"]
    items = {
        "other": make_cohort(genes=np.zeros((3, 4)), gene_names=names),
        "aliases": b"symbol,alias\ng1,old_g1|older\n",
    }
    result = run(SIGNATURE, cohort, items, shared_with=["other"], aliases="aliases", validation=None)
    assert set(values_of(result.tables["genes"], "gene")) == {"g0", "g1", "g5"}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"validation": {"folds": 500}}, "500 folds need as many patients"),
        ({"validation": {"leave_one_out": True}}, "a fold needs several"),
        ({"horizon": 1e6}, "Follow-up ends at"),
        ({"learners": [{"name": "cox"}]}, "at least one clinical term"),
        ({"learners": [{"name": "ridge"}], "outcome": "age"}, "not a number"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(cohort, params, message):
    with pytest.raises(InputError, match=message):
        run(SIGNATURE, cohort, **params)


def test_sizes_are_bounded():
    with pytest.raises(ValidationError, match="at most 2,000"):
        SIGNATURE.params(cohort="c", validation={"folds": 100, "repeats": 100})


def test_dlbcl_predicts_and_shuffled_outcomes_do_not():
    cohort = public_cohort("data/dlbcl")
    assert run(SIGNATURE, cohort, validation=FIVE).summary["c_index"] > 0.6
    shuffled = replace(cohort, endpoints=(cohort.endpoint().take(np.random.default_rng(0).permutation(240)),))
    assert run(SIGNATURE, shuffled, validation=FIVE).summary["c_index"] == pytest.approx(0.5, abs=0.08)


def test_the_genes_of_a_dendrogram_link_to_their_pages():
    genes, outcome = simulate(effect=1.5)
    genes = genes[:, :1] + 0.3 * np.random.default_rng(1).normal(size=(80, 12))
    names = ['A"<b>&', *(f"G{j}" for j in range(11))]
    mice = make_cohort(outcome.time, outcome.event, genes=genes, gene_names=names, organism="mouse")
    figures = run(SIGNATURE, mice, learners=[{"name": "fcms"}], validation=None).figures
    figure = figures["fcms_clusters_positive"]
    page = "https://www.ncbi.nlm.nih.gov/gene/?term={}%5Bsym%5D+AND+mouse%5Borgn%5D"
    ticks = to_plotly.render(figure)["layout"]["yaxis"]["ticktext"]
    assert f'<a href="{page.format("G3")}">G3</a>' in ticks
    assert f'<a href="{page.format("A%22%3Cb%3E%26")}">A"&lt;b&gt;&amp;</a>' in ticks
    assert page.format("G3").encode() in to_matplotlib.render(figure, FigureStyle(), "svg")


def test_a_signature_from_raw_counts_says_so(cohort, result):
    counts = replace(cohort.expression, values=np.rint(np.exp(cohort.expression.values)))
    raw = run(SIGNATURE, replace(cohort, expression=counts), learners=[BOOSTING], validation=None)
    assert "looks like raw counts" in notes_of(raw)
    assert "raw counts" not in notes_of(result)
