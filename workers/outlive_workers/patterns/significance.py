"""How many patterns of a size chance would give, were all normalised values independent and uniform.

Everything is in natural logarithms: real patterns are expected less often than a float can say.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import betainc, gammaln, xlog1py

from outlive_workers.arrays import Floats, Ints
from outlive_workers.patterns.search import Pattern

LOG_10 = math.log(10)


def has_p_values(delta: float) -> bool:
    """At 0 no gene is valid by chance, and at 1 every gene is."""
    return 0 < delta < 1


def _log_choose(n: Ints | int, k: Ints | int) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _log_valid(support: Ints | int, delta: float) -> Floats:
    """The chance that so many uniform values span at most delta."""
    others = np.maximum(support - 1, 0)
    return np.asarray(np.minimum(others * math.log(delta) + np.log1p(others * (1 - delta)), 0))


def _log_binomial(count: Ints, trials: Ints | int, log_chance: Floats) -> Floats:
    misses = xlog1py(trials - count, -np.exp(log_chance))
    return np.asarray(_log_choose(trials, count) + count * log_chance + misses)


def log_expected(n_samples: int, n_genes: int, delta: float, support: int) -> Floats:
    """For each number of genes from 0, the expected number of maximal patterns with this support."""
    counts = np.arange(n_genes + 1)
    fits_one_gene = min(1.0, delta * (1 + 1 / support))
    none_joins = xlog1py(n_samples - support, -np.exp(counts * math.log(fits_one_gene)))
    valid = _log_binomial(counts, n_genes, _log_valid(support, delta))
    return np.asarray(_log_choose(n_samples, support) + valid + none_joins)


def scores(n_samples: int, n_genes: int, delta: float, supports: Ints, gene_counts: Ints) -> Floats:
    """Minus log10 of the expected number of patterns with that support and at least that many genes."""
    found = np.full(len(supports), np.nan)
    for support in np.unique(supports).tolist() if has_p_values(delta) else ():
        tails = np.logaddexp.accumulate(log_expected(n_samples, n_genes, delta, support)[::-1])[::-1]
        found[supports == support] = -tails[gene_counts[supports == support]] / LOG_10
    return found


def _log_binomial_tail(least: Ints, trials: int, log_chance: Floats) -> Floats:
    chance, count = np.exp(log_chance), np.maximum(least, 1)
    tail = np.where(least > 0, betainc(count, trials - count + 1, chance), 1.0)
    logs, far = np.log(np.maximum(tail, 1e-300)), np.flatnonzero(tail < 1e-290)
    # So far out, the terms fall as a geometric series does.
    ratio = (trials - least[far]) / (least[far] + 1) * chance[far] / (1 - chance[far])
    logs[far] = _log_binomial(least[far], trials, log_chance[far]) - np.log1p(-ratio)
    return logs


def _membership(rows: Sequence[Ints]) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(starts[-1], np.int64), np.concatenate(rows), starts))


def independent(
    patterns: Sequence[Pattern], n_samples: int, n_genes: int, delta: float, least: float
) -> Ints:
    """The positions of those that still score above `least` given each earlier one that is kept."""
    if not patterns:
        return np.empty(0, np.int64)
    samples = _membership([pattern.samples for pattern in patterns])
    genes = _membership([pattern.genes for pattern in patterns])
    supports, gene_counts = np.diff(samples.indptr), np.diff(genes.indptr)
    kept, left = [], np.arange(len(patterns))
    while len(left):
        a, left = int(left[0]), left[1:]
        kept.append(a)
        shared_samples, shared_genes = ((m @ m[[a]].toarray()[0])[left] for m in (samples, genes))
        valid = _log_valid(supports[left], delta)
        valid_again = np.minimum(valid - _log_valid(shared_samples, delta), 0)
        expected = (
            _log_choose(supports[a], shared_samples)
            + _log_choose(n_samples - supports[a], supports[left] - shared_samples)
            + _log_binomial_tail(shared_genes, gene_counts[a], valid_again)
            + _log_binomial_tail(gene_counts[left] - shared_genes, n_genes - gene_counts[a], valid)
        )
        left = left[-expected / LOG_10 > least]
    return np.array(kept)
