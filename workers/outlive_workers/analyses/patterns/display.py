"""The figure and the table of any set of patterns, for a search's result and for its views."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.patterns.arrays import Arrays, Scale
from outlive_workers.figures.expression_maps import Scheme, eisen_plot
from outlive_workers.figures.marks import Figure
from outlive_workers.patterns.discovery import super_pattern
from outlive_workers.patterns.genes import fisher_scores
from outlive_workers.patterns.search import Pattern
from outlive_workers.result import Table, column
from outlive_workers.wording import counted


def size_text(pattern: Pattern) -> str:
    return f"{counted(len(pattern.genes), 'gene')} in {counted(len(pattern.samples), 'sample')}"


def pattern_figure(arrays: Arrays, pattern: Pattern, title: str, scale: Scale, scheme: Scheme) -> Figure:
    """The genes run from the highest in the pattern's samples to the lowest, whatever the scale."""
    level = arrays.on_scale("z_score", pattern.genes)[pattern.samples].mean(axis=0)
    genes = pattern.genes[np.argsort(-level, kind="stable")]
    values = arrays.on_scale(scale, genes)
    return eisen_plot(
        f"{title}: {size_text(pattern)}",
        values,
        [arrays.names[j] for j in genes.tolist()],
        arrays.selection.ids,
        arrays.groups(pattern.samples),
        arrays.shading(scale, scheme, values),
        "From the left: the targets in the pattern, any other targets, and the controls.",
    )


def genes_table(arrays: Arrays, patterns: Sequence[Pattern], title: str, section: str = "") -> Table:
    """The genes that occur in most patterns come first."""
    genes = super_pattern(patterns).genes
    counts = np.bincount(np.concatenate([pattern.genes for pattern in patterns]))[genes]
    genes, counts = genes[np.argsort(-counts, kind="stable")], np.sort(counts)[::-1]
    values, classes = arrays.values[:, genes], arrays.classes
    higher = values[classes.target].mean(axis=0) > values[~classes.target].mean(axis=0)
    name, *described = arrays.gene_columns(genes)
    columns = [
        name,
        column("patterns", "Patterns", counts, "integer"),
        column("fisher_score", "Fisher score", fisher_scores(values, classes.target), missing="infinite"),
        column("direction", f"In {classes.worded[1]}", np.where(higher, "higher", "lower"), "text"),
        *described,
    ]
    return Table(title=title, columns=columns, section=section)
