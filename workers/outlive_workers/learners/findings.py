"""What the learners that select genes tell the user about a fit."""

import numpy as np

from outlive_workers.arrays import Bools
from outlive_workers.cohort.coding import Coding
from outlive_workers.result import Note, warning
from outlive_workers.wording import listed

# How a note on an empty gene list ends, without clinical terms and with them.
WITHOUT_GENES = ("All patients score alike.", "The clinical terms alone give the score.")


def column_names(coding: Coding) -> list[str]:
    return [term if level is None else f"{term} ({level})" for term, level in coding.labels()]


def nothing_selected(reason: str, coding: Coding) -> Note:
    return warning(f"{reason} {WITHOUT_GENES[bool(coding.terms)]}")


def unestimable(coding: Coding, others: list[str], failing: Bools) -> list[Note]:
    """`failing` marks those without an estimate, among the clinical columns and then the others."""
    names = [*column_names(coding), *others]
    failed = [names[k] for k in np.flatnonzero(failing)]
    failed += [term.name for term in coding.terms if not term.levels()]
    text = (
        f"{listed(failed, 20)} could not be estimated. What is constant, or repeats other predictors, adds "
        "nothing to the score; what orders the outcomes perfectly, such as a level without events, gets a "
        "large, arbitrary weight. Merge rare levels, or use fewer predictors."
    )
    return [warning(text)] if failed else []
