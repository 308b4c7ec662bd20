"""Whether the same genes come up again: between folds, and between learners."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from outlive_workers.analyses.modelling.tables import learner_column
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.cohort import Organism
from outlive_workers.figures.marks import Axis, Figure, HeatMap, Panel
from outlive_workers.gene_links import gene_column
from outlive_workers.result import Table, column
from outlive_workers.validation.performance import Performance

STABILITY = "Stability"
# Frequencies count every fold. Only so many are listed gene by gene, and set against one another.
MOST_FOLDS_LISTED = 50
MOST_FOLDS_COMPARED = 20


def _final_genes(one: Performance) -> Ints:
    assert one.findings.final is not None
    return one.findings.final.fit.selected


def gene_sets(one: Performance, most: int) -> dict[str, Ints]:
    """Of the final fit, then of the first folds."""
    folds = zip(one.folds.splits[:most], one.findings.held_out, strict=False)
    return {"All patients": _final_genes(one), **{one.folds.label(*split): f.selected for split, f in folds}}


def selection_counts(one: Performance) -> Counter[int]:
    return Counter(gene for fold in one.findings.held_out for gene in fold.selected.tolist())


def _first_only(one: Performance, most: int) -> str:
    return f" Only the first {most} folds are shown." if len(one.findings.held_out) > most else ""


def overlap(one: Performance) -> tuple[dict[str, Table], Figure]:
    sets = {name: set(genes.tolist()) for name, genes in gene_sets(one, MOST_FOLDS_COMPARED).items()}
    shared = np.array([[len(a & b) for b in sets.values()] for a in sets.values()])
    sizes = np.diag(shared)[:, None]
    shares = shared / np.where(sizes > 0, sizes, np.nan)
    names, limit = list(sets), _first_only(one, MOST_FOLDS_COMPARED)

    def table(title: str, values: Floats, counts: bool, caption: str) -> Table:
        cells = [
            column(f"fit_{k}", name, values[:, k], "integer" if counts else "percent")
            for k, name in enumerate(names)
        ]
        columns = [column("fit", "Fit", names, "text"), *cells]
        return Table(
            title=f"{one.title}: {title}", columns=columns, caption=caption + limit, section=STABILITY
        )

    of_row = "The share of the row's genes that the column also has."
    tables = {
        "overlap": table("genes shared between fits", shared, True, "The diagonal is each fit's own count."),
        "overlap_shares": table("shares of genes in common", shares, False, of_row),
    }
    heat = HeatMap(values=shares.round(2), limits=(0, 1), label="Share", print_values=len(names) <= 11)
    panel = Panel(marks=[heat], x=Axis(categories=names), y=Axis(categories=names, reverse=True))
    title = f"{one.title}: genes in common"
    return tables, Figure(
        title=title, panels=[panel], caption=of_row + limit, section=STABILITY, size=(7, 5.8)
    )


def frequency_table(performances: Sequence[Performance], organism: Organism) -> Table:
    names, total = performances[0].study.data.gene_names, len(performances[0].findings.held_out)
    rows = []
    for one in performances:
        counts, final = selection_counts(one), dict.fromkeys(_final_genes(one).tolist())
        ranked = sorted({**final, **counts}, key=counts.__getitem__, reverse=True)
        rows += [(one.key, names[gene], counts[gene], gene in final) for gene in ranked]
    return Table(
        title="How often each gene was selected",
        columns=[
            learner_column([row[0] for row in rows]),
            gene_column([row[1] for row in rows], organism),
            column("folds", "Folds", [row[2] for row in rows], "integer"),
            column("share", "Share of folds", [row[2] / total for row in rows], "percent"),
            column("in_final", "In the final fit", [row[3] for row in rows], "boolean"),
        ],
        caption="Folds share most of their patients, so a new study would agree less than they do.",
        section=STABILITY,
    )


def fold_genes_table(performances: Sequence[Performance], organism: Organism) -> Table:
    names, folds = performances[0].study.data.gene_names, performances[0].folds
    rows = [
        (one.key, folds.label(*split), names[gene], coefficient, fold.groups.get(gene))
        for one in performances
        for split, fold in zip(folds.splits[:MOST_FOLDS_LISTED], one.findings.held_out, strict=False)
        for gene, coefficient in zip(fold.selected.tolist(), fold.coefficients.tolist(), strict=True)
    ]
    columns = [
        learner_column([row[0] for row in rows]),
        column("fold", "Fold", [row[1] for row in rows], "text"),
        gene_column([row[2] for row in rows], organism),
        column("coef", "Coefficient", [row[3] for row in rows]),
    ]
    caption = _first_only(performances[0], MOST_FOLDS_LISTED)
    if any(row[4] for row in rows):
        columns.append(column("component", "Component", [row[4] for row in rows], "text"))
        caption += " A component's name means nothing in another fold."
    return Table(title="The genes of each fold", columns=columns, caption=caption.strip(), section=STABILITY)


def _ranks_within_folds(one: Performance) -> Floats:
    """Centred mid-ranks, so that a fold of equal scores counts for nothing."""
    parts = list(one.pooled_scores) if one.folds.one_each else [fold.scores for fold in one.findings.held_out]
    ranks = [
        (np.searchsorted(s := np.sort(p), p) + np.searchsorted(s, p, "right")) / len(p) - 1 for p in parts
    ]
    return np.concatenate(ranks)


def agreement_table(performances: Sequence[Performance]) -> Table:
    pairs = list(combinations(performances, 2))
    ranks = {one.key: _ranks_within_folds(one) for one in performances}
    genes = {one.key: set(_final_genes(one).tolist()) for one in performances}
    correlations = []
    for a, b in pairs:
        lengths = np.linalg.norm(ranks[a.key]) * np.linalg.norm(ranks[b.key])
        correlations.append(ranks[a.key] @ ranks[b.key] / lengths if lengths else np.nan)
    return Table(
        title="Agreement between learners",
        columns=[
            column("a", "First", [a.key for a, _ in pairs], "text"),
            column("b", "Second", [b.key for _, b in pairs], "text"),
            column("genes_a", "Genes of the first", [len(genes[a.key]) for a, _ in pairs], "integer"),
            column("genes_b", "Genes of the second", [len(genes[b.key]) for _, b in pairs], "integer"),
            column("shared", "Shared", [len(genes[a.key] & genes[b.key]) for a, b in pairs], "integer"),
            column("correlation", "Rank correlation of scores", correlations),
        ],
        caption="Genes are those of the final fits. Scores are out of fold, and ranked within each fold.",
        section=STABILITY,
    )
