"""Finds a saved classifier's classes in a cohort, and sets its calls against them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outlive_workers.analyses.inputs import OutcomeParams, select_from
from outlive_workers.analyses.modelling import endpoints
from outlive_workers.analyses.modelling.applying import Applied
from outlive_workers.analyses.modelling.exclusions import training_rows
from outlive_workers.analyses.modelling.tables import confusion_table
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Bools, Floats
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import level_key
from outlive_workers.errors import InputError
from outlive_workers.figures.prediction_plots import roc_figure
from outlive_workers.learners.saved import SavedModel
from outlive_workers.result import Highlight, Result, column, info, warning
from outlive_workers.stats.outcomes import Classes
from outlive_workers.stats.prediction import Roc, score_ranks
from outlive_workers.wording import counted


def select_classes(
    saved: SavedModel, cohort: Cohort, name: str | None = None, same_unit: bool = False
) -> Selection:
    """`name` is of the column or the endpoint, where it differs from that in training."""
    target = saved.target
    assert target.classes is not None
    if target.survival_past is None:
        return _column_classes(cohort, name or target.name, *target.classes)
    (cohort,) = endpoints.with_one_endpoint([cohort], name, saved)
    if (factor := endpoints.to_model_time(saved, cohort.endpoint().unit, same_unit)) is None:
        raise InputError(
            f'The model or "{cohort.name}" states no time unit. If the units are the same, run an external '
            'validation with "Times are in the model\'s unit" (same_unit).'
        )
    selection = select_from(cohort, OutcomeParams(cohort="", survival_past=target.survival_past / factor))
    assert isinstance(selection.outcome, Classes)
    return replace(
        selection,
        known_outcome=Classes(selection.outcome.target, target.classes),
        notes=[*endpoints.endpoint_notes(saved, [cohort]), *selection.notes],
    )


def _column_classes(cohort: Cohort, name: str, control: str, target: str) -> Selection:
    """Without a class of the control's name, all but the target are controls."""
    named = level_key(control) in map(level_key, cohort.variable(name).factor()[1])
    params = OutcomeParams(cohort="", outcome=name, target=target, control=control if named else None)
    selection = select_from(cohort, params)
    assert isinstance(selection.outcome, Classes)
    if level_key(found := selection.outcome.names[0]) == level_key(control):
        return selection
    text = f'The model\'s control is "{control}". In "{cohort.name}", "{found}" counted as that class.'
    return replace(selection, notes=[*selection.notes, warning(text)])


def add_known_classes(
    result: Result,
    cohort: Cohort,
    models: Sequence[tuple[SavedModel, Applied]],
    scores: Floats,
    called: Bools,
) -> None:
    """If the cohort has the first model's classes. A positive score calls the target; NaN is no score."""
    first = models[0][0]
    if not (cohort.endpoints if first.target.survival_past else first.target.name in cohort.columns):
        return
    try:
        selection = select_classes(first, cohort)
    except InputError as error:
        result.notes.append(info(f"The calls were not set against known classes. {error}"))
        return
    classes, names = selection.outcome, first.target.classes or ()
    assert isinstance(classes, Classes)
    rows, own = selection.rows, scores[selection.rows]
    judged, scored, right = called[rows], ~np.isnan(own), (own > 0) == classes.target
    observed, correct = np.full((2, len(cohort)), None)
    observed[rows], correct[rows[judged]] = np.take(names, classes.target).tolist(), right[judged].tolist()
    columns = result.tables["scores"].columns
    after = 1 + [one.name for one in columns].index("call")
    columns[after:after] = [
        column("observed", "True class", observed, "text"),
        column("correct", "Correct", correct, "boolean"),
    ]
    result.notes += selection.notes
    if not judged.any():
        return

    count, total, calls = int(right[judged].sum()), int(judged.sum()), classes.take(judged)
    confusion = confusion_table({cohort.name: own[judged] > 0}, calls, ("cohort", "Cohort"), "")
    result.tables = {"confusion": confusion, **result.tables}
    result.summary |= {"n_known": total, "correct": count, "accuracy": count / total}
    result.headline += (
        f" The call was right for {count:,} of {counted(total, 'called sample')} of known class."
    )
    shown = [Highlight(label="Correct", value=f"{count:,} of {total:,}", detail=f"{count / total:.0%}")]
    if calls.target.any() and not calls.target.all():
        target, hits = classes.target[scored], right[judged]
        roc = Roc.of(score_ranks(own[scored]), target, ~target)
        result.figures = {"roc": roc_figure({cohort.name: roc}, "ROC curve", "", ""), **result.figures}
        rates = {"sensitivity": hits[calls.target].mean(), "specificity": hits[~calls.target].mean()}
        result.summary |= {"auc": float(roc.area), **{name: float(rate) for name, rate in rates.items()}}
        detail = ", ".join(f"{name} {rate:.0%}" for name, rate in rates.items())
        shown.append(Highlight(label="AUC", value=f"{roc.area:.3f}", detail=detail))
    result.highlights = [*shown, *result.highlights][:4]

    seen = np.zeros(len(rows), np.bool_)
    for saved, applied in models:
        outcome = replace(classes, target=classes.target ^ is_reversed(saved, first))
        seen |= training_rows(saved, replace(selection, known_outcome=outcome), applied.hashes)
    if seen.any():
        text = f"These figures are optimistic: {seen.sum():,} of {len(rows):,} samples were trained on."
        result.notes.insert(0, warning(text))


def is_reversed(saved: SavedModel, first: SavedModel) -> bool:
    """Whether its target is the first model's control."""
    own, others = saved.target.classes or (), first.target.classes or ()
    return [*map(level_key, own)] == [*map(level_key, others[::-1])]
