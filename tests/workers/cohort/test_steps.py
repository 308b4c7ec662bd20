import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from outlive_workers.cohort.steps.apply import Steps, apply_steps, repeat_steps
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.errors import InputError
from tests.support.analyses import make_cohort

STEPS = TypeAdapter(Steps)


def apply(cohort, *steps):
    return apply_steps(cohort, STEPS.validate_python(steps))


def spelt(cohort, name):
    column = cohort.columns[name]
    return [None if np.isnan(value) else column.spell(value) for value in column.values]


def counts(rows=12, genes=30):
    rng = np.random.default_rng(1)
    return rng.poisson(rng.lognormal(3, 2, genes) * rng.uniform(0.5, 2, (rows, 1))).astype(float)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ({"levels": ["1.0", 3]}, ["1", "3"]),
        ({"levels": [1], "exclude": True}, ["2", "3"]),
        ({"minimum": 2}, ["2", "3"]),
        ({"minimum": 2, "maximum": 2, "exclude": True}, ["1", "3"]),
    ],
)
def test_a_subset_never_keeps_a_patient_without_a_value(condition, kept):
    cohort = apply(
        make_cohort(columns={"x": [1, 2, None, 3]}), {"step": "subset", "variable": "x", **condition}
    )
    assert spelt(cohort, "x") == kept
    assert "1 of the others had no value" in cohort.notes[0].text


def test_categories_are_merged_renamed_and_ordered():
    cohort = make_cohort(columns={"stage": ["I", "II", "III", None, "IV"]})
    step = {"step": "recode", "variable": "stage", "categories": [{"name": "late", "levels": ["iii", "IV"]}]}
    assert spelt(apply(cohort, step), "stage") == ["I", "II", "late", None, "late"]
    assert apply(cohort, step).columns["stage"].levels == ("late", "I", "II")
    assert spelt(apply(cohort, step | {"others": "missing"}), "stage") == [None, None, "late", None, "late"]


@pytest.mark.parametrize(
    ("values", "step", "groups"),
    [
        ([1, 2, 3, 4], {}, ["≤ 2.5", "≤ 2.5", "> 2.5", "> 2.5"]),
        ([1, 5, 5, 5], {}, ["≤ 1", "> 1", "> 1", "> 1"]),
        ([1, 2, 3, None], {"groups": 3}, ["≤ 1.67", "> 1.67 to ≤ 2.33", "> 2.33", None]),
        ([64, 65], {"cuts": [65], "cut_joins": "upper"}, ["< 65", "≥ 65"]),
        ([1.0001, 1.0003], {}, ["≤ 1.0002", "> 1.0002"]),
    ],
)
def test_splits(values, step, groups):
    assert (
        spelt(apply(make_cohort(columns={"x": values}), {"step": "split", "variable": "x", **step}), "x")
        == groups
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 5), min_size=2, max_size=30).filter(lambda values: len(set(values)) > 1),
    st.integers(2, 6),
    st.sampled_from(["lower", "upper"]),
)
def test_quantile_groups_are_ordered_filled_and_keep_ties_together(values, groups, side):
    step = {"step": "split", "variable": "x", "groups": groups, "cut_joins": side}
    column = apply(make_cohort(columns={"x": values}), step).columns["x"]
    assert set(column.values) == set(range(len(column.levels)))
    assert len(column.levels) > 1
    assert len(set(zip(values, column.values, strict=True))) == len(set(values))
    assert (np.diff(column.values[np.argsort(values)]) >= 0).all()


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"function": "log2", "offset": 1}, [0, 1, 3]),
        ({"function": "divide", "divisor": 10}, [0, 0.1, 0.7]),
        ({"function": "standardise"}, (np.array([0, 1, 7]) - 8 / 3) / (43 / 3) ** 0.5),
    ],
)
def test_transforms(step, expected):
    cohort = apply(make_cohort(columns={"x": [0, 1, 7]}), {"step": "transform", "variable": "x", **step})
    assert cohort.columns["x"].values == pytest.approx(expected)


