from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses.inputs import OutcomeParams, select_from
from outlive_workers.errors import InputError
from outlive_workers.stats.outcomes import Numbers
from tests.support.analyses import make_cohort


def select(cohort, variables=(), options=None, **params):
    return select_from(cohort, OutcomeParams(cohort="id", **params), variables, **options or {})


def test_each_dropped_row_is_counted_once_under_its_reason():
    columns = {"age": [1, None, None, 4, 5, 6, 7], "site": list("aaaaaab"), "unused": [None] * 7}
    cohort = make_cohort([1, None, 3, 4, 5, 6, 7], [1] * 7, start=[0, 0, 0, 4, 0, 0, 0], columns=columns)
    selection = select(cohort, ["age"], steps=[{"step": "subset", "variable": "site", "levels": ["a"]}])
    flow = selection.summary()["flow"]
    assert [(item["reason"], item["rows"]) for item in flow["dropped"]] == [
        ("not selected by the steps", 1),
        ("no time or status", 1),
        ("an end that is not after the entry", 1),
        ("no value for age", 1),
    ]
    assert (flow["in_cohort"], flow["analysed"], flow["events"]) == (7, 3, 3)
    assert selection.ids == selection.cohort.ids == ("P000", "P004", "P005")
    assert selection.notes[-1].text.startswith("3 of 6 rows were left out")


@pytest.mark.parametrize(
    ("cohort", "message"),
    [
        (make_cohort([1, -14], [1, 1], columns={"x": [1, 2]}), "-14 for P001"),
        (make_cohort([1, 2], [0, 0], columns={"x": [1, 2]}), "0 events in 2"),
        (make_cohort([1, 2], [1, 1], columns={"x": [None, None]}), "2 with no value for x"),
        (make_cohort([1, 0.1 + 0.2], [1, 1], start=[0, 0.3], columns={"x": [1, 2]}), "P001 starts and ends"),
    ],
)
def test_unusable_data_is_refused_with_its_place(cohort, message):
    with pytest.raises(InputError, match=message):
        select(cohort, ["x"])


def test_the_outcome_cannot_predict_itself_even_in_disguise():
    cohort = make_cohort([1, 2, 3], [1, 1, 0], columns={"days": [1, 2, 3], "size": [4, 6, 5]})
    cohort = replace(cohort, endpoints=(replace(cohort.endpoint(), sources=("days",)),))
    for variable, params in [
        ("days", {}),
        ("long", {"steps": [{"step": "split", "variable": "days", "into": "long"}]}),
        ("size", {"outcome": "size"}),
        ("big", {"outcome": "size", "steps": [{"step": "split", "variable": "size", "into": "big"}]}),
        ("size", {"outcome": "big", "steps": [{"step": "split", "variable": "size", "into": "big"}]}),
    ]:
        with pytest.raises(InputError, match=f'"{variable}" is part of'):
            select(cohort, [variable], **params)


def test_a_landmark_keeps_those_still_at_risk_and_restarts_the_clock():
    selection = select(make_cohort([3, 6, 12.3, 20], [1, 1, 1, 0]), landmark=6)
    assert selection.survival.time.tolist() == [6.3, 14]
    assert selection.time_label == "Time since the landmark (days)"


def test_a_landmark_freezes_variables_that_change_later():
    rows = {"start": [0, 10, 0, 3], "ids": list("aabb"), "columns": {"treated": [0, 1, 0, 1]}}
    selection = select(make_cohort([10, 20, 3, 9], [0, 1, 0, 1], **rows), ["treated"], landmark=5)
    assert selection.columns["treated"].values.tolist() == [0, 0, 1]
    assert (selection.survival.start.tolist(), selection.survival.time.tolist()) == ([0, 5, 0], [5, 15, 4])
    assert selection.patients.tolist() == [0, 0, 1]


def test_an_outcome_column_is_a_number_or_two_classes():
    cohort = make_cohort(columns={"size": [1, 2, 4], "flag": [1, 0, 1], "type": ["c", "a", "b"]})
    assert isinstance(select(cohort, outcome="size").outcome, Numbers)
    for params, target, names in [
        ({"outcome": "flag"}, [True, False, True], ("0", "1")),
        ({"outcome": "flag", "control": 1}, [False, True, False], ("1", "0")),
        ({"outcome": "type", "target": "a"}, [False, True, False], ("b and c", "a")),
        ({"outcome": "type", "target": "a", "control": "b"}, [True, False], ("b", "a")),
    ]:
        outcome = select(cohort, **params).outcome
        assert (outcome.target.tolist(), outcome.names) == (target, names)
    with pytest.raises(InputError, match="3 classes"):
        select(cohort, outcome="type")


def test_a_dataset_shares_the_matrix_unless_patients_lack_an_array():
    genes = np.arange(120.0).reshape(3, 40)
    cohort = make_cohort([1, 2, 3], [1, 1, 0], genes=genes)
    assert select(cohort, options={"needs_genes": True}).dataset().genes is cohort.expression.values
    genes[0], genes[1, :-1] = np.nan, np.nan
    selection = select(make_cohort([1, 2, 3], [1, 1, 0], genes=genes), options={"needs_genes": True})
    assert selection.dataset().genes[:, -1].tolist() == [79, 119]
    assert "1 with no expression data" in selection.notes[0].text


def test_weights_of_zero_drop_their_rows_and_negative_ones_are_refused():
    cohort = make_cohort([1, 2], [1, 1], columns={"w": [0, 2], "bad": [1, -1]})
    assert select(cohort, options={"weights": "w"}).weights.tolist() == [2]
    with pytest.raises(InputError, match="-1 for P001"):
        select(cohort, options={"weights": "bad"})


def test_too_many_groups_ask_for_a_split():
    with pytest.raises(InputError, match="splits the number"):
        select(make_cohort(range(60), [1] * 60, columns={"age": range(60)}), ["age"]).groups(["age"])
