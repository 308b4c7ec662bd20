import csv
import io
import re

import numpy as np
from playwright.sync_api import expect

MARKUP, FORMULA = "<b>x</b>", "=1+1"


def table(header, rows, name="patients.csv"):
    text = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_an_ambiguous_status_waits_for_an_answer(user):
    rows = [(f"P{k}", 10 + 7 * k, [0, 1, 1, 2][k % 4]) for k in range(40)]
    user.drop(table(["patient", "os_days", "os_event"], rows))
    user.sees("Answer the open questions first")
    expect(user.find("button", "Import")).to_be_disabled()
    user.inspect("import-question")
    user.find("radio", re.compile('^Event: "1"; competing: "2"')).check()
    expect(user.number("Competing events")).to_have_text("10")
    expect(user.number("Events")).to_have_text("20")
    user.press("Import")
    user.at("patients")
    user.start("Cumulative incidence")
    user.run()
    user.inspect("cumulative-incidence")


def test_an_endpoint_is_corrected_by_hand(user):
    rows = [(f"P{k}", 10 + 7 * k, int(k < 10), int(k < 25)) for k in range(40)]
    user.drop(table(["patient", "time", "event", "flag"], rows))
    expect(user.number("Events")).to_have_text("10")
    user.press("Edit os")
    user.choose("Status", "flag")
    user.field("Name").fill("")
    user.press("Apply")
    expect(user.field("Name")).to_have_attribute("aria-invalid", "true")
    user.inspect("endpoint-form")
    user.field("Name").fill("relapse")
    user.press("Apply")
    expect(user.number("Events")).to_have_text("25")
    user.press("Reading options")
    user.inspect("reading-options")
    user.press("Cancel")
    user.press("Import")
    user.at("patients")
    expect(user.number("Events")).to_have_text("25")

    user.press("Prepare")
    user.field("Share to set aside for testing").fill("0.25")
    user.run()
    user.press("Cohort: patients (test)")
    user.at("patients (test)")
    expect(user.number("Patients")).to_have_text("10")


def test_raw_counts_join_a_faster_upload_and_are_transformed_as_proposed(user):
    """The matrix, dropped first, once took the place of the table that had overtaken it."""
    ids = [f"P{k}" for k in range(30)]
    counts = np.random.default_rng(0).lognormal(5, 2, (200, 30)).astype(int)
    held = []
    user.page.route(re.compile(r"name=counts\.csv"), lambda route: held.append(route))
    user.drop(table(["gene", *ids], [(f"G{j}", *row) for j, row in enumerate(counts)], "counts.csv"))
    user.sees("counts.csv")
    user.drop(table(["patient", "os_days", "os_event"], [(p, 9 + k, k % 2) for k, p in enumerate(ids)]))
    expect(user.number("Events")).to_have_text("15")
    held[0].continue_()
    expect(user.number("Matched samples")).to_have_text("30 of 30")
    user.find("radio", "Keep the values").check()
    user.press("Import")
    user.press("Transform the matrix as proposed")
    user.inspect("transform-form")
    user.run()
    user.press(re.compile("^Cohort: "))
    expect(user.number("Genes")).to_be_visible()
    expect(user.find("link", "Transform the matrix as proposed")).to_have_count(0)


def test_markup_and_formulas_stay_text(user):
    page = user.page
    rows = [(f"P{k}", 10 + 7 * k, int(k % 3 > 0), [MARKUP, FORMULA][k % 2]) for k in range(30)]
    user.drop(table(["patient", "os_days", "os_event", "arm"], rows))
    expect(user.find("cell", MARKUP).first).to_be_visible()
    user.field("Name of the cohort").fill(MARKUP)
    user.press("Import")
    user.at(MARKUP)
    user.press("Survival curves")
    user.choose("Group by", "arm")
    user.run()
    user.settle()
    for text in (MARKUP, FORMULA):
        user.sees(text, page.locator("figure .legend"))
        user.sees(text, page.get_by_role("table"))
    expect(page.locator("main b")).to_have_count(0)

    with page.expect_download() as saving:
        page.get_by_role("button", name="CSV of").first.click()
    cells = [
        cell for line in csv.reader(io.StringIO(saving.value.path().read_text("utf-8-sig"))) for cell in line
    ]
    assert any(MARKUP in cell for cell in cells)
    assert any(FORMULA in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
