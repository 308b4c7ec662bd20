import csv
import io
import re

from playwright.sync_api import expect

MARKUP, FORMULA = "<b>x</b>", "=1+1"


def table(header, rows):
    text = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    return {"name": "patients.csv", "mimeType": "text/csv", "buffer": text.encode()}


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
