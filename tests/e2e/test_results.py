"""The result viewer's less usual paths."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.paths import DATA, unavailable


def test_the_requests_that_a_result_shows_give_that_result(user, owner):
    if not (shutil.which("curl") and shutil.which("jq")):
        unavailable("curl and jq are not both on PATH")
    cohort = owner.cohort(DATA / "clinical/bladder.csv", time="stop")
    steps = [{"step": "split", "variable": "size", "into": "tumour's size"}]
    result = owner.run("kaplan_meier", cohort=cohort, group="tumour's size", steps=steps, strata=None)
    user.page.goto(f"/projects/{owner.project}/results/{result['task']['id']}?tab=Reproduce")

    def output(title, *interpreter):
        code = user.find("region", title).locator("pre").inner_text()
        environment = os.environ | {"OUTLIVE_TOKEN": owner.token, "no_proxy": "127.0.0.1"}
        return subprocess.check_output([*interpreter, "-c", code], env=environment, text=True)

    assert output("Python", sys.executable).strip() == result["headline"]
    assert json.loads(output("curl", "sh"))["tables"] == result["tables"]

    user.press("Actions for Kaplan-Meier curves")
    user.press("Run again")
    user.page.wait_for_url(lambda url: result["task"]["id"] not in url)
    user.sees(result["headline"])


def test_a_table_past_50000_rows_comes_in_pages(user, owner):
    values = np.random.default_rng(1).normal(size=50_001)
    lines = ["id,time,event,MKI67", *(f"P{k},{k + 1},1,{value:.3f}" for k, value in enumerate(values))]
    cohort = owner.cohort(owner.upload("\n".join(lines).encode(), "many.csv"), id_column="id")
    signature = {"name": "One gene", "genes": [{"gene": "MKI67", "weight": 1}]}
    model = ok(owner.post(f"/projects/{owner.project}/published-models", json=signature))["id"]
    result = owner.run("predict", cohort=cohort, model=model)
    scores = result["tables"]["scores"]
    user.page.goto(f"/projects/{owner.project}/results/{result['task']['id']}?tab={scores['section']}")
    user.sees("Rows 1 to 10,000 of 50,001")
    user.press("6")
    expect(user.find("table", scores["title"]).locator("tbody tr")).to_contain_text(["P50000"])


def test_a_failed_analysis_says_why_and_is_put_right_by_keyboard(user, owner):
    cohort = owner.cohort(DATA / "clinical/bladder.csv", time="stop")
    task = owner.submit("cox", cohort=cohort, terms=["sise"])
    page, keys = user.page, user.page.keyboard
    page.goto(f"/projects/{owner.project}/results/{task}")
    user.sees('Did you mean "size"?')
    user.inspect("failed", dark_too=True)

    user.tab_to(user.find("link", "Edit and run"))
    keys.press("Enter")
    user.tab_to(user.field("Terms"))
    keys.press("Backspace")
    keys.type("siz")
    expect(page.locator("[data-combobox-selected]")).to_contain_text("size")
    keys.press("Enter")
    user.tab_to(user.find("button", "Run"))
    keys.press("Enter")
    expect(user.find("cell", "size").first).to_be_visible()
