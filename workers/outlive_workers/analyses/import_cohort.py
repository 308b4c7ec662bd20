"""Makes a cohort from uploaded files."""

from dataclasses import replace

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.cohort.steps.apply import apply_steps
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.cohort.stored import StoredCohort
from outlive_workers.readers.build import build_cohort, read_sources
from outlive_workers.readers.request import CohortRequest
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import Result, warning
from outlive_workers.wording import counted


def run(params: CohortRequest, context: Context) -> Result:
    uploads = Uploads(context.source)
    context.progress(0.05, "Reading the clinical data")
    sources = read_sources(uploads, params)
    context.progress(0.2, "Reading the matrix" if sources.matrix else "Checking the columns")
    cohort = apply_steps(build_cohort(uploads, params, sources, preview=False).cohort, params.steps)
    if cohort.expression and (suggestion := suggest_steps(cohort.expression)):
        cohort = replace(cohort, notes=(*cohort.notes, warning(f"As imported: {suggestion.text}")))
    context.progress(0.9, "Storing the cohort")
    n_genes = len(cohort.expression.genes) if cohort.expression else 0
    genes = f" and {counted(n_genes, 'gene')}" if n_genes else ""
    return Result(
        headline=f'"{cohort.name}" has {counted(len(set(cohort.ids)), "patient")}{genes}.',
        summary={"n_samples": len(cohort), "n_genes": n_genes},
        notes=list(cohort.notes),
        artifacts=[StoredCohort(cohort)],
    )


IMPORT_COHORT = Analysis(
    name="import_cohort",
    title="Import a cohort",
    description="Read clinical tables and an expression matrix, check them and join them by id.",
    question=None,
    params=CohortRequest,
    run=run,
    quick=True,
)
