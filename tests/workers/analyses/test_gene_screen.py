from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses import gene_screen
from outlive_workers.analyses.gene_screen import GENE_SCREEN
from outlive_workers.errors import InputError
from outlive_workers.gene_links import gene_link
from outlive_workers.stats.screen import cox_screen
from tests.support.analyses import make_cohort, public_cohort, run
from tests.support.signatures import reference, simulate


def test_dlbcl_matches_r():
    result, expected = run(GENE_SCREEN, public_cohort("data/dlbcl")), reference("genewise_cox_dlbcl")
    top, rows = expected["top200_by_wald_p"], result.tables["genes"].rows(0, 200)
    assert [row["gene"] for row in rows] == top["gene"]
    assert [row["fdr"] for row in rows] == pytest.approx(top["fdr"], rel=1e-6)
    assert result.headline.startswith("80 of 7,399 genes are associated with survival")
    assert result.gene_lists["significant"] == top["gene"][:80]


def test_gaps_and_untestable_genes_are_reported(monkeypatch):
    monkeypatch.setattr(gene_screen, "VALUES_PER_UNIT", 1)  # several blocks
    genes, outcome = simulate(100, 150, delayed=True)
    genes[:10, 0], genes[:, 2], genes[:, 140] = np.nan, 3, -outcome.time
    cohort = make_cohort(outcome.time, outcome.event, start=outcome.start, genes=genes, organism="mouse")
    result = run(GENE_SCREEN, cohort)
    rows = {row["gene"]: row for row in result.tables["genes"].rows()}
    assert rows["g0"]["n"] == 90
    assert rows["g0"]["coef"] == pytest.approx(
        cox_screen(genes[10:, :1], outcome.take(np.arange(10, 100))).coef[0]
    )
    assert [(rows[g]["p"], rows[g]["flag"]) for g in ("g2", "g140")] == [
        (None, "Too little variation"),
        (None, "Did not converge"),
    ]
    assert result.summary["tested"] == 148
    assert any(note.level == "warning" and "g140" in note.text for note in result.notes)
    assert "mouse" in result.tables["genes"].columns[0].link
    points = [mark for mark in result.figures["volcano"].panels[0].marks if mark.mark == "points"]
    assert sum(len(mark.x) for mark in points) == 148


def test_a_column_can_be_the_outcome():
    genes = np.array([[1.0, 5], [2, 3], [3, 4], [7, 4], [8, 6], [9, 3]])
    cohort = make_cohort(genes=genes, columns={"arm": list("aaabbb"), "size": [2, 5, 6, 14, 17, 18]})
    cohort = replace(cohort, expression=replace(cohort.expression, annotations={"probe": ("x", "y")}))
    best = run(GENE_SCREEN, cohort, outcome="arm").tables["genes"].rows()[0]
    assert (best["gene"], best["annotation_1"]) == ("g0", "x")
    assert (best["coef"], best["se"]) == pytest.approx((6, np.sqrt(2 / 3)))
    assert run(GENE_SCREEN, cohort, outcome="arm", target="a").tables["genes"].rows()[0][
        "coef"
    ] == pytest.approx(-6)
    assert run(GENE_SCREEN, cohort, outcome="size").tables["genes"].rows()[0]["coef"] == pytest.approx(2)


def test_a_matrix_without_variation_is_refused():
    with pytest.raises(InputError, match="none varies"):
        run(GENE_SCREEN, make_cohort([1, 2, 3], [1, 1, 0], genes=np.ones((3, 2))))


def test_links_search_by_symbol_unless_the_names_are_ids():
    assert gene_link("rat", ["Tp53", "Esr1"]).endswith("term={}%5Bsym%5D+AND+rat%5Borgn%5D")
    assert gene_link("human", ["ENSG00000141510.17", "1007_s_at"]).endswith("term={}+AND+human%5Borgn%5D")
