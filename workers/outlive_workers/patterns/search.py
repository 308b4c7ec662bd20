"""The exact enumeration of maximal patterns, from the highest support down, within a budget.

Every maximal set of samples is the intersection of a larger one, or of all samples, with a window of one more
gene. Such an intersection need not be maximal, because a gene's window can slide, so each is tested.
"""

from dataclasses import dataclass

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.patterns.bitsets import fill_windows, intersect, measure_windows

TOLERANCE = 1e-9
LEAST_SUPPORT_BY_COUNT = 3
USUAL_BUDGET = 100_000
# The budget counts patterns. Time, the sets tested and the names listed are held to multiples of it.
_STEPS_PER_PATTERN = 100_000
_SETS_PER_PATTERN = 8
_NAMES_PER_PATTERN = 30
# Whatever the budget: no array of sets is longer than this, and no more names are listed.
_MOST_WORDS = 2**24
_MOST_NAMES = 6_000_000


@dataclass(frozen=True)
class Search:
    """With `min_support`, all patterns down to it; otherwise the first `max_patterns`."""

    delta: float = 0.1
    min_genes: int = 2
    min_support: int | None = None
    max_patterns: int = 100
    budget: int = USUAL_BUDGET


@dataclass(frozen=True)
class Pattern:
    samples: Ints
    genes: Ints


class Windows:
    def __init__(self, normalised: Floats, delta: float) -> None:
        by_gene = np.ascontiguousarray(normalised.T)
        self.n_samples = len(normalised)
        self.words = -(-self.n_samples // 64)
        self._order, self._lengths = np.argsort(by_gene, axis=1), np.zeros(by_gene.shape, np.int64)
        measure_windows(self._lengths, by_gene, self._order, delta + TOLERANCE)
        self._longest = self._lengths.max(axis=1, initial=0)
        of_length = np.bincount(self._lengths.ravel(), minlength=self.n_samples + 1)
        self.count_holding = np.cumsum(of_length[::-1])[::-1].tolist()

    def holding(self, support: int) -> tuple[Ints, Ints]:
        """The windows with at least this many samples, and the gene of each."""
        count, genes = self.count_holding[support], np.flatnonzero(self._longest >= support)
        windows, owners = np.zeros((self.words, count), np.int64), np.empty(count, np.int64)
        fill_windows(windows, owners, genes, self._order, self._lengths, support)
        return windows, owners


@dataclass(frozen=True)
class Level:
    """The patterns of one support that have enough genes. The first `wanted` in canonical order count."""

    support: int
    sets: Ints
    gene_counts: Ints
    wanted: int


@dataclass(frozen=True)
class Found:
    windows: Windows
    levels: list[Level]
    # The lowest support that was searched to the end; above the number of samples if none was.
    complete_to: int
    out_of_budget: bool

    def patterns(self) -> list[Pattern]:
        """By support, then by number of genes, both descending, then by samples."""
        patterns = []
        for level in self.levels:
            windows, owners = self.windows.holding(level.support)
            order = np.lexsort([*(~level.sets.view(np.uint64)).T[::-1], -level.gene_counts])
            for words in level.sets[order[: level.wanted]]:
                holders = owners[~(words[:, None] & ~windows).any(axis=0)]
                samples = np.flatnonzero(np.unpackbits(words.astype(">i8").view(np.uint8)))
                patterns.append(Pattern(samples, np.unique(holders)))
        return patterns


def search_patterns(normalised: Floats, search: Search) -> Found:
    """`normalised` is target samples x genes. A level that does not fit the budget is dropped whole."""
    windows, levels = Windows(normalised, search.delta), list[Level]()
    n, lowest = len(normalised), search.min_support or LEAST_SUPPORT_BY_COUNT
    # The first parent has every bit set. Those with too few genes are parents too: their subsets have more.
    parents = np.full((1, windows.words), -1, np.int64)
    room = search.budget if search.min_support else search.max_patterns
    steps, names = _STEPS_PER_PATTERN * search.budget, min(_NAMES_PER_PATTERN * search.budget, _MOST_NAMES)
    for support in range(n, lowest - 1, -1):
        if not windows.count_holding[support]:
            continue
        maximal = _maximal_sets(parents, windows, support, steps, _SETS_PER_PATTERN * search.budget)
        if maximal is None:
            return Found(windows, levels, support + 1, True)
        sets, gene_counts, steps = maximal
        parents, enough = np.vstack([parents, sets]), gene_counts >= search.min_genes
        largest = np.sort(gene_counts[enough])[::-1][:room]
        room, names = room - len(largest), names - int((largest + support).sum())
        if names < 0 or len(parents) > search.budget + 1:
            return Found(windows, levels, support + 1, True)
        if len(largest):
            levels.append(Level(support, sets[enough], gene_counts[enough], len(largest)))
        if not room and not search.min_support:
            return Found(windows, levels, support, False)
    return Found(windows, levels, lowest, False)


def _maximal_sets(
    parents: Ints, all_windows: Windows, support: int, steps: int, most_sets: int
) -> tuple[Ints, Ints, int] | None:
    """Those of one support, their numbers of genes and the steps left; None if they cost too much."""
    words = all_windows.words
    size = words * all_windows.count_holding[support]
    if size > _MOST_WORDS or size * len(parents) > steps:
        return None
    windows, owners = all_windows.holding(support)
    sets, genes, filled = np.empty((1024, words), np.int64), np.empty(1024, np.int64), 0
    while True:
        filled, done, steps = intersect(sets, genes, filled, parents, windows, owners, support, steps)
        if done == len(parents):
            maximal = np.flatnonzero(genes[:filled])
            return sets[maximal], genes[maximal], steps
        if steps < 0 or filled >= most_sets or 2 * sets.size > _MOST_WORDS:
            return None
        parents, sets, genes = parents[done:], np.vstack([sets, sets]), np.append(genes, genes)
