"""scikit-survival's lasso path, on all patients and then without each of ten folds."""

import numpy as np
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

from benchmarks.harness import cpu_seconds
from outlive_workers.learners.data import Dataset, centre


def coxnet_seconds(data: Dataset) -> float:
    """Scaling the genes and scoring the folds are left out, in the peer's favour."""
    centred = centre(data)
    genes = centred.genes[:, centred.sds > 0] / centred.sds[centred.sds > 0]
    outcome = Surv.from_arrays(data.survival.event, data.survival.time)

    def paths() -> None:
        whole = CoxnetSurvivalAnalysis(n_alphas=100, alpha_min_ratio=0.05, l1_ratio=1).fit(genes, outcome)
        for fold in range(10):
            inside = np.arange(len(data)) % 10 != fold
            CoxnetSurvivalAnalysis(alphas=whole.alphas_, l1_ratio=1).fit(genes[inside], outcome[inside])

    return cpu_seconds(paths, repeats=1)
