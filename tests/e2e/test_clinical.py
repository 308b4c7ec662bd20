"""OSA's two examples, as a clinician would walk them. The numbers are those of R's survival package."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.paths import DATA


def row(user, text):
    return user.page.get_by_role("row").filter(has_text=text).first


def test_bladder_from_a_file_to_a_styled_figure(user, owner):
    page = user.page
    user.drop(DATA / "clinical/bladder.csv")
    user.press("Edit the column rx")
    user.choose("Type", "Category")
    user.choose("Order of the categories", "1", "2")
    user.press("Apply")
    expect(row(user, re.compile("^rxCategory"))).to_be_visible()
    expect(user.number("Events")).to_have_text("47")
    user.press("Import")
    user.press("Survival curves")
    user.choose("Group by", "rx")
    assert "p = 0.22" in user.run()
    user.inspect("kaplan-meier")
    user.press("Comparison")
    expect(row(user, "Log-rank")).to_contain_text("1.52")
    page.go_back()

    task = page.url.rpartition("/")[2]
    user.press(re.compile("^Options of"))
    drawer = page.get_by_role("dialog")
    user.field("X axis label").fill("Months to recurrence")
    user.press("More options")
    user.press("Add a colour")
    user.field("Colour 1").fill("#aa3377")
    expect(drawer.locator(".js-line[style*='rgb(170, 51, 119)']").first).to_be_attached()
    user.field(re.compile("^Black and white")).check()
    remarks = user.find("group", "Print on the plot").get_by_role("checkbox")
    remarks.first.check()
    user.sees("Months to recurrence", drawer.locator("figure"))
    expect(drawer.locator(".annotation")).to_have_count(sum(box.is_checked() for box in remarks.all()))
    user.inspect("figure-options", dark_too=True)

    remark = drawer.locator(".annotation").first
    box = remark.bounding_box()
    with page.expect_response(re.compile("/style$")):
        page.mouse.move(box["x"] + 8, box["y"] + 8)
        page.mouse.down()
        page.mouse.move(box["x"] - 52, box["y"] + 48, steps=4)
        page.mouse.up()
    style = ok(owner.get(f"/tasks/{task}/outline"))["figures"]["survival"]["style"]
    assert style["black_and_white"]
    assert any(saved["x"] is not None for saved in style["remarks"].values())

    page.reload()
    user.press(re.compile("^Options of"))
    user.sees("Months to recurrence", drawer.locator("figure"))
    user.rest()
    assert remark.bounding_box()["x"] == pytest.approx(box["x"] - 60, abs=3)
    name, content = user.download(re.compile("^Export"), "SVG")
    assert name.endswith(".svg")
    assert b"Months to recurrence" in content

    page.keyboard.press("Escape")
    user.start("Hazard over time")
    user.choose("Group by", "rx")
    user.run()
    user.inspect("hazard")


def test_lung_from_a_stepwise_cox_model_to_one_patients_curve(user, owner):
    page = user.page
    lung = DATA / "clinical/lung.csv"
    owner.cohort(lung, event="status", event_values=[2], unit="days", factors={"sex": [1, 2]}, name="Lung")
    user.start("Cox regression")
    user.press("Run")
    user.sees("This is needed.")
    user.choose("Terms", "age", "sex")
    user.field(re.compile("^Stepwise selection")).check()
    user.choose("Direction", "Backward")
    user.press("More options")
    user.press("Add to Prepare the data")
    user.press(re.compile("^Split a number"))
    user.choose("Variable", "age")
    user.choose("Split at", "Given values")
    user.field("Values").fill("45, 55, 65")
    user.inspect("cox-form")
    user.run()
    expect(row(user, "sex")).to_contain_text("0.580")
    user.inspect("cox")

    user.press(re.compile("^Model: "))
    user.sees("228 patients, 165 events")
    user.inspect("model")
    model = page.url.rpartition("/")[2]
    user.press("Calculator for one patient")
    user.choose("age", "> 65")
    user.choose("sex", "2")
    user.field("Survival at (days)").fill("365")
    user.press("Calculate")
    request = {"samples": [{"id": "x", "values": {"age": "> 65", "sex": 2}}], "times": [365]}
    [survival] = ok(owner.post(f"/models/{model}/scores", json=request))["samples"][0]["survival"]
    expect(user.number("Survival at 365 days")).to_have_text(f"{survival:.1%}")
    expect(user.find("figure", "Predicted survival curve")).to_be_visible()
    user.inspect("calculator", dark_too=True)
    user.choose("sex", "1")
    user.sees("No prediction yet")

    user.start("Neural network")
    user.choose("Inputs", "age", "sex", "ph.ecog")
    user.field("Hidden units").fill("3")
    user.run()
    user.inspect("neural-network")
