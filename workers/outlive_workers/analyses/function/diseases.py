"""The similarity of diseases, which says how alike their signatures should be."""

from collections.abc import Sequence

from outlive_workers.analyses.function.inputs import SET_WORDS
from outlive_workers.analyses.function.names import find_terms
from outlive_workers.arrays import Floats
from outlive_workers.ontology.library import Ontology
from outlive_workers.ontology.wang import Graph, SetMeasure

ONTOLOGY_METHODS = "Diseases were compared by Wang's measure on their ontology (edge weight: is_a 0.8)."


def by_ontology(diseases: Sequence[str], ontology: Ontology) -> tuple[Floats, list[str]]:
    """Their similarities, and their names in the ontology."""
    terms = find_terms(diseases, ontology)
    return Graph.of(ontology, (0.8, 0.0, 0.0)).term_similarity(terms), [ontology.names[k] for k in terms]


def gene_list_methods(measure: SetMeasure) -> str:
    return f"Diseases were compared by the {SET_WORDS[measure]} of the similarities of their genes."
