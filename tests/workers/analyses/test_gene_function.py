"""Gene similarity, disease similarity and enrichment."""

from math import comb

import pytest
from pydantic import ValidationError
from scipy.stats import false_discovery_control

from outlive_workers.analyses.disease_similarity import DISEASE_SIMILARITY
from outlive_workers.analyses.enrichment import ENRICHMENT
from outlive_workers.analyses.gene_screen import GENE_SCREEN
from outlive_workers.analyses.gene_similarity import GENE_SIMILARITY
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.errors import InputError
from outlive_workers.figures import to_plotly
from outlive_workers.result import Result
from tests.support.analyses import run
from tests.support.ontology import GENES, TINY_OBO, gaf, made_up_cohort, made_up_files, public, public_files

GO = {"ontology": "go", "annotations": "gaf"}
TINY = {
    "go": TINY_OBO,
    "gaf": gaf(
        ("AAA", "GO:4", "IDA", "involved_in", "OLD"),
        ("BBB", "GO:5", "IEA"),
        ("CCC", "GO:1", "ND"),
        ("DDD", "GO:2"),
        ("DDD", "GO:6"),
    ),
    "gmt": b"First\tD:1\tAAA\tZZZ\nSecond\tD:2\tBBB\n",
}
BY_HAND = 2.68 / 5.48  # GO:4 against GO:5


def pairs(result):
    return {(row["a"], row["b"]): row["similarity"] for row in result.tables["similarity"].rows()}


def said(result):
    return " ".join(note.text for note in result.notes)


def test_genes_keep_their_names_and_what_is_undefined_is_null_with_a_reason():
    result = run(GENE_SIMILARITY, items=TINY, genes=["OLD", "bbb", "CCC", "ZZZ", "OLD"], **GO)
    found = pairs(result)
    assert found.pop(("OLD", "bbb")) == pytest.approx(BY_HAND)
    assert list(found.values()) == [None] * 5
    for words in ("OLD as AAA", "such as ZZZ are not in", "no similarity, for CCC", "obsolete or not at all"):
        assert words in said(result)
    assert [file["release"] for file in result.provenance["library"]] == ["2020-01-01", "2020-02-02"]


def test_settings_override_the_profile():
    given = {"items": TINY, "genes": ["AAA", "BBB"], "profile": "gosemsim", **GO}
    assert pairs(run(GENE_SIMILARITY, **given)) == {("AAA", "BBB"): None}
    result = run(GENE_SIMILARITY, **given, ignored_evidence=[], regulates_weight=0)
    assert pairs(result)["AAA", "BBB"] == pytest.approx(2 * 1.19 / (2.89 + 2.19))


def test_terms_sets_and_diseases():
    terms = run(GENE_SIMILARITY, items=TINY, ontology="go", terms=["GO:4", "Control", "GO:20", "GO:2"])
    assert pairs(terms)["GO:4", "Control"] == pytest.approx(BY_HAND)
    assert pairs(terms)["GO:20", "GO:2"] == pytest.approx(1)
    sets = run(GENE_SIMILARITY, items=TINY, sets={"x": ["AAA", "CCC"], "y": ["AAA", "BBB"]}, **GO)
    assert pairs(sets)["x", "y"] == pytest.approx((1 + (1 + BY_HAND) / 2) / 2)
    assert sets.tables["random_sets"].rows()[-1]["similarity"] == 1, "three of three genes"
    given = {"source": "gene_lists", "gene_sets": "gmt", **GO}
    diseases = run(DISEASE_SIMILARITY, items=TINY, diseases=["first", "D:2"], **given)
    assert pairs(diseases)["first", "D:2"] == pytest.approx(BY_HAND)
    # Without part_of, GO:4 has 1, 0.8 and 0.64, and shares only the root.
    diseases = run(DISEASE_SIMILARITY, items=TINY, diseases=["both", "control"], disease_ontology="go")
    assert pairs(diseases)["both", "control"] == pytest.approx(0.64 / 2.44)


def test_many_genes_give_a_small_figure():
    genes = public("human.gaf.gz").genes[:400]
    result = run(GENE_SIMILARITY, items=public_files(), genes=genes, **GO)
    assert len(result.tables["similarity"]) == comb(400, 2)
    assert result.figures["heat_map"].panels[0].marks[0].values.shape == (250, 250)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"genes": ["1007_s_at", "1053_at"]}, "such as 1007_s_at and 1053_at are not in .* such as AAA, BBB"),
        ({"genes": ["OLD", "bbb"], "synonyms": False}, "No gene matches"),
        ({"genes": ["AAA", "BBB"], "ontology": "gaf"}, "holds GO annotations .* given for the Gene Ontology"),
        ({"genes": ["AAA", "BBB"], "aspect": "CC"}, "usable cellular component term"),
        ({"terms": ["GO:6", "GO:2"]}, "GO:6 is obsolete"),
        ({"terms": ["growht", "GO:2"]}, 'Close to it: "growth"'),
        ({"sets": {"x": ["CCC"], "y": ["AAA"]}}, 'No gene of "x" has a usable term'),
    ],
)
def test_similarity_refuses_with_the_cause(params, message):
    with pytest.raises(InputError, match=message):
        run(GENE_SIMILARITY, items=TINY, **(GO | params))


def upper_tail(overlap, universe, size, listed):
    ways = sum(comb(size, k) * comb(universe - size, listed - k) for k in range(overlap, listed + 1))
    return ways / comb(universe, listed)


