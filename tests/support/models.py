"""Small cohorts with a planted signal, and models saved from them."""

import numpy as np

from outlive_workers.analyses.signature import SIGNATURE
from tests.support.analyses import make_cohort, run
from tests.support.reference import assert_matches
from tests.support.signatures import simulate

# Quick, and with a handful of genes.
BOOSTING = {"name": "boosting", "steps": 60}


def gene_cohort(n=120, p=20, seed=0, *, effect=1.0, prefix="P", time_factor=1.0, columns=None, **more):
    """Genes g0 and g1 raise and lower the hazard. Age and stage are noise. Every seed has one scale."""
    genes, outcome = simulate(n, p, seed, effect=effect)
    genes = (genes - genes.mean(axis=0)) / genes.std(axis=0) + 5
    rng = np.random.default_rng(seed + 1000)
    columns = {"age": rng.normal(60, 8, n), "stage": rng.choice(["I", "II", "III"], n), **(columns or {})}
    more = {
        "unit": "years",
        "name": f"Cohort {seed}",
        "ids": [f"{prefix}{seed}-{i}" for i in range(n)],
        **more,
    }
    return make_cohort(outcome.time * time_factor, outcome.event, columns=columns, genes=genes, **more)


def fit_model(cohort, learner=BOOSTING, validation=None, **params):
    return run(SIGNATURE, cohort, learners=[learner], validation=validation, **params).artifacts[0]


def values_of(table, name, **where):
    """One column of a result's table, in the rows that have these cells."""
    return [row[name] for row in table.rows() if all(row[key] == cell for key, cell in where.items())]


def notes_of(result):
    return " ".join(note.text for note in result.notes)


def assert_matches_metrics(summary, tables, expected):
    """An external validation, its tables as lists of rows, against one of R's "metrics" cases."""
    by_time = {name: [row[name] for row in tables["times"]] for name in ("auc", "brier", "brier_null", "ipa")}
    groups = {name: [row[name] for row in tables["calibration"]] for name in ("n", "predicted", "observed")}
    found = {
        **summary,
        **by_time,
        "n_test": summary["n"],
        "harrell": {"c": summary["c_index"], "se": summary["c_index_se"]},
        "uno": {"c": summary["uno_c"], "se": summary["uno_c_se"]},
        "calibration": {
            "slope": summary["calibration_slope"],
            "slope_se": summary["calibration_slope_se"],
            "observed_over_expected": summary["observed_over_expected"],
            "groups": groups,
        },
    }
    wanted = {name: value for name, value in expected.items() if name not in ("coef", "inputs")}
    assert_matches(found, wanted | {"harrell": {name: expected["harrell"][name] for name in ("c", "se")}})
