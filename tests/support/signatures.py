"""The data and the reference values of the signature methods, as the learners take them."""

import json
from functools import cache

import numpy as np

from outlive_workers.learners.data import Dataset
from outlive_workers.stats.outcomes import Survival
from tests.support.analyses import make_column, public_cohort
from tests.support.paths import shared


def make_dataset(genes, outcome, *, names=None, columns=None, patients=None):
    """Each of `columns` becomes a clinical term."""
    clinical = {name: make_column(name, values) for name, values in (columns or {}).items()}
    return Dataset(
        outcome=outcome,
        genes=np.ascontiguousarray(genes, dtype=float),
        gene_names=tuple(names or (f"g{j}" for j in range(genes.shape[1]))),
        clinical=clinical,
        terms=tuple((name,) for name in clinical),
        patients=np.arange(len(outcome)) if patients is None else patients,
    )


@cache
def reference_data(name):
    """SignS's "breast" example, whose genes are named "1", "2", ..., or "dlbcl"."""
    if name == "dlbcl":
        cohort = public_cohort("data/dlbcl")
        endpoint, matrix = cohort.endpoint(), cohort.matrix()
        return make_dataset(matrix.values, Survival(endpoint.time, endpoint.status == 1), names=matrix.genes)
    folder = shared("data/signs")
    rows = np.loadtxt(folder / "breast.covar.txt", delimiter="\t", quotechar='"')
    outcome = Survival(np.loadtxt(folder / "breast.surv.txt"), np.loadtxt(folder / "breast.event.txt") == 1)
    return make_dataset(rows[:, 1:].T, outcome, names=[f"{number:.0f}" for number in rows[:, 0]])


def reference(name):
    """Values computed by R for those data, such as "glmboost_breast"."""
    return json.loads(shared(f"reference/signatures/{name}.json").read_text())


def simulate(n=80, p=30, seed=0, *, effect=1.0, ties=False, delayed=False):
    """Genes of unequal spread, of which the first two raise and lower the hazard, and their outcome."""
    rng = np.random.default_rng(seed)
    genes = rng.normal(size=(n, p)) + 0.4 * rng.normal(size=(n, 1))
    death = rng.exponential(np.exp(-effect * (genes[:, 0] - genes[:, 1])))
    censoring = rng.exponential(3, n)
    time = np.minimum(death, censoring)
    time = np.ceil(4 * time) if ties else time
    start = time * rng.random(n) * (rng.random(n) < 0.5) if delayed else None
    return genes * rng.uniform(0.7, 1.5, p) + 5, Survival(time, death <= censoring, start)
