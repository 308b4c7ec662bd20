from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError

from outlive_workers.analyses.enrichment import ENRICHMENT
from outlive_workers.analyses.external_validation import EXTERNAL_VALIDATION
from outlive_workers.analyses.predict import PREDICT
from outlive_workers.analyses.synchronized.evaluation import joint_folds
from outlive_workers.analyses.synchronized.study import Member
from outlive_workers.analyses.synchronized_selection import SYNCHRONIZED_SELECTION
from outlive_workers.errors import InputError
from outlive_workers.figures import to_plotly
from tests.support.analyses import public_cohort, run
from tests.support.ontology import GENES, made_up_cohort, made_up_files, public_files
from tests.support.signatures import make_dataset, simulate

BREAST = ["gse1992", "gse3143", "vdv"]
GO = {"ontology": "go", "annotations": "gaf"}


def values(result, table, column):
    return [row[column] for row in result.tables[table].rows()]


def breast(names=BREAST, **params):
    items = {name: public_cohort(f"data/breast/{name}") for name in names} | public_files()
    return run(
        SYNCHRONIZED_SELECTION,
        items=items,
        cohorts=names,
        **GO,
        **{"synonyms": False, "save_models": False} | params,
    )


def select(*cohorts, **params):
    cohorts = cohorts or (made_up_cohort("A", 1), made_up_cohort("B", 2))
    items = {f"c{k}": cohort for k, cohort in enumerate(cohorts)}
    given = {"size": 8, "candidates": 40, "shuffles": 2, **GO} | params
    return run(SYNCHRONIZED_SELECTION, items=items | made_up_files(), cohorts=list(items), **given)


# From an independent prototype, to three decimals. In the fourth row over half the swaps are exact ties, and
# the prototype has 0.962, 0.978, 0.968 in 202 swaps. A plain NumPy climber gives those when single-precision
# rounding breaks the ties, and the values below when the lowest ranks do.
@pytest.mark.parametrize(
    ("aspect", "measure", "weight", "before", "after", "swaps", "shuffled"),
    [
        ("BP", "rmax", 1, [0.536, 0.522, 0.537], [0.712, 0.733, 0.732], 105, (0.517, 0.678)),
        ("BP", "rmax", 0, [0.536, 0.522, 0.537], [0.823, 0.827, 0.838], 210, (0.517, 0.803)),
        ("MF", "rmax", 1, [0.771, 0.785, 0.796], [0.890, 0.899, 0.900], 85, (0.777, 0.882)),
        ("MF", "rmax", 0, [0.771, 0.785, 0.796], [0.964, 0.977, 0.969], 203, (0.777, 0.975)),
        ("BP", "avg", 1, [0.196, 0.200, 0.210], [0.252, 0.246, 0.265], 69, None),
        ("BP", "avg", 0, [0.196, 0.200, 0.210], [0.368, 0.374, 0.387], 242, None),
    ],
)
def test_three_breast_cohorts(aspect, measure, weight, before, after, swaps, shuffled):
    result = breast(aspect=aspect, set_similarity=measure, rank_weight=weight, shuffles=5 if shuffled else 0)
    assert_allclose(values(result, "pairs", "before"), before, rtol=0, atol=0.0005)
    assert_allclose(values(result, "pairs", "after"), after, rtol=0, atol=0.0005)
    assert result.summary["swaps"] == swaps
    if shuffled:
        # Both sides are means of five shuffles, which each vary by about 0.01.
        found = result.summary["shuffled_before"], result.summary["shuffled_after"]
        assert found == pytest.approx(shuffled, abs=0.02)


def test_the_exact_method_on_two_breast_cohorts():
    result = breast(BREAST[:2], size=10, candidates=50, set_similarity="avg", method="exact", time_limit=300)
    assert result.summary["objective"] == pytest.approx(0.90634, abs=5e-6)
    assert (result.summary["optimal"], result.summary["gap"]) == (True, 0)


