"""A signature from a paper, entered as genes and weights."""

from collections import Counter
from typing import Annotated, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from outlive_workers.cohort.coding import Coding
from outlive_workers.learners.data import Predictors
from outlive_workers.learners.linear import LinearModel
from outlive_workers.learners.saved import SavedModel, Target
from outlive_workers.options import ADVANCED, Options
from outlive_workers.wording import counted, listed

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Moderate = Annotated[float, Field(ge=-1e12, le=1e12)]


class WeightedGene(Options):
    gene: Name = Field(title="Gene")
    weight: Moderate = Field(
        title="Weight", description="Positive where more of the gene means a higher risk."
    )
    mean: Moderate | None = Field(None, title="Training mean", json_schema_extra=ADVANCED)
    sd: Moderate | None = Field(None, gt=0, title="Training standard deviation", json_schema_extra=ADVANCED)


class PublishedSignature(Options):
    """The score is the sum of weight × value, less the genes' means where those are given."""

    name: Name = Field(title="Name")
    genes: list[WeightedGene] = Field(min_length=1, max_length=100_000, title="Genes and weights")
    cuts: list[float] = Field(
        [],
        max_length=3,
        title="Cut-points",
        description="Between the risk groups, on the scale of the score. A score equal to a cut goes up.",
    )
    source: str = Field("", max_length=2000, title="Source", description="The paper that it comes from.")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if twice := [name for name, count in Counter(g.gene for g in self.genes).items() if count > 1]:
            raise ValueError(f"each gene may be given once, and these are repeated: {listed(twice)}")
        if not any(gene.weight for gene in self.genes):
            raise ValueError("every weight is 0")
        if len({part is None for gene in self.genes for part in (gene.mean, gene.sd)}) > 1:
            raise ValueError("give a mean and a standard deviation for every gene, or for none")
        return self


def published_model(signature: PublishedSignature) -> SavedModel:
    genes = [gene for gene in signature.genes if gene.weight]
    weights, sds = np.array([gene.weight for gene in genes]), np.array([gene.sd or 1.0 for gene in genes])
    predictors = Predictors(
        genes=[gene.gene for gene in genes],
        positions=np.arange(len(genes)),
        gene_means=np.array([gene.mean or 0.0 for gene in genes]),
        gene_sds=sds,
        coding=Coding(),
        clinical_means=np.empty(0),
    )
    source = f" ({signature.source.strip()})" if signature.source.strip() else ""
    return SavedModel(
        name=signature.name,
        learner="published",
        title="Published signature",
        methods=f"The score was the weighted sum of {counted(len(genes), 'gene')}, as published{source}.",
        model=LinearModel(predictors=predictors, weights=weights),
        target=Target(kind="survival", name=""),
        centred=genes[0].mean is not None,
        selected=np.argsort(-np.abs(weights) * sds, kind="stable"),
        cuts={len(signature.cuts) + 1: sorted(signature.cuts)} if signature.cuts else {},
    )
