"""The tables and dendrograms that show how FCMS came to its model."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.dendrogram import dendrogram
from outlive_workers.figures.marks import Axis, Figure, HeatMap, Panel, Rule, Text
from outlive_workers.learners.data import Centred
from outlive_workers.learners.findings import column_names
from outlive_workers.result import Table, column
from outlive_workers.stats.clustering import cluster, leaf_order, unit_rows
from outlive_workers.stats.cox.stepwise import Move, Selection
from outlive_workers.stats.fcms import GeneSet
from outlive_workers.stats.fdr import benjamini_hochberg
from outlive_workers.stats.screen import Screen

SIGNS = {"P": "positive", "N": "negative"}
_MOST_PRINTED_CORRELATIONS = 12
_INCHES_PER_GENE = 0.17


@dataclass(frozen=True)
class Workings:
    centred: Centred
    screen: Screen
    sets: list[GeneSet]
    clusters: dict[str, Ints]
    components: Floats  # rows x clusters
    selection: Selection
    min_cor: float

    @property
    def chosen(self) -> list[str]:
        names = list(self.clusters)
        return [names[k] for k in self.selection.groups]

    @property
    def correlations(self) -> Floats:
        unit = unit_rows(self.components.T)
        return np.clip(unit @ unit.T, -1, 1)

    def gene_names(self, genes: Ints) -> list[str]:
        return [self.centred.all_predictors.genes[j] for j in genes.tolist()]


def tables(work: Workings) -> dict[str, Table]:
    found = {"cox_model": _cox_table(work)} if len(work.selection.fit.coef) else {}
    if work.clusters:
        found |= {"components": _components(work), "stepwise": _trace(work), "correlations": _matrix(work)}
    return found | {"gene_screen": _screen_table(work)}


def figures(work: Workings) -> dict[str, Figure]:
    found = {}
    for one in work.sets:
        sign = SIGNS[one.letter]
        if one.tree is not None:
            title = f"Clustering of the {len(one.genes):,} genes with a {sign} coefficient"
            found[f"dendrogram_{sign}"] = _dendrogram(work, one, one.genes, one.tree, title, 7.0)
        if one.clusters:
            genes = np.sort(np.concatenate(list(one.clusters.values())))
            tree = cluster(work.centred.genes[:, genes].T)
            height = float(np.clip(1 + _INCHES_PER_GENE * len(genes), 4, 40))
            title = f"The kept clusters of genes with a {sign} coefficient"
            found[f"clusters_{sign}"] = _dendrogram(work, one, genes, tree, title, height)
    if len(names := list(work.clusters)) > 1:
        cells = HeatMap(
            values=work.correlations,
            scale="diverging",
            limits=(-1, 1),
            label="Correlation",
            print_values=len(names) <= _MOST_PRINTED_CORRELATIONS,
        )
        found["correlations"] = Figure(
            title="Correlations of the clusters' means",
            panels=[Panel(marks=[cells], x=Axis(categories=names), y=Axis(categories=names, reverse=True))],
            caption="Strong correlations explain a coefficient whose sign contradicts its cluster's letter.",
            size=(7, 6),
        )
    return found


def _dendrogram(work: Workings, one: GeneSet, genes: Ints, tree: Floats, title: str, height: float) -> Figure:
    groups = np.full(len(genes), -1)
    for k, members in enumerate(one.clusters.values()):
        groups[np.searchsorted(genes, members)] = k
    top = 1.05 * max(tree[-1, 2], 1 - work.min_cor, 0.01)
    axis = Axis(label="1 − correlation", limits=(-0.1 * top if one.clusters else 0, top))
    panel = dendrogram(tree, "y", labels=work.gene_names(genes), groups=groups, height=axis)
    shown = groups[leaf_order(tree)]
    names = [
        Text(x=[-0.01 * top], y=[np.flatnonzero(shown == k).mean()], texts=[name], align="right", colour=k)
        for k, name in enumerate(one.clusters)
    ]
    marks = [*panel.marks, *names, Rule(axis="x", value=1 - work.min_cor)]
    return Figure(
        title=title,
        panels=[panel.model_copy(update={"marks": marks})],
        caption="Complete linkage, cut at the dashed line. Clusters of an allowed size are coloured and "
        "named; the model may use only some of them. The names mean nothing in another fit.",
        size=(7, height),
    )


def _cox_table(work: Workings) -> Table:
    fit = work.selection.fit
    coef = np.where(fit.estimable, fit.coef, np.nan)
    return Table(
        title="The final Cox model (biased by the selection)",
        columns=[
            column("term", "Term", [*column_names(work.centred.all_predictors.coding), *work.chosen], "text"),
            column("coef", "Coefficient", coef, missing="not estimable"),
            column("hr", "Hazard ratio per unit", np.exp(np.minimum(coef, 700))),
            column("se", "Standard error (too small)", fit.se),
            column("p", "p (biased)", 2 * ndtr(-np.abs(coef / fit.se)), "p"),
        ],
        caption="The same patients chose the genes and the clusters, so these effects are too large and "
        "these p-values too small. Judge the model by its cross-validation.",
    )


def _components(work: Workings) -> Table:
    coef = dict(zip(work.chosen, work.selection.fit.coef[work.centred.clinical.shape[1] :], strict=True))
    return Table(
        title="The kept clusters",
        columns=[
            column("component", "Cluster", work.clusters, "text"),
            column("size", "Size", map(len, work.clusters.values()), "integer"),
            column("coef", "Coefficient", map(coef.get, work.clusters), missing="not in the model"),
            column("genes", "Genes", map(work.gene_names, work.clusters.values()), "list"),
        ],
        caption="A cluster enters the model as the plain mean of its genes. Each gene of a P cluster raises "
        "the hazard on its own, and each gene of an N cluster lowers it.",
    )


def _trace(work: Workings) -> Table:
    names, selection = list(work.clusters), work.selection
    # Undoing the moves gives the model that they started from.
    start = set(selection.groups)
    for move in selection.path[1:]:
        start ^= {move.group}  # type: ignore[arg-type]

    def words(move: Move) -> str:
        if move.group is None:
            return "start with " + " and ".join(names[k] for k in sorted(start))
        return f"{'add' if move.added else 'remove'} {names[move.group]}"

    rows = [(0, selection.path[0], True)]
    for step, moves in enumerate(selection.tried, 1):
        made = selection.path[step : step + 1]
        rows += [(step, move, move in made) for move in sorted(moves, key=lambda move: move.aic)]
    return Table(
        title="The stepwise search",
        columns=[
            column("step", "Step", (step for step, _, _ in rows), "integer"),
            column("move", "Move", (words(move) for _, move, _ in rows), "text"),
            column("aic", "AIC after it", (move.aic for _, move, _ in rows)),
            column("made", "Made", (made for _, _, made in rows), "boolean"),
        ],
        caption="Each step weighs every removal and addition, and makes the best if that lowers the AIC.",
    )


def _matrix(work: Workings) -> Table:
    columns = [column(name, name, row) for name, row in zip(work.clusters, work.correlations, strict=True)]
    return Table(
        title="Correlations of the clusters' means",
        columns=[column("component", "Cluster", work.clusters, "text"), *columns],
    )


def _screen_table(work: Workings) -> Table:
    screen = work.screen
    order = np.append(screen.ranking(), np.flatnonzero(np.isnan(screen.p)))
    clusters = np.full(len(order), None)
    for name, genes in work.clusters.items():
        clusters[genes] = name
    flags = np.where(screen.diverged, "no finite estimate", np.where(np.isnan(screen.p), "constant", ""))
    return Table(
        title="Every gene's own Cox model",
        columns=[
            column("gene", "Gene", work.gene_names(order), "text"),
            column("p", "p", screen.p[order], "p"),
            column("coef", "Coefficient", screen.coef[order]),
            column("abs_coef", "Absolute coefficient", np.abs(screen.coef[order])),
            column("fdr", "FDR", benjamini_hochberg(screen.p)[order], "p"),
            column("component", "Cluster", clusters[order], "text"),
            column("warning", "Warning", flags[order], "text"),
        ],
        caption="The filter uses the unadjusted p-value. A gene with a warning has none.",
    )
