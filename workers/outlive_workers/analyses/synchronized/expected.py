"""How alike each pair of signatures should be."""

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.diseases import ONTOLOGY_METHODS, by_ontology, gene_list_methods
from outlive_workers.analyses.function.inputs import Shelf
from outlive_workers.analyses.function.names import find_sets
from outlive_workers.analyses.function.sets import compare_sets
from outlive_workers.analyses.synchronized.params import FromOntology, Params, SameDisease, Typed
from outlive_workers.arrays import Floats
from outlive_workers.ontology.library import Annotations
from outlive_workers.ontology.wang import GeneMeasure
from outlive_workers.result import Note


def expected_similarity(
    params: Params,
    chance: Floats,
    measure: GeneMeasure,
    annotations: Annotations,
    shelf: Shelf,
    context: Context,
) -> tuple[Floats, str, list[Note]]:
    """Cohorts x cohorts, with its methods and notes. `chance` is that of random signatures, per pair."""
    asked, count = params.expected, len(params.cohorts)
    if isinstance(asked, SameDisease):
        return np.ones((count, count)), "The expected similarity was 1 for every pair.", []
    if isinstance(asked, Typed):
        matrix = np.array(asked.matrix, np.float64)
        np.fill_diagonal(matrix, 1)
        return matrix, "The expected similarities were set in advance.", []
    named = {one.cohort: one.disease for one in asked.diseases}
    diseases = [named[cohort] for cohort in params.cohorts]
    if isinstance(asked, FromOntology):
        matrix = by_ontology(diseases, shelf.ontology(asked.ontology, "disease_ontology"))[0]
        if not asked.rescale:
            return matrix, f"{ONTOLOGY_METHODS} That was the expected similarity.", []
        a, b = np.triu_indices(count, 1)
        matrix[a, b] = matrix[b, a] = chance + matrix[a, b] * (1 - chance)
        rescaled = (
            "For a value s the expected similarity was b + s(1 − b), where b is that of random signatures."
        )
        return matrix, f"{ONTOLOGY_METHODS} {rescaled}", []
    lists = find_sets(diseases, shelf.gene_sets(asked.gene_sets))
    sets = compare_sets(lists, measure, annotations, params.set_similarity, params.synonyms, context)
    places = np.array([sets.names.index(disease) for disease in diseases])
    # A list's average similarity to itself is far below 1, but one disease expects all it can get.
    matrix = np.where(places[:, None] == places, 1, sets.similarity[np.ix_(places, places)])
    return matrix, f"{gene_list_methods(params.set_similarity)} That was the expected similarity.", sets.notes
