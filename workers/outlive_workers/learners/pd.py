"""The classifiers that rest on pattern discovery. Both search each class against the other."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit
from outlive_workers.learners.class_models import PatternModel
from outlive_workers.learners.classifier import Classifier, Prepared
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.pattern_settings import CALIFANO, LEPRE, PatternSettings
from outlive_workers.learners.svm import CORTES, SvmClassifier
from outlive_workers.patterns import discovery
from outlive_workers.patterns.likelihood import Evidence
from outlive_workers.patterns.search import Pattern
from outlive_workers.patterns.significance import has_p_values
from outlive_workers.result import Note, Table, column, info, warning
from outlive_workers.seeds import derive_seed

MOST_PATTERNS = 1000
NO_PATTERN = "No pattern was significant in either class."


@dataclass(frozen=True)
class Side:
    """The significant patterns of one class, the best first."""

    name: str
    members: Bools
    patterns: list[Pattern]
    scores: Floats
    notes: list[Note]


class PatternClassifier(PatternSettings, Classifier):
    references: ClassVar[tuple[str, ...]] = (CALIFANO, LEPRE)

    @model_validator(mode="after")
    def _can_be_significant(self) -> Self:
        if not has_p_values(self.delta):
            raise ValueError("delta must lie above 0 and below 1, or no pattern has a p-value")
        if 0 < self.permutations < discovery.FEWEST_PERMUTATIONS:
            raise ValueError(
                f"no pattern is significant with under {discovery.FEWEST_PERMUTATIONS} permutations"
            )
        return self

    def _side(self, prepared: Prepared, is_target: bool, seed: int) -> Side:
        name, members = prepared.classes.worded[is_target], prepared.classes.target == is_target
        if members.sum() < discovery.FEWEST_TARGETS or (~members).sum() < discovery.FEWEST_CONTROLS:
            note = warning(f'There were too few samples to search for patterns in "{name}".')
            return Side(name, members, [], np.empty(0), [note])
        problem = self.problem(prepared.values, members, derive_seed(seed, is_target))
        found = discovery.discover(problem, self.threshold)
        shuffled = discovery.shuffle_while_in_doubt(problem, found.scores, self.permutations)
        found = found.take(np.flatnonzero(discovery.significant(found.scores, shuffled)))
        if self.independent:
            found = discovery.keep_independent(problem, found, shuffled, self.threshold)
        stopped = f'The search in "{name}" stopped at its budget. Keep fewer genes, or raise the budget.'
        notes = [warning(stopped)] * found.out_of_budget
        if len(found.patterns) > MOST_PATTERNS:
            notes.append(info(f'Only the best {MOST_PATTERNS:,} patterns of "{name}" were used.'))
        found = found.take(found.best_first()[:MOST_PATTERNS])
        return Side(name, members, found.patterns, found.scores, notes)

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        prepared = self.prepare(data)
        if not len(prepared.positions):
            return prepared.majority("No gene varies.")
        sides = [self._side(prepared, is_target, seed) for is_target in (True, False)]
        patterns, notes = [p for side in sides for p in side.patterns], [n for s in sides for n in s.notes]
        tuned = {f'Patterns in "{side.name}"': float(len(side.patterns)) for side in sides}
        if not patterns:
            fit = prepared.majority(NO_PATTERN)
        else:
            genes = discovery.super_pattern(patterns).genes
            fit = self._fit_patterns(prepared.only(genes), [_within(side, genes) for side in sides])
        tables = {"patterns": _table(sides, prepared, data)} if explain and patterns else {}
        return replace(
            fit, tuned=tuned, notes=[*self.scale_notes(prepared.values), *notes, *fit.notes], tables=tables
        )

    @abstractmethod
    def _fit_patterns(self, prepared: Prepared, sides: list[Side]) -> Fit:
        """`prepared` holds just the genes of the sides' patterns."""

    def _discovery_methods(self) -> str:
        return (
            f"{self.preparation_methods()}Patterns were sought in each class, with the other as its control. "
            f"{self.search_methods()}"
        )


def _within(side: Side, genes: Ints) -> Side:
    patterns = [Pattern(one.samples, np.searchsorted(genes, one.genes)) for one in side.patterns]
    return replace(side, patterns=patterns)


def _table(sides: list[Side], prepared: Prepared, data: Dataset) -> Table:
    patterns = [pattern for side in sides for pattern in side.patterns]
    names = [[data.gene_names[j] for j in prepared.positions[one.genes]] for one in patterns]
    return Table(
        title="Significant patterns of the final model",
        columns=[
            column("class", "Class", [side.name for side in sides for _ in side.patterns], "text"),
            column("support", "Samples", [len(one.samples) for one in patterns], "integer"),
            column("n_genes", "Genes", map(len, names), "integer"),
            column("score", "Score", np.concatenate([side.scores for side in sides])),
            column("genes", "Gene names", names, "list"),
        ],
        caption="Patterns with the same genes differ in their samples.",
    )


class Pd(PatternClassifier):
    """Calls a sample by the class whose patterns it matches better."""

    model_config = ConfigDict(title="Pattern classifier (PD)")

    name: Literal["pd"] = "pd"

    title: ClassVar[str] = "PD"

    def check(self, data: Dataset) -> None:
        super().check(data)
        if data.terms:
            raise InputError("PD uses genes alone. Leave out the clinical terms, or choose SVM or PD/SVM.")

    def _fit_patterns(self, prepared: Prepared, sides: list[Side]) -> Fit:
        for_target, for_control = (
            Evidence.of(side.patterns, prepared.values, side.members) if side.patterns else None
            for side in sides
        )
        model = PatternModel(
            predictors=prepared.centred.predictors(prepared.positions),
            floor=self.log_floor,
            for_target=for_target,
            for_control=for_control,
        )
        # A gene's weight in the score: its share of each pattern, averaged over the patterns.
        weights = np.zeros(len(prepared.positions))
        for side in sides:
            for pattern in side.patterns:
                weights[pattern.genes] += 1 / (len(pattern.genes) * len(side.patterns))
        order = np.argsort(-weights, kind="stable")
        return Fit(model, prepared.positions[order], importance=weights[order])

    def methods(self) -> str:
        return (
            f"{self._discovery_methods()} A sample's score was its mean log-likelihood ratio under the "
            "target's significant patterns, less that under the control's."
        )


class PdSvm(SvmClassifier, PatternClassifier):
    """A support vector machine on the genes of the significant patterns."""

    model_config = ConfigDict(title="Patterns, then SVM (PD/SVM)")

    name: Literal["pd_svm"] = "pd_svm"

    title: ClassVar[str] = "PD/SVM"
    references: ClassVar[tuple[str, ...]] = (CALIFANO, LEPRE, CORTES)

    def _fit_patterns(self, prepared: Prepared, sides: list[Side]) -> Fit:
        return self.fit_machine(prepared)

    def methods(self) -> str:
        return (
            f"{self._discovery_methods()} {self.machine_methods()} the z-scores of the genes of the "
            "significant patterns, and of any clinical terms."
        )
