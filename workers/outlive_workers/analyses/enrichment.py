"""Which GO terms or gene sets hold more of a list's genes than chance would give them."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator
from scipy.sparse import csr_array

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.enriched import Catalogue, Tested, enrichment_result
from outlive_workers.analyses.function.inputs import (
    ASPECT_WORDS,
    AspectField,
    EvidenceCodes,
    Name,
    Shelf,
    Synonyms,
    file_field,
)
from outlive_workers.analyses.function.names import GeneMatch, look_up
from outlive_workers.analyses.gene_screen import FDR_PAPER
from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.ontology.enrichment import Enrichment, enrich, passed_up
from outlive_workers.ontology.library import Annotations, GeneSets
from outlive_workers.ontology.wang import Profile, direct_terms, incidence
from outlive_workers.options import ADVANCED, CohortId, GeneName, LibraryId, Options, TaskId
from outlive_workers.result import Note, Result, info, warning
from outlive_workers.wording import listed

MOST_LISTS = 100
TYPED = "Your genes"
INFLATED = (
    "The synchronized genes were chosen for their GO terms, which inflates their enrichment in GO, and in "
    "pathways too, since those overlap GO. The p-values of those lists are too small: do not quote them as "
    "evidence."
)

Genes = Annotated[list[Annotated[GeneName, Field(min_length=1, max_length=500)]], Field(max_length=100_000)]


class CohortGenes(Options):
    """All the genes of a cohort's matrix."""

    model_config = ConfigDict(title="A cohort's genes")
    kind: Literal["cohort"] = "cohort"
    cohort: CohortId = Field(title="Cohort")


class GivenGenes(Options):
    """The genes that could have been listed."""

    model_config = ConfigDict(title="A list")
    kind: Literal["genes"] = "genes"
    genes: Genes = Field(min_length=1, title="Measured genes")


