import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.figures.marks import Axis
from outlive_workers.learners.tuning import assign_folds, tuning_figure
from outlive_workers.stats.outcomes import Classes, Numbers, Survival


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=80), st.integers(2, 12), st.integers(0, 99))
def test_patients_stay_whole_and_every_status_is_spread_evenly(statuses, folds, seed):
    n, last = len(statuses), np.array(statuses)
    status = np.append(np.zeros(n), last)  # two rows each; only the second can end in an event
    outcome = Survival(np.ones(2 * n), status == 1, competing=status == 2)
    fold = assign_folds(outcome, np.tile(7 * np.arange(n), 2), folds, seed)
    assert (fold[:n] == fold[n:]).all()
    assert set(fold) == set(range(min(folds, n)))
    for group in (last == 0, last == 1, last == 2, last >= 0):
        assert np.ptp(np.bincount(fold[:n][group], minlength=folds)) <= 1


def test_classes_and_numbers_are_spread_and_the_seed_decides():
    rows = np.arange(40)
    classes, numbers = Classes(rows < 5, ("a", "b")), Numbers(rows**2.0)
    assert sorted(assign_folds(classes, rows, 5, 1)[:5]) == list(range(5))
    assert (np.sort(assign_folds(numbers, rows, 5, 1).reshape(8, 5)) == np.arange(5)).all()
    for outcome in (classes, numbers):
        assert (assign_folds(outcome, rows, 5, 1) == assign_folds(outcome, rows, 5, 1)).all()
        assert (assign_folds(outcome, rows, 5, 1) != assign_folds(outcome, rows, 5, 2)).any()


def test_only_a_long_curve_is_thinned():
    long, short = np.arange(10_001.0), np.arange(400.0)
    curves = {"long": (long, long), "short": (short, short)}
    thinned, whole, _ = tuning_figure("Tuning", Axis(), "Loss", curves, 3).panels[0].marks
    assert len(thinned.x) <= 400
    assert thinned.x[[0, -1]].tolist() == [0, 10_000]
    assert whole.x.tolist() == short.tolist()
