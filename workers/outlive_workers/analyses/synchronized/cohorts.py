"""From each cohort to the patients and genes that a selection can use."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.inputs import ASPECT_WORDS
from outlive_workers.analyses.function.names import match_genes
from outlive_workers.analyses.inputs import OutcomeParams, select_from
from outlive_workers.analyses.modelling.training import FEWEST_PATIENTS
from outlive_workers.analyses.selection import Selection
from outlive_workers.analyses.synchronized.params import Params
from outlive_workers.analyses.synchronized.study import Member
from outlive_workers.arrays import Bools, Ints
from outlive_workers.errors import InputError
from outlive_workers.ontology.library import Annotations
from outlive_workers.result import Note, info, warning
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.wording import counted, distinct_names

_TAXA = {"9606": "human", "10090": "mouse", "10116": "rat"}


@dataclass(frozen=True)
class Loaded:
    selection: Selection
    member: Member
    columns: Ints  # of the member's genes in the cohort's matrix
    # Counts of the matrix's rows.
    genes: int
    unknown: int
    notes: list[Note]


def _patients(params: Params, cohort_id: str, name: str, context: Context) -> Selection:
    own = OutcomeParams(
        cohort=cohort_id, **params.model_dump(include={"endpoint", "outcome", "target", "control"})
    )
    cohort = context.cohort(cohort_id)
    try:
        selection = select_from(cohort, own, needs_genes=True)
    except InputError as error:
        raise InputError(
            str(error) if f'"{cohort.name}"' in str(error) else f'In "{name}": {error}'
        ) from None
    if isinstance(selection.outcome, Numbers):
        raise InputError(
            f'In "{name}", "{params.outcome}" is a number. Genes are ranked by survival or by two classes: '
            "derive a cohort in which it is split."
        )
    if selection.flow.patients < FEWEST_PATIENTS:
        raise InputError(
            f'"{name}" has {selection.flow.patients} patients, and {FEWEST_PATIENTS} are needed.'
        )
    return selection


def _load(params: Params, selection: Selection, name: str, annotations: Annotations, usable: Bools) -> Loaded:
    data, whose = selection.dataset(), f' of "{name}"'
    match = match_genes(data.gene_names, annotations, params.synonyms, whose)
    # A gene without two different values has no rank.
    varies = np.fmax.reduce(data.genes) > np.fmin.reduce(data.genes)
    columns = np.flatnonzero((match.positions >= 0) & usable[match.positions] & varies)
    member = Member(name, selection.ids, data.with_genes(columns), match.positions[columns])
    count = len(np.unique(member.genes))
    if count < params.size:
        raise InputError(
            f"Only {counted(count, 'gene')}{whose} can be ranked, and a signature needs {params.size:,}. A "
            f"gene must vary, and have a {ASPECT_WORDS[params.aspect]} term. "
            + (match.both_sides() if match.unknown() else "Ask for smaller signatures.")
        )
    notes = [note.model_copy(update={"text": f"{name}: {note.text}"}) for note in selection.notes]
    notes += match.notes(whose)
    if (unknown := int((match.positions < 0).sum())) > len(data.gene_names) / 2:
        notes.append(warning(f"Most genes{whose} were left out. {match.both_sides()}"))
    if (species := _TAXA.get(annotations.taxon)) not in (None, selection.source.organism):
        notes.append(warning(f'"{name}" is {selection.source.organism}, and the annotations are {species}.'))
    if count < len(columns):
        notes.append(info(f'"{name}" has several rows for some genes. Each gene took its best-ranked row.'))
    if isinstance(data.outcome, Survival) and data.outcome.competing is not None:
        notes.append(info(f'In "{name}", competing events count as censored: the ranking is cause-specific.'))
    return Loaded(selection, member, columns, len(data.gene_names), unknown, notes)


def load_cohorts(params: Params, annotations: Annotations, usable: Bools, context: Context) -> list[Loaded]:
    names = distinct_names([context.cohort(cohort_id).name for cohort_id in params.cohorts])
    return [
        _load(params, _patients(params, cohort_id, name, context), name, annotations, usable)
        for cohort_id, name in zip(params.cohorts, names, strict=True)
    ]