def test_the_methods_sentence_names_what_was_added_before_a_division():
    step = {"step": "transform", "variable": "age", "function": "divide", "offset": -50}
    cohort = apply(make_cohort(columns={"age": [40, 60]}), step)
    assert cohort.columns["age"].values.tolist() == [-1, 1]
    assert cohort.notes[0].text == "The values of age − 50 were divided by 10."


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"step": "subset", "variable": "x", "levels": [9]}], 'no value "9"'),
        ([{"step": "subset", "variable": "x", "minimum": 9}], "no patient"),
        ([{"step": "transform", "variable": "x"}], "P000 with 0"),
        ([{"step": "transform", "variable": "same", "function": "standardise"}], "same for everyone"),
        ([{"step": "split", "variable": "same"}], "cannot be split"),
        ([{"step": "split", "variable": "x", "into": "same"}], "already"),
        ([{"step": "split", "variable": "x", "labels": ["a"]}], "2 groups"),
        ([{"step": "split", "variable": "x", "at": "median", "cuts": [1]}], "Given values"),
        (
            [{"step": "recode", "variable": "x", "categories": [{"name": n, "levels": [0]} for n in "ab"]}],
            "both",
        ),
        ([{"step": "log_matrix", "offset": 0}], "g1 is 0 for P000"),
        ([{"step": "log_cpm"}, {"step": "log_matrix"}], "log scale already"),
        ([{"step": "log_cpm"}, {"step": "filter_counts"}], "no longer holds counts"),
        ([{"step": "keep_genes", "genes": ["TP53"]}], "None of TP53"),
        ([{"step": "map_probes"}], "Name the annotation"),
    ],
)
def test_steps_that_would_mislead_are_refused(steps, message):
    cohort = make_cohort(columns={"x": [0, 1], "same": [1, 1]}, genes=np.array([[5, 0], [3, 4]]))
    with pytest.raises(InputError, match=message):
        apply(cohort, *steps)


def test_log_cpm_scales_its_prior_count_by_the_library_as_edger_does():
    raw = counts()
    library = raw.sum(axis=1, keepdims=True)
    prior = 2 * library / library.mean()
    found = apply(make_cohort(genes=raw), {"step": "log_cpm"}).expression.values
    np.testing.assert_allclose(found, np.log2((raw + prior) / (library + 2 * prior) * 1e6))


def test_filters_keep_annotations_beside_their_genes():
    cohort = make_cohort(genes=np.array([[0, 10, 50], [9, 0, 60], [np.nan] * 3]))
    cohort = replace(cohort, expression=replace(cohort.expression, annotations={"about": ("a", "b", "c")}))
    assert apply(cohort, {"step": "filter_counts", "min_share": 0.5}).expression.annotations == {
        "about": ("b", "c")
    }
    kept = apply(cohort, {"step": "keep_genes", "genes": ["g2", "TP53"]})
    assert kept.expression.genes == ("g2",)
    assert "TP53" in kept.notes[-1].text


@pytest.mark.parametrize(
    ("method", "values"),
    [("highest_mean", [5, 6]), ("highest_variance", [0, 8]), ("mean", [2.5, 7]), ("sum", [5, 14])],
)
def test_probes_map_to_genes_and_collapse(method, values):
    cohort = make_cohort(genes=np.array([[0, 1, 5, 2], [8, 1, 6, 2]]), gene_names=["p1", "p2", "p3", "p4"])
    symbols = {"symbol": ("TP53", "A /// B", "TP53", "")}
    cohort = replace(cohort, expression=replace(cohort.expression, annotations=symbols))
    matrix = apply(cohort, {"step": "map_probes"}, {"step": "collapse_genes", "method": method}).expression
    assert matrix.genes == ("TP53", "p2", "p4")
    assert matrix.values[:, 0].tolist() == values


