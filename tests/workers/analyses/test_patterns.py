from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.cluster import hierarchy
from scipy.stats import zscore

from outlive_workers.analyses.clustering import CLUSTERING
from outlive_workers.analyses.pattern_views import PATTERN_CHIP, PATTERN_EISEN, PATTERN_GENE
from outlive_workers.analyses.patterns import PATTERNS
from outlive_workers.errors import InputError
from outlive_workers.figures import to_plotly
from outlive_workers.patterns.normalise import control_cdf
from tests.support.analyses import make_cohort, run
from tests.support.patterns import (
    CLASS,
    GOLUB_FILTERS,
    golub,
    null_cohort,
    planted_values,
    reference_patterns,
    two_classes,
)

PLANTED = [f"g{j}" for j in range(8)]


def search(cohort=None, phenotype=CLASS, **params):
    return run(PATTERNS, cohort or two_classes(planted_values()), phenotype=phenotype, **params)


def notes(result):
    return " ".join(note.text for note in result.notes)


def best(result):
    return max(result.tables["patterns"].rows(), key=lambda row: row["score"])


def cells(figure):
    return next(mark for panel in figure.panels for mark in panel.marks if mark.mark == "heat_map").values


def test_the_reference_case_from_raw_values():
    case = reference_patterns("from-raw")
    cohort = make_cohort(columns={"code": case["phenotype"]}, genes=np.array(case["expression"]).T)
    given = {name: case[name] for name in ("delta", "min_support", "min_genes")}
    phenotype = {"column": "code", "target": 1, "control": 0}
    targets = [name for name, code in zip(cohort.ids, case["phenotype"], strict=True) if code == 1]
    for threshold in (None, 0.01):
        rows = (
            search(cohort, phenotype, threshold=threshold, permutations=0, **given).tables["patterns"].rows()
        )
        expected = [one for one in case["patterns"] if one["expected_tail"] <= (threshold or np.inf)]
        assert [row["samples"] for row in rows] == [[targets[i] for i in one["samples"]] for one in expected]
        assert [row["genes"] for row in rows] == [[f"g{j}" for j in one["genes"]] for one in expected]
        nominal = [-np.expm1(-one["expected_tail"]) for one in expected]
        assert [row["p_nominal"] for row in rows] == pytest.approx(nominal, rel=1e-8)
        assert {row["p_adjusted"] for row in rows} == {None}


@pytest.mark.parametrize(
    ("column", "n_genes", "counts", "size", "genes", "score"),
    [
        ("AML", 2708, {11: 1, 10: 8, 9: 36}, 20, {"M27891_at", "M55150_at"}, 158),
        ("ALL", 2695, {27: 1, 26: 2, 25: 3, 24: 10, 23: 25}, 2, {"X51420_at", "X95735_at"}, 113),
    ],
)
def test_golub(column, n_genes, counts, size, genes, score):
    result = search(golub(), {"column": column}, **GOLUB_FILTERS)
    rows = result.tables["patterns"].rows()
    assert (result.summary["n_genes"], len(rows)) == (n_genes, 100)
    assert counts.items() <= Counter(row["support"] for row in rows).items()
    assert len(rows[0]["genes"]) == size
    assert genes <= set(rows[0]["genes"])
    assert (round(best(result)["score"]), best(result)["significant"]) == (score, True)


def test_golub_by_support_and_by_fisher_score():
    given = {"permutations": 0, "threshold": None, **GOLUB_FILTERS}
    supports = np.array(
        search(golub(), {"column": "ALL"}, min_support=16, **given).tables["patterns"].columns[1].values
    )
    assert [(supports >= least).sum() for least in (20, 18, 16)] == [601, 3575, 19329]
    top = search(golub(), {"column": "AML"}, top_genes=3, delta=1, **given).tables["patterns"].rows()
    assert [set(row["genes"]) for row in top] == [{"M27891_at", "X52142_at", "M84526_at"}]
    assert top[0]["p_nominal"] is None
    assert "at the floor" in notes(search(golub(), {"column": "AML"}, log=True, permutations=0))


def test_a_planted_pattern_is_found_and_is_the_only_independent_one():
    result = search(independent=True)
    (row,) = result.tables["patterns"].rows()
    assert (row["genes"], row["samples"]) == (PLANTED, [f"P{i:03}" for i in range(12)])
    assert row["p_adjusted"] == 0.01
    assert list(result.gene_lists.values()) == [PLANTED]
    assert result.headline.startswith("1 significant pattern sets case apart from control")
    for figure in result.figures.values():
        assert to_plotly.render(figure)["data"]


def test_unlogged_values_are_pointed_out():
    cohort = two_classes(2 ** planted_values())
    assert "not look log-transformed" in notes(search(cohort, permutations=0))
    assert "not look log-transformed" not in notes(search(cohort, permutations=0, log=True))


