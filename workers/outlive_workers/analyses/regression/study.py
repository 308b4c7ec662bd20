"""From the parameters of a regression to its checked rows, terms and options."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams, select
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.coding import MOST_TERMS, Coding
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.learners.cox import TIES_NAMES, TiesField
from outlive_workers.options import ADVANCED, ColumnName, VariableName
from outlive_workers.result import Note, info, warning
from outlive_workers.stats.cox.fine_gray import model_data
from outlive_workers.stats.cox.fit import CoxData, Ties
from outlive_workers.stats.kaplan_meier import are_counts
from outlive_workers.stats.outcomes import Survival
from outlive_workers.wording import counted, listed

MOST_COEFFICIENTS = 1000
MOST_CELLS = 200_000_000
FEW_CLUSTERS = 15

Interaction = Annotated[list[VariableName], Field(min_length=1, max_length=4)]
Terms = Annotated[list[VariableName | Interaction], Field(max_length=MOST_TERMS)]


class RegressionParams(EndpointParams):
    categorical: list[VariableName] = Field(
        [],
        max_length=MOST_TERMS,
        title="Treat as categories",
        description="Numbers that are codes, such as a stage. The lowest is the reference; to choose "
        "another, add a step that orders the categories.",
        json_schema_extra=ADVANCED,
    )
    strata: ColumnName | None = Field(
        None,
        title="Strata",
        description="Each level gets its own baseline hazard, and no coefficient.",
        json_schema_extra=ADVANCED,
    )
    ties: TiesField = "efron"
    cluster: ColumnName | None = Field(
        None,
        title="Clusters",
        description="Rows that share a value, such as a centre or a family, may be correlated. "
        "Standard errors are then robust.",
        json_schema_extra=ADVANCED,
    )
    robust: bool = Field(
        False,
        title="Robust standard errors",
        description="Always used with clusters, fractional weights and repeated events.",
        json_schema_extra=ADVANCED,
    )
    weights: ColumnName | None = Field(
        None,
        title="Case weights",
        description="Whole numbers count patients; fractions are sampling or propensity weights.",
        json_schema_extra=ADVANCED,
    )


@dataclass(frozen=True)
class Study:
    """All that a fit needs, and small enough to send to a worker."""

    outcome: Survival
    columns: Mapping[str, Column]
    coding: Coding
    ties: Ties
    stratum: Column | None
    weights: Floats | None
    robust: bool
    clusters: Ints | None  # None where each row stands alone
    subdistribution: bool
    # Whether some patients have several (start, stop] rows.
    repeats: bool

    @property
    def ratio_name(self) -> str:
        if self.outcome.competing is None:
            return "Hazard ratio"
        return "Subdistribution hazard ratio" if self.subdistribution else "Cause-specific hazard ratio"

    @property
    def row_name(self) -> str:
        return "row" if self.repeats else "patient"

    def strata(self) -> Ints | None:
        return self.stratum.factor()[0] if self.stratum else None

    def matrix(self) -> Floats:
        return self.coding.matrix(self.columns, len(self.outcome))

    def prepare(self, x: Floats) -> CoxData:
        return model_data(x, self.outcome, self.strata(), self.ties, self.weights, self.subdistribution)

    def take(self, rows: Bools) -> Study:
        """Some rows, with the coding of all."""
        return replace(
            self,
            outcome=self.outcome.take(rows),
            columns={name: column.take(rows) for name, column in self.columns.items()},
            stratum=self.stratum.take(rows) if self.stratum else None,
            weights=None if self.weights is None else self.weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )


def load_study(
    params: RegressionParams,
    context: Context,
    terms: Sequence[str | Sequence[str]],
    *,
    also: Sequence[str] = (),
    subdistribution: bool = False,
) -> tuple[Study, Selection, list[Note]]:
    """The rows complete in the terms and in `also`, and the notes on how they are modelled."""
    asked = [(term,) if isinstance(term, str) else tuple(term) for term in terms]
    complete, added = _with_main_effects(asked, params.strata)
    names = list(dict.fromkeys(name for term in complete for name in term))
    selection = select(
        params,
        context,
        [*names, *also, *filter(None, [params.strata])],
        also=[params.cluster] if params.cluster else [],
        weights=params.weights,
    )
    outcome = selection.survival
    if subdistribution and outcome.start is not None:
        raise InputError(
            "Fine and Gray's model cannot use an endpoint with delayed entry or (start, stop] rows. "
            "Use Cox regression, which gives cause-specific hazard ratios for it."
        )
    columns = {name: _as_category(selection.columns[name], name in params.categorical) for name in names}
    coding = Coding.learn(columns, complete)
    _check_size(coding, len(selection))
    repeats = selection.flow.patients < len(selection)
    robust = params.robust or subdistribution or bool(params.cluster) or not are_counts(selection.weights)
    notes = list(selection.notes)
    if repeats and not robust and np.bincount(selection.patients[outcome.event]).max() > 1:
        robust = True
        notes.append(info("Some patients have several events, so standard errors are robust, by patient."))
    clusters = selection.patients if repeats and robust else None
    if params.cluster:
        clusters = np.unique(selection.columns[params.cluster].values, return_inverse=True)[1]
        notes += _cluster_notes(params.cluster, int(clusters.max()) + 1)
    if added:
        notes.append(info(f"An interaction needs its parts, so the model also holds {listed(added, 10)}."))
    if outcome.competing is not None and not subdistribution:
        notes.append(
            info(
                "Competing events count as censored, so these are cause-specific hazard ratios. For the "
                "effect on the share of patients who have the event, use Fine-Gray regression."
            )
        )
    study = Study(
        outcome=outcome,
        columns=columns,
        coding=coding,
        ties=params.ties,
        stratum=selection.columns[params.strata] if params.strata else None,
        weights=selection.weights,
        robust=robust,
        clusters=clusters,
        subdistribution=subdistribution,
        repeats=repeats,
    )
    return study, selection, notes


def _with_main_effects(
    asked: list[tuple[str, ...]], strata: str | None
) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each term once, the simplest first as in R; and the names of the parts that had to be added."""
    terms: dict[frozenset[str], tuple[str, ...]] = {}
    for term in asked:
        if len(set(term)) < len(term):
            raise InputError(
                f"The interaction {':'.join(term)} names a variable twice. For a curve use a spline."
            )
        terms.setdefault(frozenset(term), term)
    count = len(terms)
    for term in asked:
        for part in (part for size in range(1, len(term)) for part in combinations(term, size)):
            if part != (strata,):
                terms.setdefault(frozenset(part), part)
    return sorted(terms.values(), key=len), [":".join(part) for part in list(terms.values())[count:]]


