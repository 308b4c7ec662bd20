"""Adds what the evaluation found to the result, whichever way it fell."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.analyses.synchronized.evaluation import Evaluated
from outlive_workers.analyses.synchronized.params import Evaluation
from outlive_workers.analyses.synchronized.parts import SYNCHRONIZED, TOP, before_and_after, moved
from outlive_workers.arrays import Floats
from outlive_workers.figures.dot_chart import Dots, dot_chart
from outlive_workers.figures.marks import Axis
from outlive_workers.result import Highlight, Result, Table, column, info
from outlive_workers.wording import counted

SECTION = "Evaluation"


def _mean_defined(values: Floats, axis: int) -> Floats:
    counts = np.isfinite(values).sum(axis=axis)
    return np.asarray(np.nansum(values, axis=axis) / np.where(counts, counts, np.nan))


def _spread(values: Floats) -> Floats:
    """Over the first axis, and undefined for a single repeat."""
    return np.asarray(values.std(axis=0, ddof=1)) if len(values) > 1 else np.full(values.shape[1:], np.nan)


def _add_accuracy(result: Result, folds: Floats, names: Sequence[str], survival: bool) -> None:
    label, model = ("C-index", "ridge Cox model") if survival else ("AUC", "linear SVM (cost 1, z-scores)")
    repeats = _mean_defined(folds, 1)
    mean, sd, change = _mean_defined(repeats, 0), _spread(repeats), repeats[..., 1] - repeats[..., 0]
    columns = [
        column("cohort", "Cohort", names, "text"),
        column("top", TOP, mean[:, 0]),
        column("top_sd", "Its sd", sd[:, 0]),
        column("synchronized", SYNCHRONIZED, mean[:, 1]),
        column("synchronized_sd", "Its sd", sd[:, 1]),
        column("difference", "Difference", mean[:, 1] - mean[:, 0]),
        column("difference_sd", "Its sd", _spread(change)),
    ]
    plan = f"{folds.shape[1]}-fold cross-validation" + f", repeated {len(folds):,} times" * (len(folds) > 1)
    title = f"Accuracy: cross-validated {label}"
    caption = (
        f"The mean of {plan}. The sd is over repeats, which share their patients, so it gives no p-value."
    )
    result.tables["accuracy"] = Table(title=title, columns=columns, caption=caption, section=SECTION)
    lower, upper = repeats.min(axis=0), repeats.max(axis=0)
    series = [
        Dots(name, k, mean[:, k], (lower[:, k], upper[:, k])) for k, name in enumerate((TOP, SYNCHRONIZED))
    ]
    caption = "The mean, and the range over the repeats. The dashed line is chance."
    result.figures["accuracy"] = dot_chart(
        title, names, series, Axis(label=label), reference=0.5, caption=caption, section=SECTION
    )
    top, synchronized = _mean_defined(mean, 0).tolist()
    result.summary["accuracy"] = {"top": top, "synchronized": synchronized}
    result.headline += f" The cross-validated {label} {moved(top, synchronized)}."
    result.highlights.append(
        Highlight(
            label=f"Cross-validated {label}", value=f"{synchronized:.2f}", detail=f"top genes: {top:.2f}"
        )
    )
    if empty := int(np.isnan(folds[..., 0]).sum()):
        result.notes.append(info(f"{counted(empty, 'held-out part')} had no pair of patients to compare."))
    if len(folds) == 1:
        result.notes.append(info("With one repeat, the accuracy has no standard deviation."))
    result.methods += (
        f" Accuracy was measured by {plan}: genes were ranked and selected on the training parts of all "
        f"cohorts, and each cohort's {model} was tested on its held-out part."
    )


def _add_stability(result: Result, evaluated: Evaluated, names: Sequence[str]) -> None:
    (similarity, shared), (chance, chance_shared) = (
        values.mean(axis=0) for values in (evaluated.stability, evaluated.shuffled_stability)
    )
    columns = [
        column("cohort", "Cohort", [name for name in names for _ in range(2)], "text"),
        column(
            "genes",
            "Genes",
            ["top", "synchronized"] * len(names),
            "text",
            labels={"top": TOP, "synchronized": SYNCHRONIZED},
        ),
        column("similarity", "Similarity of the halves", similarity.ravel()),
        column("shuffled_similarity", "With shuffled outcomes", chance.ravel()),
        column("shared", "Shared genes", shared.ravel()),
        column("shuffled_shared", "With shuffled outcomes", chance_shared.ravel()),
    ]
    halvings = counted(len(evaluated.stability), "halving")
    caption = (
        f"Means over {halvings}, and over {len(evaluated.shuffled_stability)} with shuffled outcomes. The "
        "selection optimises this very similarity, so only a lead over the shuffled values says anything."
    )
    result.tables["stability"] = Table(title="Stability", columns=columns, caption=caption, section=SECTION)
    for key, label, real, shuffled in (
        ("stability", "Similarity of the two halves' signatures", similarity, chance),
        ("shared_genes", "Genes shared by the two halves' signatures", shared, chance_shared),
    ):
        series = before_and_after(real.T, shuffled.T)
        result.figures[key] = dot_chart(
            f"Stability: {label.lower()}", names, series, Axis(label=label), section=SECTION
        )
    (top, synchronized), (chance_top, chance_synchronized) = similarity.mean(axis=0), chance.mean(axis=0)
    result.summary["stability"] = {"top": top, "synchronized": synchronized}
    result.headline += (
        f" Stability {moved(top, synchronized)}, and with shuffled outcomes "
        f"{moved(chance_top, chance_synchronized)}."
    )
    result.methods += (
        f" Stability was the similarity, and the number of shared genes, of the signatures selected on the "
        f"two halves of every cohort, over {halvings}."
    )


def add_evaluation(
    result: Result, evaluated: Evaluated, asked: Evaluation, names: Sequence[str], survival: bool
) -> None:
    if asked.repeats:
        _add_accuracy(result, evaluated.accuracy, names, survival)
    if asked.halvings:
        _add_stability(result, evaluated, names)
