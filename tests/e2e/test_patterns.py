import csv
import io
import re

from playwright.sync_api import expect

from tests.support.patterns import planted_values


def files():
    """The planted cohort, as Genes@Work's data and phenotype files."""
    samples, genes = [f"S{i + 1}" for i in range(40)], (2 ** planted_values()).round(1).T
    tables = {
        "study.cdna": [[f"g{j}", f"Gene number {j}", *values] for j, values in enumerate(genes)],
        "study.phenotype.cdna": [["Tumour", "Tumour tissue", *[1] * 16, *[0] * 24]],
    }
    for name, rows in tables.items():
        text = "\n".join("\t".join(map(str, row)) for row in [["id", "description", *samples], *rows])
        yield {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def heat_map(user, title):
    """The trace that Plotly drew, once it is that of the latest choices."""
    expect(user.page.locator("[aria-busy=true]")).to_have_count(0)
    plot = user.find("figure", re.compile(title)).locator(".js-plotly-plot:has(.hm)")
    return plot.evaluate("(plot) => plot.data.find(({type}) => type === 'heatmap')")


def test_patterns_are_found_explored_and_exported(user):
    user.drop(*files())
    user.press("Import")
    user.press("Find patterns")
    user.choose("Column", "Tumour")
    user.find("switch", re.compile("^Take logarithms")).press("Space")
    user.inspect("patterns-form")
    assert re.match(r"\d+ significant patterns? sets? Tumour 1 apart from Tumour 0", user.run())
    user.inspect("patterns-result")
    user.press("Open the explorer")
    user.at("Pattern explorer")

    best = "^Pattern .*: 8 genes in 12 samples"
    drawn = heat_map(user, best)
    assert (drawn["zmin"], drawn["zmax"]) == (0, 1)
    user.choose("Scale", "Raw")
    user.choose("Colours", "Green to red")
    drawn = heat_map(user, best)
    assert drawn["zmax"] > 1000
    assert drawn["colorscale"][0][1] == "#00d000"
    user.choose("Scale", "Logarithm")
    assert 10 < heat_map(user, best)["zmax"] < 25

    table = user.find("table", "Patterns")
    for _ in ("ascending", "descending"):
        user.press("Pattern", table)
    last, before = (table.locator("tbody tr[aria-rowindex]").nth(k) for k in (0, 1))
    numbers = [row.locator("td").nth(2).inner_text() for row in (before, last)]
    assert int(numbers[1]) == int(numbers[0]) + 1 > 10
    last.locator("td").last.click()
    heat_map(user, f"^Pattern {numbers[1]}:")
    for number in numbers:
        user.find("checkbox", f"Tick pattern {number}").check()
    heat_map(user, "^Super-pattern of 2 patterns")
    user.inspect("explorer-eisen", dark_too=True)

    user.press("Chip")
    heat_map(user, r"^Sample S1 \(Tumour 1\)")
    user.find("slider", "Sample").press("End")
    heat_map(user, r"^Sample S40 \(Tumour 0\)")
    # The chip has 6 rows of 10 squares.
    chip = user.find("figure", re.compile("^Sample S40")).locator(".nsewdrag")
    box = chip.bounding_box()
    chip.click(position={"x": box["width"] * 2.5 / 10, "y": box["height"] * 4.5 / 6}, delay=50)
    user.sees("g42: Gene number 42")
    user.choose("Gene", "g7")
    user.sees("g7: Gene number 7")
    user.inspect("explorer-chip")

    user.press("Clustering")
    assert 8 <= len(heat_map(user, "clustered")["z"]) < 60
    user.inspect("explorer-clustering")
    user.choose("Genes", "Most variable")
    assert len(heat_map(user, "clustered")["z"]) == 60

    user.press("Eisen plots")
    user.press("Tick the significant")
    expect(user.find("checkbox", f"Tick pattern {numbers[1]}")).not_to_be_checked()
    user.press("Untick all")
    for number in numbers:
        user.find("checkbox", f"Tick pattern {number}").check()
    heat_map(user, "^Super-pattern of 2 patterns")
    _, content = user.download("Export the ticked patterns", "With their samples and genes (CSV)")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["pattern"] for row in rows] == numbers
    assert all(row["genes"].startswith("g") for row in rows)


def test_a_classifier_is_validated(user):
    user.drop(*files())
    user.press("Import")
    user.press("Classify samples")
    user.choose("Column", "Tumour")
    user.inspect("classification-form")
    assert user.run().startswith("SVM is better than chance at telling Tumour 1 from Tumour 0")
    user.sees("Confusion matrix")
    user.sees("ROC curves, out of fold")
    user.inspect("classification-result")
    user.press("Scores")
    user.sees("True class")
    user.press(re.compile("^Model: "))
    user.sees("Vote of classifiers")
    expect(user.find("link", "Added value")).to_have_count(0)  # no cohort here has a survival endpoint
