"""The tables and the figure that show which predictors a forest relies on."""

from dataclasses import replace

import numpy as np

from outlive_workers.arrays import Ints
from outlive_workers.figures.marks import Axis, Bars, Figure, Panel
from outlive_workers.learners.base import Fit
from outlive_workers.learners.data import Predictors
from outlive_workers.learners.findings import column_names
from outlive_workers.result import Table, column
from outlive_workers.stats.inference_trees import LEAF, Trees
from outlive_workers.stats.screen import Screen

_MOST_BARS = 25
_IMPORTANCE = (
    "Importance is how much shuffling a predictor raises each tree's squared error in the log-rank scores of "
    "the patients whom it did not draw, as a share of their variance. The screen saw those patients, so it "
    "ranks the predictors but does not show that they predict."
)


def explained(fit: Fit, trees: Trees, predictors: Predictors, screen: Screen) -> Fit:
    genes, width = predictors.positions, len(trees.importance)
    terms = column_names(predictors.coding)
    names = np.array([*predictors.genes, *terms], dtype=object)
    split_on = trees.columns[trees.columns != LEAF]
    splits = np.bincount(split_on, minlength=width)
    mean_z = np.bincount(split_on, trees.z, width) / np.where(splits > 0, splits, np.nan)
    ranked = np.argsort(-trees.importance, kind="stable")

    def table(title: str, name: str, rows: Ints) -> Table:
        columns = [
            column(name, name.capitalize(), names[rows], "text"),
            column("importance", "Importance", trees.importance[rows]),
            column("splits", "Splits", splits[rows], "integer"),
            column("z", "Mean statistic of its splits", mean_z[rows], missing="never split on"),
        ]
        if name == "gene":
            coef = screen.coef[genes[rows]]
            columns += [
                column("coef", "Cox coefficient alone", coef),
                column("abs_coef", "Absolute coefficient", np.abs(coef)),
                column("p", "p alone", screen.p[genes[rows]], "p"),
            ]
        return Table(title=title, columns=columns, caption=_IMPORTANCE)

    tables = {"screened_genes": table("The screened genes", "gene", ranked[ranked < len(genes)])}
    if terms:
        tables["term_importance"] = table("The clinical terms", "term", ranked[ranked >= len(genes)])
    top = ranked[:_MOST_BARS]
    panel = Panel(
        marks=[
            Bars(centres=np.arange(len(top), dtype=float), heights=trees.importance[top], horizontal=True)
        ],
        x=Axis(label="Permutation importance"),
        y=Axis(categories=names[top].tolist(), reverse=True),
    )
    figure = Figure(title="The most important predictors", panels=[panel], caption=_IMPORTANCE, size=(7, 6))
    return replace(fit, tables=tables, figures={"importance": figure})
