"""Ontologies, annotations and gene sets, as they are held once they have been read."""

from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from outlive_workers.arrays import Ints, IntsField, Plain

Kind = Literal["gene_ontology", "disease_ontology", "annotations", "gene_sets"]

KIND_WORDS: dict[Kind, str] = {
    "gene_ontology": "the Gene Ontology (OBO)",
    "disease_ontology": "an ontology of diseases (OBO)",
    "annotations": "GO annotations (GAF)",
    "gene_sets": "gene sets (GMT)",
}

IS_A, PART_OF, REGULATES = range(3)


class Edition(Plain):
    """Which file this is, for lists and for a result's provenance."""

    name: str
    kind: Kind
    release: str | None  # as its header states it
    sha256: str  # of the file as it was given

    def cited(self) -> str:
        return f"{self.name}, release {self.release}" if self.release else self.name


def _check_positions(length: int, *arrays: tuple[Ints, int]) -> None:
    """Kernels trust these positions, and a stored form can also be uploaded."""
    for positions, count in arrays:
        if positions.shape != (length,) or (length and not 0 <= positions.min() <= positions.max() < count):
            raise ValueError("its parts do not match")


class Ontology(Plain):
    """The live terms, and the edges that stay within a namespace."""

    edition: Edition
    ids: list[str]
    names: list[str]
    namespaces: list[str]
    namespace: IntsField  # per term
    child: IntsField
    parent: IntsField
    relation: IntsField
    # The term that each alternative id stands for.
    alternatives: dict[str, str]
    obsolete: list[str]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = len(self.ids)
        _check_positions(count, (self.namespace, len(self.namespaces)))
        _check_positions(len(self.child), (self.child, count), (self.parent, count), (self.relation, 3))
        if len(self.names) != count or not set(self.alternatives.values()) <= set(self.ids):
            raise ValueError("its parts do not match")
        return self

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of each id, alternative ones included."""
        own = {term: position for position, term in enumerate(self.ids)}
        return {other: own[term] for other, term in self.alternatives.items()} | own


class Annotations(Plain):
    """Each annotation is a position in `genes`, one in `terms` and one in `codes`. None is negated."""

    edition: Edition
    genes: list[str]
    terms: list[str]
    codes: list[str]
    gene: IntsField
    term: IntsField
    evidence: IntsField
    # The symbol behind each other name that only one gene has.
    synonyms: dict[str, str]
    taxon: str  # of most genes

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        parts = (self.gene, len(self.genes)), (self.term, len(self.terms)), (self.evidence, len(self.codes))
        _check_positions(len(self.gene), *parts)
        return self

    def __len__(self) -> int:
        return len(self.genes)


class GeneSets(Plain):
    """Each membership is a position in `names` and one in `genes`."""

    edition: Edition
    names: list[str]
    descriptions: list[str]
    genes: list[str]
    owner: IntsField
    member: IntsField

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_positions(len(self.owner), (self.owner, len(self.names)), (self.member, len(self.genes)))
        if len(self.descriptions) != len(self.names):
            raise ValueError("its parts do not match")
        return self

    def __len__(self) -> int:
        return len(self.names)


LibraryFile = Ontology | Annotations | GeneSets
