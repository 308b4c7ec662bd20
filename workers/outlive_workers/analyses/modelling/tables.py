"""The tables of a cross-validation."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from outlive_workers.analyses.modelling.words import (
    APPROXIMATE,
    c_label,
    horizon_text,
    main_metric,
    metric_label,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.result import Table, TableColumn, column, interval_columns
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.outcomes import Classes, Numbers
from outlive_workers.validation.calibration import CalibrationGroup
from outlive_workers.validation.engine import Findings, Study
from outlive_workers.validation.metrics import METRICS
from outlive_workers.validation.performance import Performance

VALIDATION = "Validation"
# Beside the main metric on the first page, where they were measured.
_FRONT = (
    *("uno_c", "auc", "integrated_brier", "integrated_brier_null"),
    *("accuracy", "sensitivity", "specificity", "rmse", "c_index"),
)
_COMPARED = ("c_index", "uno_c", "brier", "integrated_brier", "accuracy", "r_squared")


def learner_column(keys: Sequence[str], label: str = "Learner") -> TableColumn:
    return column("learner", label, keys, "text")


def _metric_keys(metrics: list[str]) -> TableColumn:
    return TableColumn(name="metric", label="Key", format="text", for_programs=True, values=metrics)


def _label(metric: str, study: Study, selection: Selection) -> str:
    if metric == "c_index":
        return c_label(study.data.outcome)
    return metric_label(metric, horizon_text(study.yardstick, selection))


def with_titles(tables: Mapping[str, Table], study: Study) -> dict[str, Table]:
    """Programs read the learners' keys, and people see their titles."""
    titles = {"labels": {one.key: one.title for one in study.contenders}}

    def titled(table: Table) -> Table:
        columns = [
            c.model_copy(update=titles) if c.name in ("learner", "a", "b") else c for c in table.columns
        ]
        return table.model_copy(update={"columns": columns})

    return {name: titled(table) for name, table in tables.items()}


def metrics_table(
    title: str,
    estimates: Mapping[str, Mapping[str, Interval]],
    horizons: Sequence[str],
    owner: tuple[str, str] | None,
    caption: str,
    section: str,
) -> Table:
    """A row per metric of each learner or cohort. `owner` names and labels the column that says whose."""
    rows = [
        (key, name, metric_label(name, horizon), found[name])
        for (key, found), horizon in zip(estimates.items(), horizons, strict=True)
        for name in METRICS
        if name in found
    ]
    columns = [column(*owner, [row[0] for row in rows], "text")] if owner else []
    columns += [
        column("measure", "Measure", [row[2] for row in rows], "text"),
        *interval_columns("value", "Estimate", [row[3] for row in rows]),
        _metric_keys([row[1] for row in rows]),
    ]
    return Table(title=title, columns=columns, caption=caption, section=section)


def estimates_table(performances: Sequence[Performance], selection: Selection) -> Table:
    first = performances[0]
    return metrics_table(
        "All measures, out of fold",
        {one.key: one.estimates for one in performances},
        [horizon_text(first.study.yardstick, selection)] * len(performances),
        ("learner", "Learner") if len(performances) > 1 else None,
        f"From {first.folds.wording}. {APPROXIMATE}",
        VALIDATION,
    )


def performance_table(performances: Sequence[Performance], selection: Selection) -> Table:
    study = performances[0].study
    horizon, main = horizon_text(study.yardstick, selection), main_metric(study)
    columns = [
        learner_column([one.key for one in performances]),
        *interval_columns(main, metric_label(main, horizon), [one.estimates[main] for one in performances]),
    ]
    for name in _FRONT:
        if name != main and any(name in one.estimates for one in performances):
            label = (
                "Integrated Brier, null model"
                if name == "integrated_brier_null"
                else metric_label(name, horizon)
            )
            values = [one.estimates.get(name, Interval()).value for one in performances]
            repeats_main = (name, main) == ("c_index", "auc")
            columns.append(column(name, label, values).model_copy(update={"for_programs": repeats_main}))
    caption = f"Means over the held-out folds of {performances[0].folds.wording}. {APPROXIMATE}"
    return Table(title="Performance in held-out patients", columns=columns, caption=caption)


def training_c(study: Study, findings: Findings) -> float:
    assert findings.final is not None
    strata = findings.contender.strata(study.data)
    return concordance(study.data.outcome, findings.final.scores, strata=strata).c


def optimism_table(performances: Sequence[Performance]) -> Table:
    study = performances[0].study
    apparent = [training_c(study, one.findings) for one in performances]
    return Table(
        title=f"Three ways to count {c_label(study.data.outcome)}",
        columns=[
            learner_column([one.key for one in performances]),
            column("c_index", "Within folds", [one.estimates["c_index"].value for one in performances]),
            column("pooled", "Pooled over folds", [one.pooled_c.value for one in performances]),
            column("training", "In training (optimistic)", apparent),
        ],
        caption=(
            "Report the first. Pooling compares scores of different models, and the training patients chose "
            "the model that is judged on them."
        ),
        section=VALIDATION,
    )


