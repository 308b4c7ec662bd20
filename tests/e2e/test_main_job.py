"""From nothing to a validated gene signature."""

import io
import re
import zipfile

from playwright.sync_api import expect

from tests.support.paths import shared


def test_a_new_user_gets_a_signature_from_two_files(visit):
    data = shared("data/dlbcl")
    user = visit()
    page = user.page
    page.goto("/")
    user.at("Sign in")
    user.inspect("sign-in", dark_too=True)
    user.press("Create an account")
    user.register()
    user.inspect("no-projects")

    user.press("New project")
    user.field("Name").fill("Lymphoma")
    page.keyboard.press("Enter")
    user.at("Lymphoma")
    user.inspect("empty-project")
    user.drop(data / "clinical.csv", data / "expression.tsv.gz")
    expect(user.number("Patients")).to_have_text("240")
    expect(user.number("Events")).to_have_text("138")
    expect(user.number("Matched samples")).to_have_text("240 of 240")
    user.sees("The event is where “event” is “1”")
    user.inspect("import", dark_too=True)
    user.find("radio", "Years").check()
    user.sees("in years")
    user.field("Name of the cohort").fill("DLBCL")
    user.press("Import")
    expect(user.number("Genes")).to_have_text("7,399")
    user.at("DLBCL")

    user.press("Find a gene signature")
    user.at("Gene signature")
    user.inspect("signature-form", dark_too=True)
    user.run()
    assert 0.6 < float(user.number(re.compile(r"\bC\b")).inner_text()) < 0.7
    user.inspect("signature", dark_too=True)
    user.sees("High", page.locator("figure"))
    expect(user.find("table", "Leading genes").get_by_role("link")).to_have_count(10)

    page.get_by_role("tab", name="Ridge").click()
    page.reload()
    expect(page.get_by_role("tab", name="Ridge")).to_have_attribute("aria-selected", "true")
    user.inspect("signature-learner")


def test_the_example_project_leads_to_a_signature(visit, owner):
    user = visit(owner)
    page = user.page
    page.goto("/")
    user.press("Try the example project")
    user.at("Example project")
    user.inspect("project", dark_too=True)
    page.get_by_role("article").filter(has_text="genes").get_by_role("link").first.click()
    user.choose("Colour by", "Oestrogen receptor")
    user.sees(re.compile("positive", re.I), page.locator("figure"))
    user.inspect("cohort")

    user.press("Find a gene signature")
    user.field("Outer folds").fill("1")
    user.press("Run")
    expect(user.field("Outer folds")).to_have_attribute("aria-invalid", "true")
    expect(user.field("Outer folds")).to_be_focused()
    user.field("Outer folds").fill("3")
    user.press("Add to Learners")
    user.press(re.compile("^Lasso"))
    user.inspect("learners-form")
    user.run()
    user.inspect("comparison")

    name, content = user.download("Download", "Gene lists, for enrichment tools")
    assert content, name
    user.press("Methods")
    user.sees(re.compile("3-fold|3 folds"))
    user.inspect("methods")
    user.press("Reproduce")
    user.sees('"folds": 3')
    user.inspect("reproduce")
    user.press("Edit and run")
    expect(user.field("Outer folds")).to_have_value("3")
    expect(user.find("group", re.compile("^Lasso"))).to_be_visible()


def test_a_long_table_is_searched_and_sorted_whole_but_drawn_in_part(user, owner):
    data = shared("data/dlbcl")
    cohort = owner.cohort(data / "clinical.csv", data / "expression.tsv.gz", id_column="sample")
    result = owner.run("gene_screen", cohort=cohort)
    genes = result["tables"]["genes"]
    page, title = user.page, genes["title"]
    page.goto(f"/projects/{owner.project}/results/{result['task']['id']}?tab={genes['section']}")
    table = user.find("table", title)
    rows = table.locator("tbody tr[aria-rowindex]")
    expect(table).to_have_attribute("aria-rowcount", "7400")
    assert rows.count() < 60

    by_coefficient = sorted(genes["rows"], key=lambda row: row["coef"])
    user.press(next(column["label"] for column in genes["columns"] if column["name"] == "coef"), table)
    expect(rows.first).to_contain_text(by_coefficient[0]["gene"])
    user.find("region", f"Rows of {title}").press("End")
    expect(rows.last).to_contain_text(by_coefficient[-1]["gene"])
    user.field(f"Search {title}").fill(by_coefficient[3000]["gene"])
    expect(rows.first).to_contain_text(by_coefficient[3000]["gene"])
    user.inspect("gene-screen")

    _, archive = user.download("Download", "All tables and figures (zip)")
    assert any(name.endswith("genes.csv") for name in zipfile.ZipFile(io.BytesIO(archive)).namelist())


def test_a_study_shows_its_progress_and_can_be_cancelled(user, owner):
    data = shared("data/dlbcl")
    cohort = owner.cohort(data / "clinical.csv", data / "expression.tsv.gz", id_column="sample")
    task = owner.submit("permutation_test", cohort=cohort, permutations=999)
    user.press("Results")
    user.sees("Running")
    expect(user.page.get_by_role("progressbar")).to_be_visible()
    user.press("Permutation test")
    user.sees("You can leave this page")
    user.inspect("running")
    user.press("Cancel")
    user.sees("It was stopped before it ended")
    assert owner.wait(task)["status"] == "cancelled"
