"""Whether the permutation test keeps its level and finds a signal, and how long it takes on DLBCL."""

import sys
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import wanted
from benchmarks.parallel import on_all_cores
from outlive_workers.analyses.permutation_test import PERMUTATION_TEST
from tests.support.analyses import make_cohort, public_cohort, run

PATIENTS, GENES, SIGNAL_GENES = 80, 30, 10
# The fewest permutations that can give p = 0.05, with the default learner tuned within every fold.
SETTINGS = {"learner": {"name": "ridge", "inner_folds": 3}, "permutations": 19, "validation": {"folds": 3}}
MOST_SECONDS = 180


@dataclass(frozen=True)
class Scenario:
    label: str
    simulations: int
    allowed: range  # how many may give p <= 0.05
    stage_effect: float = 0.0
    gene_effect: float = 0.0


SCENARIOS = (
    Scenario("No signal", 200, range(19)),
    Scenario("No signal, beside a prognostic term that the genes follow", 200, range(19), stage_effect=1),
    Scenario("Planted signal", 20, range(16, 21), gene_effect=1),
    Scenario("Planted signal, beside that term", 20, range(16, 21), stage_effect=1, gene_effect=1),
)


def p_value(scenario: Scenario, seed: int) -> float:
    rng = np.random.default_rng(seed)
    stage, pathway = rng.normal(size=(2, PATIENTS))
    genes = rng.normal(size=(PATIENTS, GENES)) + np.outer(stage, rng.normal(size=GENES))
    genes[:, :SIGNAL_GENES] += pathway[:, None]
    death = rng.exponential(np.exp(-scenario.stage_effect * stage - scenario.gene_effect * pathway))
    end = rng.exponential(3, PATIENTS)
    cohort = make_cohort(np.minimum(death, end), death <= end, genes=genes, columns={"stage": stage})
    terms = ["stage"] if scenario.stage_effect else []
    return float(run(PERMUTATION_TEST, cohort, terms=terms, seed=seed, **SETTINGS).summary["p"])


def main() -> bool:
    print("| Check | Found | Allowed | |\n|---|--:|--:|---|")
    passed = True
    for scenario in (scenario for scenario in SCENARIOS if wanted(scenario.label)):
        count = sum(p <= 0.05 for p in on_all_cores(partial(p_value, scenario), range(scenario.simulations)))
        passed &= (met := count in scenario.allowed)
        found, allowed = (
            f"{count} of {scenario.simulations}",
            f"{scenario.allowed[0]} to {scenario.allowed[-1]}",
        )
        print(
            f"| {scenario.label}: p ≤ 0.05 | {found} | {allowed} | {'met' if met else 'MISSED'} |", flush=True
        )
    if wanted(label := "DLBCL, 99 permutations of ridge in 5 folds, on one core"):
        cohort, start = public_cohort("data/dlbcl"), time.process_time()
        with threadpool_limits(1):
            p = run(PERMUTATION_TEST, cohort).summary["p"]
        seconds = time.process_time() - start
        passed &= (met := seconds < MOST_SECONDS)
        print(f"| {label} (p = {p:g}) | {seconds:.0f} s | {MOST_SECONDS} s | {'met' if met else 'MISSED'} |")
    return passed


if __name__ == "__main__":
    sys.exit(not main())
