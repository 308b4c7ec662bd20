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