def test_stability_in_the_breast_cohorts_rises_with_or_without_the_outcome():
    result = breast(outcome="event", shuffles=0, evaluation={"repeats": 0, "halvings": 4})
    for column in ("similarity", "shuffled_similarity"):
        assert_allclose(values(result, "stability", column), [0.54, 0.64, 0.54, 0.63, 0.54, 0.62], atol=0.04)


def test_the_tables_tell_one_story():
    result = select(rank_weight=0.5)
    signatures = {name: set(result.gene_lists[f"{name}, top genes"]) for name in "AB"}
    assert signatures["A"] <= set(GENES[:10])
    for swap in result.tables["swaps"].rows():
        signatures[swap["cohort"]].remove(swap["out"])
        signatures[swap["cohort"]].add(swap["in"])
    genes = result.tables["genes"].rows()
    assert {(row["cohort"], row["gene"]) for row in genes} == {(c, g) for c in "AB" for g in signatures[c]}
    assert sum(row["swapped_in"] for row in genes) == len(result.tables["swapped_out"]) > 0
    objectives = values(result, "swaps", "objective")
    assert objectives == sorted(objectives, reverse=True)
    ranks = np.mean([row["rank"] for row in genes])
    assert objectives[-1] == pytest.approx(1 - values(result, "pairs", "after")[0] + 0.5 * ranks / 40)
    assert all(to_plotly.render(figure)["data"] for figure in result.figures.values())
    enriched = run(ENRICHMENT, items=made_up_files() | {"t": result}, task="t", gene_sets="gmt")
    assert "inflates their enrichment" in enriched.notes[0].text


def test_a_large_rank_weight_keeps_the_top_genes_and_restarts_never_hurt():
    assert select(rank_weight=1000).summary["swaps"] == 0
    plain, restarted = (select(rank_weight=0, restarts=n, size=5).summary["objective"] for n in (0, 20))
    assert restarted <= plain


def test_expected_similarity_steers_the_selection():
    typed = select(rank_weight=0, expected={"source": "typed", "matrix": [[1, 0.6], [0.6, 1]]})
    assert typed.summary["after"] == pytest.approx(0.6, abs=0.005)
    assert any("pushes them apart" in note.text for note in typed.notes)
    diseases = [{"cohort": "c1", "disease": "term 2"}, {"cohort": "c0", "disease": "GO:3"}]
    result = select(expected={"source": "ontology", "ontology": "go", "diseases": diseases})
    (pair,) = result.tables["pairs"].rows()
    assert pair["expected"] == pytest.approx(pair["random"] + 0.8 / 1.8 * (1 - pair["random"]))
    assert "expected" in result.figures
    for other, wanted in (("Set 1", (0.4, 0.95)), ("Set 0", (0.999, 1.001))):
        diseases = [{"cohort": "c0", "disease": "Set 0"}, {"cohort": "c1", "disease": other}]
        result = select(expected={"source": "gene_lists", "gene_sets": "gmt", "diseases": diseases})
        assert wanted[0] < result.summary["expected"][0][1] < wanted[1]


@pytest.mark.parametrize("outcome", [None, "early"])
def test_evaluation_finds_a_signal_and_none_in_noise(outcome):
    """In the first cohort the mean of the true genes reaches about 0.85. Leaks would lift the noise."""
    cohorts = made_up_cohort("A", 3), *(made_up_cohort(f"N{k}", k, effect=0) for k in (1, 2, 4))
    result = select(*cohorts, outcome=outcome, evaluation={"repeats": 3, "halvings": 3})
    for column in ("top", "synchronized"):
        signal, *noise = values(result, "accuracy", column)
        assert signal > 0.72
        assert np.mean(noise) == pytest.approx(0.5, abs=0.09)
    top = result.tables["stability"].rows()[0]
    by_chance = 8 * 8 / len(GENES)
    assert top["shared"] > 4 * by_chance > top["shuffled_shared"]
    assert all(to_plotly.render(figure)["data"] for figure in result.figures.values())


def test_a_patient_in_two_cohorts_has_one_fold():
    data = make_dataset(*simulate(30, 2, 1))
    first, second = (
        Member("", tuple(f"P{i}" for i in ids), data, np.arange(2)) for ids in (range(30), range(44, 14, -1))
    )
    folds = joint_folds([first, second], 5, 1)
    assert folds[0][15:].tolist() == folds[1][:14:-1].tolist()


