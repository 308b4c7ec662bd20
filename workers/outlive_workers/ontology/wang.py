"""Wang's semantic similarity of terms, of genes and of sets of genes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.ontology.kernels import add_matches, find_ancestors
from outlive_workers.ontology.library import IS_A, Annotations, Ontology

Aspect = Literal["BP", "MF", "CC"]
Combine = Literal["bma", "avg", "rcmax"]
SetMeasure = Literal["rmax", "avg"]

NAMESPACES: dict[Aspect, str] = {
    "BP": "biological_process",
    "MF": "molecular_function",
    "CC": "cellular_component",
}
# Summed over the terms. All of GO stays far below it.
MOST_ANCESTORS = 20_000_000
_STRIP = 64


@dataclass(frozen=True)
class Profile:
    weights: tuple[float, float, float]  # of is_a, part_of and the regulates relations; 0 is not followed
    ignored_evidence: tuple[str, ...]
    keeps_roots: bool
    # Whether a gene with one term gets that term's best match, whatever else the other gene has.
    single_term_max: bool


PROFILES = {
    "default": Profile((0.8, 0.6, 0.0), ("ND",), keeps_roots=False, single_term_max=False),
    "gosemsim": Profile((0.7, 0.7, 0.7), ("IEA",), keeps_roots=True, single_term_max=True),
}


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """True at each of these places, however often it is named."""
    return csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape=shape)


def _compressed(matrix: csr_array) -> tuple[Ints, Ints]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


@dataclass(frozen=True)
class Graph:
    """Each term's edges to its parents, as compressed rows."""

    starts: Ints
    parents: Ints
    weights: Floats

    @classmethod
    def of(cls, ontology: Ontology, weights: tuple[float, float, float]) -> Graph:
        order = np.argsort(ontology.child, kind="stable")
        starts = np.searchsorted(ontology.child[order], np.arange(len(ontology) + 1))
        return cls(starts, ontology.parent[order], np.array(weights, np.float64)[ontology.relation[order]])

    def ancestry(self, terms: Ints) -> csr_array:
        """These terms x all terms: the S-value of the term itself and of each ancestor."""
        count = len(self.starts) - 1
        for room in (64 * len(terms), MOST_ANCESTORS):
            bounds, found, values = find_ancestors(
                self.starts, self.parents, self.weights, terms.astype(np.int64), room + count
            )
            if bounds[-1] >= 0:
                return csr_array((values, found, bounds), shape=(len(terms), count))
        raise InputError(f"The ontology is too deep: its terms have over {MOST_ANCESTORS:,} ancestors.")

    def matches(self, genes: csr_array, best_only: bool) -> Floats:
        """At [h, g], the sum over the terms of h of their best, or summed, similarity to those of g."""
        terms, compact = np.unique(genes.indices, return_inverse=True)
        genes = csr_array((genes.data, compact, genes.indptr), shape=(genes.shape[0], len(terms)))
        ancestry = self.ancestry(terms)
        distinct, ancestors = np.unique(ancestry.indices, return_inverse=True)
        out = np.zeros((genes.shape[0],) * 2)
        add_matches(
            ancestry.indptr.astype(np.int64),
            ancestors,
            ancestry.data,
            ancestry @ np.ones(ancestry.shape[1]),
            *_compressed(genes),
            *_compressed(genes.T.tocsr()),
            best_only,
            np.zeros((len(distinct), _STRIP)),
            out,
        )
        return out

    def term_similarity(self, terms: Ints) -> Floats:
        alone = incidence(np.arange(len(terms)), terms, (len(terms), len(self.starts) - 1))
        matches = self.matches(alone, best_only=True)
        return np.asarray((matches + matches.T) / 2)


def annotated_terms(ontology: Ontology, annotations: Annotations) -> Ints:
    """Per annotation, its term in the ontology; -1 if that is obsolete or unknown."""
    known = [ontology.positions.get(term, -1) for term in annotations.terms]
    return np.array(known, np.int64)[annotations.term]


def direct_terms(ontology: Ontology, annotations: Annotations, aspect: Aspect, profile: Profile) -> csr_array:
    """Genes x terms: the annotations that count."""
    allowed = np.array([name == NAMESPACES[aspect] for name in ontology.namespaces])[ontology.namespace]
    if not profile.keeps_roots:
        allowed &= np.isin(np.arange(len(ontology)), ontology.child[ontology.relation == IS_A])
    terms = annotated_terms(ontology, annotations)
    trusted = ~np.isin(annotations.codes, profile.ignored_evidence)
    kept = (terms >= 0) & allowed[terms] & trusted[annotations.evidence]
    return incidence(annotations.gene[kept], terms[kept], (len(annotations), len(ontology)))


@dataclass(frozen=True)
class GeneMeasure:
    """Genes are positions in the annotations."""

    graph: Graph
    terms: csr_array
    combine: Combine
    single_term_max: bool

    @classmethod
    def of(
        cls, ontology: Ontology, annotations: Annotations, aspect: Aspect, profile: Profile, combine: Combine
    ) -> GeneMeasure:
        terms = direct_terms(ontology, annotations, aspect, profile)
        return cls(Graph.of(ontology, profile.weights), terms, combine, profile.single_term_max)

    @property
    def usable(self) -> Bools:
        return np.asarray(np.diff(self.terms.indptr) > 0)

    def similarity(self, genes: Ints) -> Floats:
        """Of usable genes, which may repeat. A gene's similarity to itself is 1."""
        terms = self.terms[genes]
        counts = np.diff(terms.indptr).astype(np.float64)
        matches = self.graph.matches(terms, best_only=self.combine != "avg")
        if self.combine == "rcmax":
            matches /= counts[:, None]
            similarity = np.maximum(matches, matches.T)
        else:
            similarity = matches + matches.T
            similarity /= counts[:, None] + counts if self.combine == "bma" else np.outer(2 * counts, counts)
        if self.single_term_max and self.combine != "avg":
            single = counts == 1
            similarity[single], similarity[:, single] = matches[single], matches[single].T
        similarity[genes[:, None] == genes] = 1
        return np.asarray(similarity)

    def between_sets(self, sets: list[Ints], measure: SetMeasure) -> Floats:
        """Of sets of usable genes, none of them empty."""
        genes, places = np.unique(np.concatenate(sets), return_inverse=True)
        ends = np.cumsum([len(members) for members in sets])
        return set_similarities(self.similarity(genes), np.split(places, ends[:-1]), measure)


def set_similarities(similarity: Floats, sets: list[Ints], measure: SetMeasure) -> Floats:
    """Sets x sets, where each set is positions in the matrix of gene similarities."""
    blocks = (similarity[members] for members in sets)
    to_genes = np.array([block.max(axis=0) if measure == "rmax" else block.mean(axis=0) for block in blocks])
    directed = np.array([to_genes[:, members].mean(axis=1) for members in sets])
    return np.asarray((directed + directed.T) / 2)
