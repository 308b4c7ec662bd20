"""One fit of each gene learner, with its inner tuning, beside its fastest peer on one core.

python -m benchmarks.methods                        everything
python -m benchmarks.methods dlbcl ridge,lasso      some cohorts and methods
python -m benchmarks.methods tcga                   the default signature at 1,100 x 20,000
"""

import resource
import sys
import time
from collections.abc import Iterator
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, cpu_seconds, method_seconds, report, wanted
from benchmarks.peers.coxnet import coxnet_seconds
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams, select_from
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.registry import LEARNERS
from outlive_workers.stats.screen import cox_screen
from tests.support.analyses import make_cohort, public_cohort
from tests.support.signatures import simulate

# The targets, and the multiples below, were set on the first.
COHORTS = ("data/dlbcl", "data/breast/gse1992", "data/breast/gse3143", "data/breast/vdv")
TARGETS = {
    "screen": 15,
    "boosting": 30,
    "ridge": 80,
    "lasso": 6,
    "forest": 15,
    "superpc": 40,
    "fcms": 10,
    "tgd": 400,
}
R_PEERS = {
    "screen": "coxph.fit in a loop",
    "boosting": "mboost with cvrisk",
    "ridge": "cv.glmnet",
    "lasso": "cv.glmnet",
    "forest": "the R screen, then ranger",
}
# Peers that are not run here, and their recorded time as a multiple of the R screen's.
RECORDED_PEERS = {"superpc": ("superpc", 9.7), "fcms": ("SignS", 2.2), "tgd": ("SignS", 1040)}
TCGA_SECONDS, TCGA_BYTES = 60, 2e9


def peer(method: str, folder: str, data: Dataset) -> tuple[float, str]:
    if method in RECORDED_PEERS:
        name, multiple = RECORDED_PEERS[method]
        return multiple * method_seconds("screen", folder), f"{name}, not run: {multiple:,g} x the R screen"
    timed = method_seconds(method, folder), R_PEERS[method]
    return min(timed, (coxnet_seconds(data), "scikit-survival's Coxnet")) if method == "lasso" else timed


def single_fits() -> Iterator[Row]:
    for folder in COHORTS:
        for method in (method for method in TARGETS if wanted(folder, method)):
            data = select_from(public_cohort(folder), EndpointParams(cohort=folder)).dataset()
            if method == "screen":
                seconds = cpu_seconds(partial(cox_screen, data.genes, data.survival))
            else:
                seconds = cpu_seconds(partial(LEARNERS[method].model_validate({}).fit, data, 1))
            peer_time, name = peer(method, folder, data)
            work = f"{method}, {folder.rpartition('/')[2]} ({len(data)} x {len(data.gene_names):,})"
            yield Row(work, name, peer_time, seconds, TARGETS[method] if folder == COHORTS[0] else None)


class Loaded(Context):
    """A worker that has the cohort in its cache."""

    def __init__(self, cohort: Cohort) -> None:
        super().__init__({})
        self._cohort = cohort

    def cohort(self, cohort_id: str) -> Cohort:
        return self._cohort


def tcga_size() -> Iterator[Row]:
    if not wanted("tcga"):
        return
    genes, outcome = simulate(1100, 20_000)
    context = Loaded(make_cohort(outcome.time, outcome.event, genes=genes))
    with threadpool_limits(1):
        start = time.process_time()
        SIGNATURE.execute(SIGNATURE.params(cohort="simulated"), context).to_bytes()
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    work = f"default signature, 10 outer folds, simulated 1,100 x 20,000; peak memory {peak / 1e9:.2f} GB"
    yield Row(work, "none: the time limit", TCGA_SECONDS, seconds, 1)
    if peak > TCGA_BYTES:
        sys.exit(f"The memory limit of {TCGA_BYTES / 1e9:g} GB is MISSED.")


if __name__ == "__main__":
    report(row for part in (single_fits, tcga_size) for row in part())
