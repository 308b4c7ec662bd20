"""Filter, cluster and select (Dave et al. 2004): a Cox model on the means of clusters of genes."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.clustering import cluster, cut
from outlive_workers.stats.cox.fit import CoxData
from outlive_workers.stats.cox.stepwise import Selection, stepwise
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets


@dataclass(frozen=True)
class GeneSet:
    """The genes of one sign that passed the filter. Too few to fill a cluster are not clustered."""

    letter: str  # P or N
    genes: Ints
    tree: Floats | None
    # The clusters of an allowed size, by name. Their numbers count the dropped clusters too.
    clusters: dict[str, Ints]


def cluster_genes(
    x: Floats, genes: Ints, letter: str, min_size: int, max_size: int, min_cor: float
) -> GeneSet:
    if len(genes) < min_size:
        return GeneSet(letter, genes, None, {})
    tree = cluster(x[:, genes].T)
    labels = cut(tree, 1 - min_cor)
    sizes = np.bincount(labels)
    kept = np.flatnonzero((sizes >= min_size) & (sizes <= max_size)).tolist()
    return GeneSet(letter, genes, tree, {f"{letter}.{k + 1}": genes[labels == k] for k in kept})


def select_components(components: Floats, clinical: Floats, outcome: Survival) -> Selection:
    """Stepwise AIC from the best pair. The clinical columns stand first in every model."""
    width, count = clinical.shape[1], components.shape[1]
    data, forced = CoxData(np.hstack([clinical, components]), risk_sets(outcome)), range(width)
    groups = [[width + k] for k in range(count)]
    if count < 2:
        # A lone component is the model: a forward search from it has no move to make.
        return stepwise(data, groups, range(count), "forward", forced=forced)
    pair = max(
        combinations(range(count), 2),
        key=lambda pair: data.fit([*forced, width + pair[0], width + pair[1]]).loglik,
    )
    return stepwise(data, groups, pair, forced=forced)
