"""What the user sets for the analysis of supervised principal components."""

from typing import Literal

from pydantic import ConfigDict, Field

from outlive_workers.analyses.inputs import OutcomeParams
from outlive_workers.learners.superpc_settings import SuperpcSettings
from outlive_workers.options import ADVANCED, CohortId, ColumnName, Level, Options, Seed, VariableName
from outlive_workers.stats.superpc.reduced import Signs


class RandomSplit(Options):
    """Sets patients aside at random, with the same share of events in both parts."""

    model_config = ConfigDict(title="A random part of the cohort")

    source: Literal["split"] = "split"
    share: float = Field(0.33, gt=0, lt=1, title="Share for testing")


class MarkedByColumn(Options):
    """A column says who is a test patient. All the others train."""

    model_config = ConfigDict(title="Patients marked in a column")

    source: Literal["column"] = "column"
    column: ColumnName = Field(title="Column", json_schema_extra={"x-column-type": "category"})
    value: Level = Field(title="Value of the test patients")


class OtherCohort(Options):
    """Only the genes that both cohorts have are used."""

    model_config = ConfigDict(title="Another cohort")

    source: Literal["cohort"] = "cohort"
    cohort: CohortId = Field(title="Test cohort")
    endpoint: str | None = Field(
        None,
        max_length=200,
        title="Its endpoint",
        description="By default the one of the same name, or its only one.",
        json_schema_extra=ADVANCED,
    )
    rescale: bool = Field(
        False,
        title="Another platform",
        description="Give each gene the mean and standard deviation that it has in training.",
    )


class Params(SuperpcSettings, OutcomeParams):
    test: RandomSplit | MarkedByColumn | OtherCohort = Field(
        RandomSplit(), discriminator="source", title="Test set"
    )
    terms: list[VariableName] = Field(
        [],
        max_length=50,
        title="Competing predictors",
        description="Clinical terms. The test set shows what the components add to them.",
    )
    groups: int = Field(2, ge=2, le=5, title="Groups", json_schema_extra=ADVANCED)
    shrinkage: float | None = Field(
        None,
        ge=0,
        title="Shrinkage",
        description="The reduced predictor keeps the genes whose importance exceeds this.",
        json_schema_extra={**ADVANCED, "x-placeholder": "Tuned"},
    )
    signs: Signs = Field(
        "both",
        title="Genes of the reduced predictor",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"both": "All", "positive": "Those that rise with it", "negative": "Those that fall"},
        },
    )
    listed_component: int = Field(
        1, ge=1, le=5, title="Component of the gene list", json_schema_extra=ADVANCED
    )
    seed: Seed = 1
