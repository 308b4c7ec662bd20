"""Cohorts of two classes, and the definition of a pattern spelled out."""

import json
from functools import cache
from itertools import combinations

import numpy as np

from tests.support.analyses import make_cohort
from tests.support.imports import import_proposed
from tests.support.paths import DATA, shared

# The preparation under which the Golub figures in the manual were measured.
GOLUB_FILTERS = {"min_present": 20, "log": True, "min_sd": 0.5}
CLASS = {"column": "class", "target": "case"}


def reference_patterns(name):
    return json.loads((DATA / "reference" / "patterns" / f"{name}.json").read_text())


def golub_files(part):
    return [shared("data/golub") / f"{part}{kind}.affy" for kind in ("", ".phenotype")]


@cache
def golub(part="train"):
    return import_proposed(golub_files(part))


def planted_values(seed=0):
    """16 cases, then 24 controls, of 60 genes. The first 8 genes are far up in the first 12 cases."""
    values = np.random.default_rng(seed).normal(8, 1, (40, 60))
    values[:12, :8] += 6
    return values


def two_classes(values, cases=16, **more):
    classes = ["case"] * cases + ["control"] * (len(values) - cases)
    return make_cohort(columns={"class": classes}, genes=values, **more)


def null_cohort(seed):
    """No group difference, in the setting that fools the nominal p most: few controls, correlated genes."""
    rng = np.random.default_rng(seed)
    blocks = np.repeat(rng.normal(size=(22, 10)), 50, axis=1)
    return two_classes(np.sqrt(0.6) * blocks + np.sqrt(0.4) * rng.normal(size=(22, 500)), cases=12)


def by_definition(normalised, delta, sample_sets):
    """The maximal patterns among these sets of samples, in canonical order. The matrix is samples x genes."""
    found = []
    for samples in map(sorted, sample_sets):
        low, high = normalised[samples].min(axis=0), normalised[samples].max(axis=0)
        genes = np.flatnonzero(high - low <= delta + 1e-9)
        fits = np.maximum(high, normalised) - np.minimum(low, normalised) <= delta + 1e-9
        if len(genes) and fits[:, genes].all(axis=1).sum() == len(samples):
            found.append((samples, genes.tolist()))
    return sorted(found, key=lambda one: (-len(one[0]), -len(one[1]), one[0]))


def subsets(items):
    return [list(some) for size in range(1, len(items) + 1) for some in combinations(items, size)]
