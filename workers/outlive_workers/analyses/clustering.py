"""Hierarchical clustering of genes and of samples, with a heat map."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import CohortParams
from outlive_workers.analyses.patterns.arrays import (
    SCALES,
    Arrays,
    Colours,
    Gaps,
    Scale,
    load_arrays,
    select_samples,
)
from outlive_workers.analyses.patterns.phenotype import SearchedPhenotype
from outlive_workers.arrays import Floats, Ints
from outlive_workers.errors import InputError
from outlive_workers.figures.expression_maps import Group, clustered_map
from outlive_workers.learners.pattern_settings import Filters
from outlive_workers.options import ADVANCED, GeneName
from outlive_workers.patterns.normalise import varies
from outlive_workers.result import Highlight, Note, Result, Table, TableColumn, column, info, warning
from outlive_workers.stats.clustering import Distance, Linkage, cluster, leaf_order
from outlive_workers.wording import counted, listed

# Every pair's distance is held in memory.
MOST_CLUSTERED = 12_000
EISEN = (
    "Eisen MB, Spellman PT, Brown PO, Botstein D (1998). Cluster analysis and display of genome-wide "
    "expression patterns. PNAS 95:14863–14868."
)
_DISTANCES = {"correlation": "1 − Pearson correlation", "euclidean": "Euclidean"}


class _Subjects(CohortParams):
    genes: list[GeneName] = Field(
        [], max_length=100_000, title="Genes", description="Leave it empty to cluster all the genes."
    )
    most_genes: int = Field(
        2_000,
        ge=1,
        le=MOST_CLUSTERED,
        title="Most genes",
        description="Of more, those that vary most.",
        json_schema_extra=ADVANCED,
    )
    phenotype: SearchedPhenotype | None = Field(
        None, title="Mark two groups", description="They are shown beside the samples, and never steer them."
    )
    scale: Scale = Field("z_score", title="Normalisation", json_schema_extra={"x-labels": {**SCALES}})
    distance: Distance = Field(
        "correlation", title="Distance", json_schema_extra={"x-labels": {**_DISTANCES}}
    )
    linkage: Linkage = Field("average", title="Linkage", json_schema_extra=ADVANCED)
    clusters: int = Field(
        2,
        ge=2,
        le=100,
        title="Clusters to list",
        description="The tables cut each tree into this many.",
        json_schema_extra=ADVANCED,
    )


class Params(Gaps, Filters, Colours, _Subjects):
    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scale == "normalised" and self.phenotype is None:
            raise ValueError("control normalisation needs two groups")
        if self.linkage == "ward" and self.distance != "euclidean":
            raise ValueError("Ward's linkage needs the Euclidean distance")
        return self


def run(params: Params, context: Context) -> Result:
    selection = select_samples(context.cohort(params.cohort), params, params.phenotype)
    if not 2 <= len(selection) <= MOST_CLUSTERED:
        raise InputError(
            f"Clustering takes 2 to {MOST_CLUSTERED:,} samples, and there are {len(selection):,}."
        )
    arrays = load_arrays(selection, params, params.impute)
    genes, notes = _choose_genes(arrays, params)
    values = arrays.on_scale(params.scale, genes)
    of_genes, of_samples = context.map(_tree, (values, params), [True, False], "Clustering", (0.05, 0.9))
    gene_order, order = leaf_order(of_genes), leaf_order(of_samples)
    gene_clusters, clusters = (_clusters(tree, params.clusters) for tree in (of_genes, of_samples))

    ids, names = selection.ids, [arrays.names[j] for j in genes.tolist()]
    sample_columns = [column("sample", "Sample", [ids[row] for row in order], "text")]
    tables, groups = {}, arrays.groups() if params.phenotype else []
    if groups:
        classes = np.take(arrays.classes.worded, arrays.classes.target[order])
        sample_columns.append(column("class", "Class", classes, "text"))
        tables["clusters"] = _groups_table(groups, order, clusters)
    tables |= _tree_tables("sample", sample_columns, clusters, of_samples)
    tables |= _tree_tables("gene", arrays.gene_columns(genes[gene_order]), gene_clusters, of_genes)
    how = (
        f"The linkage was {params.linkage}, the distance {_DISTANCES[params.distance]}, and the scale "
        f"{SCALES[params.scale].lower()}."
    )
    shading = arrays.shading(params.scale, params.colours, values)
    return Result(
        headline=(
            f"Clustered on {counted(len(genes), 'gene')}, the {len(ids):,} samples part into groups of "
            f"{listed([f'{size:,}' for size in np.bincount(clusters)[1:]], 10)}."
        ),
        highlights=[
            Highlight(label="Samples", value=f"{len(ids):,}"),
            Highlight(
                label="Genes", value=f"{len(genes):,}", detail=f"of {len(selection.source.matrix().genes):,}"
            ),
        ],
        summary={**selection.summary(), "n_genes": len(genes)},
        figures={"heat_map": clustered_map(values, names, ids, (of_genes, of_samples), groups, shading, how)},
        tables=tables,
        notes=[*arrays.notes, *notes],
        gene_lists={
            f"Cluster {k}": arrays.gene_list(genes[gene_order][gene_clusters == k])
            for k in np.unique(gene_clusters)
        },
        gene_universes={"": arrays.gene_list(genes)},
        methods=(
            f"{selection.methods}{params.preparation_methods()}{counted(len(genes), 'gene')} and "
            f"{counted(len(ids), 'sample')} were clustered hierarchically. {how}"
        ),
        references=[EISEN],
    )


def _choose_genes(arrays: Arrays, params: Params) -> tuple[Ints, list[Note]]:
    genes, notes = np.arange(len(arrays.names)), []
    if params.genes:
        found = arrays.find(params.genes)
        genes = np.unique(found[found >= 0])
        if absent := [name for name, place in zip(params.genes, found, strict=True) if place < 0]:
            text = f"Not in the cohort, or dropped before clustering: {listed(absent)}."
            if not len(genes):
                raise InputError(text)
            notes.append(warning(text))
        if params.phenotype:
            notes.append(info("Genes that were chosen for parting these groups will part them here too."))
    if params.scale == "normalised":
        usable = varies(arrays.values[~arrays.classes.target])[genes]
        if not usable.any():
            raise InputError("Every gene is equal in all the controls. Choose another normalisation.")
        if flat := int((~usable).sum()):
            notes.append(
                info(f"{counted(flat, 'gene')} could not be normalised, being equal in all controls.")
            )
        genes = genes[usable]
    if len(genes) > params.most_genes:
        notes.append(
            info(f"The {params.most_genes:,} genes that vary most, of {len(genes):,}, were clustered.")
        )
        spreads = arrays.values.std(axis=0)[genes]
        genes = np.sort(genes[np.argsort(-spreads, kind="stable")[: params.most_genes]])
    return genes, notes


def _tree(work: tuple[Floats, Params], of_genes: bool) -> Floats:
    values, params = work
    return cluster(np.ascontiguousarray(values.T) if of_genes else values, params.distance, params.linkage)


def _clusters(tree: Floats, count: int) -> Ints:
    """Along the leaves, the number from 1 of each one's cluster when the last merges are undone."""
    n = len(tree) + 1
    sizes, nodes = np.append(np.ones(n), tree[:, 3]).astype(np.int64), [2 * n - 2]
    for node in range(2 * n - 2, n - 1, -1)[: count - 1]:
        at = nodes.index(node)
        nodes[at : at + 1] = tree[node - n, :2].astype(np.int64).tolist()
    return np.repeat(np.arange(len(nodes)) + 1, sizes[nodes])


