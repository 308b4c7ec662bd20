"""Finds a model's predictors in a cohort from anywhere."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.column import Column
from outlive_workers.learners.saved import SavedModel

# Each name, with the sets of names that it stands in.
Aliases = Mapping[str, Sequence[set[str]]]

_ENSEMBL_VERSION = re.compile(r"(ENS[A-Z]*\d+)\.\d+(_PAR_Y)?")


def gene_key(name: str) -> str:
    found = _ENSEMBL_VERSION.fullmatch(name) if name.startswith("ENS") else None
    return found[1] + (found[2] or "") if found else name


@dataclass(frozen=True)
class Found:
    """Where the wanted genes stand among those offered."""

    positions: Ints  # -1 for one that is absent
    # All the positions of a wanted gene that is offered more than once.
    several: dict[int, list[int]]
    by_alias: int


def find_genes(wanted: Sequence[str], offered: Sequence[str], aliases: Aliases) -> Found:
    """An alias counts only if it is unambiguous: it leads to one offered name, which no other gene claims."""
    keys = [gene_key(name) for name in wanted]
    first: dict[str, int] = {}
    repeats: dict[str, list[int]] = {}
    for position, name in enumerate(map(gene_key, offered)):
        if first.setdefault(name, position) != position:
            repeats.setdefault(name, [first[name]]).append(position)
    known, claims = set(keys), defaultdict(list)
    for key in known - first.keys() if aliases else ():
        names = {name for row in aliases.get(key, ()) for name in row if name in first} - known
        if len(names) == 1:
            claims[names.pop()].append(key)
    renamed = {claimants[0]: name for name, claimants in claims.items() if len(claimants) == 1}
    by_alias = sum(key in renamed for key in keys)
    keys = [renamed.get(key, key) for key in keys]
    positions = np.array([first.get(key, -1) for key in keys], np.int64)
    return Found(positions, {j: repeats[key] for j, key in enumerate(keys) if key in repeats}, by_alias)


@dataclass(frozen=True)
class Matched:
    """The model's inputs for new rows. What the cohort lacks altogether is missing in every row."""

    genes: Floats
    columns: Mapping[str, Column]
    absent: Bools  # per gene
    by_alias: int = 0
    averaged: Sequence[str] = ()  # genes with several rows that could not be told apart
    is_mapped: bool = False

    def mapped(self, saved: SavedModel) -> Matched:
        """Give each gene the mean and spread that it had in training."""
        predictors = saved.model.predictors
        columns = dict(self.columns)
        for name, (mean, sd) in saved.gene_terms.items():
            if name in columns and columns[name].levels is None:
                columns[name] = Column(name, standardised(columns[name].values[:, None])[:, 0] * sd + mean)
        genes = standardised(self.genes) * predictors.gene_sds + predictors.gene_means
        return replace(self, genes=genes, columns=columns, is_mapped=True)


def column_moments(values: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation of the values that each column has; NaN where they are too few."""
    counts = (~np.isnan(values)).sum(axis=0)
    means = np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)
    squares = np.nansum((values - means) ** 2, axis=0)
    return means, np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))


def standardised(values: Floats) -> Floats:
    means, sds = column_moments(values)
    return np.asarray((values - means) / np.where(sds > 1e-12 * np.abs(means), sds, np.inf))


def match(saved: SavedModel, cohort: Cohort, aliases: Aliases, *, by_label: bool = False) -> Matched:
    """The rows of a repeated gene are told apart by their order or, with `by_label`, by their labels."""
    names = saved.gene_labels if by_label else saved.model.predictors.genes
    as_terms = [variable.name for variable in saved.variables if variable.name not in cohort.columns]
    offered = cohort.expression.genes if cohort.expression else ()
    values = cohort.expression.values if cohort.expression else np.empty((len(cohort), 0))
    wanted = [*names, *as_terms]
    found = find_genes(wanted, offered, aliases)
    absent = found.positions < 0
    taken = np.take(values, found.positions, axis=1) if offered else np.empty((len(cohort), len(wanted)))
    taken[:, absent] = np.nan
    averaged = []
    for j, rows in found.several.items():
        row, count = saved.repeated.get(j, (0, 1))
        if count == len(rows):
            taken[:, j] = values[:, rows[row]]
        else:
            taken[:, j] = column_moments(values[:, rows].T)[0]
            averaged.append(wanted[j])
    # A table with one row per patient may hold its genes as clinical columns.
    for j in np.flatnonzero(absent[: len(names)]).tolist():
        column = cohort.columns.get(names[j])
        if column is not None and column.levels is None:
            taken[:, j], absent[j] = column.values, False
    columns = {v.name: cohort.columns[v.name] for v in saved.variables if v.name in cohort.columns}
    for j, name in enumerate(as_terms, len(names)):
        if not absent[j]:
            columns[name] = Column(name, taken[:, j].copy())
    return Matched(taken[:, : len(names)], columns, absent[: len(names)], found.by_alias, averaged)