def _as_category(column: Column, wanted: bool) -> Column:
    if not wanted or column.levels is not None:
        return column
    codes, levels = column.factor()
    return Column(column.name, codes.astype(np.float64), levels)


def _check_size(coding: Coding, n_rows: int) -> None:
    for variable in (variable for term in coding.terms for variable in term.variables):
        if variable.levels is not None and len(variable.levels) == 1:
            raise InputError(
                f'"{variable.name}" has one level ("{variable.levels[0]}") in the {counted(n_rows, "row")} '
                "analysed, so there is nothing to compare. Leave it out."
            )
        if variable.limits and not max(map(abs, variable.limits)) < 1e30:
            raise InputError(f'"{variable.name}" has an infinite or huge value. Correct it, or transform it.')
    widths = {
        term.name: math.prod(len(v.levels) - 1 if v.levels else 1 for v in term.variables)
        for term in coding.terms
    }
    most = min(MOST_COEFFICIENTS, MOST_CELLS // n_rows)
    if sum(widths.values()) > most:
        widest = max(widths, key=widths.__getitem__)
        raise InputError(
            f"The model would have {sum(widths.values()):,} coefficients, {widths[widest]:,} of them for "
            f'"{widest}", and the limit is {most:,}. Merge categories, or use such a variable as strata.'
        )


def _cluster_notes(name: str, count: int) -> list[Note]:
    if count == 1:
        raise InputError(f'Every row has the same "{name}", and robust standard errors need many clusters.')
    text = (
        f'"{name}" has only {count} clusters, so the robust standard errors are likely too small. '
        "Consider using it as strata instead."
    )
    return [warning(text)] if count < FEW_CLUSTERS else []


def model_wording(params: RegressionParams, study: Study) -> str:
    """How the model was fitted, to follow its name in a sentence."""
    details = [f"{TIES_NAMES[params.ties]} for ties"]
    if params.strata:
        details.append(f"strata by {params.strata}")
    if params.weights:
        details.append(f"case weights from {params.weights}")
    if study.outcome.start is not None:
        details.append("(start, stop] rows" if study.repeats else "delayed entry")
    if study.outcome.competing is not None and not study.subdistribution:
        details.append("competing events censored")
    if study.robust:
        details.append(f"robust standard errors clustered by {params.cluster or 'patient'}")
    return f"with {listed(details, 10)}"