class Params(Options):
    task: TaskId | None = Field(None, title="Result", description="Its gene lists are tested.")
    genes: Genes = Field(
        [], title="Or your own genes", json_schema_extra={"x-placeholder": "Type, or paste a list"}
    )
    source: Literal["go", "gene_sets"] = Field(
        "go", title="Look in", json_schema_extra={"x-labels": {"go": "GO terms", "gene_sets": "Gene sets"}}
    )
    ontology: Annotated[LibraryId | None, file_field("gene_ontology", source=["go"])] = None
    annotations: Annotated[LibraryId | None, file_field("annotations", source=["go"])] = None
    aspect: AspectField = Field("BP", json_schema_extra={"x-when": {"source": ["go"]}})
    gene_sets: Annotated[LibraryId | None, file_field("gene_sets", source=["gene_sets"])] = None
    universe: Annotated[CohortGenes | GivenGenes, Field(discriminator="kind")] | None = Field(
        None,
        title="Measured genes",
        description="The genes that a list was chosen from. A result knows its own.",
        json_schema_extra={"x-placeholder": "The result's, or else all"},
    )
    lists: list[Name] = Field(
        [],
        max_length=MOST_LISTS,
        title="Only these lists of the result",
        json_schema_extra=ADVANCED | {"x-placeholder": "All but those of single folds"},
    )
    smallest: int = Field(5, ge=1, le=100_000, title="Smallest set tested", json_schema_extra=ADVANCED)
    largest: int = Field(500, ge=1, le=100_000, title="Largest set tested", json_schema_extra=ADVANCED)
    fdr: float = Field(0.05, gt=0, lt=1, title="False discovery rate", json_schema_extra=ADVANCED)
    ignored_evidence: EvidenceCodes = Field(
        ["ND"], title="Evidence codes to ignore", json_schema_extra=ADVANCED | {"x-when": {"source": ["go"]}}
    )
    synonyms: Synonyms = True

    @model_validator(mode="before")
    @classmethod
    def _looks_in_what_is_given(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("gene_sets"):
            return {"source": "gene_sets"} | given
        return given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.task is None and not self.genes:
            raise ValueError("choose a result, or give genes")
        if self.gene_sets and (self.source == "go" or self.ontology or self.annotations):
            raise ValueError("give gene sets, or an ontology with annotations, but not both")
        if self.smallest > self.largest:
            raise ValueError("the smallest set cannot be larger than the largest")
        return self


def _catalogue(params: Params, shelf: Shelf) -> Catalogue:
    if params.source == "gene_sets":
        sets = shelf.gene_sets(params.gene_sets)
        membership = incidence(sets.member, sets.owner, (len(sets.genes), len(sets)))
        return Catalogue("gene set", sets, sets.names, sets.descriptions, membership)
    ontology, annotations = shelf.annotated(params.ontology, params.annotations)
    profile = Profile((1, 1, 0), tuple(params.ignored_evidence), keeps_roots=False, single_term_max=False)
    membership = passed_up(ontology, direct_terms(ontology, annotations, params.aspect, profile))
    return Catalogue(
        f"{ASPECT_WORDS[params.aspect]} term", annotations, ontology.names, ontology.ids, membership
    )


@dataclass(frozen=True)
class _Lists:
    genes: dict[str, list[str]]
    measured: dict[str, list[str] | None]
    notes: list[Note]


def _lists(params: Params, context: Context) -> _Lists:
    genes, universes, notes = {}, {}, []
    if params.task:
        result = context.result(params.task)
        genes, universes = (
            {name: own for name, own in result.gene_lists.items() if own},
            result.gene_universes,
        )
        if not genes and not params.genes:
            raise InputError(
                "That result has no gene list. Choose a gene screen, a signature or a selection."
            )
        if missing := [name for name in params.lists if name not in genes]:
            raise InputError(
                f'The result has no list "{missing[0]}". It has {listed(list(genes), 20) or "none"}.'
            )
        # The lists of single folds repeat a signature many times over.
        genes = {name: genes[name] for name in params.lists or genes if params.lists or ": fold " not in name}
        if not genes and not params.genes:
            raise InputError("That result has only the lists of single folds. Name those to test.")
        if len(genes) > MOST_LISTS:
            raise InputError(
                f"The result has {len(genes):,} lists, and the limit is {MOST_LISTS}. Name some."
            )
        if result.provenance.get("analysis") == "synchronized_selection":
            notes.append(warning(INFLATED))
    if params.genes:
        genes[TYPED] = params.genes
    if isinstance(params.universe, CohortGenes):
        universes = {"": list(context.cohort(params.universe.cohort).matrix().genes)}
    elif params.universe:
        universes = {"": params.universe.genes}
    measured = {name: universes.get(name, universes.get("")) for name in genes}
    if unknown := [f'"{name}"' for name, own in measured.items() if own is None]:
        text = (
            f"It is not known which genes were measured for {listed(unknown)}, so all annotated genes count. "
            'If only some could have been listed, give those as "Measured genes".'
        )
        notes.append(warning(text))
    return _Lists(genes, measured, notes)


def _enrich(shared: tuple[csr_array, int, int], unit: tuple[Ints, Ints]) -> Enrichment:
    return enrich(shared[0], *unit, *shared[1:])


def _match(lists: _Lists, file: Annotations | GeneSets, synonyms: bool) -> dict[str, tuple[GeneMatch, Ints]]:
    """Per list, its genes in the file, and those of its universe. One that the file lacks is -1."""

    @cache
    def positions(names: tuple[str, ...]) -> dict[str, int]:
        return dict(zip(names, look_up(names, file, synonyms).positions.tolist(), strict=True))

    matched = {}
    for name, genes in lists.genes.items():
        measured = lists.measured[name]
        known = positions(tuple(measured or ()))
        # A measured name means what it does in its universe, where a synonym may have lost to a symbol.
        own = positions(tuple(gene for gene in genes if gene not in known)) | known
        universe = np.arange(len(file.genes)) if measured is None else np.array([*known.values()], np.int64)
        matched[name] = GeneMatch(genes, file, np.array([own[gene] for gene in genes])), universe
    return matched


def run(params: Params, context: Context) -> Result:
    shelf, lists = Shelf(context), _lists(params, context)
    catalogue, notes = _catalogue(params, shelf), lists.notes
    matched = _match(lists, catalogue.file, params.synonyms)
    units = [(own.positions, universe) for own, universe in matched.values()]
    shared = (catalogue.membership, params.smallest, params.largest)
    enriched = context.map(_enrich, shared, units, "Testing the sets")
    tested = [
        Tested(name, len(set(own.names)), dict(zip(own.positions.tolist(), own.names, strict=True)), one)
        for (name, (own, _)), one in zip(matched.items(), enriched, strict=True)
    ]
    names = [gene for genes in lists.genes.values() for gene in genes]
    match = GeneMatch(names, catalogue.file, np.concatenate([positions for positions, _ in units]))
    if not any(len(one.listed) for one in enriched):
        why = match.both_sides() if match.unknown() else "Check the aspect and the measured genes."
        raise InputError(f"No listed gene is both measured and in a {catalogue.noun}. {why}")
    sizes = f"{params.smallest:,} to {params.largest:,} measured genes"
    if not any(len(one.sets) for one in enriched):
        raise InputError(f"No {catalogue.noun} has {sizes}. Widen those limits.")
    if losses := [
        f'{lost:,} of {t.given:,} in "{t.title}"' for t in tested if (lost := t.given - len(t.found.listed))
    ]:
        notes.append(
            info(f"Genes that are not measured or in no {catalogue.noun} were left out: {listed(losses)}.")
        )

    result = enrichment_result(tested, catalogue, params.fdr)
    result.notes = [*notes, *match.notes(), *shelf.notes]
    passed = " Annotations were passed up the is_a and part_of relations." * (params.source == "go")
    result.methods = (
        f"Each {catalogue.noun} with {sizes} was tested for over-representation by the one-sided "
        f"hypergeometric test, against the measured genes that were in any {catalogue.noun}.{passed} "
        f"P-values were adjusted within each list by the Benjamini-Hochberg method. {shelf.methods()}"
    )
    result.references, result.provenance = [FDR_PAPER], shelf.provenance()
    return result


ENRICHMENT = Analysis(
    name="enrichment",
    title="Enrichment",
    description="Find the GO terms or pathways that a result's genes share more than chance would have it.",
    question="What do the genes have in common?",
    params=Params,
    run=run,
    method="synchronized",
    quick=True,
    rank=10,
)
