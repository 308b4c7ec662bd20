"""Whether a list holds more of a set's genes than chance would give it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from outlive_workers.arrays import Floats, Ints
from outlive_workers.ontology.library import Ontology
from outlive_workers.ontology.wang import Graph
from outlive_workers.stats.fdr import benjamini_hochberg


def passed_up(ontology: Ontology, direct: csr_array) -> csr_array:
    """Genes x terms, where a gene also has every term that is_a and part_of lead to from its own."""
    used = np.unique(direct.indices)
    ancestry = Graph.of(ontology, (1.0, 1.0, 0.0)).ancestry(used)
    return (direct[:, used].astype(np.float64) @ ancestry).astype(np.bool_)


@dataclass(frozen=True)
class Enrichment:
    """The arrays are per tested set, from the smallest p."""

    universe: int
    listed: Ints  # the list's genes that are in the universe
    sets: Ints
    sizes: Ints
    overlaps: Ints
    p: Floats
    fdr: Floats

    @property
    def expected(self) -> Floats:
        return self.sizes * len(self.listed) / self.universe


def enrich(membership: csr_array, genes: Ints, measured: Ints, smallest: int, largest: int) -> Enrichment:
    """`membership` is genes x sets. The universe is the measured genes that are in any set."""
    from scipy.stats import hypergeom

    universe = np.intersect1d(measured, np.flatnonzero(np.diff(membership.indptr)))
    listed = np.intersect1d(genes, universe)
    sizes, overlaps = (
        np.bincount(membership[rows].indices, minlength=membership.shape[1]) for rows in (universe, listed)
    )
    sets = np.flatnonzero((sizes >= smallest) & (sizes <= largest))
    # Few of the tables differ, and each tail is a long sum.
    tables, which = np.unique([overlaps[sets], sizes[sets]], axis=1, return_inverse=True)
    p = hypergeom.sf(tables[0] - 1, len(universe), tables[1], len(listed))[which]
    order = np.argsort(p, kind="stable")
    sets, p = sets[order], p[order]
    return Enrichment(len(universe), listed, sets, sizes[sets], overlaps[sets], p, benjamini_hochberg(p))
