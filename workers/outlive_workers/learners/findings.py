"""What the learners that select genes tell the user about a fit."""

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import Coding
from outlive_workers.result import Note, warning
from outlive_workers.wording import listed

# How a note on an empty gene list ends, without clinical terms and with them.
WITHOUT_GENES = ("All patients score alike.", "The clinical terms alone give the score.")


def column_names(coding: Coding) -> list[str]:
    return [term if level is None else f"{term} ({level})" for term, level in coding.labels()]


def nothing_selected(reason: str, coding: Coding) -> Note:
    return warning(f"{reason} {WITHOUT_GENES[bool(coding.terms)]}")


def unestimable(coding: Coding, others: list[str], se: Floats) -> list[Note]:
    """`se` is of the clinical columns and then the others, and NaN where there is no estimate."""
    names = [*column_names(coding), *others]
    failed = [names[k] for k in np.flatnonzero(np.isnan(se))]
    failed += [term.name for term in coding.terms if not term.levels()]
    text = (
        f"{listed(failed, 20)} could not be estimated. What is constant, or repeats other predictors, adds "
        "nothing to the score; what orders the outcomes perfectly, such as a level without events, gets a "
        "very large weight. Merge rare levels, or use fewer predictors."
    )
    return [warning(text)] if failed else []
