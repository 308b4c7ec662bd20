"""Saves the combined and the reduced score as models, each with its C on the test set."""

from dataclasses import replace

import numpy as np

from outlive_workers.analyses.modelling.saving import card_estimates, plan_study, save_model
from outlive_workers.analyses.superpc.workflow import Workflow
from outlive_workers.arrays import Floats
from outlive_workers.learners.data import centre
from outlive_workers.learners.saved import SavedModel
from outlive_workers.learners.superpc import Superpc, linear_fit
from outlive_workers.learners.superpc_settings import SuperpcSettings
from outlive_workers.stats.superpc.reduced import group_cuts
from outlive_workers.validation.engine import Contender
from outlive_workers.validation.final import describe_fit
from outlive_workers.wording import counted, number


def save_models(flow: Workflow) -> list[SavedModel]:
    """Both are fitted to the training patients alone."""
    components, reduction = flow.components, flow.reduction
    models = [_save(flow, "score", Superpc.title, components.loadings @ components.coef)]
    if "reduced" in flow.scores:
        # The reduced score has an arbitrary unit. Its own coefficient gives it that of the outcome.
        (slope,) = flow.split.training_regression.fit(flow.scores["reduced"][0][:, None]).coef
        if slope > 0:
            weights = slope * reduction.predictor.gene_weights(components.coef)
            saved = _save(flow, "reduced", f"{Superpc.title}, reduced", weights)
            shrunk = f"The genes' importances were then soft-thresholded by {number(reduction.shrinkage)}."
            changes = {
                "methods": f"{saved.methods} {shrunk}",
                "settings": saved.settings | {"signs": flow.params.signs},
                "tuned": saved.tuned | {"Shrinkage": reduction.shrinkage},
            }
            models.append(saved.model_copy(update=changes))
    return models


def _save(flow: Workflow, score: str, title: str, weights: Floats) -> SavedModel:
    params, patients = flow.params, flow.patients
    # Competing predictors are no part of the score, unless they were regressed out of its genes.
    data = patients.training if params.decorrelate else replace(patients.training, clinical={}, terms=())
    centred, used = centre(data), weights != 0
    clinical = np.zeros(centred.clinical.shape[1])
    fit = linear_fit(centred, flow.split, flow.components.genes[used], weights[used], clinical)
    final = describe_fit(replace(fit, tuned={"Threshold": flow.threshold}), data)
    learner = Superpc(**params.model_dump(include=set(SuperpcSettings.model_fields)))
    contender = Contender(learner.name, title, learner)
    study = plan_study(patients.trained_on, data, [contender], None, params.seed)
    saved = save_model(patients.trained_on, study, contender, final, None, params.outcome)
    changes = {
        "performance": card_estimates({"c_index": flow.test_c(score)}),
        "validation": f"a test set of {counted(len(patients.test), 'patient')}",
        # The analysis's own groups. There a score at a cut goes down, and in a saved model it goes up.
        "cuts": {k: np.nextafter(group_cuts(final.scores, k), np.inf).tolist() for k in saved.cuts},
    }
    return saved.model_copy(update=changes)
