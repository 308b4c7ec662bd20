"""Keeps a regression as a saved model, with figures from the validation engine."""

from dataclasses import replace

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.modelling.saving import validate_and_save
from outlive_workers.analyses.regression.study import Study
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Bools
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Model
from outlive_workers.learners.cox import Cox
from outlive_workers.learners.data import Dataset
from outlive_workers.result import Result, info
from outlive_workers.stats.intervals import Interval
from outlive_workers.validation.folds import Validation

# A larger study is validated on a sample of at least this size, which pins C down to about 0.005.
SAMPLE_ROWS = 20_000
SAMPLE_EVENTS = 4000
# With as many clusters as this, each stays within one fold.
ENOUGH_CLUSTERS = 50


def keep_model(
    result: Result,
    selection: Selection,
    study: Study,
    learner: Cox,
    model: Model,
    validation: Validation | None,
    seed: int,
    context: Context,
) -> Interval:
    """Add the model and its validation to `result`, and give its cross-validated C.

    Whatever stands in the way of validation becomes a note: the fit itself is sound.
    """
    remark = ""
    if (sample := _sample(selection, seed)) is not None:
        selection, study = _take(selection, sample), study.take(sample)
        remark = f" The measures come from a random sample of {len(selection):,} rows; the model uses all."
    clinical = dict(study.columns)
    if learner.strata:
        clinical[learner.strata] = selection.columns[learner.strata]
    if learner.weights:
        # Under a name of its own, in case it is also a term.
        name = f"{learner.weights} (as weights)" if learner.weights in clinical else learner.weights
        clinical[name] = selection.columns[learner.weights]
        learner = learner.model_copy(update={"weights": name})
    patients = selection.patients if study.repeats else np.arange(len(selection))
    if study.clusters is not None and not study.repeats and len(np.unique(study.clusters)) >= ENOUGH_CLUSTERS:
        patients = np.unique(study.clusters, return_inverse=True)[1]
    terms = tuple(tuple(variable.name for variable in term.variables) for term in study.coding.terms)
    data = Dataset(study.outcome, np.empty((len(selection), 0)), (), clinical, terms, patients)
    title = "Fine-Gray regression" if study.subdistribution else learner.title
    try:
        kept = validate_and_save(
            selection, data, learner, context, seed, validation, model=model, title=title, span=(0.5, 0.98)
        )
    except InputError as error:
        result.notes.append(info(f"The model was saved without cross-validation. {error}"))
        kept = validate_and_save(selection, data, learner, context, seed, None, model=model, title=title)
    result.artifacts.append(kept.model)
    if kept.table:
        caption = " ".join([kept.table.caption + remark, *(note.text for note in kept.notes[:4])])
        result.tables["validation"] = kept.table.model_copy(update={"caption": caption})
        result.methods += f" {kept.methods}{remark}"
    return kept.estimates.get("c_index", Interval())


def _sample(selection: Selection, seed: int) -> Bools | None:
    """Whole patients, among them the one followed longest, who marks the end of the model's range."""
    outcome = selection.survival
    share = max(SAMPLE_ROWS / len(outcome), SAMPLE_EVENTS / outcome.event.sum())
    share = min(share, 10 * SAMPLE_ROWS / len(outcome))
    if share > 0.5:
        return None
    repeats = selection.flow.patients < len(selection)
    patients = selection.patients if repeats else np.arange(len(outcome))
    chosen = np.random.default_rng(seed).random(selection.flow.patients) < share
    chosen[patients[outcome.time.argmax()]] = True
    return np.asarray(chosen[patients])


def _take(selection: Selection, rows: Bools) -> Selection:
    """The flow of patients stays that of the whole study, to which the model was fitted."""
    return replace(
        selection,
        rows=selection.rows[rows],
        columns={name: column.take(rows) for name, column in selection.columns.items()},
        weights=None if selection.weights is None else selection.weights[rows],
        endpoint=selection.endpoint.take(rows) if selection.endpoint else None,
        known_outcome=selection.outcome.take(rows),
    )
