"""Fills the example project."""

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.cohort.stored import StoredCohort
from outlive_workers.options import Options
from outlive_workers.readers.examples import example_cohorts
from outlive_workers.result import Result
from outlive_workers.wording import counted


class ExampleParams(Options):
    pass


def run(params: ExampleParams, context: Context) -> Result:
    cohorts = example_cohorts()
    return Result(
        headline=f"{counted(len(cohorts), 'example cohort')} of real patients are ready.",
        summary={"cohorts": [cohort.name for cohort in cohorts]},
        artifacts=[StoredCohort(cohort) for cohort in cohorts],
    )


EXAMPLE_COHORTS = Analysis(
    name="example_cohorts",
    title="Add the example cohorts",
    description="Three published cohorts, one of them with genes, to try the analyses on.",
    question=None,
    params=ExampleParams,
    run=run,
    quick=True,
)