@pytest.mark.parametrize("outcome", [None, "early"])
def test_every_cohort_counts_as_training_data_of_each_model(outcome):
    a, b, new = (made_up_cohort(name, seed) for seed, name in enumerate("ABC"))
    result = select(a, b, outcome=outcome)
    model = result.artifacts[0]
    assert model.training.cohorts == ["A", "B"]
    assert model.model.predictors.genes == result.gene_lists["A, synchronized"]
    items = {"m": model, "b": b, "new": new}
    with pytest.raises(InputError, match='trained on all the patients of "B"'):
        run(EXTERNAL_VALIDATION, items=items, model="m", cohorts=["b"])
    assert run(EXTERNAL_VALIDATION, items=items, model="m", cohorts=["new"]).headline


def test_repeated_missing_and_constant_genes():
    a = made_up_cohort("A", 1, gene_names=[*GENES[:-1], "G0"])
    matrix = a.expression.values
    matrix[:, [0, -1]] = matrix[:, [-1, 0]]  # the second row named G0 is the informative one
    matrix[::7, 1], matrix[:, 2], matrix[:, 3] = np.nan, 5, np.nan
    result = select(a, made_up_cohort("B", 2), rank_weight=1000)
    assert sorted(result.gene_lists["A, synchronized"]) == ["G0", "G1", *GENES[4:10]]
    model = result.artifacts[0].model
    assert 149 in model.predictors.positions
    scores = values(run(PREDICT, a, items={"m": result.artifacts[0]}, model="m"), "scores", "score")
    assert_allclose(scores, model.scores(model.predictors.matrix(matrix[:, model.predictors.positions], {})))


def test_delayed_entry_is_honoured_and_competing_events_save_no_model():
    a = made_up_cohort("A", 1)
    late = replace(a, endpoints=(replace(a.endpoint(), start=a.endpoint().time / 2),))
    competing = made_up_cohort("B", 2, status=np.arange(60) % 3)
    result = select(late, competing)
    assert "delayed entry" in result.methods
    assert values(result, "genes", "score")[0] != values(select(a, competing), "genes", "score")[0]
    assert [model.name for model in result.artifacts] == ["Synchronized signature of A"]
    with pytest.raises(InputError, match='In "B": Ridge Cox cannot use an endpoint with competing'):
        select(late, competing, evaluation={})


def test_cohorts_that_cannot_be_used_are_named():
    probes = [f"{j}_at" for j in range(150)]
    for cohort, params, message in [
        ({"gene_names": probes}, {}, 'No gene of "B" matches. Names such as 0_at, .* such as G0, G37'),
        ({"gene_names": ["G1", *probes[1:]]}, {}, 'Only 1 gene of "B" .* such as 1_at'),
        ({"status": np.zeros(60)}, {}, 'In "B": The endpoint "os" has 0 events'),
        ({"status": np.arange(60) < 4}, {"evaluation": {}}, '"B" has 4 events, and this evaluation needs 5'),
        ({"columns": {"early": range(60)}}, {"outcome": "early"}, 'In "B", "early" is a number'),
    ]:
        with pytest.raises(InputError, match=message):
            select(made_up_cohort("A", 1), made_up_cohort("B", 2, **cohort), **params)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"size": 41}, "at least as many candidates"),
        ({"method": "exact"}, "needs one disease, and the average"),
        ({"expected": {"source": "typed", "matrix": [[1, 0.2], [0.3, 1]]}}, "symmetric"),
        ({"expected": {"source": "typed", "matrix": [[1, 0.2], [0.2]]}}, "2 rows of 2"),
        ({"expected": {"source": "ontology", "ontology": "go", "diseases": []}}, "one disease for each"),
        ({"restarts": 200, "evaluation": {"repeats": 200}}, "100,000 climbs"),
    ],
)
def test_impossible_settings_are_refused(params, message):
    with pytest.raises(ValidationError, match=message):
        select(**params)
