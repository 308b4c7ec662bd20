"""A cohort's clinical table or its matrix, as CSV."""

from typing import Literal

from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.exports.cells import file_name
from outlive_workers.exports.cohort_files import MatrixFile, clinical_csv
from outlive_workers.options import CohortId, Options
from outlive_workers.result import Result
from outlive_workers.storage import Document


class ExportCohortParams(Options):
    cohort: CohortId = Field(title="Cohort")
    part: Literal["clinical", "expression"] = Field("clinical", title="Part")


def run(params: ExportCohortParams, context: Context) -> Result:
    cohort = context.cohort(params.cohort)
    name = file_name(f"{cohort.name[:80]} {params.part}", "csv")
    if params.part == "clinical":
        return Result(headline=f"{name} is ready.", artifacts=[Document(name, clinical_csv(cohort))])
    cohort.matrix()  # says so if there is none
    return Result(headline=f"{name} is ready.", artifacts=[MatrixFile(name, cohort)])


EXPORT_COHORT = Analysis(
    name="export_cohort",
    title="Download a cohort",
    description="Write a cohort's clinical table or its matrix as clean CSV.",
    question=None,
    params=ExportCohortParams,
    run=run,
    quick=True,
)
