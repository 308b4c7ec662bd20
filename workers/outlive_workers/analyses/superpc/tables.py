"""The tables of the analysis of supervised principal components."""

import numpy as np

from outlive_workers.analyses.superpc.outcome_models import OutcomeModel, group_labels, score_title
from outlive_workers.analyses.superpc.workflow import OnTest, Workflow
from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.superpc_curves import genes_passing, statistic_label
from outlive_workers.gene_links import gene_column
from outlive_workers.result import Table, TableColumn, column
from outlive_workers.stats.outcomes import Numbers, Survival
from outlive_workers.stats.superpc.outcome_fit import wald_p
from outlive_workers.stats.superpc.reduced import correlations, importance
from outlive_workers.stats.superpc.threshold import Curve
from outlive_workers.wording import counted

PREDICTIONS, THRESHOLD, REDUCED, GENES = "Predictions", "Threshold", "Reduced predictor", "Genes"
SPENT = "Choosing a value from this would spend the test set, so none was chosen from it."
_ON_FIRST_PAGE = ("score", "score_groups", "components", "reduced", "competing", "whole", "added")


def make_tables(flow: Workflow, models: dict[str, OutcomeModel]) -> dict[str, Table]:
    validated, reduction = flow.validated, flow.reduction
    return {
        "tests": _tests([models[key] for key in _ON_FIRST_PAGE if key in models]),
        "coefficients": _coefficients(flow, [model for model in models.values() if model.terms]),
        "scores": _scores(flow),
        "threshold_curve": Table(
            title="Cross-validation of the threshold",
            columns=[
                column("threshold", "Threshold", validated.settings),
                column("genes", "Genes", genes_passing(flow.split.scores, validated.settings), "integer"),
                *_validated_columns(validated),
                column("prevalidated", "Pre-validated", flow.prevalidated.statistic[0]),
            ],
            caption="A cell is empty where too few genes passed in every fold.",
            section=THRESHOLD,
        ),
        "test_curve": Table(
            title="Every threshold on the test set",
            columns=_test_columns("threshold", flow.on_test),
            caption=SPENT,
            section=THRESHOLD,
        ),
        "shrinkage_curve": Table(
            title="Cross-validation of the shrinkage",
            columns=_test_columns("shrinkage", reduction.on_test)[:2]
            + _validated_columns(reduction.validated),
            caption="A cell is empty where no gene was left in any fold.",
            section=REDUCED,
        ),
        "reduced_test_curve": Table(
            title="Every shrinkage on the test set",
            columns=_test_columns("shrinkage", reduction.on_test),
            caption=SPENT,
            section=REDUCED,
        ),
        **_gene_tables(flow),
    }


def _tests(models: list[OutcomeModel]) -> Table:
    tests = [model.test for model in models]
    return Table(
        title="Fit to the outcome of the test patients",
        columns=[
            column("model", "Predictor", (model.title for model in models), "text"),
            column("statistic", statistic_label(tests[0].residual_df), (test.statistic for test in tests)),
            column("df", "df", (test.df for test in tests), "integer"),
            column("p", "p", (test.p for test in tests), "p", missing="not testable"),
        ],
        caption="The combined score weights the components as the training patients did. A test does not see "
        f"which way a predictor points: read it with the coefficients under {PREDICTIONS}.",
    )


def _coefficients(flow: Workflow, models: list[OutcomeModel]) -> Table:
    se = np.concatenate([model.fit.se for model in models])
    coef = np.where(np.isnan(se), np.nan, np.concatenate([model.fit.coef for model in models]))
    columns = [
        column("model", "Model", (model.title for model in models for _ in model.terms), "text"),
        column("term", "Term", (term for model in models for term in model.terms), "text"),
        column("coef", "Coefficient", coef, missing="not estimable"),
        column("se", "Standard error", se),
        column("p", "p", np.concatenate([wald_p(model.fit) for model in models]), "p"),
    ]
    if isinstance(flow.outcome, Survival):
        columns.insert(3, column("hr", "Hazard ratio", np.exp(np.minimum(coef, 700))))
    return Table(
        title="Coefficients on the test patients",
        columns=columns,
        caption="Every score and component rose with the outcome or its risk in training, so a negative "
        "coefficient means that it points the wrong way here.",
        section=PREDICTIONS,
    )


