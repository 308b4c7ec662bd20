"""A fitted survival forest. A patient's curve is one Kaplan-Meier curve of the leaves that they fall in."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.arrays import Floats, FloatsField, Ints, IntsField
from outlive_workers.learners.base import Model
from outlive_workers.learners.data import Predictors
from outlive_workers.stats.inference_trees import LEAF, Trees
from outlive_workers.stats.outcomes import Survival

_CELLS_AT_ONCE = 100_000  # keeps the work on a block of rows in the cache


class ForestModel(Model):
    """The nodes stand tree after tree, each followed by its left branch and then its right.

    That order alone fixes the trees' shape, so there are no links that could be damaged.
    """

    kind: Literal["forest"] = "forest"
    columns: IntsField  # per node, its column of x; -1 for a leaf
    cuts: FloatsField  # per split: a value up to the cut goes left
    leaf_sizes: IntsField
    # How each leaf's members ended: 2k - 1 is the event at the k-th of `times`, 2k censoring after it.
    endings: IntsField
    times: FloatsField
    # The score is minus the mean survival up to this time.
    horizon: float = Field(ge=0, allow_inf_nan=False)

    holds_patient_values: ClassVar[bool] = True

    @classmethod
    def of(cls, trees: Trees, outcome: Survival, predictors: Predictors) -> ForestModel:
        times = np.unique(outcome.time[outcome.event])
        endings = 2 * np.searchsorted(times, outcome.time, "right") - outcome.event
        return cls(
            predictors=predictors,
            columns=trees.columns,
            cuts=trees.cuts,
            leaf_sizes=trees.leaf_sizes,
            endings=endings[trees.members],
            times=times,
            horizon=outcome.time.max(),
        )

    @model_validator(mode="after")
    def _whole(self) -> Self:
        arrays = self.columns, self.cuts, self.leaf_sizes, self.endings, self.times
        if any(array.ndim != 1 for array in arrays) or not len(self.columns):
            raise ValueError("the forest's parts are not lists of numbers")
        width = len(self.predictors.genes) + len(self.predictors.clinical_means)
        levels, splits = self._levels(), np.count_nonzero(self.columns != LEAF)
        faults = {
            "a split names no predictor": self.columns.min() < LEAF or self.columns.max() >= width,
            "the last tree is incomplete": levels[-1] >= levels[:-1].min(),
            "the cuts do not match the splits": len(self.cuts) != splits or not np.isfinite(self.cuts).all(),
            "the leaves do not match their members": len(self.leaf_sizes) != len(self.columns) - splits
            or ((self.leaf_sizes < 1) | (self.leaf_sizes > len(self.endings))).any()
            or self.leaf_sizes.sum() != len(self.endings),
            "a member ends at no known time": (
                (self.endings < 0) | (self.endings > 2 * len(self.times))
            ).any(),
            "the times do not ascend to the horizon": not (
                np.diff([0, *self.times, self.horizon]) >= 0
            ).all(),
        }
        for fault, found in faults.items():
            if found:
                raise ValueError(f"the forest is damaged: {fault}")
        return self

    def scores(self, x: Floats) -> Floats:
        widths = np.diff([0, *self.times, self.horizon])
        return np.concatenate([-(curves * widths).sum(axis=1) for curves in self._curves(x)])

    def survival(self, x: Floats, times: Floats) -> Floats:
        steps = np.searchsorted(self.times, times, "right")
        return np.concatenate([curves[:, steps] for curves in self._curves(x)])

    def _levels(self) -> Ints:
        """Splits less leaves, before each node and after the last. Tree t starts at level -t."""
        return np.append(0, np.cumsum(np.where(self.columns == LEAF, -1, 1)))

    def _links(self) -> tuple[Ints, Ints, Floats]:
        """The roots, and per node its right child and its cut."""
        levels = self._levels()[:-1]
        # A left branch ends when it is back at its parent's level: the next node there is the right child.
        order, right = np.argsort(levels, kind="stable"), np.zeros_like(levels)
        right[order[:-1]] = order[1:]
        cuts = np.zeros(len(levels))
        cuts[self.columns != LEAF] = self.cuts
        return np.flatnonzero(np.diff(np.minimum.accumulate(levels), prepend=1)), right, cuts

    def _descend(self, x: Floats, roots: Ints, right: Ints, cuts: Floats) -> Ints:
        """Rows x trees: the node in which each row ends."""
        nodes = np.tile(roots, len(x))
        moving = np.flatnonzero(self.columns[nodes] != LEAF)
        while len(moving):
            at = nodes[moving]
            at = np.where(x[moving // len(roots), self.columns[at]] <= cuts[at], at + 1, right[at])
            nodes[moving] = at
            moving = moving[self.columns[at] != LEAF]
        return nodes.reshape(len(x), len(roots))

    def _curves(self, x: Floats) -> Iterator[Floats]:
        """For one block of rows after another, survival before the first of `times` and then at each."""
        links, kinds = self._links(), 2 * len(self.times) + 1
        leaf_of_node, ends = np.cumsum(self.columns == LEAF) - 1, np.cumsum(self.leaf_sizes)
        block = max(1, _CELLS_AT_ONCE // max(len(links[0]), kinds))
        for low in range(0, max(len(x), 1), block):
            leaves = leaf_of_node[self._descend(x[low : low + block], *links)]
            weights = np.empty((len(leaves), kinds))
            for row, own in enumerate(leaves):
                sizes = self.leaf_sizes[own]
                members = np.repeat(ends[own] - np.cumsum(sizes), sizes)
                members += np.arange(len(members))
                weights[row] = np.bincount(self.endings[members], np.repeat(1 / sizes, sizes), kinds)
            at_risk = np.cumsum(weights[:, ::-1], axis=1)[:, ::-1][:, 1::2]
            hazard = np.divide(weights[:, 1::2], at_risk, out=np.zeros_like(at_risk), where=at_risk > 0)
            yield np.cumprod(np.hstack([np.ones((len(leaves), 1)), 1 - hazard]), axis=1)
