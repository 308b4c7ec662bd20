"""Folds for inner and outer cross-validation, and the figure of a tuning curve."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Rule
from outlive_workers.options import ADVANCED
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome

MOST_POINTS_DRAWN = 400

InnerFolds = Annotated[
    int,
    Field(
        ge=2,
        le=50,
        title="Inner folds",
        description="Folds of the cross-validation that tunes the learner within each training set.",
        json_schema_extra=ADVANCED,
    ),
]


def assign_folds(outcome: Outcome, patients: Ints, folds: int, seed: int) -> Ints:
    """A fold per row, from 0. A patient's rows stay together, and outcomes spread evenly over the folds.

    No fold is empty: with fewer patients than `folds`, each patient is a fold.
    """
    distinct, patient = np.unique(patients, return_inverse=True)
    count, rng = len(distinct), np.random.default_rng(seed)
    key = np.full(count, -np.inf)
    np.maximum.at(key, patient, _stratum(outcome))
    order = np.lexsort((rng.random(count), key))
    if isinstance(outcome, Numbers):
        # Distinct values leave nothing to chance, so each run of neighbours is shuffled.
        order = order[np.lexsort((rng.random(count), np.arange(count) // folds))]
    fold = np.empty(count, np.int64)
    fold[order] = np.arange(count) % folds
    return fold[patient]


def _stratum(outcome: Outcome) -> Floats:
    if isinstance(outcome, Numbers):
        return outcome.values
    if isinstance(outcome, Classes):
        return outcome.target.astype(np.float64)
    competing = 0.0 if outcome.competing is None else outcome.competing
    return np.asarray(2.0 * outcome.event + competing)


def tuning_figure(
    title: str,
    x: Axis,
    y_label: str,
    curves: Mapping[str, tuple[Floats, Floats]],
    chosen: float,
    caption: str = "",
    y_limits: tuple[float, float] | None = None,
) -> Figure:
    """Each curve is its x and y under its name in the legend; name a lone curve ""."""
    marks: list[Mark] = []
    for colour, (name, (settings, values)) in enumerate(curves.items()):
        drawn = np.arange(len(values))
        if len(values) > MOST_POINTS_DRAWN:
            # Denser at the start, where a curve over steps moves fastest.
            drawn = np.unique(np.rint(np.linspace(0, 1, MOST_POINTS_DRAWN) ** 2 * drawn[-1]).astype(int))
        finite = np.where(np.isfinite(values), values, np.nan)
        marks.append(Line(name=name, colour=colour, x=settings[drawn], y=finite[drawn]))
    marks.append(Rule(axis="x", value=chosen))
    return Figure(
        title=title,
        panels=[Panel(marks=marks, x=x, y=Axis(label=y_label, limits=y_limits))],
        caption=f"{caption} The dashed line marks the chosen value.".strip(),
    )