def test_probes_are_mapped_as_an_import_maps_them():
    """A probe of two genes used to be named "ESR1  PGR", and an Affymetrix entry after its whole text."""
    pairs = ["g0\tNM_1 // TP53 // p53 /// NM_2 // TP53 // p53", "g1\tESR1, PGR", "g2, MYC"]
    cohort = apply(make_cohort(genes=np.ones((2, 3))), {"step": "map_probes", "pairs": pairs})
    assert cohort.expression.genes == ("TP53", "g1", "MYC")


def test_the_parts_are_balanced_disjoint_and_by_patient():
    status = np.ravel([[0, k < 20] for k in range(100)])
    cohort = make_cohort([1, 2] * 100, status, start=[0, 1] * 100, ids=np.arange(200) // 2)
    training, test = (apply(cohort, {"step": "partition", "keep": part}) for part in ("training", "test"))
    assert (len(test), test.endpoint().status.sum()) == (60, 6)
    assert len(training) == 140
    assert not set(training.ids) & set(test.ids)
    assert apply(cohort, {"step": "partition", "keep": "test", "seed": 2}).ids != test.ids


RAW = make_cohort(columns={"age": np.arange(50, 62), "site": list("abc") * 4}, genes=counts())
PREPARED = apply(
    RAW,
    {"step": "subset", "variable": "age", "minimum": 52},
    {"step": "map_probes", "pairs": ["g1,TP53", "g2\tTP53", "g4 ESR1"]},
    {"step": "filter_counts"},
    {"step": "log_cpm"},
    {"step": "collapse_genes"},
    {"step": "split", "variable": "TP53", "into": "high"},
    {"step": "transform", "variable": "age", "function": "standardise"},
    {"step": "recode", "variable": "site", "categories": [{"name": "ab", "levels": ["a", "b"]}]},
)
HISTORY = json.loads(json.dumps(PREPARED.history))


def test_a_patient_alone_gets_the_values_that_they_had_in_training():
    for row in range(2, 12):
        alone, trained = repeat_steps(RAW.take(np.array([row])), HISTORY), PREPARED.take(np.array([row - 2]))
        for name in PREPARED.columns:
            assert spelt(alone, name) == spelt(trained, name)
        for gene in PREPARED.expression.genes:
            assert alone.variable(gene).values == pytest.approx(trained.variable(gene).values, rel=1e-12)


def test_repeating_drops_nobody_and_never_applies_a_step_twice():
    assert len(repeat_steps(RAW, HISTORY)) == 12
    assert repeat_steps(PREPARED, HISTORY) is PREPARED
    logged = apply(RAW, {"step": "log_matrix"})
    assert (
        repeat_steps(logged, HISTORY).variable("ESR1").values.tolist()
        == logged.variable("g4").values.tolist()
    )


def test_repeating_refuses_what_it_cannot_reproduce():
    with pytest.raises(InputError, match="whole library"):
        repeat_steps(make_cohort(genes=counts()[:, :2]), HISTORY)
    own_scale = apply(RAW, {"step": "transform", "variable": "age", "function": "standardise"})
    with pytest.raises(InputError, match="in one way for the model"):
        repeat_steps(own_scale, HISTORY)
    assert spelt(repeat_steps(own_scale, HISTORY, ["site"]), "site")[:3] == ["ab", "ab", "c"]


def test_raw_counts_and_unlogged_values_are_noticed():
    def proposed(values):
        cohort = make_cohort(genes=values)
        if (suggestion := suggest_steps(cohort.expression)) is None:
            return None
        assert suggest_steps(apply_steps(cohort, suggestion.steps).expression) is None
        return [step.step for step in suggestion.steps]

    logged = np.random.default_rng(1).normal(8, 2, (20, 50))
    assert proposed(counts()) == ["filter_counts", "log_cpm"]
    assert proposed(2**logged) == proposed(2**logged - 100) == ["log_matrix"]
    assert proposed(logged) is None
    assert proposed(np.column_stack([logged, np.arange(500, 520)])) is None
