from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses.derive_cohort import DERIVE_COHORT
from outlive_workers.errors import InputError
from tests.support.analyses import make_cohort, run

COHORT = make_cohort(np.arange(1, 101), np.arange(100) < 40, columns={"part": np.arange(100)}, name="Trial")


def test_makes_a_training_and_a_test_cohort_that_share_no_patient():
    result = run(DERIVE_COHORT, COHORT, test_share=0.25)
    training, test = (stored.cohort for stored in result.artifacts)
    assert (training.name, test.name) == ("Trial (training)", "Trial (test)")
    assert sorted(training.ids + test.ids) == list(COHORT.ids)
    assert [(row["patients"], row["events"]) for row in result.tables["cohorts"].rows()] == [
        (100, 40),
        (75, 30),
        (25, 10),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_balances_classes_or_another_endpoint(seed):
    rare = np.arange(100) % 10 == 0
    first = make_cohort(np.arange(1, 101), np.zeros(100), columns={"rare": rare})
    relapse = replace(first.endpoints[0], name="relapse", status=rare * 1.0)
    cohort = replace(first, endpoints=(*first.endpoints, relapse))
    for balanced in ({"balance": "rare"}, {"endpoint": "relapse"}):
        parts = run(DERIVE_COHORT, cohort, test_share=0.3, seed=seed, **balanced).artifacts
        assert [part.cohort.columns["rare"].values.sum() for part in parts] == [7, 3]


def test_a_split_that_balances_a_number_is_still_random():
    """With each value a stratum, every fourth patient along the number was taken, whatever the seed."""
    cohort = make_cohort(columns={"age": np.arange(80)})
    ages = [
        run(DERIVE_COHORT, cohort, test_share=0.25, balance="age", seed=seed)
        .artifacts[1]
        .cohort.columns["age"]
        for seed in (1, 2)
    ]
    assert [np.bincount(age.values.astype(int) // 20).tolist() for age in ages] == [[5] * 4] * 2
    assert set(ages[0].values) != set(ages[1].values)


def test_the_new_cohort_remembers_its_steps_and_its_sampling():
    steps = [{"step": "split", "variable": "part"}]
    (stored,) = run(DERIVE_COHORT, COHORT, name=" Halves ", steps=steps, sampled_by_outcome=True).artifacts
    assert (stored.name, stored.card()["sampled_by_outcome"]) == ("Halves", True)
    assert [entry["step"] for entry in stored.cohort.history] == ["split"]
    parts = run(DERIVE_COHORT, stored, test_share=0.5).artifacts
    assert [part.cohort.sampled_by_outcome for part in parts] == [True, True]


def test_refuses_to_make_a_plain_copy():
    with pytest.raises(InputError, match="Add a step"):
        run(DERIVE_COHORT, COHORT)
