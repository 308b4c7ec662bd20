"""The genes and terms of the final fits."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.modelling.stability import selection_counts
from outlive_workers.analyses.modelling.tables import learner_column
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.cohort import Organism
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.risk_heat_map import MOST_ROWS, risk_heat_map
from outlive_workers.gene_links import gene_column
from outlive_workers.learners.base import Fit
from outlive_workers.learners.data import Dataset
from outlive_workers.result import Table, column
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.final import Final, selected_columns
from outlive_workers.validation.matching import standardised
from outlive_workers.validation.performance import Performance

GENES = "Genes"
TOP_GENES = 10


def _ranked_genes(fit: Fit) -> tuple[Ints, Floats, Floats, Floats]:
    """The listed genes, then any others with a weight: positions, coefficients, those per sd, importance."""
    predictors, coefficients = fit.model.predictors, fit.model.coefficients()
    count, listed = len(predictors.genes), selected_columns(fit)
    weights = np.full(count, np.nan) if coefficients is None else coefficients[:count]
    per_sd, importance = weights * predictors.gene_sds, np.full(count, np.nan)
    if fit.importance is not None:
        importance[listed[listed >= 0]] = fit.importance[listed >= 0]
    listed = listed[listed >= 0]
    others = np.setdiff1d(np.flatnonzero(weights != 0), listed)
    order = np.append(listed, others[np.argsort(-np.abs(per_sd[others]), kind="stable")])
    return predictors.positions[order], weights[order], per_sd[order], importance[order]


def genes_table(fits: Sequence[tuple[str, Fit]], names: Sequence[str], organism: Organism) -> Table:
    ranked = [_ranked_genes(fit) for _, fit in fits]
    positions, coefficients, per_sd, importance = (np.concatenate(part) for part in zip(*ranked, strict=True))
    sizes = [len(genes[0]) for genes in ranked]
    weighted = bool(np.isfinite(coefficients).any())
    empty = {"for_programs": not weighted}
    columns = [
        learner_column([key for (key, _), size in zip(fits, sizes, strict=True) for _ in range(size)]),
        column("rank", "Rank", np.concatenate([np.arange(size) + 1 for size in sizes]), "integer"),
        gene_column([names[j] for j in positions.tolist()], organism),
        column("coef", "Coefficient", coefficients).model_copy(update=empty),
        column("coef_per_sd", "Coefficient per sd", per_sd).model_copy(update=empty),
    ]
    caption = "Fitted to all the patients."
    if weighted:
        caption += " Coefficients are on the scale of the data, and a positive one raises the score."
    if np.isfinite(importance).any():
        columns.append(column("importance", "Importance", importance))
    if np.isnan(coefficients).any():
        caption += " A model that is not a weighted sum has no coefficients."
    return Table(title="Genes of the final models", columns=columns, caption=caption, section=GENES)


def top_genes_table(
    fit: Fit, performance: Performance | None, data: Dataset, organism: Organism, section: str
) -> Table:
    names, quantity = data.gene_names, "risk" if isinstance(data.outcome, Survival) else "score"
    positions, _, per_sd, importance = (part[:TOP_GENES] for part in _ranked_genes(fit))
    columns = [gene_column([names[j] for j in positions.tolist()], organism)]
    if np.isfinite(per_sd).any():
        columns.append(column("coef_per_sd", "Coefficient per sd", per_sd))
        effects = np.where(per_sd > 0, f"higher {quantity}", f"lower {quantity}")
        columns.append(column("direction", "Higher expression", effects, "text"))
    elif np.isfinite(importance).any():
        columns.append(column("importance", "Importance", importance))
    if performance:
        counts, total = selection_counts(performance), len(performance.findings.held_out)
        shares = [counts[j] / total for j in positions.tolist()]
        columns.append(column("share", "Listed in folds", shares, "percent"))
    caption = f'Of the model fitted to all the patients. The section "{GENES}" has them all.'
    return Table(title="Leading genes", columns=columns, caption=caption, section=section)


def terms_table(fits: Sequence[tuple[str, Fit]]) -> Table | None:
    rows = [
        (key, *label, weight)
        for key, fit in fits
        if (weights := fit.model.coefficients()) is not None
        for label, weight in zip(
            fit.model.predictors.coding.labels(), weights[len(fit.model.predictors.genes) :], strict=True
        )
    ]
    if not rows:
        return None
    return Table(
        title="Clinical terms of the final models",
        columns=[
            learner_column([row[0] for row in rows]),
            column("term", "Term", [row[1] for row in rows], "text"),
            column("level", "Level", [row[2] for row in rows], "text"),
            column("coef", "Coefficient", [row[3] for row in rows]),
        ],
        caption="A level is set against the first level of its term.",
        section=GENES,
    )


def heat_map(final: Final, data: Dataset, title: str) -> Figure:
    genes = final.fit.selected[:MOST_ROWS]
    z = np.nan_to_num(standardised(data.genes[:, genes]))
    names = [data.gene_names[j] for j in genes.tolist()]
    return risk_heat_map(z, names, final.scores, f"{title}: the leading genes, by score", title)
