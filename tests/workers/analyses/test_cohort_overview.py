import numpy as np
import pytest
from sklearn.decomposition import PCA

from outlive_workers.analyses.cohort_overview import COHORT_OVERVIEW
from outlive_workers.analyses.derive_cohort import DERIVE_COHORT
from outlive_workers.figures import to_plotly
from outlive_workers.result import info
from outlive_workers.stats.components import principal_components
from tests.support.analyses import make_cohort, run


def batched():
    rng = np.random.default_rng(0)
    plate = np.arange(60) % 2
    genes = rng.normal(8, 1, (60, 200)) + 3 * plate[:, None] * rng.normal(size=200)
    genes[7], genes[3, 5] = np.nan, np.nan
    columns = {"age": np.append(np.arange(1.0, 58), [np.nan] * 3), "plate": ["AB"[k] for k in plate]}
    columns["patient"] = [f"P{k:03}" for k in range(60)]
    notes = (info("2 empty rows were left out."),)
    return make_cohort(rng.exponential(9, 60), np.arange(60) < 20, columns=columns, genes=genes, notes=notes)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_components_match_scikit_learn(shape):
    values = np.random.default_rng(1).normal(size=shape)
    ours, theirs = principal_components(values, 2), PCA(2).fit(values)
    np.testing.assert_allclose(np.abs(ours.scores), np.abs(theirs.transform(values)), atol=1e-10)
    np.testing.assert_allclose(ours.shares, theirs.explained_variance_ratio_)


def test_describes_the_variables_and_what_the_import_changed():
    result = run(COHORT_OVERVIEW, batched())
    age, plate = result.tables["variables"].rows()
    assert (age["missing"], age["distribution"]) == (3, "median 29, quartiles 15 and 43, from 1 to 57")
    assert plate["distribution"] == "A (30), B (30)"
    assert [panel.marks[0].heights.sum() for panel in result.figures["distributions"].panels] == [57, 60]
    assert result.tables["endpoints"].rows()[0]["events"] == 20
    assert result.tables["rows"].rows()[-1] == {"id": "P059", "column_1": None, "column_2": "B"}
    assert result.tables["changes"].rows() == [{"change": "2 empty rows were left out."}]
    assert (result.summary["n_arrays"], result.summary["suggestion"]) == (59, None)


def test_dates_are_shown_along_the_calendar():
    months = (np.datetime64("2019-11") + np.arange(25)).tolist()
    dates = [*(f"13/{month:%m/%Y}" for month in months), "lost", None]
    genes = np.random.default_rng(0).normal(size=(27, 3))
    result = run(COHORT_OVERVIEW, make_cohort(genes=genes, columns={"surgery": dates}))
    (row,) = result.tables["variables"].rows()
    described = "median 13 November 2020, from 13 November 2019 to 13 November 2021; other text in 1 row"
    assert (row["type"], row["distribution"]) == ("date", described)
    (panel,) = result.figures["distributions"].panels
    assert panel.y.categories[:2] == ["Jul–Dec 2019", "Jan–Jun 2020"]
    assert panel.marks[0].heights.tolist() == [2, 6, 6, 6, 5]
    assert result.figures["pca"].panels[0].marks[0].name.endswith("13 November 2019 to 13 May 2020")


def test_dates_that_read_both_ways_are_not_guessed_at():
    result = run(COHORT_OVERVIEW, make_cohort(columns={"surgery": ["01/02/2020", "03/04/2020"]}))
    assert result.tables["variables"].rows()[0]["type"] == "category"


def test_finds_the_batch_and_colours_by_any_variable():
    cohort = batched()
    result = run(COHORT_OVERVIEW, cohort)
    assert result.summary["colour_by"] == "plate"
    a, b = result.figures["pca"].panels[0].marks
    assert a.x.max() < b.x.min() or b.x.max() < a.x.min()
    medians = result.figures["sample_distributions"].panels[0].marks[-1].y
    np.testing.assert_allclose(medians, np.nanmedian(np.delete(cohort.expression.values, 7, 0), axis=1))
    clouds = run(COHORT_OVERVIEW, cohort, colour_by="age").figures["pca"].panels[0].marks
    quarters = ["age 1 to 15", "age 16 to 29", "age 30 to 43", "age 44 to 57"]
    assert [cloud.name for cloud in clouds] == [*quarters, "Missing"]


def test_the_transform_proposed_for_counts_makes_a_cohort_that_needs_none():
    rng = np.random.default_rng(2)
    counts = make_cohort(genes=rng.poisson(rng.lognormal(4, 2, 300), (20, 300)))
    suggestion = run(COHORT_OVERVIEW, counts).summary["suggestion"]
    assert "raw counts" in suggestion["text"]
    (stored,) = run(DERIVE_COHORT, counts, steps=suggestion["steps"]).artifacts
    assert run(COHORT_OVERVIEW, stored).summary["suggestion"] is None


@pytest.mark.parametrize("genes", [np.ones((5, 3)), np.ones((1, 1)), np.full((4, 2), np.nan)])
def test_a_cohort_with_next_to_nothing_in_it_is_still_described(genes):
    columns = {"empty": [np.nan] * len(genes), "same": [1] * len(genes)}
    result = run(COHORT_OVERVIEW, make_cohort(genes=genes, columns=columns))
    assert "pca" not in result.figures
    assert result.notes
    assert all(to_plotly.render(figure)["data"] for figure in result.figures.values())


def test_a_large_cohort_gives_a_small_result():
    values = np.random.default_rng(3).normal(size=(3, 200_000))
    result = run(COHORT_OVERVIEW, make_cohort(genes=values.T, columns={"x": values[0]}))
    assert len(result.to_bytes()) < 1_500_000
