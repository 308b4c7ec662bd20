"""What a learner is given, and the centring and imputing that every fit begins with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from outlive_workers.arrays import Bools, Floats, FloatsField, Ints, IntsField, Plain
from outlive_workers.cohort.coding import Coding
from outlive_workers.cohort.column import Column
from outlive_workers.stats.outcomes import Outcome, Survival


@dataclass(frozen=True)
class Dataset:
    """Rows with a complete outcome and complete clinical terms. Genes may have missing values."""

    outcome: Outcome
    genes: Floats  # rows x genes; no columns for a clinical model
    gene_names: tuple[str, ...]
    clinical: Mapping[str, Column]
    terms: tuple[tuple[str, ...], ...]  # each the names of its variables in `clinical`
    patients: Ints  # rows that share a number stay in one fold
    present: Bools | None = None  # Affymetrix calls, shaped like `genes`

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def survival(self) -> Survival:
        assert isinstance(self.outcome, Survival), "Learner.check admits only the outcomes it names"
        return self.outcome

    def take(self, rows: Ints | Bools) -> Dataset:
        return replace(
            self,
            outcome=self.outcome.take(rows),
            genes=self.genes[rows],
            clinical={name: column.take(rows) for name, column in self.clinical.items()},
            patients=self.patients[rows],
            present=None if self.present is None else self.present[rows],
        )

    def with_genes(self, positions: Ints) -> Dataset:
        return replace(
            self,
            genes=np.take(self.genes, positions, axis=1),
            gene_names=tuple(self.gene_names[j] for j in positions.tolist()),
            present=None if self.present is None else np.take(self.present, positions, axis=1),
        )


class Predictors(Plain):
    """What a model reads: some genes, then the coded clinical columns, each less its training mean."""

    genes: list[str]
    positions: IntsField  # of those genes in the training matrix, which tells repeated names apart
    gene_means: FloatsField
    gene_sds: FloatsField
    coding: Coding
    clinical_means: FloatsField

    def matrix(self, genes: Floats, clinical: Mapping[str, Column]) -> Floats:
        """`genes` has this model's genes, in its order. What is missing or unseen takes the training mean."""
        coded = self.coding.matrix(clinical, len(genes))
        x = np.hstack([genes - self.gene_means, coded - self.clinical_means])
        x[np.isnan(x)] = 0
        return x

    def matrix_of(self, data: Dataset) -> Floats:
        """For rows that have the training matrix's genes, such as a held-out fold."""
        return self.matrix(data.genes[:, self.positions], data.clinical)


@dataclass(frozen=True)
class Centred:
    """Training data less its means, with missing genes at 0. A constant gene is exactly 0, and has sd 0."""

    genes: Floats
    clinical: Floats
    all_predictors: Predictors

    @property
    def sds(self) -> Floats:
        return self.all_predictors.gene_sds

    def by_effect(self, genes: Ints, weights: Floats) -> Ints:
        """These genes, which have these weights, from the largest effect per standard deviation."""
        return genes[np.argsort(-np.abs(weights * self.sds[genes]), kind="stable")]

    def predictors(self, genes: Ints) -> Predictors:
        """For a model that reads these genes and all the clinical columns."""
        every = self.all_predictors
        chosen = {
            "genes": [every.genes[j] for j in genes.tolist()],
            "positions": genes,
            "gene_means": every.gene_means[genes],
            "gene_sds": every.gene_sds[genes],
        }
        return every.model_copy(update=chosen)


def centre(data: Dataset) -> Centred:
    means = data.genes.mean(axis=0)
    gappy = np.flatnonzero(np.isnan(means))
    gaps = np.isnan(data.genes[:, gappy])
    means[gappy] = np.nansum(data.genes[:, gappy], axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    genes = data.genes - means
    genes[:, gappy] = np.where(gaps, 0, genes[:, gappy])
    sds = np.sqrt(np.einsum("ij,ij->j", genes, genes) / max(len(data) - 1, 1))
    # Rounding in the mean leaves a constant gene a tiny spread, which scaling would blow up.
    constant = sds <= 1e-12 * np.abs(means)
    genes[:, constant] = sds[constant] = 0
    coding = Coding.learn(data.clinical, data.terms)
    coded = coding.matrix(data.clinical, len(data))
    predictors = Predictors.model_construct(
        genes=list(data.gene_names),
        positions=np.arange(len(means)),
        gene_means=means,
        gene_sds=sds,
        coding=coding,
        clinical_means=coded.mean(axis=0),
    )
    return Centred(genes, coded - predictors.clinical_means, predictors)
