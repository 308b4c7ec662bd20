"""FCMS: filter the genes, cluster them, and select a Cox model on the clusters' means."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset, centre
from outlive_workers.learners.fcms_display import SIGNS, Workings, figures, tables
from outlive_workers.learners.findings import nothing_selected, unestimable
from outlive_workers.learners.linear import Baseline, LinearModel
from outlive_workers.options import ADVANCED
from outlive_workers.result import warning
from outlive_workers.stats.fcms import GeneSet, cluster_genes, select_components
from outlive_workers.stats.screen import Screen, cox_screen

# Clustering holds two copies of all pairwise distances: half a gigabyte for this many genes.
MOST_GENES_OF_ONE_SIGN = 8_000
# Every pair of them is fitted. At the default smallest size there cannot be more.
MOST_COMPONENTS = 1_600


class Fcms(Learner):
    """Averages clusters of correlated genes, and chooses among them by stepwise Cox regression."""

    model_config = ConfigDict(title="Filter, cluster and select (FCMS)")

    name: Literal["fcms"] = "fcms"
    max_p: float = Field(
        0.05,
        gt=0,
        le=1,
        title="Largest p-value",
        description="Genes whose own Cox model has a smaller, unadjusted p-value are clustered.",
    )
    min_cor: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Smallest correlation",
        description="Every two genes of a cluster correlate at least this much.",
    )
    min_size: int = Field(10, ge=2, le=5_000, title="Smallest cluster", json_schema_extra=ADVANCED)
    max_size: int = Field(
        100,
        ge=3,
        le=MOST_GENES_OF_ONE_SIGN,
        title="Largest cluster",
        description="A larger cluster is dropped whole.",
        json_schema_extra=ADVANCED,
    )

    title: ClassVar[str] = "FCMS"
    honours_delayed_entry: ClassVar[bool] = True
    references: ClassVar[tuple[str, ...]] = (
        "Dave SS et al. (2004). Prediction of survival in follicular lymphoma based on molecular features of "
        "tumor-infiltrating immune cells. New England Journal of Medicine 351:2159–2169.",
        "Díaz-Uriarte R (2008). SignS: a parallelized, open-source, freely available, web-based tool for "
        "gene selection and molecular signatures for survival and censored data. BMC Bioinformatics 9:30.",
    )

    @model_validator(mode="after")
    def _sizes_ascend(self) -> Self:
        if self.max_size <= self.min_size:
            raise ValueError("the largest cluster must be larger than the smallest")
        return self

    def _passing(self, screen: Screen) -> dict[str, Ints]:
        """By the letter of their sign, the genes below `max_p`, from the smallest p-value."""
        ranked = screen.ranking()
        ranked = ranked[screen.p[ranked] < self.max_p]
        return {"P": ranked[screen.coef[ranked] > 0], "N": ranked[screen.coef[ranked] < 0]}

    def work_out(self, data: Dataset) -> Workings:
        centred = centre(data)
        screen = cox_screen(centred.genes, data.survival)
        sets = []
        for letter, passed in self._passing(screen).items():
            genes = np.sort(passed[:MOST_GENES_OF_ONE_SIGN])
            sets.append(
                cluster_genes(centred.genes, genes, letter, self.min_size, self.max_size, self.min_cor)
            )
        clusters = sets[0].clusters | sets[1].clusters
        if len(clusters) > MOST_COMPONENTS:
            raise InputError(
                f"{len(clusters):,} clusters were kept, and FCMS can search among {MOST_COMPONENTS:,}. Raise "
                "the size of the smallest cluster, or set a smaller largest p-value."
            )
        components = np.empty((len(data), len(clusters)))
        for k, genes in enumerate(clusters.values()):
            components[:, k] = centred.genes[:, genes].mean(axis=1)
        selection = select_components(components, centred.clinical, data.survival)
        return Workings(centred, screen, sets, clusters, components, selection, self.min_cor)

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        work = self.work_out(data)
        centred, cox, width = work.centred, work.selection.fit, work.centred.clinical.shape[1]
        weights = np.zeros(len(data.gene_names))
        for name, coef in zip(work.chosen, cox.coef[width:], strict=True):
            weights[work.clusters[name]] = coef / len(work.clusters[name])
        genes = np.flatnonzero(weights)
        scores = np.hstack([centred.clinical, work.components[:, work.selection.groups]]) @ cox.coef
        model = LinearModel(
            predictors=centred.predictors(genes),
            weights=np.append(weights[genes], cox.coef[:width]),
            baseline=Baseline.efron(data.survival, scores),
        )
        coding = model.predictors.coding
        notes = unestimable(coding, [f"cluster {name}" for name in work.chosen], ~cox.estimable)
        notes += [
            warning(
                f"Over {MOST_GENES_OF_ONE_SIGN:,} genes with a {SIGNS[letter]} coefficient had "
                f"p < {self.max_p:g}, so only that many, with the smallest p-values, were clustered."
            )
            for letter, passed in self._passing(work.screen).items()
            if len(passed) > MOST_GENES_OF_ONE_SIGN
        ]
        if not len(genes):
            notes.append(nothing_selected(self._why_empty(work.sets), coding))
        fit = Fit(
            model,
            selected=centred.by_effect(genes, weights[genes]),
            tuned={"Clusters kept": len(work.clusters), "Clusters in the model": len(work.chosen)},
            notes=notes,
            groups={j: name for name in work.chosen for j in work.clusters[name].tolist()},
        )
        return replace(fit, tables=tables(work), figures=figures(work)) if explain else fit

    def _why_empty(self, sets: list[GeneSet]) -> str:
        positive, negative = (len(one.genes) for one in sets)
        passed = (
            f"{positive:,} with a positive and {negative:,} with a negative coefficient "
            f"had p < {self.max_p:g}"
        )
        if all(one.tree is None for one in sets):
            return (
                f"The filter emptied the gene list: {passed}, and a cluster needs {self.min_size:,} genes of "
                "one sign. Raise the largest p-value, or allow smaller clusters."
            )
        if kept := sum(len(one.clusters) for one in sets):
            return f"The model selection emptied the gene list: none of {kept:,} clusters lowered the AIC."
        return (
            f"The clustering emptied the gene list: {passed}, but no cluster of {self.min_size:,} to "
            f"{self.max_size:,} genes had all its correlations at {self.min_cor:g} or more. Lower the "
            "smallest correlation, or allow other sizes."
        )

    def methods(self) -> str:
        return (
            f"Genes with a Wald p < {self.max_p:g} in gene-wise Cox models were split by the sign of their "
            f"coefficient, and up to {MOST_GENES_OF_ONE_SIGN:,} of each sign, with the smallest p-values, "
            "were clustered by complete linkage on Pearson correlation. Clusters of "
            f"{self.min_size:,} to {self.max_size:,} genes with all correlations at least {self.min_cor:g} "
            "were averaged, and a Cox model on these means was chosen by stepwise AIC from the best pair, "
            "with any clinical terms kept in every model (FCMS)."
        )
