"""Finds the training and the test patients."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import select, select_from
from outlive_workers.analyses.modelling.exclusions import without
from outlive_workers.analyses.modelling.training import warn_if_unlogged
from outlive_workers.analyses.selection import Selection
from outlive_workers.analyses.superpc.params import MarkedByColumn, OtherCohort, Params
from outlive_workers.arrays import Bools, Ints
from outlive_workers.cohort.steps.apply import repeat_steps
from outlive_workers.cohort.steps.patients import Partition
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.superpc import Superpc
from outlive_workers.result import Note, info, warning
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.validation.matching import column_moments, find_genes, standardised
from outlive_workers.validation.overlap import fingerprints, hash_predictors, seen_in_training, traits
from outlive_workers.wording import counted

FEWEST_PATIENTS = 5


@dataclass(frozen=True)
class Patients:
    """Both sets have the same genes in the same order."""

    training: Dataset
    test: Dataset
    test_ids: list[str]
    selection: Selection
    trained_on: Selection  # without the test patients
    time_label: str  # of the test set
    notes: list[Note]
    methods: str
    summary: dict[str, Any]


def find_patients(params: Params, context: Context) -> Patients:
    names = list(dict.fromkeys(params.terms))
    if params.decorrelate and not names:
        raise InputError("Decorrelating the genes needs at least one competing predictor.")
    also = [params.test.column] if isinstance(params.test, MarkedByColumn) else []
    selection = warn_if_unlogged(select(params, context, names, also=also, needs_genes=True))
    data = _dataset(selection, names)
    if isinstance(params.test, OtherCohort):
        _check_size(data, "training")
        patients = _with_other_cohort(params, params.test, context, selection, data)
    else:
        marked, how = _test_rows(params, selection)
        ids = [selection.ids[row] for row in np.flatnonzero(marked)]
        sets = data.take(~marked), data.take(marked)
        _check_size(sets[0], "training")
        trained_on = without(selection, marked, "a place in the test set")
        patients = Patients(*sets, ids, selection, trained_on, selection.time_label, selection.notes, how, {})
    _check_size(patients.test, "test")
    return patients


def _dataset(selection: Selection, names: list[str]) -> Dataset:
    data = selection.dataset([(name,) for name in names])
    Superpc().check(data)
    return data


def _test_rows(params: Params, selection: Selection) -> tuple[Bools, str]:
    test = params.test
    if isinstance(test, MarkedByColumn):
        how = f'The patients whose {test.column} was "{test.value}" formed the test set.'
        return selection.columns[test.column].matches(test.value), how
    assert not isinstance(test, OtherCohort)
    step = Partition(test_share=test.share, seed=params.seed)
    endpoints = (selection.endpoint,) if selection.endpoint else ()
    bare = replace(selection.source, ids=selection.ids, columns={}, endpoints=endpoints, expression=None)
    parted = step.apply(bare)
    return parted.columns[step.into].matches("test"), step.report(bare, parted)[0].text


def _with_other_cohort(
    params: Params, test: OtherCohort, context: Context, selection: Selection, training: Dataset
) -> Patients:
    names, cohort = list(training.clinical), context.cohort(test.cohort)
    cohort = repeat_steps(cohort, selection.source.history, [*names, *filter(None, [params.outcome])])
    notes, endpoint = list(selection.notes), test.endpoint
    if selection.endpoint:
        endpoint = endpoint or (selection.endpoint.name if len(cohort.endpoints) > 1 else None)
        own = cohort.endpoint(endpoint)
        if own.name != selection.endpoint.name:
            text = f'The model was trained on "{selection.endpoint.name}" and is tested on "{own.name}".'
            notes.append(warning(f"{text} Check that these endpoints mean the same."))
        if params.landmark and own.unit != selection.unit:
            raise InputError("A landmark needs the same unit of time in the training and the test cohort.")
    own_params = params.model_copy(update={"steps": [], "endpoint": endpoint})
    tested = select_from(cohort, own_params, names, needs_genes=True)
    notes += [note.model_copy(update={"text": f"In the test cohort: {note.text}"}) for note in tested.notes]
    data = _dataset(tested, names)
    for name in names:
        if training.clinical[name].levels is None:
            data.clinical[name].numbers()

    ours, theirs = _shared_genes(training, data)
    if lost := len(training.gene_names) - len(ours):
        text = f"The {len(ours):,} genes that both cohorts have were used; {lost:,} have no single match."
        notes.append(info(text))
    training, data = training.with_genes(ours), data.with_genes(theirs)
    known = fingerprints(traits(selection.ids, hash_predictors(training.genes), training.outcome))
    seen = seen_in_training(known, traits(tested.ids, hash_predictors(data.genes), data.outcome))
    if seen.all():
        raise InputError(
            "Every patient of the test cohort is a training patient too. Choose another test set."
        )
    if seen.any():
        text = f"The test cohort shares {counted(int(seen.sum()), 'patient')} with the training cohort"
        notes.append(warning(f"{text}; only its other patients were tested."))
    data, how = data.take(~seen), f'The cohort "{cohort.name}" was the test set.'
    if test.rescale:
        means, sds = column_moments(training.genes)
        data = replace(data, genes=standardised(data.genes) * sds + means)
        how += " Each of its genes was given its training mean and standard deviation."
    ids = [tested.ids[row] for row in np.flatnonzero(~seen)]
    flows = {one.source.name: one.flow.model_dump() for one in (selection, tested)}
    return Patients(
        training, data, ids, selection, selection, tested.time_label, notes, how, {"flows": flows}
    )


def _shared_genes(training: Dataset, test: Dataset) -> tuple[Ints, Ints]:
    """The rows of a repeated name pair up in order, if both cohorts have as many."""
    names = training.gene_names
    ours, theirs = (find_genes(names, offered, {}) for offered in (names, test.gene_names))
    partners = theirs.positions.copy()
    for j in ours.several.keys() | theirs.several.keys():
        own, other = ours.several.get(j, []), theirs.several.get(j, [])
        partners[j] = other[own.index(j)] if len(own) == len(other) else -1
    shared = np.flatnonzero((partners >= 0) & ~np.isnan(test.genes).all(axis=0).take(partners))
    if len(shared) < 2:
        raise InputError(
            f"The two cohorts share {counted(len(shared), 'gene')}. They must name genes alike: one begins "
            f'with "{names[0]}" and the other with "{test.gene_names[0]}".'
        )
    return shared, partners[shared]


def _check_size(data: Dataset, role: str) -> None:
    outcome = data.outcome
    if len(data) < FEWEST_PATIENTS:
        fault = f"has {counted(len(data), 'patient')}, and needs {FEWEST_PATIENTS}"
    elif isinstance(outcome, Survival) and not outcome.event.any():
        fault = "has no event"
    elif isinstance(outcome, Numbers) and not np.ptp(outcome.values):
        fault = "has the same outcome in every patient"
    else:
        return
    raise InputError(f"The {role} set {fault}. Choose another test set.")
