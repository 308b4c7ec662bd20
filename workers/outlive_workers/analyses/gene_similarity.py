"""Wang's similarity of genes, of terms, or of sets of genes."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.inputs import (
    ASPECT_WORDS,
    SET_WORDS,
    WANG_PAPER,
    AspectField,
    Name,
    SetMeasureField,
    Shelf,
    WangSettings,
    file_field,
)
from outlive_workers.analyses.function.names import find_terms, match_genes
from outlive_workers.analyses.function.pairs import pairs_result
from outlive_workers.analyses.function.sets import compare_sets
from outlive_workers.arrays import Floats, Ints
from outlive_workers.ontology.wang import GeneMeasure, Graph
from outlive_workers.options import GeneName, LibraryId, Seed
from outlive_workers.result import Result, Table, column, warning
from outlive_workers.wording import counted, listed

# Every pair is a row of the result.
MOST_ITEMS = 2500
MOST_SETS = 200

Genes = Annotated[
    list[Annotated[GeneName, Field(min_length=1, max_length=500)]], Field(max_length=MOST_ITEMS)
]


def _when(compare: str) -> dict[str, Any]:
    return {"x-when": {"compare": [compare]}}


class Params(WangSettings):
    compare: Literal["genes", "terms", "sets"] = Field(
        "genes", title="Compare", json_schema_extra={"x-labels": {"sets": "Sets of genes"}}
    )
    genes: Genes = Field(
        [],
        title="Genes",
        description="Their symbols.",
        json_schema_extra=_when("genes") | {"x-placeholder": "Type, or paste a list"},
    )
    terms: list[Name] = Field(
        [],
        max_length=MOST_ITEMS,
        title="Terms",
        description="Their ids, such as GO:0007049, or their names.",
        json_schema_extra=_when("terms"),
    )
    sets: dict[Name, Genes] = Field(
        {},
        max_length=MOST_SETS,
        title="Sets",
        description="Each has a name and its genes.",
        json_schema_extra=_when("sets"),
    )
    ontology: Annotated[LibraryId, file_field("gene_ontology")]
    annotations: Annotated[LibraryId | None, file_field("annotations", compare=["genes", "sets"])] = None
    aspect: AspectField = "BP"
    set_similarity: SetMeasureField = "rmax"
    seed: Seed = 1

    @model_validator(mode="before")
    @classmethod
    def _compares_what_is_given(cls, given: Any) -> Any:
        for name in ("terms", "sets"):
            if isinstance(given, dict) and given.get(name):
                return {"compare": name} | given
        return given

    @model_validator(mode="after")
    def _has_a_pair(self) -> Self:
        if sum(map(bool, (self.genes, self.terms, self.sets))) > 1:
            raise ValueError("give only one of genes, terms and sets")
        if len(set(getattr(self, self.compare))) < 2:
            raise ValueError(f"give at least two different {self.compare}")
        if self.compare != "terms" and self.annotations is None:
            raise ValueError("genes are compared through their annotations: choose that file too")
        return self


def _gene_matrix(measure: GeneMeasure, genes: Ints) -> Floats:
    return measure.similarity(genes)


def _term_matrix(graph: Graph, terms: Ints) -> Floats:
    return graph.term_similarity(terms)


def _genes(params: Params, shelf: Shelf, context: Context) -> Result:
    measure, annotations = shelf.measure(params.ontology, params.annotations, params.aspect, params)
    names = list(dict.fromkeys(params.genes))
    match = match_genes(names, annotations, params.synonyms)
    known = match.positions >= 0
    counts = np.diff(measure.terms.indptr)[match.positions] * known
    similarity, usable = np.full((len(names),) * 2, np.nan), np.flatnonzero(counts)
    if len(usable):
        (found,) = context.map(_gene_matrix, measure, [match.positions[usable]], "Comparing the genes")
        similarity[np.ix_(usable, usable)] = found
    result = pairs_result(similarity, names, "gene")
    symbols = [annotations.genes[at] if at >= 0 else None for at in match.positions.tolist()]
    columns = [
        column("gene", "Gene", names, "text"),
        column("symbol", "In the annotations", symbols, "text", missing="not found"),
        column("terms", "Terms", counts, "integer"),
    ]
    result.tables["genes"] = Table(title="Genes", columns=columns, section="Genes")
    result.notes = match.notes()
    if unknown := match.unknown():
        result.notes.append(
            warning(f"No similarity is known for {counted(len(unknown), 'gene')}. {match.both_sides()}")
        )
    if bare := [names[j] for j in np.flatnonzero(known & (counts == 0))]:
        aspect = ASPECT_WORDS[params.aspect]
        result.notes.append(
            warning(f"There is no usable {aspect} term, and so no similarity, for {listed(bare)}.")
        )
    result.gene_lists = {"genes": names}
    result.methods = params.gene_methods(params.aspect)
    return result


def _terms(params: Params, shelf: Shelf, context: Context) -> Result:
    ontology, names = shelf.ontology(params.ontology), list(dict.fromkeys(params.terms))
    terms = find_terms(names, ontology)
    graph = Graph.of(ontology, params.resolved().weights)
    (similarity,) = context.map(_term_matrix, graph, [terms], "Comparing the terms")
    shown = [ontology.names[term] for term in terms]
    result = pairs_result(similarity, names, "term", shown)
    aspects = [ontology.namespaces[code].replace("_", " ") for code in ontology.namespace[terms]]
    columns = [
        column("term", "Term", names, "text"),
        column("id", "Id", [ontology.ids[term] for term in terms], "text"),
        column("name", "Name", shown, "text"),
        column("aspect", "Aspect", aspects, "text"),
    ]
    result.tables["terms"] = Table(title="Terms", columns=columns, section="Terms")
    if len(set(aspects)) > 1:
        result.notes.append(
            warning("Terms of different aspects share no ancestor, so their similarity is 0.")
        )
    result.methods = params.term_methods()
    return result


def _sets(params: Params, shelf: Shelf, context: Context) -> Result:
    measure, annotations = shelf.measure(params.ontology, params.annotations, params.aspect, params)
    sets = compare_sets(params.sets, measure, annotations, params.set_similarity, params.synonyms, context)
    result = pairs_result(sets.similarity, sets.names, "set")
    result.tables["random_sets"], result.figures["random_sets"] = sets.yardstick(
        measure, params.set_similarity, params.seed, context
    )
    result.notes, result.gene_lists = sets.notes, dict(params.sets)
    result.methods = (
        f"{params.gene_methods(params.aspect)} Sets were compared by the {SET_WORDS[params.set_similarity]} "
        "of their genes' similarities."
    )
    return result


def run(params: Params, context: Context) -> Result:
    shelf = Shelf(context)
    result = {"genes": _genes, "terms": _terms, "sets": _sets}[params.compare](params, shelf, context)
    result.notes += shelf.notes
    result.methods += f" {shelf.methods()}"
    result.references, result.provenance = [WANG_PAPER], shelf.provenance()
    return result


GENE_SIMILARITY = Analysis(
    name="gene_similarity",
    title="Gene similarity",
    description="Measure how alike genes, sets of genes or terms are in function, by the Gene Ontology.",
    question="What do the genes have in common?",
    params=Params,
    run=run,
    method="synchronized",
    quick=True,
    rank=20,
)
