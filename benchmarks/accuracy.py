"""Out-of-fold C beside the R peers on the same folds, and of every learner on shuffled outcomes.

Nothing is timed, so the machine need not be quiet. Words filter by part ("peers", "redrawn" or "shuffled"),
cohort and learner.
"""

import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import ONE_THREAD, PEERS, wanted
from benchmarks.parallel import on_all_cores
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams, select_from
from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.column import Column
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.registry import LEARNERS
from outlive_workers.learners.tuning import assign_folds
from outlive_workers.stats.intervals import corrected_mean
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.engine import Contender, Study, run_study
from outlive_workers.validation.folds import Folds, Validation
from outlive_workers.validation.metrics import Yardstick
from tests.support.analyses import public_cohort
from tests.support.paths import SHARED

COHORTS = ("data/dlbcl", "data/breast/gse1992", "data/breast/gse3143", "data/breast/vdv")
PEER_NAMES = {
    "ridge": "cv.glmnet",
    "lasso": "cv.glmnet",
    "boosting": "mboost",
    "forest": "screen, then ranger",
}
SURVIVAL_LEARNERS = [name for name, learner in LEARNERS.items() if Survival in learner.outcomes]
PEER_MEMORY = 4 * 2**30
FOLDS, DRAWS = 5, 5
SHUFFLES, SHUFFLED_FOLDS, MARGIN = 20, 3, 0.03


def dataset(folder: str, name: str) -> Dataset:
    """A learner that uses no genes gets the first five as terms."""
    cohort = public_cohort(folder)
    terms = () if LEARNERS[name].uses_genes else cohort.matrix().genes[:5]
    return select_from(cohort, EndpointParams(cohort=folder), terms).dataset([(term,) for term in terms])


def c_by_fold(name: str, data: Dataset, folds: Folds) -> Floats:
    contender = Contender(name, name, LEARNERS[name].model_validate({}), final=False)
    (findings,) = run_study(Study(data, [contender], folds, Yardstick(), 1), Context({}).map)
    return np.array([fold.measures.values["c_index"] for fold in findings.held_out])


def fold_codes(data: Dataset, draw: int) -> Ints:
    """Draw 0 holds sample i out in fold i mod 5. The others are random, and stratified by event."""
    return assign_folds(data.outcome, data.patients, FOLDS, draw) if draw else np.arange(len(data)) % FOLDS


def theirs(folder: str, name: str, codes: Ints) -> Floats:
    """NaN if the peer fails, as it does when it outgrows its memory."""
    script = [shutil.which("Rscript") or "Rscript", str(PEERS / "accuracy.R")]
    done = subprocess.run(
        [*script, name, str(SHARED / folder), "".join(map(str, codes))],
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_AS, (PEER_MEMORY, PEER_MEMORY)),
    )
    return np.full(FOLDS, np.nan) if done.returncode else np.array(done.stdout.split(), float)


def one_side(job: tuple[bool, str, str], draw: int = 0) -> Floats:
    is_peer, folder, name = job
    data = dataset(folder, name)
    codes = fold_codes(data, draw)
    if is_peer:
        return theirs(folder, name, codes)
    own = Column("fold", codes.astype(np.float64))
    return c_by_fold(name, data, Folds(Validation(fold_column="fold"), data, 1, own))


def beside_peers() -> None:
    print("| Cohort | Learner | Outlive | Peer | Its C | Difference |\n|---|---|--:|---|--:|---|")
    means: dict[tuple[bool, str], list[float]] = {}
    for folder in COHORTS:
        names = [n for n in SURVIVAL_LEARNERS if LEARNERS[n].uses_genes and wanted("peers", folder, n)]
        jobs = [(True, folder, n) for n in names if n in PEER_NAMES] + [(False, folder, n) for n in names]
        found = {(job[0], job[2]): c for job, c in zip(jobs, on_all_cores(one_side, jobs), strict=True)}
        for key, by_fold in found.items():
            means.setdefault(key, []).append(by_fold.mean())
        for name in names:
            peer = " | | "
            if name in PEER_NAMES:
                difference = corrected_mean(found[False, name] - found[True, name], 1 / (FOLDS - 1))
                peer = f"{PEER_NAMES[name]} | {found[True, name].mean():.3f} | {difference.text('+.3f')}"
            print(
                f"| {folder.split('/')[-1]} | {name} | {found[False, name].mean():.3f} | {peer} |", flush=True
            )
    for name in (name for is_peer, name in means if not is_peer):
        peer = f"{PEER_NAMES[name]} | {np.mean(means[True, name]):.3f}" if name in PEER_NAMES else " | "
        print(f"| **Mean** | {name} | {np.mean(means[False, name]):.3f} | {peer} | |")


def on_redrawn_folds() -> None:
    """The default learner beside the two best peers: one set of folds is too noisy to rank them."""
    print("\n| Cohort | Outlive's ridge | cv.glmnet's ridge | Screen, then ranger |\n|---|--:|--:|--:|")
    rows = []
    for folder in (folder for folder in COHORTS if wanted("redrawn", folder)):
        jobs = [(False, folder, "ridge"), (True, folder, "ridge"), (True, folder, "forest")]
        rows.append([np.mean(on_all_cores(partial(one_side, job), range(1, DRAWS + 1))) for job in jobs])
        print(f"| {folder.split('/')[-1]} |", *(f"{c:.3f} |" for c in rows[-1]), flush=True)
    print("| **Mean** |", *(f"{c:.3f} |" for c in np.mean(rows, axis=0)))


def shuffled_c(name: str, seed: int) -> float:
    data = dataset(COHORTS[0], name)
    data = replace(data, outcome=data.outcome.take(np.random.default_rng(seed).permutation(len(data))))
    return float(c_by_fold(name, data, Folds(Validation(folds=SHUFFLED_FOLDS), data, seed)).mean())


def on_shuffled_outcomes(names: list[str]) -> bool:
    print(f"\n| Learner | Mean C over {SHUFFLES} shuffles of DLBCL | Within {MARGIN} of 0.5 |\n|---|--:|---|")
    passed = True
    for name in names:
        mean = np.mean(on_all_cores(partial(shuffled_c, name), range(SHUFFLES)))
        passed &= (close := bool(abs(mean - 0.5) <= MARGIN))
        print(f"| {name} | {mean:.3f} | {'yes' if close else 'NO'} |", flush=True)
    return passed


if __name__ == "__main__":
    if any(wanted("peers", folder, name) for folder in COHORTS for name in SURVIVAL_LEARNERS):
        beside_peers()
    if any(wanted("redrawn", folder) for folder in COHORTS):
        on_redrawn_folds()
    shuffled = [name for name in SURVIVAL_LEARNERS if wanted("shuffled", name)]
    sys.exit(bool(shuffled) and not on_shuffled_outcomes(shuffled))
