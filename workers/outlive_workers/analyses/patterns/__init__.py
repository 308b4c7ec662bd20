"""Sets of genes that behave alike in some of one group's samples, guarded by permutations."""

import numpy as np

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.patterns.findings import Findings
from outlive_workers.analyses.patterns.params import Params
from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.patterns import discovery
from outlive_workers.patterns.discovery import FEWEST_CONTROLS, FEWEST_TARGETS, Discovery, Problem
from outlive_workers.patterns.significance import has_p_values
from outlive_workers.result import Result

# Cheap permutations travel together: this many values at most, and never more than ten shuffles.
_VALUES_PER_UNIT = 3_000_000


def run(params: Params, context: Context) -> Result:
    arrays = params.arrays(context)
    target = arrays.classes.target
    if target.sum() < FEWEST_TARGETS or (~target).sum() < FEWEST_CONTROLS:
        raise InputError(
            f"A search needs at least {FEWEST_TARGETS} targets and {FEWEST_CONTROLS} controls, and there are "
            f"{target.sum():,} and {(~target).sum():,}."
        )
    problem, judged = params.problem(arrays.values, target, params.seed), has_p_values(params.delta)
    (every,) = context.map(discovery.discover, problem, [params.threshold], "Searching", (0.0, 0.05))
    if not every.n_searched:
        raise InputError("Every gene is equal in all the controls, so none can be normalised.")
    count, step = params.permutations, int(np.clip(_VALUES_PER_UNIT // arrays.values.size, 1, 10))
    units = [range(low, min(low + step, count)) for low in range(0, count, step) if every.patterns and judged]
    batches = (
        context.map(_shuffle, problem, units, "Searching shuffled labels", (0.05, 0.95)) if units else []
    )
    shuffled, shown = np.array([score for batch in batches for score in batch]), every
    if params.independent and judged:
        work = (problem, every, shuffled)
        (shown,) = context.map(_independent, work, [params.threshold], "Comparing patterns", (0.95, 0.98))
    return Findings(params, arrays, every, shown, shuffled).result()


def _shuffle(problem: Problem, permutations: range) -> list[float]:
    return [discovery.shuffled_best(problem, permutation) for permutation in permutations]


def _independent(work: tuple[Problem, Discovery, Floats], threshold: float | None) -> Discovery:
    return discovery.keep_independent(*work, threshold)


PATTERNS = Analysis(
    name="patterns",
    title="Pattern discovery",
    description="Find sets of genes that behave alike in part of one group, which gene-by-gene tests miss.",
    question="What sets two groups of samples apart?",
    params=Params,
    run=run,
    method="patterns",
    rank=10,
)