def test_enrichment_is_hypergeometric_within_the_measured_genes():
    """Of 48 measured genes, the sets hold 15, 15, 15 and 3; the last is too small to test."""
    lists = {"gene_lists": {"hits": [*GENES[:6], "G20", "G46", "G99", "NONE"]}}
    earlier = Result(headline="", gene_universes={"": [*GENES[:48], "NONE"]}, **lists)
    result = run(ENRICHMENT, items=made_up_files() | {"t": earlier}, task="t", gene_sets="gmt")
    p = [upper_tail(6, 48, 15, 8), upper_tail(1, 48, 15, 8), 1]
    rows = result.tables["enrichment"].rows()
    assert [(row["set"], row["overlap"], row["genes"]) for row in rows] == [
        ("Set 0", 6, GENES[:6]),
        ("Set 1", 1, ["G20"]),
    ]
    assert [row["p"] for row in rows] == pytest.approx(p[:2])
    assert [row["fdr"] for row in rows] == pytest.approx(false_discovery_control(p)[:2])
    assert result.summary == {"lists": 1, "tested": 3, "enriched": 1}
    assert '2 of 10 in "Hits"' in said(result)
    assert to_plotly.render(result.figures["enrichment"])["data"]


def test_go_annotations_pass_up_is_a_and_part_of_but_not_regulates():
    result = run(ENRICHMENT, items=TINY, genes=["AAA", "BBB"], smallest=1, **GO)
    found = {row["id"]: (row["size"], row["genes"]) for row in result.tables["enrichment"].rows()}
    assert found == {
        "GO:1": (3, ["AAA", "BBB"]),
        "GO:2": (2, ["AAA"]),
        "GO:3": (2, ["AAA", "BBB"]),
        "GO:4": (1, ["AAA"]),
        "GO:5": (1, ["BBB"]),
    }
    assert "all annotated genes count" in said(result)


@pytest.mark.parametrize(
    ("analysis", "params"),
    [(GENE_SCREEN, {}), (SIGNATURE, {"learners": [{"name": "lasso"}], "validation": {"folds": 2}})],
    ids=["screen", "signature"],
)
def test_other_results_bring_the_genes_that_they_chose_from(analysis, params):
    steps = [{"step": "keep_genes", "genes": GENES[:90]}]
    earlier = run(analysis, made_up_cohort("A", 1), steps=steps, **params)
    rows = (
        run(ENRICHMENT, items=made_up_files() | {"t": earlier}, task="t", gene_sets="gmt")
        .tables["lists"]
        .rows()
    )
    assert {row["universe"] for row in rows} == {90}
    assert rows[0]["best"] == "Set 0"
    assert not any("fold" in row["list"] for row in rows)


def test_enrichment_refuses_with_the_cause():
    folds = Result(headline="", gene_lists={"Lasso: fold 1": GENES[:3]})
    items = made_up_files() | {"t": Result(headline=""), "f": folds, "c": made_up_cohort("A", 1)}
    for params, message in [
        ({"task": "t"}, "no gene list"),
        ({"task": "f"}, "only the lists of single folds"),
        ({"genes": ["X1"]}, "such as X1 are not in .* such as G0"),
        ({"genes": ["X1"], "universe": {"kind": "cohort", "cohort": "c"}}, "such as X1 are not in"),
        ({"genes": ["G1"], "smallest": 20}, "No gene set has 20 to 500"),
    ]:
        with pytest.raises(InputError, match=message):
            run(ENRICHMENT, items=items, gene_sets="gmt", **params)
    with pytest.raises(ValidationError, match="but not both"):
        run(ENRICHMENT, items=items, genes=["G1"], gene_sets="gmt", **GO)


def test_a_list_is_matched_whatever_the_other_lists_call_its_genes():
    """OLD is a synonym of AAA. It was dropped from one cohort's list if another cohort had measured AAA."""
    earlier = Result(
        headline="",
        gene_lists={"old": ["OLD"], "new": ["AAA"]},
        gene_universes={"old": ["OLD", "BBB", "DDD"], "new": ["AAA", "BBB", "DDD"]},
    )
    result = run(ENRICHMENT, items=TINY | {"t": earlier}, task="t", smallest=1, **GO)
    rows = [row for row in result.tables["enrichment"].rows() if row["id"] == "GO:4"]
    assert [(row["genes"], row["p"]) for row in rows] == [
        ([name], pytest.approx(1 / 3)) for name in ("OLD", "AAA")
    ]


def test_typed_genes_need_not_be_spelt_as_the_measured_ones():
    universe = {"kind": "genes", "genes": ["AAA", "BBB", "DDD"]}
    result = run(ENRICHMENT, items=TINY, genes=["OLD", "bbb"], universe=universe, smallest=1, **GO)
    (row,) = (row for row in result.tables["enrichment"].rows() if row["id"] == "GO:3")
    assert (row["genes"], row["p"]) == (["OLD", "bbb"], pytest.approx(1 / 3))


def test_a_list_that_matches_nothing_does_not_stop_the_others():
    earlier = Result(
        headline="",
        gene_lists={"probes": ["1_at"], "symbols": GENES[:6]},
        gene_universes={"probes": ["1_at", "2_at"], "symbols": GENES},
    )
    result = run(ENRICHMENT, items=made_up_files() | {"t": earlier}, task="t", gene_sets="gmt")
    assert [(row["genes"], row["best"]) for row in result.tables["lists"].rows()] == [(0, None), (6, "Set 0")]
