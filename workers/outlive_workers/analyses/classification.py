"""Telling two classes apart: a signature study, with the choices that suit a phenotype."""

from typing import Annotated

from pydantic import Field

from outlive_workers.analyses import signature
from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import CohortParams
from outlive_workers.analyses.modelling.training import Terms
from outlive_workers.analyses.patterns.phenotype import Phenotype
from outlive_workers.learners.pd import Pd, PdSvm
from outlive_workers.learners.svm import Svm
from outlive_workers.options import ADVANCED, Seed
from outlive_workers.result import Result
from outlive_workers.validation.folds import Validation


class Params(CohortParams):
    phenotype: Phenotype = Field(title="Phenotype")
    learners: list[Annotated[Svm | Pd | PdSvm, Field(discriminator="name")]] = Field(
        [Svm()],
        min_length=1,
        max_length=20,
        title="Classifiers",
        description="Each is validated on the same folds, and saved as a model.",
    )
    validation: Validation | None = Field(Validation(folds=5), title="Cross-validation")
    terms: Terms = Field([], json_schema_extra=ADVANCED)
    seed: Seed = 1


def run(params: Params, context: Context) -> Result:
    given = {name: value for name, value in params if name != "phenotype"}
    return signature.run(signature.Params(**given, **params.phenotype.as_outcome()), context)


CLASSIFICATION = Analysis(
    name="classification",
    title="Classification",
    description="Train SVM or pattern classifiers, and see how often they call held-out samples rightly.",
    question="What sets two groups of samples apart?",
    params=Params,
    run=run,
    method="patterns",
    rank=20,
)
