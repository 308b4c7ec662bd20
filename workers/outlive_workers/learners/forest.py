"""A forest of conditional-inference survival trees on the genes that pass a Cox screen."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict, Field

from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Dataset, centre
from outlive_workers.learners.forest_display import explained
from outlive_workers.learners.forest_model import ForestModel
from outlive_workers.options import ADVANCED
from outlive_workers.result import Note, warning
from outlive_workers.stats.inference_trees import Growth, Trees, bootstrap_counts, grow
from outlive_workers.stats.screen import cox_screen
from outlive_workers.wording import counted, number

# The model holds every tree's sample, at about five bytes for each patient drawn.
MOST_DRAWS = 25_000_000


class Forest(Learner):
    """Survival trees on the genes with the smallest p-values. It finds thresholds and interactions."""

    model_config = ConfigDict(title="Survival forest")

    name: Literal["forest"] = "forest"
    genes: int = Field(
        200, ge=2, le=50_000, title="Genes", description="How many genes pass the gene-wise Cox screen."
    )
    trees: int = Field(500, ge=1, le=10_000, title="Trees")
    genes_per_node: int = Field(
        5,
        ge=1,
        le=5_000,
        title="Genes tried per node",
        description="Drawn at random. Clinical terms are tried at every node as well.",
        json_schema_extra=ADVANCED,
    )
    min_z: float = Field(
        1.2815515655,
        ge=0,
        le=20,
        title="Statistic needed to split",
        description="A node splits only if its best standardised log-rank statistic exceeds this.",
        json_schema_extra=ADVANCED,
    )
    min_split: int = Field(20, ge=2, le=100_000, title="Smallest node to split", json_schema_extra=ADVANCED)
    min_leaf: int = Field(7, ge=1, le=100_000, title="Smallest leaf", json_schema_extra=ADVANCED)

    title: ClassVar[str] = "Survival forest"
    references: ClassVar[tuple[str, ...]] = (
        "Hothorn T, Hornik K, Zeileis A (2006). Unbiased recursive partitioning: a conditional inference "
        "framework. Journal of Computational and Graphical Statistics 15:651–674.",
        "Hothorn T, Bühlmann P, Dudoit S, Molinaro A, van der Laan MJ (2006). Survival ensembles. "
        "Biostatistics 7:355–373.",
    )

    def check(self, data: Dataset) -> None:
        super().check(data)
        if self.trees * len(data) > MOST_DRAWS:
            raise InputError(
                f"A forest of {self.trees:,} trees on {len(data):,} patients would be too large to store. "
                f"Grow at most {MOST_DRAWS // len(data):,} trees."
            )

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        outcome, centred, rng = data.survival, centre(data), np.random.default_rng(seed)
        screen = cox_screen(centred.genes, outcome)
        genes = screen.ranking()[: self.genes]
        growth = Growth(
            self.genes_per_node, self.min_z, self.min_split, self.min_leaf, always=centred.clinical.shape[1]
        )
        x = np.hstack([centred.genes[:, genes], centred.clinical])
        counts = bootstrap_counts(len(data), self.trees, rng)
        trees = grow(x, outcome, counts, growth, int(rng.integers(2**32)))
        predictors = centred.predictors(genes)
        ranked = np.argsort(-trees.importance[: len(genes)], kind="stable")
        if not len(trees.cuts):
            ranked = ranked[:0]
        fit = Fit(
            ForestModel.of(trees, outcome, predictors),
            selected=genes[ranked],
            importance=trees.importance[ranked],
            notes=self._notes(len(data), len(genes), trees),
        )
        return explained(fit, trees, predictors, screen) if explain and len(trees.cuts) else fit

    def _notes(self, rows: int, genes: int, trees: Trees) -> list[Note]:
        notes = []
        if not genes:
            notes.append(warning("The screen emptied the gene list: no gene's Cox model could be fitted."))
        if not len(trees.cuts):
            needed = max(self.min_split, 2 * self.min_leaf)
            reason = (
                f"a split needs {counted(needed, 'patient')}, and there are {rows:,}. Allow smaller nodes"
                if rows < needed
                else f"no predictor had a statistic above {number(self.min_z)} and an admissible cut"
            )
            notes.append(warning(f"Every patient has the same score, because no tree could split: {reason}."))
        return notes

    def methods(self) -> str:
        return (
            f"A forest of {counted(self.trees, 'conditional-inference survival tree')} was grown on "
            f"bootstrap samples, using up to {self.genes:,} genes with the smallest Wald p-values in "
            f"gene-wise Cox models. Each node tried {counted(self.genes_per_node, 'random gene')} and any "
            f"clinical terms, and was split if it held at least {self.min_split:,} patients and its "
            f"standardised log-rank statistic exceeded {number(self.min_z)}; leaves held at least "
            f"{self.min_leaf:,}. The risk score was minus the mean survival up to the last training time."
        )
