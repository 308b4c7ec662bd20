"""The parameters of synchronized selection."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from outlive_workers.analyses.function.inputs import (
    MOST_COMPARED,
    AspectField,
    Name,
    SetMeasureField,
    WangSettings,
    file_field,
)
from outlive_workers.ontology.ranking import ClassScore
from outlive_workers.options import (
    ADVANCED,
    CohortId,
    ColumnName,
    EndpointName,
    Level,
    LibraryId,
    Options,
    Seed,
)

MOST_COHORTS = 20
MOST_CLIMBS = 100_000
# Halvings that are repeated with shuffled outcomes. Their mean settles quickly.
SHUFFLED_HALVINGS = 20

_Share = Annotated[float, Field(ge=0, le=1)]
_WITH_CLASSES = {"x-when": {"outcome": True}, **ADVANCED}


class SameDisease(Options):
    """The signatures should be as alike as they can be."""

    model_config = ConfigDict(title="One disease")
    source: Literal["same"] = "same"


class Typed(Options):
    """The similarity that each pair of signatures should reach, from 0 to 1."""

    model_config = ConfigDict(title="Typed in")
    source: Literal["typed"] = "typed"
    matrix: list[Annotated[list[_Share], Field(title="Row", max_length=MOST_COHORTS)]] = Field(
        min_length=2,
        max_length=MOST_COHORTS,
        title="Matrix",
        description="A row for each cohort, in their order, such as 1, 0.7 and then 0.7, 1.",
    )


class Diagnosis(Options):
    model_config = ConfigDict(title="Cohort")
    cohort: CohortId = Field(title="Cohort")
    disease: Name = Field(
        title="Disease", json_schema_extra={"x-placeholder": "Its name or id, as the file has it"}
    )


_Diagnoses = Annotated[list[Diagnosis], Field(max_length=MOST_COHORTS, title="Each cohort's disease")]


class FromOntology(Options):
    """Signatures should be as alike as their diseases are in the Disease Ontology."""

    model_config = ConfigDict(title="From the Disease Ontology")
    source: Literal["ontology"] = "ontology"
    ontology: Annotated[LibraryId, file_field("disease_ontology")]
    diseases: _Diagnoses
    rescale: bool = Field(
        True,
        title="Start from chance",
        description="Unrelated diseases then expect the similarity of random genes, and not 0.",
    )


class FromGeneLists(Options):
    """Signatures should be as alike as the known genes of their diseases are."""

    model_config = ConfigDict(title="From the diseases' genes")
    source: Literal["gene_lists"] = "gene_lists"
    gene_sets: Annotated[LibraryId, file_field("gene_sets")]
    diseases: _Diagnoses


class Evaluation(Options):
    """Compare accuracy and stability with those of the plain top genes. This takes a minute or more."""

    folds: int = Field(5, ge=2, le=20, title="Folds")
    repeats: int = Field(50, ge=0, le=200, title="Repeats", description="Of the cross-validation.")
    halvings: int = Field(
        100, ge=0, le=1000, title="Halvings", description="Each selects on both halves of every cohort."
    )

    @property
    def selections(self) -> int:
        return self.folds * self.repeats + 2 * (self.halvings + min(self.halvings, SHUFFLED_HALVINGS))


class Params(WangSettings):
    cohorts: list[CohortId] = Field(
        min_length=2,
        max_length=MOST_COHORTS,
        title="Cohorts",
        description="Two or more, with gene symbols. They need not share genes or a platform.",
    )
    endpoint: EndpointName | None = Field(
        None, title="Endpoint", description="By default each cohort's first.", json_schema_extra=ADVANCED
    )
    outcome: ColumnName | None = Field(
        None,
        title="Rank by two classes",
        description="A column that every cohort has, to use instead of survival.",
        json_schema_extra={"x-column-type": "category"},
    )
    target: Level | None = Field(
        None, title="Target class", json_schema_extra=_WITH_CLASSES | {"x-column": "outcome"}
    )
    control: Level | None = Field(
        None, title="Control class", json_schema_extra=_WITH_CLASSES | {"x-column": "outcome"}
    )
    class_score: ClassScore = Field(
        "information_gain",
        title="Rank genes by",
        json_schema_extra=_WITH_CLASSES | {"x-labels": {"t": "Student's t"}},
    )
    size: int = Field(100, ge=1, le=1000, title="Genes in each signature")
    ontology: Annotated[LibraryId, file_field("gene_ontology")]
    annotations: Annotated[LibraryId, file_field("annotations")]
    aspect: AspectField = "BP"
    candidates: int = Field(
        500,
        ge=1,
        le=MOST_COMPARED // 2,
        title="Candidates",
        description="Each signature is chosen from this many of its cohort's best-ranked genes.",
        json_schema_extra=ADVANCED,
    )
    rank_weight: float = Field(
        1,
        ge=0,
        le=1e9,
        title="Weight of the ranks",
        description="At 0 only similarity counts. A large weight keeps the top genes.",
        json_schema_extra=ADVANCED,
    )
    set_similarity: SetMeasureField = "rmax"
    expected: SameDisease | Typed | FromOntology | FromGeneLists = Field(
        SameDisease(), discriminator="source", title="Expected similarity"
    )
    method: Literal["climb", "exact"] = Field(
        "climb",
        title="Search",
        description="The exact method needs one disease, and the average as the similarity of two sets.",
        json_schema_extra=ADVANCED | {"x-labels": {"climb": "Hill climber", "exact": "Exact, with HiGHS"}},
    )
    time_limit: float = Field(
        30,
        gt=0,
        le=3600,
        title="Time limit, in seconds",
        json_schema_extra=ADVANCED | {"x-when": {"method": ["exact"]}},
    )
    restarts: int = Field(
        0,
        ge=0,
        le=200,
        title="Random restarts",
        description="Further climbs, from random signatures. The best is kept.",
        json_schema_extra=ADVANCED,
    )
    shuffles: int = Field(
        5,
        ge=0,
        le=200,
        title="Shuffles",
        description="Selections with shuffled outcomes, which show the gain that needs no biology.",
        json_schema_extra=ADVANCED,
    )
    evaluation: Evaluation | None = Field(None, title="Evaluate")
    save_models: bool = Field(
        True,
        title="Save each signature as a model",
        description="Ridge Cox for survival, a linear SVM for classes.",
        json_schema_extra=ADVANCED,
    )
    seed: Seed = 1

    @model_validator(mode="after")
    def _can_be_done(self) -> Self:
        count, expected = len(self.cohorts), self.expected
        if len(set(self.cohorts)) < count:
            raise ValueError("a cohort is named twice")
        if self.outcome is None and (self.target is not None or self.control is not None):
            raise ValueError("a target or control class needs an outcome column")
        if self.size > self.candidates:
            raise ValueError(f"a signature of {self.size} genes needs at least as many candidates")
        if count * self.candidates > MOST_COMPARED:
            raise ValueError(f"with {count} cohorts there can be at most {MOST_COMPARED // count} candidates")
        if self.method == "exact" and (self.set_similarity != "avg" or expected.source != "same"):
            raise ValueError(
                "the exact method needs one disease, and the average (avg) as the sets' similarity"
            )
        selections = 1 + self.shuffles + (self.evaluation.selections if self.evaluation else 0)
        if selections * (1 + self.restarts) > MOST_CLIMBS:
            raise ValueError(f"this takes more than {MOST_CLIMBS:,} climbs; use fewer restarts or repeats")
        if isinstance(expected, Typed):
            if {len(expected.matrix), *map(len, expected.matrix)} != {count}:
                raise ValueError(f"the expected similarities need {count} rows of {count} numbers")
            if not np.array_equal(expected.matrix, np.transpose(expected.matrix)):
                raise ValueError("the matrix of expected similarities must be symmetric")
        elif not isinstance(expected, SameDisease) and (
            sorted(one.cohort for one in expected.diseases) != sorted(self.cohorts)
        ):
            raise ValueError("name one disease for each of the cohorts")
        return self
