"""The similarity of named sets of genes, and that of random sets, which is its yardstick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.inputs import MOST_COMPARED, SET_WORDS
from outlive_workers.analyses.function.names import match_genes
from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.figures.marks import Axis, Band, Figure, Line, Mark, Panel, Points
from outlive_workers.ontology.library import Annotations
from outlive_workers.ontology.wang import GeneMeasure, SetMeasure, set_similarities
from outlive_workers.result import Note, Table, column, info
from outlive_workers.seeds import derive_seed
from outlive_workers.wording import listed

DRAWS = 100
LARGEST_DRAWN = 500
_DRAWS_PER_UNIT = 10


@dataclass(frozen=True)
class Chance:
    measure: SetMeasure
    sizes: Ints
    values: Floats  # draws x sizes x pairs of pools, in the order of `np.triu_indices`

    @property
    def at_largest(self) -> Floats:
        """The mean per pair of pools."""
        return np.asarray(self.values[:, -1].mean(axis=0))

    def parts(self, observed: Points | None, section: str) -> tuple[Table, Figure]:
        title, mean = "Similarity of random sets", self.values.mean(axis=(0, 2))
        lower, upper = np.quantile(self.values, [0.025, 0.975], axis=(0, 2))
        x = self.sizes.astype(np.float64)
        marks: list[Mark] = [
            Band(name="Random sets", colour="muted", x=x, lower=lower, upper=upper),
            Line(name="Random sets", colour="muted", x=x, y=mean),
            *([observed] if observed else []),
        ]
        axes = (
            Axis(label="Genes in each set", log=True),
            Axis(label=f"Similarity ({SET_WORDS[self.measure]})"),
        )
        caption = f"What unrelated sets of genes reach: the mean and the middle 95% of {DRAWS} draws."
        columns = [
            column("size", "Genes in each set", self.sizes, "integer"),
            column("similarity", "Mean similarity", mean),
            column("lower", "2.5th percentile", lower),
            column("upper", "97.5th percentile", upper),
        ]
        panel = Panel(marks=marks, x=axes[0], y=axes[1])
        return (
            Table(title=title, columns=columns, caption=caption, section=section or "Random sets"),
            Figure(title=title, panels=[panel], caption=caption, section=section),
        )


def _draw(shared: tuple[GeneMeasure, list[Ints], Ints, SetMeasure, int], draws: range) -> Floats:
    """The smaller sets of a draw are the first genes of its largest."""
    measure, pools, sizes, set_measure, seed = shared
    starts, pairs = sizes[-1] * np.arange(len(pools)), np.triu_indices(len(pools), 1)
    values = []
    for draw in draws:
        rng = np.random.default_rng(derive_seed(seed, 0, draw))
        genes = measure.similarity(
            np.concatenate([rng.choice(pool, sizes[-1], replace=False) for pool in pools])
        )
        values.append(
            [set_similarities(genes, list(starts[:, None] + np.arange(n)), set_measure)[pairs] for n in sizes]
        )
    return np.array(values)


def by_chance(
    measure: GeneMeasure,
    pools: list[Ints],
    largest: int,
    set_measure: SetMeasure,
    seed: int,
    context: Context,
    span: tuple[float, float] = (0.0, 0.95),
) -> Chance:
    """Each pool is the distinct genes that one side draws from."""
    sizes = np.array([*(n for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000) if n < largest), largest])
    units = [range(first, first + _DRAWS_PER_UNIT) for first in range(0, DRAWS, _DRAWS_PER_UNIT)]
    drawn = context.map(_draw, (measure, pools, sizes, set_measure, seed), units, "Drawing random sets", span)
    return Chance(set_measure, sizes, np.concatenate(drawn))


@dataclass(frozen=True)
class ComparedSets:
    names: list[str]
    sizes: Ints  # counting usable genes only
    similarity: Floats
    notes: list[Note]

    def yardstick(
        self, measure: GeneMeasure, set_measure: SetMeasure, seed: int, context: Context
    ) -> tuple[Table, Figure]:
        pool = np.flatnonzero(measure.usable)
        largest = min(max(int(self.sizes.max()), 10), LARGEST_DRAWN, len(pool))
        a, b = np.triu_indices(len(self.names), 1)
        observed = Points(
            name="Your pairs, at their geometric mean size",
            x=np.sqrt(self.sizes[a] * self.sizes[b]),
            y=self.similarity[a, b],
            labels=[f"{self.names[i]} and {self.names[j]}" for i, j in zip(a, b, strict=True)],
        )
        return by_chance(measure, [pool, pool], largest, set_measure, seed, context).parts(observed, "")


def _between_sets(shared: tuple[GeneMeasure, SetMeasure], sets: list[Ints]) -> Floats:
    return shared[0].between_sets(sets, shared[1])


def compare_sets(
    sets: Mapping[str, Sequence[str]],
    measure: GeneMeasure,
    annotations: Annotations,
    set_measure: SetMeasure,
    synonyms: bool,
    context: Context,
) -> ComparedSets:
    members, losses, notes, usable = [], [], [], measure.usable
    for name, genes in sets.items():
        if not genes:
            raise InputError(f'The set "{name}" has no genes.')
        match = match_genes(genes, annotations, synonyms, f' of "{name}"')
        members.append(np.unique(match.positions[(match.positions >= 0) & usable[match.positions]]))
        notes += match.notes(f' of "{name}"')
        if not len(members[-1]):
            raise InputError(f'No gene of "{name}" has a usable term in this aspect. Leave that set out.')
        if lost := len(set(genes)) - len(members[-1]):
            losses.append(f'{lost:,} of {len(set(genes)):,} in "{name}"')
    if (total := len(np.unique(np.concatenate(members)))) > MOST_COMPARED:
        raise InputError(
            f"The sets hold {total:,} genes, and the limit is {MOST_COMPARED:,}. Use fewer sets."
        )
    if losses:
        notes.append(
            info(f"Genes that are unknown or have no usable term were left out: {listed(losses, 10)}.")
        )
    (similarity,) = context.map(
        _between_sets, (measure, set_measure), [members], "Comparing the sets", (0, 0.05)
    )
    return ComparedSets(list(sets), np.array([len(genes) for genes in members]), similarity, notes)
