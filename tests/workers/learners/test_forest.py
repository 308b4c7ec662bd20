import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from outlive_workers.errors import InputError
from outlive_workers.learners.data import centre
from outlive_workers.learners.forest import Forest
from outlive_workers.learners.forest_model import ForestModel
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.inference_trees import Growth, Trees, bootstrap_counts, grow
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.screen import cox_screen
from tests.support.signatures import make_dataset, reference, reference_data, simulate

both_cohorts = pytest.mark.parametrize("name", ["breast", "dlbcl"])


def forest_on(data, genes, counts, tried):
    centred = centre(data)
    x = centred.genes[:, genes]
    trees = grow(x, data.outcome, counts, Growth(tried, 1.2815515655, 20, 7), seed=1)
    return ForestModel.of(trees, data.outcome, centred.predictors(genes)), x


def member_weights(model, counts, x):
    """Per tree, rows x training rows: each member's share of the leaf that the row falls in."""
    for leaves, drawn in zip(model._descend(x, *model._links()).T, counts, strict=True):
        shared = (leaves[:, None] == leaves) * drawn
        yield shared / shared.sum(axis=1, keepdims=True)


@both_cohorts
def test_fixed_forest_matches_party(name):
    data, whole = reference_data(name), reference(f"ctree_cforest_{name}")
    expected, genes = whole["fixed_forest"], cox_screen(data.genes, data.outcome).ranking()[:20]
    assert [data.gene_names[j] for j in genes] == whole["genes"]
    counts = np.array(expected["bootstrap_counts"])
    model, x = forest_on(data, genes, counts, tried=20)
    curve = expected["curve_for_first_sample"]
    assert_allclose(sum(member_weights(model, counts, x))[0], expected["weights_for_first_sample"], rtol=1e-8)
    assert_allclose(model.survival(x, np.array(curve["time"]))[0], curve["surv"], rtol=1e-8)
    assert_allclose(-model.scores(x), expected["rmst"], rtol=1e-8)


def assert_near(c, values):
    assert min(values) - 0.02 <= c <= max(values) + 0.02


@both_cohorts
def test_out_of_bag_concordance_is_partys(name):
    data, expected = reference_data(name), reference(f"ctree_cforest_{name}")["random_forest"]["out_of_bag"]
    counts = bootstrap_counts(len(data), 500, np.random.default_rng(1))
    model, x = forest_on(data, cox_screen(data.genes, data.outcome).ranking()[:200], counts, tried=5)
    trees = zip(member_weights(model, counts, x), counts, strict=True)
    weights = sum(tree * (drawn == 0)[:, None] for tree, drawn in trees)
    curves = [kaplan_meier(data.outcome.take(row > 0), row[row > 0]) for row in weights]
    risk = -np.array([curve.restricted_mean(model.horizon)[0] for curve in curves])
    assert_near(concordance(data.outcome, risk).c, expected["harrell_c_rmst"])


@both_cohorts
def test_out_of_fold_concordance_is_partys(name):
    data, expected = reference_data(name), reference(f"ctree_cforest_{name}")["random_forest"]["outer_cv"]
    fold, scores = np.array(expected["fold"]), np.empty(len(data))
    for k in np.unique(fold).tolist():
        model = Forest().fit(data.take(fold != k), k).model
        scores[fold == k] = model.scores(model.predictors.matrix_of(data.take(fold == k)))
    assert_near(concordance(data.outcome, scores).c, expected["harrell_c_rmst"])


def by_hand():
    """A split into rows {0, 1} and {2, 3}, and a tree that is one leaf of rows {0, 0, 2, 3}."""
    outcome = Survival(np.array([1.0, 2, 3, 4]), np.array([True, False, True, False]))
    trees = Trees(
        columns=np.array([0, -1, -1, -1]),
        cuts=np.array([0.5]),
        z=np.array([2.0]),
        leaf_sizes=np.array([2, 2, 4]),
        members=np.array([0, 1, 2, 3, 0, 0, 2, 3]),
        importance=np.zeros(1),
    )
    return ForestModel.of(trees, outcome, centre(make_dataset(np.zeros((4, 1)), outcome)).all_predictors)


def test_the_curve_pools_the_leaves_and_is_no_mean_of_curves():
    # On the left the rows weigh 1, 1/2, 1/4 and 1/4; on the right 1/2, 0, 3/4 and 3/4.
    model, x = by_hand(), np.array([[0.5], [0.6]])
    expected = [[1, 1 / 2, 1 / 4, 1 / 4], [1, 3 / 4, 3 / 8, 3 / 8]]
    assert_allclose(model.survival(x, np.array([0.9, 1, 3, 99])), expected)
    assert_allclose(model.scores(x), [-(1 + 2 / 2 + 1 / 4), -(1 + 2 * 3 / 4 + 3 / 8)])
    assert model.scores(x[:0]).shape == (0,)


@pytest.mark.parametrize(
    "damage",
    [
        {"columns": [1, -1, -1, -1]},
        {"columns": [-2, -1, -1, -1]},
        {"columns": [-1, -1, 0, -1]},
        {"columns": [-1, -1, -1, 0]},
        {"columns": [[0, -1, -1, -1]]},
        {"columns": []},
        {"cuts": []},
        {"cuts": [None]},
        {"leaf_sizes": [4, 0, 4]},
        {"leaf_sizes": [2, 2, 3]},
        {"leaf_sizes": [4, 4]},
        {"endings": [5] * 8},
        {"endings": [-1] * 8},
        {"times": [3, 1]},
        {"times": [1, None]},
        {"horizon": 2},
    ],
    ids=str,
)
def test_a_damaged_forest_is_refused(damage):
    content = json.loads(by_hand().model_dump_json())
    ForestModel.model_validate(content)
    with pytest.raises(ValidationError, match="forest"):
        ForestModel.model_validate(content | damage)


def test_importance_finds_the_real_genes_and_terms():
    genes, outcome = simulate(200, 40, effect=1.5)
    genes[::7, 0] = np.nan
    data = make_dataset(genes[:, [0, *range(2, 40)]], outcome, columns={"marker": genes[:, 1]})
    fit = Forest(trees=100).fit(data, 1, explain=True)
    assert fit.selected[0] == 0
    assert fit.importance[0] > 3 * fit.importance[1]
    assert fit.tables["screened_genes"].rows()[0]["gene"] == "g0"
    assert fit.tables["term_importance"].rows()[0]["importance"] > fit.importance[1]


def test_a_forest_too_large_to_store_is_refused():
    with pytest.raises(InputError, match="Grow at most 5,000 trees"):
        Forest(trees=10_000).check(make_dataset(*simulate(5000, 2)))


def test_a_score_does_not_depend_on_the_other_rows():
    data = make_dataset(*simulate(120, ties=True))
    model = Forest(trees=2000).fit(data, 1).model
    x = model.predictors.matrix_of(data)
    assert_array_equal(model.scores(x)[[3, 119]], model.scores(x[[3, 119]]))


@pytest.mark.parametrize(
    ("n", "spread", "words"), [(12, 1, "a split needs 20 patients"), (40, 0, "The screen emptied")]
)
def test_without_a_split_all_score_alike_and_a_note_says_why(n, spread, words):
    genes, outcome = simulate(n)
    data = make_dataset(spread * genes, outcome)
    fit = Forest(trees=5).fit(data, 1, explain=True)
    assert np.ptp(fit.model.scores(fit.model.predictors.matrix_of(data))) == len(fit.selected) == 0
    assert words in fit.notes[0].text
