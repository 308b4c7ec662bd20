"""One learner's own part of a signature's result."""

import numpy as np

from outlive_workers.analyses.modelling.figures import held_out_groups_figure, risk_groups_figure
from outlive_workers.analyses.modelling.genes import heat_map, top_genes_table
from outlive_workers.analyses.modelling.stability import MOST_FOLDS_LISTED, gene_sets
from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.cohort import Organism
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.prediction_plots import observed_figure
from outlive_workers.gene_links import gene_link
from outlive_workers.result import Table
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.validation.engine import Findings, Study
from outlive_workers.validation.performance import Performance
from outlive_workers.validation.risk_groups import GROUP_NAMES, assign_groups, quantile_cuts

TRAINING = "Training data (optimistic)"


def learner_tables(
    study: Study, findings: Findings, performance: Performance | None, organism: Organism
) -> dict[str, Table]:
    assert findings.final is not None
    fit, title, tables = findings.final.fit, findings.contender.title, {}
    if len(fit.selected):
        section = "" if len(study.contenders) == 1 else title
        tables["top_genes"] = top_genes_table(fit, performance, study.data, organism, section)
    for name, table in fit.tables.items():
        columns = [
            c.model_copy(update={"link": gene_link(organism, c.values)}) if c.name == "gene" else c
            for c in table.columns
        ]
        tables[name] = table.model_copy(update={"columns": columns, "section": title})
    return tables


def learner_figures(
    study: Study, findings: Findings, performance: Performance | None, selection: Selection
) -> dict[str, Figure]:
    final, title, outcome = findings.final, findings.contender.title, study.data.outcome
    assert final is not None
    lead = "" if len(study.contenders) == 1 else title
    figures: dict[str, Figure | None] = {}
    if performance and isinstance(outcome, Survival):
        for groups in GROUP_NAMES:
            section = lead if groups == 2 else title
            figures[f"risk_groups_{groups}"] = held_out_groups_figure(performance, selection, groups, section)
    elif performance and isinstance(outcome, Numbers):
        heading = f"{title}: predictions, out of fold"
        figures["predictions"] = observed_figure(outcome.values, performance.scores[0], heading, lead)
    figures |= {name: f.model_copy(update={"section": title}) for name, f in final.fit.figures.items()}
    if len(final.fit.selected) and np.ptp(final.scores):
        figures["heat_map"] = heat_map(final, study.data, title)
    if isinstance(outcome, Survival):
        for groups in GROUP_NAMES:
            figures[f"training_groups_{groups}"] = risk_groups_figure(
                selection,
                assign_groups(final.scores, quantile_cuts(final.scores, groups)),
                groups,
                f"{title}: {groups} risk groups in the training data (optimistic)",
                "These patients chose the model, so their curves part even if it predicts nothing.",
                TRAINING,
            )
    genes, organism = set(study.data.gene_names), selection.source.organism
    return {name: _with_links(figure, genes, organism) for name, figure in figures.items() if figure}


def _with_links(figure: Figure, genes: set[str], organism: Organism) -> Figure:
    """Wherever the rows of a panel are genes, their names lead to their public pages."""
    panels = [
        panel.model_copy(update={"y": panel.y.model_copy(update={"link": gene_link(organism, names)})})
        if (names := panel.y.categories) and genes.issuperset(names)
        else panel
        for panel in figure.panels
    ]
    return figure.model_copy(update={"panels": panels})


def learner_gene_lists(
    study: Study, findings: Findings, performance: Performance | None
) -> dict[str, list[str]]:
    assert findings.final is not None
    sets = (
        gene_sets(performance, MOST_FOLDS_LISTED)
        if performance
        else {"All patients": findings.final.fit.selected}
    )
    return {
        f"{findings.contender.title}: {name.lower()}": list(
            dict.fromkeys(study.data.gene_names[j] for j in genes)
        )
        for name, genes in sets.items()
        if len(genes)
    }
