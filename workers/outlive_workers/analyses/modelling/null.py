"""What the two null benchmarks share: one statistic, set against many of its kind."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.prediction_plots import histogram_figure
from outlive_workers.options import ADVANCED
from outlive_workers.result import Table, column
from outlive_workers.validation.engine import Findings, Study, mean_defined
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.metrics import Yardstick

MOST_FITS = 200_000

NullValidation = Annotated[Validation, Field(title="Cross-validation", json_schema_extra=ADVANCED)]


def for_null(study: Study, rounds: int) -> Study:
    """The study, measuring C alone, if it can be repeated this often."""
    assert study.folds is not None
    if (fits := rounds * len(study.folds.splits)) > MOST_FITS:
        raise InputError(f"This would take {fits:,} fits, and the limit is {MOST_FITS:,}. Use fewer folds.")
    if study.folds.one_each:
        raise InputError("C compares the samples within a fold, so a fold needs several. Use 5 or 10 folds.")
    return replace(study, yardstick=Yardstick())


def mean_c(findings: Findings) -> float:
    c = mean_defined([fold.measures.values["c_index"] for fold in findings.held_out])
    if np.isnan(c):
        raise InputError("No fold holds a pair of patients to compare. Use fewer folds.")
    return c


def rank_p(observed: float, others: Floats) -> tuple[float, int]:
    """The p-value, and how many reached the observed value. One that is equal but for rounding does."""
    reached = int((others >= observed - 1e-12).sum())
    return (1 + reached) / (1 + len(others)), reached


def null_parts(observed: float, others: Floats, label: str, each: str, real: str) -> tuple[Table, Figure]:
    title = f"{label} of each {each.lower()}"
    columns = [column("number", each, range(1, len(others) + 1), "integer"), column("value", label, others)]
    figure = histogram_figure(
        others, f"{real} against {each.lower()}s", label, f"{each}s", observed=(real, observed)
    )
    return Table(title=title, columns=columns, section=f"{each}s"), figure
