from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses.baseline_table import BASELINE_TABLE
from outlive_workers.analyses.contingency import CONTINGENCY
from outlive_workers.errors import InputError
from tests.support.analyses import make_cohort, run
from tests.support.reference import assert_matches, cases, clinical_data, from_r

LUNG = make_cohort(columns=clinical_data("lung"))


def from_counts(counts, **more):
    rows, columns = np.divmod(np.repeat(np.arange(np.size(counts)), np.ravel(counts)), len(counts[0]))
    return make_cohort(columns={"row": rows, "col": columns}, **more)


def p_values(result):
    return {row["test"]: row["p"] for row in result.tables["tests"].rows()}


@pytest.mark.parametrize("case", cases("contingency"), ids=str)
def test_contingency_matches_r(case):
    params, expected = case.params, case.expected
    cohort = from_counts(params["counts"]) if "counts" in params else case.cohort()
    names = {"row": params.get("row", "row"), "column": params.get("col", "col")}
    result = run(CONTINGENCY, cohort, **names, paired=params.get("paired", False))
    labels, *cells, totals = (column.values for column in result.tables["counts"].columns)
    assert np.transpose(cells)[:-1].tolist() == expected["counts"]
    assert labels[:-1] == expected.get("rows", labels[:-1])
    assert totals[-1] == result.summary["n"]
    wanted = {name: expected[name]["p"] for name in ("pearson", "yates", "mcnemar") if name in expected}
    assert_matches(p_values(result), wanted | {"fisher": expected["fisher_p"]})


def test_shares_come_in_two_styles():
    cohort = from_counts([[1, 3], [4, 2]])
    for style, shown in [("spss", "percent"), ("sas", "number")]:
        tables = run(CONTINGENCY, cohort, row="row", column="col", style=style).tables
        firsts = [tables[name].columns[1] for name in ("row_shares", "column_shares", "total_shares")]
        assert [column.values for column in firsts] == [[1 / 4, 4 / 6, 0.5], [0.2, 0.8, 1], [0.1, 0.4, 0.5]]
        assert {column.format for column in firsts} == {shown}


def test_small_counts_are_reported_by_fishers_test():
    assert (
        run(CONTINGENCY, from_counts([[1, 3], [4, 2]]), row="row", column="col").summary["test"] == "fisher"
    )
    assert (
        run(CONTINGENCY, from_counts([[10, 30], [40, 20]]), row="row", column="col").summary["test"]
        == "pearson"
    )


def test_paired_categories_are_matched_by_name_not_by_position():
    counts = [[30, 12], [4, 24]]
    results = [
        run(CONTINGENCY, from_counts(counts, factors=factors), row="row", column="col", paired=True)
        for factors in (None, {"col": [1, 0]})
    ]
    assert [p_values(result)["mcnemar"] for result in results] == pytest.approx([0.0455003] * 2, rel=1e-5)
    unlike = make_cohort(columns={"a": ["x", "y"], "b": ["u", "v"]})
    with pytest.raises(InputError, match="same categories"):
        run(CONTINGENCY, unlike, row="a", column="b", paired=True)


def test_a_patient_with_several_rows_counts_once():
    heart = clinical_data("heart")
    cohort = make_cohort(heart["stop"], heart["event"], start=heart["start"], columns=heart, ids=heart["id"])
    cohort = replace(cohort, endpoints=(replace(cohort.endpoint(), sources=("start", "stop", "event")),))
    total = run(CONTINGENCY, cohort, row="surgery", column="event").tables["counts"].rows()[-1]
    assert (total["column_2"], total["total"]) == (75, 103)
    assert run(BASELINE_TABLE, cohort, variables=["age"]).summary["n"] == 103


def test_baseline_tests_match_r():
    steps = [{"step": "subset", "variable": "ph.ecog", "maximum": 2}]

    def p(variable, **params):
        return [run(BASELINE_TABLE, LUNG, variables=[variable], **params).summary["p"][variable]]

    assert_matches(p("wt.loss", group="ph.ecog", steps=steps), from_r("kruskal"))
    assert_matches(p("wt.loss", group="ph.ecog", steps=steps, numbers="mean"), from_r("welch"))
    assert_matches(p("sex", group="ph.ecog", steps=steps), from_r("chi_square"))
    assert_matches(p("ph.ecog", group="sex"), from_r("fisher")[:1])


def test_a_baseline_table_worked_by_hand():
    columns = {
        "arm": ["new"] * 4 + ["old"] * 4,
        "age": [40, 50, 60, None, 50, 60, 70, 80],
        "smoker": ["no", "no", "no", "yes", "no", "yes", None, None],
        "id": list("abcdefgh"),
    }
    result = run(BASELINE_TABLE, make_cohort(columns=columns), group="arm", numbers="mean")
    table = result.tables["baseline"]
    assert [column.label for column in table.columns[1:4]] == [
        "All patients (n = 8)",
        "new (n = 4)",
        "old (n = 4)",
    ]
    assert [(row["variable"].strip(), row["group_1"], row["group_2"]) for row in table.rows()] == [
        ("age, mean (SD)", "50.0 (10.0)", "65.0 (12.9)"),
        ("Missing", "1", "0"),
        ("smoker, n (%)", "", ""),
        ("no", "3 (75.0)", "1 (50.0)"),
        ("yes", "1 (25.0)", "1 (50.0)"),
        ("Missing", "0", "2"),
    ]
    differences = [row["smd"] for row in table.rows() if row["smd"]]
    assert differences == pytest.approx(
        [15 / ((100 + 500 / 3) / 2) ** 0.5, 0.25 / ((3 / 16 + 1 / 4) / 2) ** 0.5]
    )
    assert result.notes[-1].text.endswith(": id.")