def test_the_guard_stops_the_false_alarms_of_the_nominal_p():
    summaries = [search(null_cohort(seed), permutations=19).summary for seed in range(20)]
    assert sum(one["n_patterns"] > 0 for one in summaries) >= 12
    assert sum(one["n_significant"] > 0 for one in summaries) <= 3


def test_the_budget_says_how_far_the_search_is_complete():
    result = search(min_support=2, threshold=None, permutations=0, budget=300)
    reached = result.summary["complete_to_support"]
    assert f"complete down to support {reached}," in notes(result)
    whole = search(min_support=reached, threshold=None, permutations=0)
    assert result.tables["patterns"] == whole.tables["patterns"]


def test_survival_past_a_time_leaves_out_those_of_neither_class():
    time = [*[3] * 11, 5, 2, 2, 4, np.nan, 5, *[9] * 23]
    status = [*[1] * 12, 0, 0, 2, 1, 0, *[1, 0, 2] * 7, 1, 0]
    cohort = make_cohort(time, status, genes=planted_values(), unit="years")
    result = search(cohort, {"survival_past": 5})
    assert (result.summary["n_targets"], result.summary["n_controls"]) == (12, 24)
    assert "2 with follow-up censored before 5 years and 1 with a competing event by 5 years" in notes(result)
    assert best(result)["genes"] == PLANTED
    assert search(cohort, {"survival_past": 5, "survivors": True}, permutations=0).summary["n_targets"] == 24


def test_missing_constant_and_repeated_genes():
    values = planted_values()
    values[20, 0], values[16:, 1] = np.nan, 3
    cohort = two_classes(values, gene_names=["g0", "g1", "A", "A", "A (2)", *(f"g{j}" for j in range(5, 60))])
    result = search(cohort, permutations=0)
    assert best(result)["genes"] == ["A", "A (3)", "A (2)", "g5", "g6", "g7"]
    assert "ruled out 1 gene" in notes(result)
    assert "1 gene could not be normalised" in notes(result)
    assert "g0" in best(search(cohort, permutations=0, impute=True))["genes"]


@pytest.mark.parametrize(
    "params",
    [
        {"min_genes": 60},
        {"min_support": 17},
        {"delta": 0},
        {"delta": 0.95},
        {"delta": 1, "independent": True},
    ],
)
def test_extreme_settings_still_give_a_result(params):
    result = search(**params)
    assert result.summary["n_patterns"] == len(result.tables["patterns"])
    assert "nan" not in result.headline


@pytest.mark.parametrize(
    ("cohort", "params", "message"),
    [
        (two_classes(planted_values(), cases=38), {}, "3 controls"),
        (two_classes(np.ones((40, 3))), {}, "equal in all the controls"),
        (None, {"min_present": 20}, "no present calls"),
        (None, {"min_sd": 99}, "No gene passes"),
        (
            make_cohort(columns={"age": range(40)}, genes=planted_values()),
            {"phenotype": {"column": "age"}},
            "numbers",
        ),
        (make_cohort([2] * 40, [1] * 40, start=[1] * 40), {"phenotype": {"survival_past": 1}}, "entry times"),
    ],
)
def test_refusals(cohort, params, message):
    with pytest.raises(InputError, match=message):
        search(cohort, **params)


def test_a_phenotype_is_a_column_or_a_time():
    for phenotype in ({}, {**CLASS, "survival_past": 5}):
        with pytest.raises(ValidationError, match="either a column or a time"):
            search(phenotype=phenotype)


@pytest.fixture(scope="module")
def view():
    """Of a search on logarithms, whose controls come first in the file."""
    cohort = two_classes(2 ** planted_values()).take(np.arange(40)[::-1])
    found = search(cohort, log=True, floor=1, permutations=0)

    def draw(analysis, **params):
        return run(analysis, cohort, {"task": found}, task="task", **params)

    draw.rows, draw.best = found.tables["patterns"].rows(), best(found)["pattern"]
    return draw


@pytest.mark.parametrize("scale", ["raw", "log", "normalised"])
def test_the_eisen_plot_shows_the_three_groups_on_each_scale(view, scale):
    figure = view(PATTERN_EISEN, patterns=[view.best], scale=scale, colours="green_red").figures["eisen"]
    panel, logs = figure.panels[1], planted_values()
    rows, genes = ([int(name[1:]) for name in axis.categories] for axis in (panel.x, panel.y))
    assert [sorted(rows[:12]), sorted(rows[12:16]), sorted(genes)] == [
        [*range(12)],
        [*range(12, 16)],
        [*range(8)],
    ]
    assert [line.x[0] for line in panel.marks[1:]] == [11.5, 15.5]
    expected = {"raw": 2**logs, "log": logs, "normalised": control_cdf(logs, logs[16:])}[scale]
    reach = np.ptp(panel.marks[0].limits)
    np.testing.assert_allclose(cells(figure), expected[np.ix_(rows, genes)].T, atol=reach / 1000)
    assert panel.marks[0].scale == "green_red"