def _scores(flow: Workflow) -> Table:
    labels, columns = (
        np.array(group_labels(flow)),
        [column("sample", "Sample", flow.patients.test_ids, "text")],
    )
    if isinstance(flow.outcome, Numbers):
        columns += [
            column("observed", "Observed", flow.outcome.values),
            column("predicted", "Predicted", flow.predicted),
        ]
    for name, (_, scores) in flow.scores.items():
        columns += [
            column(name, score_title(name), scores),
            column(f"{name}_group", f"{score_title(name)}: group", labels[flow.groups[name]], "text"),
        ]
    return Table(
        title="The test patients' scores",
        columns=columns,
        caption="Groups are cut at quantiles of the training scores.",
        section=PREDICTIONS,
    )


def _validated_columns(curve: Curve) -> list[TableColumn]:
    columns = [
        column("genes_in_folds", "Mean genes in the folds", curve.genes),
        column("folds", "Folds with a value", curve.sets, "integer"),
    ]
    for k, values in enumerate(zip(curve.statistic, curve.lower, curve.upper, strict=True), 1):
        for name, rest, row in zip(
            ("statistic", "lower", "upper"), ("", ": lower", ": upper"), values, strict=True
        ):
            columns.append(column(f"{name}_{k}", counted(k, "component") + rest, row))
    return columns


def _test_columns(setting: str, test: OnTest) -> list[TableColumn]:
    curve = test.curve
    more = [
        column(f"statistic_{k}", f"With {k} components", row) for k, row in enumerate(curve.statistic[1:], 2)
    ]
    return [
        column(setting, setting.capitalize(), curve.settings),
        column("genes", "Genes", curve.genes.astype(int), "integer"),
        column("statistic", statistic_label(curve.residual_df), curve.statistic[0]),
        column("coef", "Coefficient per SD", test.coef),
        column("c_index", "C", test.c_index),
        *more,
    ]


def _largest_first(values: Floats) -> Ints:
    return np.argsort(-np.abs(values), kind="stable")


def _gene_tables(flow: Workflow) -> dict[str, Table]:
    components, reduction, k = flow.components, flow.reduction, flow.params.listed_component - 1
    organism, scores = flow.patients.selection.source.organism, flow.split.scores.values
    importances, correlation = importance(components)[:, k], correlations(flow.split, components)
    order, every = _largest_first(importances), _largest_first(correlation[:, k])
    genes, weights = components.genes[order], reduction.predictor.weights[order]
    listing = Table(
        title=f"The genes of component {k + 1}",
        columns=[
            gene_column(flow.gene_names(genes), organism),
            column("importance", "Importance", importances[order]),
            column("score", "Score", scores[genes]),
            column("correlation", "Correlation", correlation[genes, k]),
            column("coef", "Weight in the combined score", (components.loadings @ components.coef)[order]),
            column("reduced_weight", "Weight in the reduced component", weights[:, k]),
            column("reduced", "In the reduced score", np.count_nonzero(weights, axis=1) > 0, "boolean"),
            column("median_rank", "Median rank in the folds", reduction.median_ranks[genes]),
            column("share_selected", "Folds in which it passed", reduction.shares_passed[genes], "percent"),
        ],
        caption="Importance is the gene's inner product with the component. It is no correlation: it grows "
        "with the gene's variance and the number of patients. Positive means that both rise together.",
        section=GENES,
    )
    correlated = Table(
        title="Every gene's correlation with the components",
        columns=[
            gene_column(flow.gene_names(every), organism),
            column("score", "Score", scores[every], missing="constant"),
            column("selected", "Passed the threshold", np.isin(every, genes), "boolean"),
            *(
                column(f"correlation_{c}", f"Component {c}", row[every])
                for c, row in enumerate(correlation.T, 1)
            ),
        ],
        caption="Over the training patients. A gene that missed the threshold can still follow a component.",
        section=GENES,
    )
    return {"genes": listing, "correlations": correlated}
