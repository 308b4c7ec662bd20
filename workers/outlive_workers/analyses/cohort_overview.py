"""A first look at a cohort: what it holds, what is missing, and what the import did to it."""

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.overview import matrix, variables
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.figures.condensing import evenly
from outlive_workers.options import CohortId, Options, VariableName
from outlive_workers.result import Highlight, Result, Table, column, info, warning
from outlive_workers.wording import counted, listed


class CohortOverviewParams(Options):
    cohort: CohortId = Field(title="Cohort")
    colour_by: VariableName | None = Field(
        None,
        title="Colour the samples by",
        description="In the plot of principal components. By default, the column that they follow most.",
    )


def _add_matrix(result: Result, cohort: Cohort, colour_by: Column | None) -> None:
    rows = cohort.array_rows()
    result.summary["n_arrays"] = len(rows)
    if lacking := result.summary["n_patients"] - len(rows):
        text = f"No expression data for {counted(lacking, 'patient')}: analyses of genes leave them out."
        result.notes.append(info(text))
    if not len(rows):
        return
    if suggestion := suggest_steps(cohort.matrix()):
        steps = [step.model_dump(mode="json") for step in suggestion.steps]
        result.summary["suggestion"] = {"text": suggestion.text, "steps": steps}
        result.notes.insert(0, warning(suggestion.text))
    if len(rows) > matrix.MOST_SAMPLES:
        rows = rows[evenly(len(rows), matrix.MOST_SAMPLES)]
        result.notes.append(info(f"The plots of the matrix show {len(rows):,} evenly spaced samples."))
    result.figures["sample_distributions"] = matrix.sample_distributions(cohort, rows)
    if (samples := matrix.map_samples(cohort, rows)) is None:
        result.notes.append(
            info("Principal components need three samples and two genes, and values that vary.")
        )
        return
    if len(associations := samples.associations()):
        result.tables["components"] = associations
        colour_by = colour_by or cohort.columns[associations.columns[0].values[0]]
    result.figures["pca"] = samples.figure(colour_by)
    result.summary |= {
        "colour_by": colour_by and colour_by.name,
        "variance_explained": samples.components.shares.tolist(),
    }
    result.methods = (
        f"Principal components were computed from the {counted(samples.n_genes, 'most variable gene')}, "
        "centred and unscaled, with each missing value set to its gene's mean."
    )


def _outline(cohort: Cohort, columns: list[Column]) -> Result:
    n_patients = len(set(cohort.ids))
    n_genes = len(cohort.expression.genes) if cohort.expression else 0
    incomplete = sum(bool(variable.missing.any()) for variable in columns)
    rows = f"in {counted(len(cohort), 'row')}" if len(cohort) > n_patients else ""
    parts = [
        f"{counted(n_patients, 'patient')} {rows}".strip(),
        counted(len(columns), "clinical variable"),
    ]
    highlights = [Highlight(label="Patients", value=f"{n_patients:,}", detail=rows)]
    summary = {"n": len(cohort), "n_patients": n_patients, "n_genes": n_genes, "suggestion": None}
    if cohort.endpoints:
        summary["events"] = events = int(np.sum(cohort.endpoints[0].status == 1))
        highlights.append(Highlight(label="Events", value=f"{events:,}", detail=cohort.endpoints[0].name))
    detail = f"{incomplete:,} with missing values" if incomplete else "none with missing values"
    highlights.append(Highlight(label="Variables", value=f"{len(columns):,}", detail=detail))
    if n_genes:
        parts.append(counted(n_genes, "gene"))
        highlights.append(Highlight(label="Genes", value=f"{n_genes:,}"))
    return Result(headline=f'"{cohort.name}" has {listed(parts)}.', highlights=highlights, summary=summary)


def run(params: CohortOverviewParams, context: Context) -> Result:
    cohort = context.cohort(params.cohort)
    colour_by = cohort.variable(params.colour_by) if params.colour_by else None
    columns = variables.without_ids(cohort)
    result = _outline(cohort, columns)
    result.notes = [note for note in cohort.notes if note.level == "warning"]
    if cohort.sampled_by_outcome:
        result.notes.append(info("The patients were sampled by outcome, so absolute risks do not hold."))
    if cohort.endpoints:
        result.tables["endpoints"] = variables.endpoints_table(cohort)
    result.tables["variables"] = variables.variables_table(columns, len(cohort))
    result.tables["rows"] = variables.rows_table(cohort)
    if missing := variables.missing_figure(columns):
        result.figures["missing"] = missing
    result.figures |= variables.distribution_figures(columns)
    if len(columns) > variables.MOST_COLUMNS:
        result.notes.append(
            info(f"Distributions are drawn for the first {variables.MOST_COLUMNS} variables.")
        )
    if cohort.expression:
        _add_matrix(result, cohort, colour_by)
    if cohort.notes:
        result.tables["changes"] = Table(
            title="Where it came from, and what was changed",
            columns=[
                column("change", "At the import, and in later steps", [n.text for n in cohort.notes], "text")
            ],
            section="Changes",
        )
    return result


COHORT_OVERVIEW = Analysis(
    name="cohort_overview",
    title="Overview of a cohort",
    description="See each variable's distribution and missing values, and look for batches in the matrix.",
    question="Who are the patients?",
    params=CohortOverviewParams,
    run=run,
    method="overview",
    quick=True,
    rank=20,
)
