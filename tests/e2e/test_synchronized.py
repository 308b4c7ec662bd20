import re

from playwright.sync_api import expect

from tests.support.paths import shared

COHORTS = ("gse1992", "gse3143", "vdv")


def test_signatures_are_synchronized_evaluated_and_tested_for_enrichment(user, owner):
    for name in COHORTS:
        data = shared(f"data/breast/{name}")
        owner.cohort(data / "clinical.csv", data / "expression.tsv.gz", id_column="sample", name=name)
    user.page.reload()
    user.start("Synchronized selection")
    user.sees("go-basic.obo")
    user.sees("goa_human.gaf.gz")
    user.inspect("library-empty")
    user.field("Files to upload").first.set_input_files(
        [shared(f"data/go/{name}") for name in ("go-basic.obo.gz", "human.gaf.gz", "reactome.gmt.gz")]
    )
    expect(user.field("Gene Ontology").first).to_have_value("go-basic.obo.gz")
    expect(user.field("Annotations").first).to_have_value("human.gaf.gz")

    user.choose("Cohorts", *COHORTS)
    user.find("switch", re.compile("^Evaluate")).check(force=True)
    user.field("Repeats").fill("1")
    user.field("Halvings").fill("1")
    user.inspect("synchronized-form")
    assert "rose from 0.53 to 0.73; with shuffled outcomes it rose" in user.run()
    user.sees("also appears with shuffled outcomes")
    user.sees("3 saved models")
    user.inspect("synchronized")
    user.press("Evaluation")
    user.sees("Accuracy: cross-validated C-index")
    user.inspect("synchronized-evaluation")

    user.press("Enrichment in reactome.gmt.gz")
    user.at("Enrichment in reactome.gmt.gz")
    user.sees('the strongest is "Cell Cycle, Mitotic"')
    user.sees("inflates their enrichment")
    user.inspect("enrichment")

    user.start("Gene similarity")
    user.choose("Genes", "AURKA", "BUB1", "ESR1")
    assert "the closest are AURKA and BUB1" in user.run()
    user.inspect("gene-similarity")
    user.press("Enrichment in GO terms")
    user.sees("biological process terms")
