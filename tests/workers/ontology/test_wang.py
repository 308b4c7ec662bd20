from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from outlive_workers.analyses.function.diseases import by_ontology
from outlive_workers.ontology.wang import PROFILES, GeneMeasure, Graph, incidence, set_similarities
from tests.support.ontology import TINY_OBO, gaf, public, read, reference

ASPECTS = ["BP", "MF", "CC"]


def test_terms_worked_by_hand():
    """GO:4 has S = 1, 0.8 (GO:2), 0.6 (GO:3) and 0.64 (the root, by the better path), so SV = 3.04.

    GO:5 has 1, 0.8 (GO:3) and 0.64, so SV = 2.44. With all edges at 0.7, each has 1, 0.7, 0.7 and 0.49.
    """
    ontology, terms = read(TINY_OBO), np.array([3, 4, 5])
    default = Graph.of(ontology, PROFILES["default"].weights).term_similarity(terms)
    shared = (0.6 + 0.8 + 2 * 0.64) / (3.04 + 2.44)
    assert_allclose(default, [[1, shared, 0], [shared, 1, 0], [0, 0, 1]], atol=1e-15)
    gosemsim = Graph.of(ontology, PROFILES["gosemsim"].weights).term_similarity(terms)
    assert gosemsim[0, 1] == pytest.approx(1.89 / 2.89)


def test_negated_obsolete_and_alternative_annotations():
    annotations = read(
        gaf(
            ("PLAIN", "GO:2"),
            ("ALTERNATIVE", "GO:20"),
            ("ALTERNATIVE", "GO:2", "IMP"),
            ("NEGATED", "GO:2"),
            ("NEGATED", "GO:5", "IDA", "NOT|involved_in"),
            ("NEGATED", "GO:3", "IDA", "NOT"),
            ("OBSOLETE", "GO:2"),
            ("OBSOLETE", "GO:6"),
            ("ROOT", "GO:2"),
            ("ROOT", "GO:1"),
            ("ROOT", "GO:3", "ND"),
            ("NOTHING", "GO:2", "IDA", "NOT|involved_in"),
            ("NOTHING", "GO:7"),
        )
    )
    measure = GeneMeasure.of(read(TINY_OBO), annotations, "BP", PROFILES["default"], "bma")
    assert np.diff(measure.terms.indptr).tolist() == [1, 1, 1, 1, 1, 0]
    assert_allclose(measure.similarity(np.arange(5)), 1)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 150), st.sampled_from(["bma", "avg", "rcmax"]))
def test_genes_agree_with_the_definitions_on_random_graphs(seed, count, combine):
    rng = np.random.default_rng(seed)
    edges = [(c, int(rng.integers(c)), rng.choice([0.8, 0.6, 0.1])) for c in range(1, count) for _ in "ab"]
    child, parent, weight = map(np.array, zip(*edges, strict=True))
    values = [{term: 1.0} for term in range(count)]
    for c, p, w in edges:  # parents come first
        for ancestor, value in values[p].items():
            values[c][ancestor] = max(values[c].get(ancestor, 0), w * value)

    def wang(a, b):
        a, b = values[a], values[b]
        return sum(a[t] + b[t] for t in a.keys() & b.keys()) / (sum(a.values()) + sum(b.values()))

    genes = [np.unique(rng.integers(count, size=rng.integers(1, 30))) for _ in range(8)]
    expected = np.eye(8)
    for g, h in zip(*np.nonzero(1 - np.eye(8)), strict=True):
        m = np.array([[wang(a, b) for b in genes[h]] for a in genes[g]])
        expected[g, h] = {
            "avg": m.mean(),
            "rcmax": max(m.max(0).mean(), m.max(1).mean()),
            "bma": (m.max(0).sum() + m.max(1).sum()) / sum(m.shape),
        }[combine]
    terms = incidence(np.repeat(range(8), [len(own) for own in genes]), np.concatenate(genes), (8, count))
    graph = Graph(np.searchsorted(child, np.arange(count + 1)), parent, weight)
    assert_allclose(GeneMeasure(graph, terms, combine, False).similarity(np.arange(8)), expected, atol=1e-13)


def test_sets_worked_by_hand():
    genes = np.array([[1, 0.2, 0.6], [0.2, 1, 0.4], [0.6, 0.4, 1]])
    sets = [np.array([0, 1]), np.array([2])]
    assert set_similarities(genes, sets, "avg")[0, 1] == pytest.approx(0.5)
    assert set_similarities(genes, sets, "rmax")[0, 1] == pytest.approx((0.5 + 0.6) / 2)


@pytest.mark.parametrize(("aspect", "profile"), list(product(ASPECTS, PROFILES)))
def test_reference_terms(aspect, profile):
    ontology, pairs = public("go-basic.obo.gz"), reference(f"wang-{aspect.lower()}")["term_pairs"]
    terms = np.array([ontology.positions[pair[side]] for pair in pairs for side in "ab"])
    found = Graph.of(ontology, PROFILES[profile].weights).term_similarity(terms).diagonal(1)[::2]
    assert_allclose(found, [pair[profile] for pair in pairs], rtol=0, atol=1e-9)


@cache
def gene_positions():
    return {gene: position for position, gene in enumerate(public("human.gaf.gz").genes)}


@pytest.mark.parametrize("aspect", ASPECTS)
@pytest.mark.parametrize(
    ("name", "key"), [*product(PROFILES, ["bma", "avg", "rcmax"]), ("gosemsim", "bma_all_evidence")]
)
def test_reference_genes(aspect, name, key):
    pairs = reference(f"wang-{aspect.lower()}")["gene_pairs"]
    profile = replace(PROFILES[name], ignored_evidence=()) if "all" in key else PROFILES[name]
    files = public("go-basic.obo.gz"), public("human.gaf.gz")
    measure = GeneMeasure.of(*files, aspect, profile, key.partition("_")[0])
    genes = np.array([[gene_positions()[pair[side]] for side in "ab"] for pair in pairs])
    usable, found = measure.usable[genes].all(axis=1), np.full(len(pairs), np.nan)
    found[usable] = measure.similarity(genes[usable].ravel()).diagonal(1)[::2]
    expected = np.array([pair[name] and pair[name][key] for pair in pairs], float)
    assert_allclose(found, expected, rtol=0, atol=1e-6 if name == "default" else 0.00051)


def test_reference_diseases():
    for pair in reference("disease")["pairs"]:
        similarity, names = by_ontology([pair["a"], pair["b_name"]], public("doid.obo.gz"))
        assert names == [pair["a_name"], pair["b_name"]]
        assert similarity[0, 1] == pytest.approx(pair["similarity"], abs=1e-8)