def _groups_table(groups: list[Group], order: Ints, clusters: Ints) -> Table:
    columns = [column("cluster", "Cluster", np.unique(clusters), "integer")]
    for k, group in enumerate(groups, 1):
        counts = np.bincount(clusters, np.isin(order, group.rows))[1:].astype(np.int64)
        columns.append(column(f"group_{k}", group.name, counts, "integer"))
    return Table(title="The groups in each cluster of samples", columns=columns)


def _tree_tables(noun: str, leaves: list[TableColumn], clusters: Ints, tree: Floats) -> dict[str, Table]:
    section, n = f"{noun.title()}s", len(tree) + 1
    # As R's hclust numbers them: a leaf is negative, and an earlier merge positive.
    sides = np.append(-1 - np.argsort(leaf_order(tree)), 1 + np.arange(n - 1))[tree[:, :2].astype(np.int64)]
    return {
        f"{noun}s": Table(
            title=f"{section}, in the order of the heat map",
            columns=[
                column("position", "Position", 1 + np.arange(n), "integer"),
                column("cluster", "Cluster", clusters, "integer"),
                *leaves,
            ],
            section=section,
        ),
        f"{noun}_tree": Table(
            title=f"The tree of the {noun}s",
            columns=[
                column("merge", "Merge", 1 + np.arange(n - 1), "integer"),
                column("left", "Left", sides[:, 0], "integer"),
                column("right", "Right", sides[:, 1], "integer"),
                column("height", "Distance", tree[:, 2]),
                column("size", section, tree[:, 3].astype(np.int64), "integer"),
            ],
            caption=f"A negative number is the {noun} at that position, and a positive one an earlier merge.",
            section=section,
        ),
    }


CLUSTERING = Analysis(
    name="clustering",
    title="Hierarchical clustering",
    description="Order genes and samples by their likeness, as a heat map with dendrograms.",
    question="What sets two groups of samples apart?",
    params=Params,
    run=run,
    method="patterns",
    quick=True,
    rank=30,
)
