"""Leaves out the rows that cannot judge a model: its own patients, and those that it cannot score."""

from dataclasses import replace

import numpy as np

from outlive_workers.analyses.selection import Dropped, Selection
from outlive_workers.arrays import Bools
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import SavedModel
from outlive_workers.result import info, warning
from outlive_workers.validation.overlap import PAIRS, Hashes, seen_in_training, traits
from outlive_workers.validation.scored import Scored
from outlive_workers.wording import counted


def without(selection: Selection, unwanted: Bools, reason: str) -> Selection:
    """Leave out more rows, and count them in the flow of patients."""
    if not (count := int(unwanted.sum())):
        return selection
    name, keep = selection.source.name, ~unwanted
    if not keep.any():
        raise InputError(f'Nobody is left in "{name}": every row has {reason}.')
    outcome = selection.outcome.take(keep)
    endpoint = selection.endpoint and selection.endpoint.take(keep)
    flow = {
        "dropped": [*selection.flow.dropped, Dropped(reason=reason, rows=count)],
        "analysed": len(outcome),
        "patients": len(np.unique(selection.patients[keep])),
        "events": int((endpoint.status == 1).sum()) if endpoint else None,
    }
    return replace(
        selection,
        rows=selection.rows[keep],
        columns={key: values.take(keep) for key, values in selection.columns.items()},
        endpoint=endpoint,
        known_outcome=outcome,
        flow=selection.flow.model_copy(update=flow),
        notes=[
            *selection.notes,
            warning(f"{counted(count, 'row')} with {reason} {'was' if count == 1 else 'were'} left out."),
        ],
    )


def training_rows(saved: SavedModel, selection: Selection, hashes: Hashes) -> Bools:
    """The selected rows of the patients that the model was trained on."""
    if saved.fingerprints is None or not len(saved.fingerprints):
        return np.zeros(len(selection), np.bool_)
    seen = seen_in_training(
        saved.fingerprints, traits(selection.ids, hashes[selection.rows], selection.outcome)
    )
    return np.isin(selection.patients, selection.patients[seen])


def knows_all(saved: SavedModel) -> bool:
    """Whether it would recognise each of its training patients."""
    if saved.fingerprints is None or saved.training is None:
        return False
    return len(saved.fingerprints) >= PAIRS * saved.training.n


def new_patients(saved: SavedModel, selection: Selection, hashes: Hashes, remedy: str) -> Selection:
    seen = training_rows(saved, selection, hashes)
    if seen.all():
        raise InputError(f'The model was trained on all the patients of "{selection.source.name}". {remedy}')
    if seen.any() and not knows_all(saved):
        raise InputError(
            f'"{selection.source.name}" holds patients that the model was trained on. It remembers only a '
            f"sample of so many, so they cannot all be left out. {remedy}"
        )
    selection = without(selection, seen, "a patient of the model's training data")
    if saved.fingerprints is None:
        text = "The model came from outside this project, so its training patients could not be looked for."
        selection = replace(selection, notes=[*selection.notes, info(text)])
    return selection


def scorable(selection: Selection, scored: Scored) -> Selection:
    """As a regression would, leave out the rows that lack a clinical value."""
    reason = "a missing or unseen value of a predictor"
    selection = without(selection, ~scored.clinically_complete[selection.rows], reason)
    return without(selection, np.isnan(scored.scores[selection.rows]), "too many missing genes")
