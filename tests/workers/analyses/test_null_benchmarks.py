"""Added value, the permutation test and random gene sets."""

from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses.added_value import ADDED_VALUE
from outlive_workers.analyses.permutation_test import PERMUTATION_TEST
from outlive_workers.analyses.random_gene_sets import RANDOM_GENE_SETS
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.errors import InputError
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.calibration import THRESHOLDS, net_benefit
from tests.support.analyses import make_cohort, run
from tests.support.models import BOOSTING, fit_model, gene_cohort, values_of

THREE = {"folds": 3}


def staged(seed, n=100):
    """Stage alone sets the hazard. The genes follow stage, and so predict without adding anything."""
    rng = np.random.default_rng(seed)
    stage = rng.normal(size=n)
    genes = rng.normal(size=(n, 10)) + stage[:, None]
    return make_cohort(
        rng.exponential(np.exp(-1.2 * stage)), np.ones(n), genes=genes, columns={"stage": stage}
    )


def test_net_benefit_worked_by_hand():
    outcome = Survival(np.array([1.0, 2, 9, 9, 9]), np.array([True, True, False, True, False]))
    benefit = net_benefit(outcome, np.array([0.9, 0.1, 0.6, 0.3, 0.1]), 5)
    at = dict(zip(THRESHOLDS, benefit, strict=True))
    assert (at[0.2], at[0.5], at[0.95]) == pytest.approx((1 / 5 - 2 / 5 / 4, 0, 0))


def test_genes_that_add_and_genes_that_only_repeat_the_stage():
    cohort = gene_cohort()
    result = run(ADDED_VALUE, cohort, terms=["age", "stage"], learner=BOOSTING)
    c, gain = result.summary["c_index"], result.summary["c_index_gain"]
    assert gain["value"] == pytest.approx(c["both"] - c["clinical"])
    assert gain["lower"] > 0 > result.summary["integrated_brier_change"]["upper"]
    assert c["genes"] == run(SIGNATURE, cohort, learners=[BOOSTING]).summary["c_index"]
    assert [name for name, figure in result.figures.items() if not figure.section] == [
        "comparison",
        "decision_curves",
    ]
    assert [len(saved.variables) for saved in result.artifacts] == [2, 0, 2]
    echo = run(ADDED_VALUE, staged(0), terms=["stage"], learner=BOOSTING)
    assert echo.summary["c_index"]["genes"] > 0.65
    assert echo.summary["c_index_gain"]["lower"] < 0


def test_a_frozen_score_adds_only_in_new_patients():
    items = {"m": fit_model(gene_cohort())}
    result = run(ADDED_VALUE, gene_cohort(seed=1), items, model="m", terms=["age"])
    assert result.summary["c_index_gain"]["lower"] > 0
    with pytest.raises(InputError, match="trained on all the patients"):
        run(ADDED_VALUE, gene_cohort(), items, model="m", terms=["age"])


def test_a_planted_signal_gets_the_smallest_p():
    cohort = gene_cohort()
    result = run(PERMUTATION_TEST, cohort, learner=BOOSTING, permutations=19, validation=THREE)
    shuffled = values_of(result.tables["permutations"], "value")
    assert result.summary["p"] == 1 / 20
    assert (len(set(shuffled)), np.mean(shuffled)) == (19, pytest.approx(0.5, abs=0.03))
    assert (
        result.summary["c_index"]
        == run(SIGNATURE, cohort, learners=[BOOSTING], validation=THREE).summary["c_index"]
    )


def test_a_prognostic_term_does_not_make_useless_genes_significant():
    def p(seed, terms):
        params = {"learner": BOOSTING, "permutations": 19, "validation": THREE}
        return run(PERMUTATION_TEST, staged(seed), terms=terms, **params).summary["p"]

    assert p(0, []) == 0.05
    assert 0.3 < np.mean([p(seed, ["stage"]) for seed in range(10)]) < 0.75


def test_shuffling_leaves_what_the_terms_explain_of_the_genes():
    """These genes are multiples of stage. They have no residuals, so no shuffle may change them."""
    cohort = staged(0)
    echoes = np.outer(cohort.columns["stage"].values, np.arange(1.0, 11))
    cohort = replace(cohort, expression=replace(cohort.expression, values=echoes))
    result = run(
        PERMUTATION_TEST, cohort, terms=["stage"], learner=BOOSTING, permutations=19, validation=THREE
    )
    assert values_of(result.tables["permutations"], "value") == pytest.approx([0] * 19)


def test_a_learner_that_finds_nothing_has_p_1():
    result = run(PERMUTATION_TEST, gene_cohort(), learner={"name": "boosting", "steps": 0}, permutations=19)
    assert result.summary["p"] == 1


def test_a_real_signature_beats_random_sets_and_noise_does_not():
    params = {"learner": {"name": "boosting", "steps": 15}, "sets": 19, "validation": THREE}
    assert run(RANDOM_GENE_SETS, gene_cohort(p=200), **params).summary["rank"] == 1
    # Were the genes chosen on the patients who judge them, noise would win too.
    assert run(RANDOM_GENE_SETS, gene_cohort(p=200, effect=0), **params).summary["rank"] > 2


def test_a_saved_models_genes_are_ranked_in_new_patients_only():
    train, params = gene_cohort(p=200), {"model": "m", "sets": 19, "validation": THREE}
    items = {"m": fit_model(train, {"name": "boosting", "steps": 15})}
    assert run(RANDOM_GENE_SETS, gene_cohort(p=200, seed=1), items, **params).summary["p"] == 0.05
    with pytest.raises(InputError, match="trained on all the patients"):
        run(RANDOM_GENE_SETS, train, items, **params)