def differences_table(
    pairs: Sequence[tuple[Performance, Performance]], selection: Selection, section: str = VALIDATION
) -> Table:
    study = pairs[0][0].study
    rows = [
        (a.key, b.key, name, a.difference(b, name))
        for a, b in pairs
        for name in _COMPARED
        if np.isfinite(a.by_fold(name) - b.by_fold(name)).any()
    ]
    brier = " A lower Brier score is better." * any("brier" in row[2] for row in rows)
    return Table(
        title="Paired differences",
        columns=[
            column("a", "First", [row[0] for row in rows], "text"),
            column("b", "Second", [row[1] for row in rows], "text"),
            column("measure", "Measure", [_label(row[2], study, selection) for row in rows], "text"),
            *interval_columns("difference", "First − second", [row[3] for row in rows]),
            _metric_keys([row[2] for row in rows]),
        ],
        caption=(
            f"On the same patients and folds. An interval that holds 0 cannot tell the two apart.{brier} "
            f"{APPROXIMATE}"
        ),
        section=section,
    )


def all_pairs(performances: Sequence[Performance]) -> list[tuple[Performance, Performance]]:
    return list(combinations(performances, 2))


def folds_table(performances: Sequence[Performance], selection: Selection) -> Table:
    study, folds = performances[0].study, performances[0].folds
    rows = [
        (one.key, repeat, fold, held_out)
        for one in performances
        for (repeat, fold), held_out in zip(folds.splits, one.findings.held_out, strict=True)
    ]
    fits = [row[3] for row in rows]
    columns = [
        learner_column([row[0] for row in rows]),
        *([column("repeat", "Repeat", [row[1] + 1 for row in rows], "integer")] * (len(folds.codes) > 1)),
        column("fold", "Fold", [folds.names[row[2]] for row in rows], "text"),
        column("n", "Held out", [len(fit.scores) for fit in fits], "integer"),
    ]
    for name in ("c_index", "uno_c", "integrated_brier", "accuracy", "rmse"):
        if name in fits[0].measures.values:
            values = [fit.measures.values.get(name) for fit in fits]
            columns.append(column(name, _label(name, study, selection), values))
    if study.data.gene_names:
        columns.append(column("n_genes", "Genes listed", [len(fit.selected) for fit in fits], "integer"))
    for k, label in enumerate(dict.fromkeys(label for fit in fits for label in fit.tuned)):
        columns.append(column(f"tuned_{k + 1}", label, [fit.tuned.get(label) for fit in fits]))
    warnings = [" ".join(note.text for note in fit.notes if note.level == "warning") for fit in fits]
    if any(warnings):
        columns.append(column("warnings", "Warnings", warnings, "text"))
    return Table(title="Each fold", columns=columns, section=VALIDATION)


def scores_table(performances: Sequence[Performance], selection: Selection) -> Table:
    folds, outcome = performances[0].folds, performances[0].study.data.outcome
    repeats, n = folds.codes.shape
    copies = repeats * len(performances)
    scores = np.concatenate([one.scores.ravel() for one in performances])
    columns = [
        learner_column([one.key for one in performances for _ in range(repeats * n)]),
        column("sample", "Sample", list(selection.ids) * copies, "text"),
    ]
    if repeats > 1:
        numbers = np.repeat(np.arange(repeats) + 1, n)
        columns.append(column("repeat", "Repeat", np.tile(numbers, len(performances)), "integer"))
    names = np.array(folds.names, dtype=object)[folds.codes.ravel()]
    columns += [
        column("fold", "Fold", np.tile(names, len(performances)), "text"),
        column("score", "Score", scores),
    ]
    meaning = "A higher score is a higher risk. Scores of different folds come from different models."
    if isinstance(outcome, Classes):
        classes, truth = np.array(outcome.names, dtype=object), np.tile(outcome.target, copies)
        columns += [
            column("call", "Call", classes[(scores > 0).astype(int)], "text"),
            column("observed", "True class", classes[truth.astype(int)], "text"),
            column("correct", "Correct", (scores > 0) == truth, "boolean"),
        ]
        meaning = f'A positive score calls "{outcome.names[1]}".'
    elif isinstance(outcome, Numbers):
        columns.append(column("observed", "Observed", np.tile(outcome.values, copies)))
        meaning = "The score is the predicted value."
    return Table(title="Out-of-fold scores", columns=columns, caption=meaning, section="Scores")


def confusion_table(
    calls: Mapping[str, np.ndarray], outcome: Classes, owner: tuple[str, str], caption: str
) -> Table:
    """`calls` say, per learner or cohort, which samples were called the target."""
    rows = [(key, k, called[outcome.target == k]) for key, called in calls.items() for k in (1, 0)]
    return Table(
        title="Confusion matrix",
        columns=[
            column(*owner, [row[0] for row in rows], "text"),
            column(
                "observed",
                "True class",
                [outcome.names[row[1]] for row in rows],
                "text",
                labels=dict(zip(outcome.names, outcome.worded, strict=True)),
            ),
            column("called_target", f"Called {outcome.worded[1]}", [row[2].sum() for row in rows], "integer"),
            column(
                "called_control", f"Called {outcome.worded[0]}", [(~row[2]).sum() for row in rows], "integer"
            ),
        ],
        caption=caption,
    )


def calibration_table(
    groups: Mapping[str, Sequence[CalibrationGroup]], owner: tuple[str, str], section: str
) -> Table:
    rows = [(key, k + 1, group) for key, found in groups.items() for k, group in enumerate(found)]
    return Table(
        title="Predicted and observed risk",
        columns=[
            column(*owner, [row[0] for row in rows], "text"),
            column("group", "Group", [row[1] for row in rows], "integer"),
            column("n", "Patients", [row[2].n for row in rows], "integer"),
            column("predicted", "Mean predicted risk", [row[2].predicted for row in rows]),
            *interval_columns("observed", "Observed risk", [row[2].observed for row in rows]),
        ],
        caption="Patients are grouped by their predicted risk. The observed risk is 1 − Kaplan-Meier.",
        section=section,
    )
