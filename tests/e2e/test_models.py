import html
import json
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.paths import shared

UNITS = {"gse1992": "months", "gse3143": "months", "vdv": "years"}


def test_a_signature_is_validated_in_two_other_cohorts_and_reported(user, owner):
    for name, unit in UNITS.items():
        data = shared(f"data/breast/{name}")
        files = data / "clinical.csv", data / "expression.tsv.gz"
        owner.cohort(*files, id_column="sample", unit=unit, name=name, sampled_by_outcome=name == "vdv")
    user.page.reload()
    user.press("Find a gene signature", user.find("article", "gse1992"))
    user.choose("Use only genes shared with", "gse3143", "vdv")
    user.run()
    user.press(re.compile("^Model: "))
    user.inspect("gene-model")
    model = user.page.url.rpartition("/")[2]
    user.press("Calculator for one patient")
    matrix = pl.read_csv(shared("data/breast/gse1992/expression.tsv.gz"), separator="\t")
    user.paste("Expression values", matrix[:, :2].write_csv(separator="\t"))
    user.press("Calculate")
    patient = {"id": "first", "values": dict(matrix[:, :2].iter_rows())}
    [scored] = ok(owner.post(f"/models/{model}/scores", json={"samples": [patient]}))["samples"]
    assert float(user.number("Score").inner_text()) == pytest.approx(scored["score"], rel=0.005)
    user.page.go_back()
    user.press("External validation")
    user.choose("Cohorts", "gse3143", "vdv")
    user.choose(re.compile("on another scale$"), "Map")
    finding = user.run()
    for name in ("gse3143", "vdv"):
        expect(user.page.get_by_role("row").filter(has_text=name).first).to_be_visible()
    user.inspect("external-validation")

    user.press(re.compile("^Actions for"))
    user.press("Start a report with it")
    user.choose("Results", "Gene signature")
    user.inspect("report-form")
    user.run()
    user.inspect("report")
    report = html.unescape(user.download(re.compile(r"\.html$"))[1].decode())
    assert finding in report
    assert all(word in report for word in (*UNITS, "REMARK", "TRIPOD", "months", "years"))
    assert user.download(re.compile(r"\.docx$"))[1].startswith(b"PK")
    user.press("Results")
    user.inspect("results")


def test_a_published_signature_survives_download_and_upload(user):
    user.press("Models")
    user.sees("No models yet")
    user.press("Enter a published signature")
    user.field("Name").fill("Two genes")
    user.field("Genes and weights").fill("gene\tweight\nMKI67\t0.5\nESR1\tlow")
    user.press("Save the model")
    user.sees("Line 3 has “low”")
    user.inspect("published-form")
    user.field("Genes and weights").fill("gene\tweight\nMKI67\t0.5\nESR1\t-0.25")
    user.press("Save the model")
    user.at("Two genes")
    name, content = user.download("Download")
    assert json.loads(content)["format"] == "outlive-model"

    user.press("Models")
    upload = {"name": name, "mimeType": "application/json"}
    user.field("Model file").set_input_files(upload | {"buffer": content.replace(b"0.25", b"0.75")})
    user.sees("damaged")
    user.inspect("models")
    user.field("Model file").set_input_files(upload | {"buffer": content})
    user.press("Calculator for one patient")
    user.field("MKI67").fill("7")
    user.field("ESR1").fill("4")
    user.press("Calculate")
    expect(user.number("Score")).to_have_text("2.50")
