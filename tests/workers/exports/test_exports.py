import csv
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlive_workers.analyses.context import Context, TaskRecord
from outlive_workers.analyses.export_cohort import EXPORT_COHORT
from outlive_workers.analyses.export_result import EXPORT_RESULT, ExportResultParams
from outlive_workers.errors import InputError
from outlive_workers.exports import cohort_files
from outlive_workers.exports.tables import table_csv
from outlive_workers.result import Result, Table, column, warning
from tests.support.analyses import as_source, make_cohort, run
from tests.support.figures import survival

GENES = Table(
    title="Genes",
    columns=[
        column("gene", "Gene", ["=1+1", "<b>x</b>", '-2+3,"a"', "@β"], "text"),
        column("coef", "Coefficient", [-0.12345678901234568, np.nan, np.inf, 3]),
        column("p", "p", [2.7922e-46, 0.0, None, 1.0], "p"),
        column("group_1", "=A1", ["-1", "+", " =x", "\tx"], "text"),
    ],
)
RESULT = Result(
    headline="Found.",
    summary={"median": float("nan")},
    tables={"genes": GENES},
    figures={"survival": survival()},
    gene_lists={"up/down": ["TP53", "=1+1"], "up down": ["ESR1"]},
    notes=[warning("Few events.")],
)


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def export(**params):
    record = TaskRecord(name="Lung / 1", styles={"survival": {"x_label": "Months on study"}})
    context = Context({"t": as_source(RESULT)}, {"t": record})
    return EXPORT_RESULT.run(ExportResultParams(task="t", **params), context).artifacts[0]


def test_formulas_stay_text_and_numbers_stay_whole():
    content = export(part="table", name="genes").content
    assert content.startswith(b"\xef\xbb\xbf")
    assert rows(content) == [
        ["gene", "coef", "p", "'=A1"],
        ["'=1+1", "-0.12345678901234568", "2.7922e-46", "-1"],
        ["<b>x</b>", "", "<1e-300", "+"],
        ['\'-2+3,"a"', "", "", "' =x"],
        ["'@β", "3", "1.0", "'\tx"],
    ]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_every_number_reads_back_exactly(values):
    content = table_csv(Table(title="", columns=[column("x", "X", values)]))
    assert content.startswith(b"x\r\n")
    assert [float(cell) for (cell,) in rows(content)[1:]] == values


def test_a_figure_is_exported_in_its_saved_style():
    document = export(part="figure", name="survival", format="svg")
    assert document.name == "survival.svg"
    assert b"Months on study" in document.content


def test_gene_lists_are_one_gene_a_line():
    assert export(part="gene_lists", name="up down").content == b"ESR1\n"
    assert export(part="gene_lists").content == b"#up/down\nTP53\n'=1+1\n\n#up down\nESR1\n"


def test_the_archive_holds_everything():
    document = export(part="archive")
    folder = zipfile.ZipFile(io.BytesIO(document.content))
    assert document.name == "Lung_1.zip"
    assert sorted(folder.namelist()) == [
        *("README.txt", "figures/survival.pdf", "figures/survival.png"),
        *("gene_lists/2_up_down.txt", "gene_lists/up_down.txt"),
        *("provenance.json", "summary.json", "tables/genes.csv"),
    ]
    assert json.loads(folder.read("summary.json")) == {"median": None}
    assert b"Warning: Few events." in folder.read("README.txt")


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match=r'no figure named "forest"\. It has survival'):
        export(part="figure", name="forest")


def download(cohort, part):
    return rows(as_source(run(EXPORT_COHORT, cohort, part=part).artifacts[0]).open().read())


def test_a_cohort_downloads_as_clean_csv():
    columns = {"id": [1, 2, None], "=arm": ["=1+1", None, "B, late"], "dose": [0.1, -2.5, 1e-7]}
    cohort = make_cohort([5, 7.5, None], [1, 0, 2], columns=columns, ids=["007", "-x", "c"])
    assert download(cohort, "clinical") == [
        ["id_", "id", "'=arm", "dose", "os_time_days", "os_status"],
        ["007", "1", "'=1+1", "0.1", "5.0", "1"],
        ["'-x", "2", "", "-2.5", "7.5", "0"],
        ["c", "", "B, late", "1e-7", "", "2"],
    ]
    with pytest.raises(InputError, match="no expression matrix"):
        download(cohort, "expression")


def test_the_matrix_has_one_column_for_each_patient_with_an_array(monkeypatch):
    monkeypatch.setattr(cohort_files, "_CELLS_AT_ONCE", 4)
    genes = np.array([[1 / 3, 2, np.nan], [1 / 3, 2, np.nan], [np.nan] * 3, [4, 5, 6]])
    cohort = make_cohort(genes=genes, ids=["a", "a", "b", "gene"], gene_names=["=1+1", "G", "G"])
    assert download(cohort, "expression") == [
        ["gene_", "a", "gene"],
        ["'=1+1", repr(1 / 3), "4.0"],
        ["G", "2.0", "5.0"],
        ["G", "", "6.0"],
    ]
