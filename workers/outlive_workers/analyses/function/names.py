"""Finds the user's genes, terms and sets in library files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.ontology.library import Annotations, GeneSets, Ontology
from outlive_workers.result import Note, info
from outlive_workers.validation.matching import find_genes
from outlive_workers.wording import counted, listed


@dataclass(frozen=True)
class GeneMatch:
    names: Sequence[str]
    file: Annotations | GeneSets
    positions: Ints  # in the file; -1 for a name that it lacks

    def unknown(self) -> list[str]:
        return list(dict.fromkeys(self.names[j] for j in np.flatnonzero(self.positions < 0).tolist()))

    def both_sides(self) -> str:
        """For a sentence about too few matches."""
        theirs = self.file.genes[:: max(len(self.file.genes) // 4, 1)][:4]
        return (
            f'Names such as {listed(self.unknown()[:4])} are not in "{self.file.edition.name}", which has '
            f"names such as {listed(theirs)}. Map probes or ids to gene symbols first, and check the species."
        )

    def notes(self, whose: str = "") -> list[Note]:
        pairs = zip(self.names, self.positions.tolist(), strict=True)
        renamed = {
            f"{name} as {self.file.genes[at]}"
            for name, at in pairs
            if at >= 0 and name != self.file.genes[at]
        }
        text = f"{counted(len(renamed), 'name')}{whose} matched by a synonym: {listed(sorted(renamed))}."
        return [info(text)] if renamed else []


def look_up(names: Sequence[str], file: Annotations | GeneSets, synonyms: bool) -> GeneMatch:
    """By symbol; then by another case or a synonym, if that names one gene which no other name has."""
    aliases = {}
    if synonyms and (strangers := set(names).difference(file.genes)):
        spellings = Counter(gene.casefold() for gene in file.genes)
        # Pathways also hold the genes of microbes, which begin in lower case: ptpA is not PTPA.
        folded = {g.casefold(): g for g in file.genes if spellings[g.casefold()] == 1 and not g[:1].islower()}
        others = file.synonyms if isinstance(file, Annotations) else {}
        found = {
            name: folded.get(name.casefold()) or others.get(name, others.get(name.upper()))
            for name in strangers
        }
        aliases = {name: [{symbol}] for name, symbol in found.items() if symbol}
    return GeneMatch(names, file, find_genes(names, file.genes, aliases).positions)


def match_genes(
    names: Sequence[str], file: Annotations | GeneSets, synonyms: bool, whose: str = ""
) -> GeneMatch:
    """As `look_up`, where at least one must match."""
    match = look_up(names, file, synonyms)
    if (match.positions < 0).all():
        raise InputError(f"No gene{whose} matches. {match.both_sides()}")
    return match


def _not_found(wanted: str, noun: str, file: Ontology | GeneSets) -> InputError:
    folded = {name.casefold(): name for name in file.names}
    close = [f'"{folded[name]}"' for name in get_close_matches(wanted.casefold()[:100], folded, cutoff=0.8)]
    examples = file.ids[:1] if isinstance(file, Ontology) else []
    examples = [f'"{name}"' for name in (*examples, *file.names[:2])]
    hint = f"Close to it: {listed(close)}." if close else f"It has such as {listed(examples)}."
    return InputError(f'"{file.edition.name}" has no {noun} "{wanted}". {hint}')


def find_terms(wanted: Sequence[str], ontology: Ontology) -> Ints:
    """By id, alternative id or name."""
    named = {name.casefold(): position for position, name in enumerate(ontology.names)}
    positions = []
    for term in wanted:
        position = ontology.positions.get(
            term, ontology.positions.get(term.upper(), named.get(term.casefold()))
        )
        if position is None and term in ontology.obsolete:
            raise InputError(
                f'{term} is obsolete in "{ontology.edition.name}". Use the term that replaced it.'
            )
        if position is None:
            raise _not_found(term, "term", ontology)
        positions.append(position)
    return np.array(positions, np.int64)


def find_sets(wanted: Sequence[str], sets: GeneSets) -> dict[str, list[str]]:
    """The genes of each, by its name or by the id that stands as its description."""
    positions: dict[str, int] = {}
    for names in (sets.descriptions, [name.casefold() for name in sets.names], sets.names):
        positions |= {name: position for position, name in enumerate(names)}
    found = {}
    for name in wanted:
        if (position := positions.get(name, positions.get(name.casefold()))) is None:
            raise _not_found(name, "set", sets)
        found[name] = [sets.genes[gene] for gene in sets.member[sets.owner == position].tolist()]
    return found
