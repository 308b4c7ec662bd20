"""Steps that choose, name and merge the genes of the matrix."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from outlive_workers.arrays import Floats
from outlive_workers.cohort.cohort import Cohort, Expression
from outlive_workers.cohort.steps.base import BaseStep, MatrixStep
from outlive_workers.cohort.steps.scales import is_logged, refuse_negative_counts
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, GeneName
from outlive_workers.result import Note, info, warning
from outlive_workers.wording import counted, listed

MOST_GENES = 1_000_000
PROBE = "probe"


def _take_genes(matrix: Expression, positions: Sequence[int]) -> Expression:
    return Expression(
        genes=tuple(matrix.genes[j] for j in positions),
        values=matrix.values.take(positions, axis=1),
        annotations={
            label: tuple(texts[j] for j in positions) for label, texts in matrix.annotations.items()
        },
        present=None if matrix.present is None else matrix.present.take(positions, axis=1),
    )


def _kept(before: Cohort, after: Cohort) -> str:
    return f"{len(after.matrix().genes):,} of {counted(len(before.matrix().genes), 'gene')}"


class KeepGenes(BaseStep):
    """Keep only the genes that you name."""

    model_config = ConfigDict(title="Keep named genes")

    step: Literal["keep_genes"] = "keep_genes"
    genes: list[GeneName] = Field(min_length=1, max_length=MOST_GENES, title="Genes")

    def apply(self, cohort: Cohort) -> Cohort:
        matrix, wanted = cohort.matrix(), set(self.genes)
        positions = [j for j, gene in enumerate(matrix.genes) if gene in wanted]
        if not positions:
            raise InputError(
                f"None of {listed(self.genes)} is in the matrix, whose genes are {listed(matrix.genes, 3)}."
            )
        return replace(cohort, expression=_take_genes(matrix, positions))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        notes = [info(f"{_kept(before, after)} were kept by name.")]
        if absent := sorted(set(self.genes) - set(after.matrix().genes)):
            notes.append(
                warning(f"The matrix lacks {len(absent):,} of the named genes: {listed(absent, 10)}.")
            )
        return notes


class FilterCounts(BaseStep):
    """Drop the genes that have too few reads to measure."""

    model_config = ConfigDict(title="Filter low counts")

    step: Literal["filter_counts"] = "filter_counts"
    min_count: float = Field(10, gt=0, title="Reads needed")
    min_share: float = Field(0.1, gt=0, le=1, title="In this share of the samples")

    def apply(self, cohort: Cohort) -> Cohort:
        matrix = cohort.matrix()
        if is_logged(cohort):
            raise InputError("The matrix no longer holds counts. Filter low counts before taking logarithms.")
        refuse_negative_counts(cohort)
        samples = np.count_nonzero(~matrix.without_array())
        enough = (matrix.values >= self.min_count).sum(axis=0) >= self.min_share * samples - 1e-9
        if not enough.any():
            raise InputError(f"No gene has {self._rule()}. Lower the limits.")
        return replace(cohort, expression=_take_genes(matrix, np.flatnonzero(enough).tolist()))

    def _rule(self) -> str:
        return f"at least {self.min_count:g} reads in at least {100 * self.min_share:.3g}% of the samples"

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        return [info(f"{_kept(before, after)} had {self._rule()}, and were kept.")]


def symbols_in(text: str) -> set[str]:
    """The genes that an annotation names. Affymetrix writes "accession // symbol // ..." for each."""
    entries = [entry.split(" // ") for entry in text.split("///")]
    names = {name.strip() for entry in entries for name in entry[min(len(entry) - 1, 1)].split(",")}
    return names - {"", "---", "NA"}


class MapProbes(MatrixStep):
    """Name each row of the matrix by its gene. Probes with no gene, or with several, keep their own names."""

    model_config = ConfigDict(title="Map probes to genes")

    step: Literal["map_probes"] = "map_probes"
    annotation: str | None = Field(
        None,
        title="Annotation that holds the genes",
        description="One of the matrix's text columns, such as Description. By default its only one.",
    )
    pairs: list[str] = Field(
        [],
        max_length=MOST_GENES,
        title="Or a list",
        description="One entry per probe: the probe, then a tab, comma or space, then its gene.",
        json_schema_extra=ADVANCED | {"x-multiline": True},
    )
    mapping: SkipJsonSchema[dict[str, str]] = {}

    def _given(self, matrix: Expression) -> list[tuple[str, str]]:
        if self.pairs:
            split = [re.split(r"[\s,]+", pair.strip(), maxsplit=1) for pair in self.pairs]
            return [(parts[0], parts[1]) for parts in split if len(parts) == 2]
        labels = [label for label in matrix.annotations if self.annotation in (None, label)]
        if len(labels) != 1:
            known = listed(list(matrix.annotations)) or "none"
            raise InputError(
                f"Name the annotation that holds the genes (the matrix has {known}), or list the pairs."
            )
        return list(zip(matrix.genes, matrix.annotations[labels[0]], strict=True))

    def resolve(self, cohort: Cohort) -> Self:
        matrix = cohort.matrix()
        genes_of: dict[str, set[str]] = {}
        for probe, text in self._given(matrix):
            genes_of.setdefault(probe, set()).update(symbols_in(text))
        mapping = {}
        for probe in matrix.genes:
            if len(genes := genes_of.get(probe, set())) == 1:
                (mapping[probe],) = genes
        if not mapping:
            raise InputError(f"No row of the matrix ({listed(matrix.genes, 3)}) maps to a single gene.")
        return self.model_copy(update={"mapping": mapping, "pairs": []})

    def apply(self, cohort: Cohort) -> Cohort:
        matrix = cohort.matrix()
        genes = tuple(self.mapping.get(probe, probe) for probe in matrix.genes)
        annotations = {PROBE: matrix.genes, **matrix.annotations}
        return replace(cohort, expression=replace(matrix, genes=genes, annotations=annotations))

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        probes = before.matrix().genes
        mapped = sum(probe in self.mapping for probe in probes)
        genes = counted(len(set(self.mapping.values())), "gene")
        rest = "; the others kept their names" if mapped < len(probes) else ""
        return [info(f"{mapped:,} of {counted(len(probes), 'probe')} were mapped to {genes}{rest}.")]


_COLLAPSES = {
    "highest_mean": "The row with the highest mean",
    "highest_variance": "The row with the highest variance",
    "mean": "The mean of the rows",
    "sum": "The sum of the rows",
}


def _copies(matrix: Expression) -> dict[str, list[int]]:
    copies: dict[str, list[int]] = {}
    for position, gene in enumerate(matrix.genes):
        copies.setdefault(gene, []).append(position)
    return copies


def _row_names(matrix: Expression, positions: list[int]) -> list[str]:
    """What tells the rows of one gene apart: their probes, or else their order."""
    probes = next((texts for label, texts in matrix.annotations.items() if label.casefold() == PROBE), None)
    if probes and len({probes[j] for j in positions}) == len(positions):
        return [probes[j] for j in positions]
    return [f"row {k + 1} of {len(positions)}" for k in range(len(positions))]


def _mean(block: Floats, axis: int) -> Floats:
    """Of the known values; NaN where there are none."""
    with np.errstate(invalid="ignore"):
        mean: Floats = np.nansum(block, axis) / (~np.isnan(block)).sum(axis)
    return mean


class CollapseGenes(MatrixStep):
    """Leave one row for each gene that has several."""

    model_config = ConfigDict(title="Collapse repeated genes")

    step: Literal["collapse_genes"] = "collapse_genes"
    method: Literal["highest_mean", "highest_variance", "mean", "sum"] = Field(
        "highest_mean", title="Keep", json_schema_extra={"x-labels": {**_COLLAPSES}}
    )
    chosen: SkipJsonSchema[dict[str, str]] = {}

    def resolve(self, cohort: Cohort) -> Self:
        matrix, chosen = cohort.matrix(), {}
        for gene, positions in _copies(matrix).items():
            if len(positions) > 1 and self.method.startswith("highest"):
                block = matrix.values[:, positions]
                if self.method == "highest_variance":
                    block = (block - _mean(block, 0)) ** 2
                best = np.nan_to_num(_mean(block, 0), nan=-np.inf).argmax()
                chosen[gene] = _row_names(matrix, positions)[best]
        return self.model_copy(update={"chosen": chosen})

    def _position(self, matrix: Expression, gene: str, positions: list[int]) -> int | None:
        """The row to keep; None if new patients lack the one that was chosen."""
        if len(positions) == 1 or not self.method.startswith("highest"):
            return positions[0]
        return dict(zip(_row_names(matrix, positions), positions, strict=True)).get(self.chosen.get(gene, ""))

    def apply(self, cohort: Cohort) -> Cohort:
        matrix = cohort.matrix()
        copies = _copies(matrix)
        picks = [self._position(matrix, gene, positions) for gene, positions in copies.items()]
        collapsed = _take_genes(matrix, [pick for pick in picks if pick is not None])
        for j, gene in enumerate(collapsed.genes):
            if len(positions := copies[gene]) > 1 and self.method in ("mean", "sum"):
                block = matrix.values[:, positions]
                collapsed.values[:, j] = _mean(block, 1) if self.method == "mean" else block.sum(axis=1)
                if collapsed.present is not None and matrix.present is not None:
                    collapsed.present[:, j] = matrix.present[:, positions].any(axis=1)
        return replace(cohort, expression=collapsed)

    def report(self, before: Cohort, after: Cohort) -> list[Note]:
        repeated = sum(len(positions) > 1 for positions in _copies(before.matrix()).values())
        return [
            info(
                f"For {counted(repeated, 'gene')} with several rows, {_COLLAPSES[self.method].lower()} was "
                f"kept, which left {counted(len(after.matrix().genes), 'gene')}."
            )
        ]
