"""The hazard, cumulative incidence and cut-point analyses, and all curve analyses on awkward data."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.analyses.baseline_table import BASELINE_TABLE
from outlive_workers.analyses.contingency import CONTINGENCY
from outlive_workers.analyses.cumulative_incidence import CUMULATIVE_INCIDENCE
from outlive_workers.analyses.cutpoint import CUTPOINT
from outlive_workers.analyses.hazard import HAZARD
from outlive_workers.analyses.kaplan_meier import KAPLAN_MEIER
from outlive_workers.errors import InputError
from outlive_workers.figures import to_plotly
from outlive_workers.stats.rank_tests import log_rank
from tests.support.analyses import make_cohort, run
from tests.support.reference import assert_matches, cases, clinical_data

BLADDER = clinical_data("bladder")
BLADDER_COHORT = make_cohort(BLADDER["stop"], BLADDER["event"], columns=BLADDER, unit="months")


@pytest.mark.parametrize("case", cases("hazard"), ids=str)
def test_hazard_matches_r(case):
    params = {k: v for k, v in case.params.items() if k not in ("time", "event", "event_value")}
    rows = run(HAZARD, case.cohort(), **params).tables["curve"].rows()
    for name in ("time", "hazard"):
        expected = [value for group in case.expected["groups"] for value in group["curve"][name]]
        assert_matches([row[name] for row in rows], expected)


def test_each_group_can_have_its_own_bandwidth():
    def curves(**params):
        return run(HAZARD, BLADDER_COHORT, group="rx", **params).tables["curve"].rows()

    mixed = curves(bandwidth=3, bandwidths=[{"level": 2, "bandwidth": 8}])
    assert mixed == curves(bandwidth=3)[:101] + curves(bandwidth=8)[101:]
    with pytest.raises(InputError, match='no value "3"'):
        curves(bandwidths=[{"level": 3, "bandwidth": 8}])


def test_an_exploding_interval_does_not_flatten_the_hazard_plot():
    result = run(HAZARD, BLADDER_COHORT, group="rx", bandwidth=3)
    assert max(row["upper"] or 0 for row in result.tables["curve"].rows()) > 10
    assert 0.0803 < result.figures["hazard"].panels[0].y.limits[1] < 0.16
    assert result.headline == "The hazard was highest for rx 1 at 3.35 months: 0.0803 per month."


@pytest.mark.parametrize("case", cases("cumulative_incidence"), ids=str)
def test_incidence_matches_r(case):
    params = case.params
    result = run(
        CUMULATIVE_INCIDENCE,
        case.cohort(),
        group=params["group"],
        strata=params.get("strata"),
        times=params["at"],
    )
    gray = [row for row in result.tables["tests"].rows() if row["test"] == "gray"]
    assert_matches([row | {"cause": k + 1} for k, row in enumerate(gray)], case.expected["gray_test"])
    expected = [
        value for k in (0, 1) for group in case.expected["groups"] for value in group["causes"][k]["cif"]
    ]
    for row, value in zip(result.tables["incidence_at"].rows(), expected, strict=True):
        assert row["incidence"] == pytest.approx(value, rel=1e-6) or not row["at_risk"]


def test_delayed_entry_is_refused_where_it_cannot_be_honoured():
    cohort = make_cohort([3, 4, 5, 6], [1, 2, 1, 1], start=[0, 0, 1, 2], columns={"x": [0, 1, 0, 1]})
    result = run(CUMULATIVE_INCIDENCE, cohort, group="x")
    assert result.summary["p"] is None
    assert any("no Gray's test" in note.text for note in result.notes)
    with pytest.raises(InputError, match="delayed entry"):
        run(CUTPOINT, cohort, marker="x")


@pytest.mark.parametrize("case", cases("cutpoint"), ids=str)
def test_cutpoint_matches_maxstat(case):
    marker, expected = case.params["marker"], dict(case.expected)
    result = run(CUTPOINT, case.cohort(), marker=marker, min_share=case.params["min_prop"])
    assert result.summary["p_corrected"] == pytest.approx(expected.pop("monte_carlo_p"), abs=0.02)
    p = {row["test"]: row["p"] for row in result.tables["tests"].rows()}
    plain = log_rank(case.survival(), 1 * (case.rows()[marker] > result.summary["cutpoint"]))
    found = {
        "p_lau92": p["lausen_1992"],
        "p_lau94": p["lausen_1994"],
        "uncorrected_logrank": {"chisq": plain.chisq, "df": plain.df, "p": p["uncorrected"]},
        "candidates": {column.name: column.values for column in result.tables["candidates"].columns},
    }
    assert_matches(result.summary | found, expected)
    assert "corrected p" in result.headline
    assert "p" not in result.tables["hazard_ratios"].rows()[0]


def test_the_corrected_p_holds_its_level_where_the_plain_one_does_not():
    rng, corrected, plain = np.random.default_rng(1), [], []
    for _ in range(100):
        cohort = make_cohort(rng.exponential(size=60), rng.random(60) < 0.7, columns={"x": rng.random(60)})
        rows = run(CUTPOINT, cohort, marker="x", permutations=199).tables["tests"].rows()
        corrected.append(rows[0]["p"] <= 0.05)
        plain.append(rows[-1]["p"] <= 0.05)
    assert sum(corrected) <= 11 < 25 <= sum(plain)


patients = st.tuples(
    st.integers(0, 4), st.integers(0, 2), st.sampled_from([0, 1, 2, None]), st.integers(0, 1)
)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those come from earlier tests' sockets
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(patients, min_size=1, max_size=8), st.sampled_from(["plain", "late entry", "several rows"]))
def test_awkward_data_gives_a_clean_result_or_a_reason(table, shape):
    time, status, x, y = zip(*table, strict=True)
    start = None if shape == "plain" else y
    ids = np.arange(len(table)) // 2 if shape == "several rows" else None
    columns = {"x": x, "y": y, "w": np.array(time) / 3 + 0.5}
    cohort = make_cohort(time, status, start=start, ids=ids, columns=columns)
    for analysis, params in [
        (KAPLAN_MEIER, {"interval": "log-log"}),
        (KAPLAN_MEIER, {"group": "x", "strata": "y"}),
        (KAPLAN_MEIER, {"group": "y", "weights": "w", "landmark": 1}),
        (HAZARD, {"group": "y"}),
        (CUMULATIVE_INCIDENCE, {"group": "x"}),
        (CUTPOINT, {"marker": "x", "permutations": 99}),
        (CONTINGENCY, {"row": "x", "column": "y"}),
        (CONTINGENCY, {"row": "x", "column": "y", "paired": True}),
        (BASELINE_TABLE, {"group": "y", "numbers": "mean"}),
        (BASELINE_TABLE, {"group": "x"}),
    ]:
        with suppress(InputError):
            result = run(analysis, cohort, **params)
            texts = [
                result.headline,
                *(part.model_dump_json() for part in [*result.highlights, *result.notes]),
            ]
            texts += [remark.text for figure in result.figures.values() for remark in figure.remarks]
            assert not re.search(r"\b(nan|inf)\b", " ".join(texts)), texts
            assert all(to_plotly.render(figure)["data"] for figure in result.figures.values())
