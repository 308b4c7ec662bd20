"""From values and labels to judged patterns. Whatever uses the labels is redone for each shuffle of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.patterns import significance
from outlive_workers.patterns.genes import best_genes
from outlive_workers.patterns.normalise import control_cdf, varies
from outlive_workers.patterns.search import Found, Pattern, Search, search_patterns
from outlive_workers.seeds import derive_seed

LEVEL = 0.05
FEWEST_PERMUTATIONS = 19  # that can reach it
FEWEST_TARGETS, FEWEST_CONTROLS = 2, 3
# Only so many of the best patterns are tested for independence, as each is set against all the others.
MOST_COMPARED = 3000


@dataclass(frozen=True)
class Problem:
    values: Floats  # samples x genes, complete
    target: Bools
    top_genes: int | None
    search: Search
    seed: int


@dataclass(frozen=True)
class Discovery:
    """A pattern's samples and genes are positions in the problem's values."""

    patterns: list[Pattern]
    scores: Floats
    n_searched: int  # genes
    n_enumerated: int  # patterns, before any filter
    complete_to: int
    out_of_budget: bool

    def take(self, positions: Ints) -> Discovery:
        return replace(self, patterns=[self.patterns[k] for k in positions], scores=self.scores[positions])

    def best_first(self) -> Ints:
        return np.argsort(-self.scores, kind="stable")


def _search(problem: Problem, target: Bools) -> tuple[Ints, Found]:
    genes = best_genes(problem.values, target, problem.top_genes)
    genes = genes[varies(problem.values[~target])[genes]]
    values = np.take(problem.values, genes, axis=1)
    return genes, search_patterns(control_cdf(values[target], values[~target]), problem.search)


def discover(problem: Problem, threshold: float | None) -> Discovery:
    """The patterns of which chance would give no more than `threshold`, in canonical order."""
    genes, found = _search(problem, problem.target)
    rows = np.flatnonzero(problem.target)
    patterns = [Pattern(rows[one.samples], genes[one.genes]) for one in found.patterns()]
    sizes = np.array([(len(one.samples), len(one.genes)) for one in patterns], np.int64).reshape(-1, 2)
    scores = significance.scores(len(rows), len(genes), problem.search.delta, sizes[:, 0], sizes[:, 1])
    every = Discovery(patterns, scores, len(genes), len(patterns), found.complete_to, found.out_of_budget)
    return every.take(np.flatnonzero(~(scores < _least_score(threshold))))


def _least_score(threshold: float | None) -> float:
    return -math.inf if threshold is None else -math.log10(threshold)


def shuffled_best(problem: Problem, permutation: int) -> float:
    """The best score that the same search finds under one shuffle of the labels."""
    target = np.random.default_rng(derive_seed(problem.seed, permutation)).permutation(problem.target)
    genes, found = _search(problem, target)
    supports = np.array([level.support for level in found.levels], np.int64)
    most_genes = np.array([level.gene_counts.max() for level in found.levels], np.int64)
    scores = significance.scores(int(target.sum()), len(genes), problem.search.delta, supports, most_genes)
    return float(scores.max(initial=-math.inf))


def shuffle_while_in_doubt(problem: Problem, scores: Floats, permutations: int) -> Floats:
    """Once no score can be significant any more, the shuffles that are left count as minus infinity."""
    shuffled = np.full(permutations, -math.inf)
    for permutation in range(permutations):
        if not significant(scores, shuffled).any():
            break
        shuffled[permutation] = shuffled_best(problem, permutation)
    return shuffled


def adjusted_p(scores: Floats, shuffled: Floats) -> Floats:
    as_good = len(shuffled) - np.searchsorted(np.sort(shuffled), scores, "left")
    return (1 + as_good) / (len(shuffled) + 1)


def significant(scores: Floats, shuffled: Floats) -> Bools:
    """Without shuffles, only the threshold has judged them."""
    return adjusted_p(scores, shuffled) <= LEVEL if len(shuffled) else np.ones(len(scores), np.bool_)


def keep_independent(
    problem: Problem, discovery: Discovery, shuffled: Floats, threshold: float | None
) -> Discovery:
    """Of the significant patterns, those that no better one explains."""
    order = discovery.best_first()
    order = order[significant(discovery.scores[order], shuffled)][:MOST_COMPARED]
    # Without a threshold, a pattern is explained when another makes one such pattern expected.
    least = _least_score(threshold or 1.0)
    if len(shuffled):
        least = max(least, float(np.quantile(shuffled, 1 - LEVEL, method="inverted_cdf")))
    patterns, n_targets = [discovery.patterns[k] for k in order], int(problem.target.sum())
    kept = significance.independent(patterns, n_targets, discovery.n_searched, problem.search.delta, least)
    return discovery.take(np.sort(order[kept]))


def super_pattern(patterns: Sequence[Pattern]) -> Pattern:
    """The union of their samples and of their genes."""
    nothing = np.empty(0, np.int64)
    return Pattern(
        np.unique(np.concatenate([nothing, *(one.samples for one in patterns)])),
        np.unique(np.concatenate([nothing, *(one.genes for one in patterns)])),
    )
