"""The figure and the tables that show how threshold gradient descent was tuned."""

from collections.abc import Mapping

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.marks import Axis, Figure
from outlive_workers.learners.penalised import (
    CVPL_CAPTION,
    CVPL_LABEL,
    Problem,
    loss_figure,
)
from outlive_workers.result import Table, column


def steps_figure(curves: Mapping[float, Floats], steps: int, step_size: float) -> Figure:
    # The thresholds' best steps lie orders of magnitude apart, and a log axis has no step 0.
    log = len(curves) > 1 and steps > 0
    lines = {
        f"Threshold {tau:g}": (
            step_size * np.arange(log, len(curve), dtype=np.float64),
            curve[int(log) :],
        )
        for tau, curve in curves.items()
    }
    axis = Axis(label="Steps × step size", log=log)
    setting = "the threshold and the steps" if len(curves) > 1 else "the number of steps"
    return loss_figure(setting, axis, lines, step_size * steps)


def search_tables(
    problem: Problem,
    curves: Mapping[float, Floats],
    steps: Mapping[float, int],
    weights: Mapping[float, Floats],
) -> dict[str, Table]:
    genes = {tau: problem.ranking(weights[tau]).tolist() for tau in curves}
    pairs = [(tau, gene) for tau in sorted(curves, reverse=True) for gene in genes[tau]]
    summary = [
        column("threshold", "Threshold", curves),
        column("steps", "Steps", steps.values(), "integer"),
        column("cvpl", CVPL_LABEL, [curve[steps[tau]] for tau, curve in curves.items()]),
        column("genes", "Genes", map(len, genes.values()), "integer"),
    ]
    details = [
        column("threshold", "Threshold", [tau for tau, _ in pairs]),
        column("gene", "Gene", [problem.data.gene_names[gene] for _, gene in pairs], "text"),
        column("coef", "Coefficient", [weights[tau][gene] for tau, gene in pairs]),
    ]
    return {
        "thresholds": Table(title="The thresholds compared", columns=summary, caption=CVPL_CAPTION),
        "threshold_genes": Table(
            title="Genes at each threshold",
            columns=details,
            caption="Coefficients are on the scale of the data.",
        ),
    }
