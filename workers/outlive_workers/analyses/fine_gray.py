"""Fine and Gray's regression for the cumulative incidence of one cause."""

from typing import Literal

from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.regression.model import ModelParams, run_model
from outlive_workers.options import ADVANCED
from outlive_workers.result import Result, info


class FineGrayParams(ModelParams):
    ties: Literal["efron", "breslow"] = Field(
        "efron",
        title="Tied times",
        description="Efron's method follows R's survival package; Breslow's is closer to cmprsk.",
        json_schema_extra={**ADVANCED, "x-labels": {"efron": "Efron", "breslow": "Breslow"}},
    )
    robust: Literal[True] = Field(
        True, title="Robust standard errors", description="This model needs them.", json_schema_extra=ADVANCED
    )


def run(params: FineGrayParams, context: Context) -> Result:
    result = run_model(params, context, subdistribution=True)
    if context.cohort(params.cohort).endpoint(params.endpoint).competing:
        text = (
            "A subdistribution hazard ratio tells how a term moves the cumulative incidence, also through "
            "the competing events. Report it beside the cause-specific ratios of Cox regression."
        )
    else:
        text = "This endpoint has no competing events, so the model is Cox's with robust standard errors."
    result.notes.append(info(text))
    result.references.insert(
        0,
        "Fine JP, Gray RJ (1999). A proportional hazards model for the subdistribution of a competing risk. "
        "J Am Stat Assoc 94:496-509.",
    )
    return result


FINE_GRAY = Analysis(
    name="fine_gray",
    title="Fine-Gray regression",
    description="Which factors change the cumulative incidence of an event when others compete with it.",
    question="Which factors matter?",
    params=FineGrayParams,
    run=run,
    method="cox",
    quick=True,
    rank=40,
)
