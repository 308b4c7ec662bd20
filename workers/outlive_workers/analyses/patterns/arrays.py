"""From a cohort to the complete, filtered matrix that is searched, drawn or clustered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from outlive_workers.analyses.inputs import CohortParams, OutcomeParams, select_from
from outlive_workers.analyses.patterns.phenotype import Phenotype, SearchedPhenotype
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.errors import InputError
from outlive_workers.figures.expression_maps import Group, Scheme, Shading
from outlive_workers.gene_links import annotation_columns, gene_column
from outlive_workers.learners.pattern_settings import Filters
from outlive_workers.options import ADVANCED, Options
from outlive_workers.patterns.genes import logged
from outlive_workers.patterns.normalise import control_cdf, varies
from outlive_workers.result import Note, TableColumn, info, warning
from outlive_workers.stats.outcomes import Classes
from outlive_workers.validation.matching import column_moments, standardised
from outlive_workers.wording import counted, distinct_names

Scale = Literal["normalised", "raw", "log", "z_score"]
SCALES = {"normalised": "Control-normalised", "raw": "Raw values", "log": "Logarithm", "z_score": "z-score"}
_SATURATED_Z = 2.5


class Gaps(Options):
    impute: bool = Field(
        False,
        title="Fill in missing values",
        description="With the gene's mean. Otherwise a gene with a missing value is dropped.",
        json_schema_extra=ADVANCED,
    )


class Colours(Options):
    colours: Scheme = Field(
        "blue_red",
        title="Colours",
        json_schema_extra={"x-labels": {"blue_red": "Blue to red", "green_red": "Green to red"}},
    )


def classes_of(selection: Selection) -> Classes:
    if not isinstance(selection.outcome, Classes):
        raise InputError("The phenotype's column holds many numbers. Split it into classes in a step.")
    return selection.outcome


def select_samples(cohort: Cohort, params: CohortParams, phenotype: Phenotype | None) -> Selection:
    if phenotype:
        params = OutcomeParams(cohort=params.cohort, steps=params.steps, **phenotype.as_outcome())
    selection = select_from(cohort, params, needs_genes=True, per_patient=True)
    if isinstance(phenotype, SearchedPhenotype) and phenotype.survivors and phenotype.survival_past:
        classes = classes_of(selection)
        selection = replace(selection, known_outcome=Classes(~classes.target, classes.names[::-1]))
    return selection


@dataclass(frozen=True)
class Arrays:
    """The selected samples x the genes that are left. Methods take positions among those genes."""

    selection: Selection
    filters: Filters
    positions: Ints  # in the cohort's matrix
    names: list[str]  # each distinct
    values: Floats
    notes: list[Note]

    @property
    def classes(self) -> Classes:
        return classes_of(self.selection)

    @property
    def value_label(self) -> str:
        return "log2 expression" if self.filters.log else "Expression"

    def find(self, names: Sequence[str]) -> Ints:
        """-1 for a gene that is not left."""
        places = {name: j for j, name in enumerate(self.names)}
        return np.array([places.get(name, -1) for name in names], np.int64)

    def gene_list(self, genes: Ints) -> list[str]:
        every = self.selection.source.matrix().genes
        return list(dict.fromkeys(every[j] for j in self.positions[genes].tolist()))

    def gene_columns(self, genes: Ints) -> list[TableColumn]:
        source, names = self.selection.source, [self.names[j] for j in genes.tolist()]
        return [
            gene_column(names, source.organism),
            *annotation_columns(source.matrix(), self.positions[genes]),
        ]

    def groups(self, in_pattern: Ints | None = None) -> list[Group]:
        control, target = self.classes.worded
        targets, controls = np.flatnonzero(self.classes.target), np.flatnonzero(~self.classes.target)
        if in_pattern is None:
            return [Group(target, 1, targets), Group(control, 0, controls)]
        return [
            Group(f"{target}, in the pattern", 1, in_pattern),
            Group(f"{target}, not in it", "muted", np.setdiff1d(targets, in_pattern)),
            Group(control if "control" in control.lower() else f"{control} (control)", 0, controls),
        ]

    def on_scale(self, scale: Scale, genes: Ints, rows: slice = slice(None)) -> Floats:
        """A gene whose controls are all equal is NaN when normalised."""
        values = np.take(self.values, genes, axis=1)
        if scale == "z_score":
            return standardised(values)[rows]
        if scale == "normalised":
            controls = values[~self.classes.target]
            usable, normalised = varies(controls), np.full(values[rows].shape, np.nan)
            if usable.any():
                normalised[:, usable] = control_cdf(values[rows, usable], controls[:, usable])
            return normalised
        if scale == "raw" and self.filters.log:
            raw = self.selection.source.matrix().values[np.ix_(self.selection.rows, self.positions[genes])]
            return np.where(np.isnan(raw), 2**values, raw)[rows]
        return logged(
            values[rows], self._display_floor() if scale == "log" and not self.filters.log else None
        )

    def _display_floor(self) -> float:
        """The usual floor suits intensities, but would flatten ratios."""
        some = self.values[:20]
        if np.median(some) > self.filters.floor:
            return self.filters.floor
        return float(np.quantile(some[some > 0], 0.01)) if (some > 0).any() else 1.0

    def shading(self, scale: Scale, scheme: Scheme, values: Floats) -> Shading:
        if scale == "normalised":
            return Shading(scheme, SCALES[scale], (0, 1))
        if scale == "z_score":
            return Shading(scheme, SCALES[scale], (-_SATURATED_Z, _SATURATED_Z))
        return Shading.around_mean(scheme, "log2 expression" if scale == "log" else "Expression", values)


def load_arrays(selection: Selection, filters: Filters, impute: bool) -> Arrays:
    """The filters look at every array of the cohort, so that each phenotype starts from the same genes."""
    matrix, with_array = selection.source.matrix(), selection.source.array_rows()
    every = matrix if len(with_array) == len(selection.source) else matrix.take(with_array)
    positions, values = filters.filtered(every.values, every.present)
    notes = list(selection.notes)
    if len(positions) < len(matrix.genes):
        notes.append(info(f"{len(positions):,} of {len(matrix.genes):,} genes passed the filters."))
    if not np.array_equal(with_array, selection.rows):
        values = logged(matrix.values[np.ix_(selection.rows, positions)], filters.log_floor)
    gaps = np.isnan(values)
    if impute and gaps.any():
        notes.append(info(f"{counted(int(gaps.sum()), 'missing value')} took the gene's mean."))
        values = np.where(gaps, column_moments(values)[0], values)
    complete = ~(gaps.all(axis=0) if impute else gaps.any(axis=0))
    if not complete.all():
        remedy = "" if impute else ' To keep them, turn on "Fill in missing values".'
        if not complete.any():
            raise InputError(f"Every gene has missing values.{remedy}")
        notes.append(warning(f"Missing values ruled out {counted(int((~complete).sum()), 'gene')}.{remedy}"))
        positions, values = positions[complete], np.compress(complete, values, axis=1)
    names = distinct_names(matrix.genes)
    return Arrays(selection, filters, positions, [names[j] for j in positions.tolist()], values, notes)
