"""Fits each signature to its cohort. All the cohorts chose its genes, so all count as its training data."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.modelling.applying import prepare
from outlive_workers.analyses.modelling.saving import plan_study, save_model
from outlive_workers.analyses.modelling.training import default_learner
from outlive_workers.analyses.synchronized.cohorts import Loaded
from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.saved import SavedModel
from outlive_workers.result import Note, warning
from outlive_workers.validation.engine import Contender
from outlive_workers.validation.final import describe_fit
from outlive_workers.validation.matching import match
from outlive_workers.validation.overlap import Hashes, fingerprints, hash_predictors, traits
from outlive_workers.validation.scored import score_rows
from outlive_workers.wording import listed


def _fit(seed: int, data: Dataset) -> Fit | str:
    """The fit, or why there is none."""
    try:
        learner = default_learner(data)
        learner.check(data)
        return learner.fit(data, seed)
    except InputError as error:
        return str(error)


def _fingerprints(saved: SavedModel, other: Loaded) -> Hashes:
    """Of another cohort's patients, as a later validation on that cohort would see them."""
    selection = other.selection
    try:
        cohort = prepare(saved, selection.source)
    except InputError:
        # The model's steps do not suit it, so it could only be validated without them.
        cohort = selection.source
    x = score_rows(saved, match(saved, cohort, {})).x
    return fingerprints(traits(selection.ids, hash_predictors(x)[selection.rows], selection.outcome))


def _save(
    own: Loaded, columns: Ints, fit: Fit, every: Sequence[Loaded], seed: int, outcome: str | None
) -> SavedModel:
    # Positions in the whole matrix tell the rows of a repeated gene apart.
    positions, data = own.columns[columns][fit.model.predictors.positions], own.selection.dataset()
    predictors = fit.model.predictors.model_copy(update={"positions": positions})
    final = describe_fit(
        Fit(fit.model.model_copy(update={"predictors": predictors}), positions, fit.tuned), data
    )
    learner = default_learner(data)
    contender = Contender(learner.name, learner.title, learner)
    study = plan_study(own.selection, data, [contender], None, seed)
    saved = save_model(own.selection, study, contender, final, None, outcome)
    assert saved.training is not None
    assert saved.fingerprints is not None
    names, flows = [one.member.name for one in every], [one.selection.flow for one in every]
    training = {
        "cohorts": names,
        "n": sum(flow.patients for flow in flows),
        "events": saved.training.events and sum(flow.events or 0 for flow in flows),
    }
    others = [_fingerprints(saved, one) for one in every if one is not own]
    changes = {
        "name": f"Synchronized signature of {own.member.name}",
        "methods": f"The genes were chosen by synchronized selection on {listed(names, 20)}, and fitted to "
        f"the {own.selection.flow.patients:,} patients of {own.member.name}. {saved.methods}",
        "training": saved.training.model_copy(update=training),
        "fingerprints": np.sort(np.concatenate([saved.fingerprints, *others])),
    }
    return saved.model_copy(update=changes)


def save_models(
    loaded: Sequence[Loaded], signatures: Sequence[Ints], seed: int, outcome: str | None, context: Context
) -> tuple[list[SavedModel], list[Note]]:
    views = [one.member.data.with_genes(columns) for one, columns in zip(loaded, signatures, strict=True)]
    models, notes = [], []
    fits = context.map(_fit, seed, views, "Fitting the signatures", (0.97, 0.99))
    for one, columns, fit in zip(loaded, signatures, fits, strict=True):
        if isinstance(fit, str):
            notes.append(warning(f'No model was saved for "{one.member.name}". {fit}'))
        else:
            models.append(_save(one, columns, fit, loaded, seed, outcome))
    return models, notes
