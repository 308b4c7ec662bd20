"""How alike diseases are, by the Disease Ontology or by the genes that are linked to them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.diseases import ONTOLOGY_METHODS, by_ontology, gene_list_methods
from outlive_workers.analyses.function.inputs import (
    WANG_PAPER,
    AspectField,
    Name,
    SetMeasureField,
    Shelf,
    WangSettings,
    file_field,
)
from outlive_workers.analyses.function.names import find_sets
from outlive_workers.analyses.function.pairs import pairs_result
from outlive_workers.analyses.function.sets import compare_sets
from outlive_workers.options import LibraryId, Seed
from outlive_workers.result import Result, info

MOST_DISEASES = 200


class Params(WangSettings):
    diseases: list[Name] = Field(
        min_length=2,
        max_length=MOST_DISEASES,
        title="Diseases",
        description='Their names, such as "breast cancer", or their ids, as the file has them.',
    )
    source: Literal["ontology", "gene_lists"] = Field(
        "ontology",
        title="Compare them by",
        json_schema_extra={"x-labels": {"ontology": "The Disease Ontology", "gene_lists": "Their genes"}},
    )
    disease_ontology: Annotated[LibraryId | None, file_field("disease_ontology", source=["ontology"])] = None
    gene_sets: Annotated[LibraryId | None, file_field("gene_sets", source=["gene_lists"])] = None
    ontology: Annotated[LibraryId | None, file_field("gene_ontology", source=["gene_lists"])] = None
    annotations: Annotated[LibraryId | None, file_field("annotations", source=["gene_lists"])] = None
    aspect: AspectField = Field("BP", json_schema_extra={"x-when": {"source": ["gene_lists"]}})
    set_similarity: SetMeasureField = "rmax"
    seed: Seed = 1

    @model_validator(mode="after")
    def _has_a_pair(self) -> Self:
        if len(set(self.diseases)) < 2:
            raise ValueError("give at least two different diseases")
        if self.source == "ontology" and self.gene_sets:
            raise ValueError('gene sets are used only with the source "gene_lists"')
        return self


def run(params: Params, context: Context) -> Result:
    shelf, names = Shelf(context), list(dict.fromkeys(params.diseases))
    if params.source == "ontology":
        similarity, shown = by_ontology(names, shelf.ontology(params.disease_ontology, "disease_ontology"))
        result = pairs_result(similarity, names, "disease", shown)
        text = (
            "Unrelated signatures are already far more alike than 0, so synchronized selection places these "
            "values between the similarity of random sets and 1."
        )
        result.notes, methods = [info(text)], ONTOLOGY_METHODS
    else:
        lists = find_sets(names, shelf.gene_sets(params.gene_sets))
        measure, annotations = shelf.measure(params.ontology, params.annotations, params.aspect, params)
        sets = compare_sets(lists, measure, annotations, params.set_similarity, params.synonyms, context)
        result = pairs_result(sets.similarity, names, "disease")
        result.tables["random_sets"], result.figures["random_sets"] = sets.yardstick(
            measure, params.set_similarity, params.seed, context
        )
        result.notes, result.gene_lists = [*sets.notes, *shelf.notes], lists
        methods = f"{params.gene_methods(params.aspect)} {gene_list_methods(params.set_similarity)}"
    result.methods = f"{methods} {shelf.methods()}"
    result.references, result.provenance = [WANG_PAPER], shelf.provenance()
    return result


DISEASE_SIMILARITY = Analysis(
    name="disease_similarity",
    title="Disease similarity",
    description="Measure how alike diseases are, by the Disease Ontology or by their known genes.",
    question="What do the genes have in common?",
    params=Params,
    run=run,
    method="synchronized",
    quick=True,
    rank=40,
)
