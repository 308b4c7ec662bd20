"""Cox regression."""

from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.regression.model import ModelParams, run_model
from outlive_workers.learners.cox import COX_1972, Stepwise
from outlive_workers.options import ADVANCED
from outlive_workers.result import Result
from outlive_workers.stats.cox.proportional_hazards import Transform


class CoxParams(ModelParams):
    stepwise: Stepwise | None = Field(None, title="Stepwise selection")
    time_scale: Transform = Field(
        "km",
        title="Time scale of the proportional hazards test",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {
                "km": "Kaplan-Meier (as R)",
                "rank": "Rank",
                "identity": "Time",
                "log": "Log of time",
            },
        },
    )


def run(params: CoxParams, context: Context) -> Result:
    result = run_model(params, context, stepwise=params.stepwise, transform=params.time_scale)
    result.references[:0] = [
        COX_1972,
        "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted "
        "residuals. Biometrika 81:515-526.",
    ]
    return result


COX = Analysis(
    name="cox",
    title="Cox regression",
    description="Hazard ratios of several factors at once, with a forest plot, checks and predicted curves.",
    question="Which factors matter?",
    params=CoxParams,
    run=run,
    method="cox",
    quick=True,
    rank=10,
)
