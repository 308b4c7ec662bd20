"""Ontologies in the OBO flat file format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from outlive_workers.errors import InputError
from outlive_workers.ontology.library import IS_A, PART_OF, REGULATES, Edition, Ontology
from outlive_workers.readers.limits import Limit

TERMS = Limit(1_000_000, "terms", "Use the basic version of the ontology.")

_RELATIONS = {
    "part_of": PART_OF,
    "BFO:0000050": PART_OF,
    **dict.fromkeys(("regulates", "negatively_regulates", "positively_regulates"), REGULATES),
    **dict.fromkeys(("RO:0002211", "RO:0002212", "RO:0002213"), REGULATES),
}
_READ = frozenset(("id", "name", "namespace", "alt_id", "is_a", "relationship", "is_obsolete"))


@dataclass(slots=True)
class _Term:
    line: int
    namespace: str
    id: str = ""
    name: str = ""
    obsolete: bool = False
    alternatives: list[str] = field(default_factory=list)
    parents: list[tuple[str, int]] = field(default_factory=list)

    def take(self, tag: str, value: str) -> None:
        # Whatever follows the words that a tag needs is a modifier or a comment.
        first, second, *_ = (*value.split(None, 2), "", "")
        if tag == "is_a":
            self.parents.append((first, IS_A))
        elif tag == "id":
            self.id = first
        elif tag == "name":
            self.name = value.partition(" !")[0].strip().replace("\\", "")
        elif tag == "namespace":
            self.namespace = first
        elif tag == "alt_id":
            self.alternatives.append(first)
        elif tag == "is_obsolete":
            self.obsolete = first == "true"
        elif first in _RELATIONS:
            self.parents.append((second, _RELATIONS[first]))


def _terms(lines: Iterable[str]) -> Iterator[_Term]:
    term, namespace = None, ""
    for number, line in enumerate(lines, 1):
        if line.startswith("["):
            if term:
                yield term
            term = _Term(number, namespace) if line.startswith("[Term]") else None
            continue
        tag, _, value = line.partition(":")
        if term and tag in _READ:
            term.take(tag, value)
        elif tag == "default-namespace":
            namespace = value.strip()
    if term:
        yield term


def read_obo(label: str, lines: Iterable[str], edition: Edition) -> Ontology:
    every: dict[str, _Term] = {}
    for term in _terms(lines):
        if not term.id or term.id in every:
            fault = f'repeats the id "{term.id[:40]}"' if term.id else "has no id"
            raise InputError(f"The term at line {term.line:,} of {label} {fault}. Download the file again.")
        every[term.id] = term
        TERMS.check(len(every), label)
    live = [term for term in every.values() if not term.obsolete]
    if not live:
        raise InputError(f"{label} holds no term that is in use.")
    positions = {term.id: position for position, term in enumerate(live)}
    alternatives = {other: term.id for term in live for other in term.alternatives}
    positions = {other: positions[own] for other, own in alternatives.items()} | positions
    edges = [
        (child, positions[parent], relation)
        for child, term in enumerate(live)
        for parent, relation in term.parents
        if parent in positions and live[positions[parent]].namespace == term.namespace
    ]
    child, parent, relation = np.array(edges, np.int64).reshape(-1, 3).T
    namespaces = {name: code for code, name in enumerate(dict.fromkeys(term.namespace for term in live))}
    return Ontology(
        edition=edition,
        ids=[term.id for term in live],
        names=[term.name or term.id for term in live],
        namespaces=list(namespaces),
        namespace=np.array([namespaces[term.namespace] for term in live]),
        child=child,
        parent=parent,
        relation=relation,
        alternatives=alternatives,
        obsolete=[term.id for term in every.values() if term.obsolete],
    )