def test_a_super_pattern_is_the_union_and_exports_its_patterns(view):
    chosen = [view.rows[0], view.rows[-1]]
    result = view(PATTERN_EISEN, patterns=[row["pattern"] for row in chosen])
    assert result.tables["patterns"].rows() == chosen
    assert result.gene_universes == {"": [f"g{j}" for j in range(60)]}
    counts = Counter(gene for row in chosen for gene in row["genes"])
    assert {row["gene"]: row["patterns"] for row in result.tables["genes"].rows()} == counts
    assert result.summary["support"] == len({name for row in chosen for name in row["samples"]})


def test_a_marked_square_of_the_chip_leads_to_its_gene(view):
    chip = view(PATTERN_CHIP, patterns=[view.best], sample=39, scale="log")
    assert chip.summary["sample"] == "P000"
    np.testing.assert_allclose(cells(chip.figures["chip"]).ravel()[:60], planted_values()[0], atol=0.005)
    marked = chip.figures["chip"].panels[0].marks[1]
    square = int(marked.y[5] * chip.summary["width"] + marked.x[5])
    gene = view(PATTERN_GENE, patterns=[view.best], square=square)
    assert gene.summary["gene"] == marked.labels[5] == "g5"
    curve, in_pattern, _, controls = gene.figures["gene"].panels[1].marks
    np.testing.assert_allclose(sorted(controls.x), sorted(planted_values()[16:, 5]))
    np.testing.assert_allclose(np.interp(controls.x, curve.x, curve.y), controls.y, atol=1e-3)
    assert in_pattern.y.min() > 0.9


@pytest.mark.parametrize(
    ("analysis", "params"),
    [(PATTERN_EISEN, {"patterns": [9999]}), (PATTERN_CHIP, {"sample": 40}), (PATTERN_GENE, {"gene": "none"})],
)
def test_a_view_of_what_is_not_there_is_refused(view, analysis, params):
    with pytest.raises(InputError, match=r"There is no|not on the chip"):
        view(analysis, **params)


@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
@pytest.mark.parametrize("scale", ["raw", "log", "z_score", "normalised"])
def test_clustering_is_scipys(scale, distance):
    raw = 2 ** planted_values()
    result = run(CLUSTERING, two_classes(raw), phenotype=CLASS, scale=scale, distance=distance, clusters=3)
    scales = {"raw": raw, "log": np.log2(np.maximum(raw, 20)), "z_score": zscore(raw, ddof=1)}
    values = scales[scale] if scale in scales else control_cdf(raw, raw[16:])
    orders = []
    for noun, rows in (("gene", values.T), ("sample", values)):
        tree, table = hierarchy.linkage(rows, "average", distance), result.tables[f"{noun}s"].rows()
        np.testing.assert_allclose(
            [row["height"] for row in result.tables[f"{noun}_tree"].rows()], tree[:, 2]
        )
        orders.append([int(row[noun][1:]) for row in table])
        assert orders[-1] == hierarchy.leaves_list(tree).tolist()
        theirs = hierarchy.fcluster(tree, 3, "maxclust")[orders[-1]]
        assert len({(row["cluster"], k) for row, k in zip(table, theirs, strict=True)}) == 3
    shown = cells(result.figures["heat_map"])
    np.testing.assert_allclose(shown, values.T[np.ix_(*orders)], atol=np.ptp(values) / 1000)


def test_clustering_chosen_genes_parts_the_planted_samples():
    cohort, genes = two_classes(planted_values()), [*PLANTED, "absent"]
    result = run(CLUSTERING, cohort, phenotype=CLASS, genes=genes, distance="euclidean")
    assert {(row["group_1"], row["group_2"]) for row in result.tables["clusters"].rows()} == {
        (12, 0),
        (4, 24),
    }
    assert "absent" in notes(result)
    assert run(CLUSTERING, cohort, genes=["g1"]).summary["n_genes"] == 1


def test_a_large_clustering_gives_a_bounded_picture():
    cohort = make_cohort(genes=np.random.default_rng(0).normal(size=(520, 900)))
    result = run(CLUSTERING, cohort, most_genes=700)
    assert (len(result.tables["genes"]), cells(result.figures["heat_map"]).shape) == (700, (600, 500))
    assert to_plotly.render(result.figures["heat_map"])["data"]
