"""Accuracy and stability of the synchronized genes, against the plain top genes on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.modelling.training import default_learner
from outlive_workers.analyses.synchronized.params import SHUFFLED_HALVINGS, Evaluation
from outlive_workers.analyses.synchronized.study import Member, Study, select
from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.seeds import derive_seed
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.outcomes import Classes, Outcome, Survival
from outlive_workers.wording import counted


class _Fold(NamedTuple):
    folds: int
    repeat: int
    fold: int


class _Halving(NamedTuple):
    number: int
    shuffled: bool


@dataclass(frozen=True)
class Evaluated:
    """The last axis of each array is the top genes, then the synchronized ones."""

    accuracy: Floats  # repeats x folds x cohorts x 2; NaN where a fold has no pair to compare
    # Halvings x (similarity, shared genes) x cohorts x 2.
    stability: Floats
    shuffled_stability: Floats


def joint_folds(members: Sequence[Member], folds: int, seed: int) -> list[Ints]:
    """Per cohort, a fold per row. A patient whose id an earlier cohort has keeps that fold.

    Otherwise a patient measured on two platforms would help to select the genes that they then test.
    """
    placed: dict[str, int] = {}
    assigned = []
    for position, member in enumerate(members):
        fold, data = np.array([placed.get(name, -1) for name in member.ids]), member.data
        if (new := fold < 0).any():
            fold[new] = assign_folds(
                data.outcome.take(new), data.patients[new], folds, derive_seed(seed, position)
            )
        placed |= zip(member.ids, fold.tolist(), strict=True)
        assigned.append(fold)
    return assigned


def _informative(outcome: Outcome) -> int:
    """The events, or the samples of the smaller class."""
    if isinstance(outcome, Survival):
        return int(outcome.event.sum())
    assert isinstance(outcome, Classes)
    return int(min(outcome.target.sum(), (~outcome.target).sum()))


def _signatures(study: Study, members: Sequence[Member], *unit: int) -> list[tuple[Ints, Ints]]:
    """Per cohort, the columns of its top genes and of its synchronized ones."""
    problem, climbed = select(study, members, *unit)
    return list(zip(climbed.columns(problem.top()), climbed.columns(climbed.path[-1]), strict=True))


def _held_out_c(training: Dataset, test: Dataset, seed: int) -> float:
    if not _informative(training.outcome):
        return np.nan
    model = default_learner(training).fit(training, seed).model
    return concordance(test.outcome, model.scores(model.predictors.matrix_of(test))).c


def _accuracy(study: Study, unit: _Fold) -> Floats:
    folds = joint_folds(study.members, unit.folds, derive_seed(study.seed, 3, unit.repeat))
    training = [member.take(fold != unit.fold) for member, fold in zip(study.members, folds, strict=True)]
    seed, found = derive_seed(study.seed, 4, unit.repeat, unit.fold), []
    chosen = _signatures(study, training, 5, unit.repeat, unit.fold)
    for member, fold, signatures in zip(study.members, folds, chosen, strict=True):
        views, held_out = (member.data.with_genes(columns) for columns in signatures), fold == unit.fold
        found.append([_held_out_c(view.take(~held_out), view.take(held_out), seed) for view in views])
    return np.array(found)


def _stability(study: Study, unit: _Halving) -> Floats:
    members = study.shuffled(6, unit.number) if unit.shuffled else study.members
    sides = joint_folds(members, 2, derive_seed(study.seed, 7, unit.number))
    halves = [
        _signatures(
            study,
            [m.take(side == half) for m, side in zip(members, sides, strict=True)],
            8,
            unit.number,
            half,
        )
        for half in range(2)
    ]
    found = np.empty((2, len(members), 2))
    for d, member in enumerate(members):
        for method in range(2):
            pair = [member.genes[half[d][method]] for half in halves]
            similarity = study.measure.between_sets(pair, study.goal.measure)[0, 1]
            found[:, d, method] = similarity, len(np.intersect1d(pair[0], pair[1]))
    return found


def _run_unit(study: Study, unit: _Fold | _Halving) -> Floats:
    return _accuracy(study, unit) if isinstance(unit, _Fold) else _stability(study, unit)


def check_evaluation(members: Sequence[Member], asked: Evaluation) -> None:
    for member in members:
        outcome, needed = member.data.outcome, max(asked.folds * bool(asked.repeats), 4)
        if (count := _informative(outcome)) < needed:
            have = (
                counted(count, "event") if isinstance(outcome, Survival) else f"{count} in its smaller class"
            )
            raise InputError(
                f'"{member.name}" has {have}, and this evaluation needs {needed}. Use fewer folds.'
            )
        if asked.repeats:
            try:
                default_learner(member.data).check(member.data)
            except InputError as error:
                raise InputError(
                    f'In "{member.name}": {error} Set the repeats to 0, for stability alone.'
                ) from None


def evaluate(study: Study, asked: Evaluation, context: Context, span: tuple[float, float]) -> Evaluated:
    folds = [
        _Fold(asked.folds, repeat, fold) for repeat in range(asked.repeats) for fold in range(asked.folds)
    ]
    halvings = [_Halving(number, False) for number in range(asked.halvings)]
    halvings += [_Halving(number, True) for number in range(min(asked.halvings, SHUFFLED_HALVINGS))]
    units: list[_Fold | _Halving] = [*folds, *halvings]
    found = context.map(_run_unit, study, units, "Evaluating accuracy and stability", span)
    count = len(study.members)
    stability = np.reshape(found[len(folds) :], (len(halvings), 2, count, 2))
    accuracy = np.reshape(found[: len(folds)], (asked.repeats, asked.folds, count, 2))
    return Evaluated(accuracy, stability[: asked.halvings], stability[asked.halvings :])
