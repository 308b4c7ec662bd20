"""Each family of files, in forms that the shared shapes do not show."""

import datetime
import gzip
import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import polars as pl
import pyreadstat
import pytest

from outlive_workers.errors import InputError
from outlive_workers.readers import build, limits, wide_row
from tests.support.imports import OS, cells, import_files, import_proposed, import_table, notes, propose
from tests.support.paths import DATA

IDS = [f"P{k}" for k in range(1, 7)]
CLINICAL = "id,time,event\n" + "".join(f"P{k},{10 * k},{k % 2}\n" for k in range(1, 7))
VALUES = np.arange(18).reshape(6, 3) + 0.25
GENES = ("TP53", "MYC", "ESR1")


def text(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def by_gene(*labels):
    return [[gene, *labels, *row] for gene, row in zip(GENES, VALUES.T, strict=True)]


def with_matrix(content, name="m.tsv", clinical=CLINICAL, **expression):
    return import_files(
        {"c.csv": clinical, name: content},
        clinical={"file_id": "c.csv", "id_column": "id"},
        expression={"file_id": name, **expression},
    )


MATRICES = {
    "genes in columns": text([["id", *GENES], *([i, *row] for i, row in zip(IDS, VALUES, strict=True))]),
    "empty corner": text([["", *IDS], *by_gene()], ","),
    "annotations": text([["Geneid", "Chr", "Start", "Length", *IDS], *by_gene("chr1", 100, 2000)]),
    "a row counter": text([["", "gene", *IDS], *([k, *row] for k, row in enumerate(by_gene()))], ","),
    "names last": text([[*IDS, "gene"], *([*row[1:], row[0]] for row in by_gene())]),
    "marked header": "# by a tool\n" + text([["#gene", *IDS], *by_gene()]),
    "title and footnote": "Table S1\n\n" + text([["gene", *IDS], *by_gene()]) + "\n* log2, see text\n",
    "second header": text([["gene", *IDS], ["id", *["count"] * 6], *by_gene()]),
    "other case": text([["gene", *map(str.lower, IDS)], *by_gene()]),
    "aligned by spaces": text([["gene", *IDS], *by_gene()], "   "),
    "decimal commas": text([["gene", *IDS], *by_gene()]).replace(".", ","),
    "GCT 1.3": "#1.3\n3\t6\t1\t1\n" + text([["id", "d", *IDS], ["arm", "na", *"ABABAB"], *by_gene("x")]),
    "SignS": "# a comment\n" + text([*by_gene()[:1], ["#name", *IDS], ["#names follow"], *by_gene()[1:]]),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_a_matrix_reads_the_same_in_any_layout(kind):
    proposed = import_proposed({"c.csv": CLINICAL, "expression.tsv": MATRICES[kind]})
    for cohort in (with_matrix(MATRICES[kind]), proposed):
        assert cohort.matrix().genes == GENES
        np.testing.assert_array_equal(cohort.matrix().values, VALUES)


@pytest.mark.parametrize("kind", MATRICES)
def test_a_matrix_reads_the_same_as_wide_rows(kind, monkeypatch):
    monkeypatch.setattr(wide_row, "LEAST_CHARACTERS", 0)
    matrix = with_matrix(MATRICES[kind]).matrix()
    assert matrix.genes == GENES
    np.testing.assert_array_equal(matrix.values, VALUES)


def test_wide_rows_keep_their_quoted_names_gaps_and_places():
    ids, values = [f"P{k}" for k in range(200)], np.random.default_rng(0).normal(size=(200, 3))
    rows = [[f'"{gene}"', *row] for gene, row in zip(GENES, values.T, strict=True)]
    rows[0][5], rows[1][-1], values[4, 0], values[-1, 1] = "NA", "", np.nan, np.nan
    header = ["gene", *ids]
    request = {"expression": {"file_id": "m.csv"}}
    matrix = import_files({"m.csv": text([header, *rows, header], ",")}, **request).matrix()
    assert matrix.genes == GENES
    np.testing.assert_array_equal(matrix.values, values)
    with pytest.raises(InputError, match=r"line 5 \(TP53\) has 200"):
        import_files({"m.csv": text([header, *rows, rows[0][:-1]], ",")}, **request)


def test_a_numeric_annotation_of_a_gct_file_is_no_sample():
    """It used to become a patient, whose expression values were the genes' numbers."""
    cohort = import_proposed({"m.gct": "#1.3\n3\t6\t1\t0\n" + text([["id", "pr_id", *IDS], *by_gene(780)])})
    assert (cohort.ids, cohort.matrix().annotations) == (tuple(IDS), {"pr_id": ("780",) * 3})
    np.testing.assert_array_equal(cohort.matrix().values, VALUES)


@pytest.mark.parametrize(("labels", "doubtful"), [("0 0 0 1 1 1", False), ("1 0 0 1 1 1", True)])
def test_cls_labels_that_gsea_would_name_otherwise_are_pointed_out(labels, doubtful):
    cohort = import_proposed({"m.tsv": MATRICES["annotations"], "kind.cls": f"6 2 1\n# ALL AML\n{labels}\n"})
    assert cells(cohort, "kind")[1:] == ["ALL", "ALL", "AML", "AML", "AML"]
    assert ('reads 0 as "ALL" and 1 as "AML"' in notes(cohort)) == doubtful


@pytest.mark.parametrize(
    ("clinical", "matrix", "name"),
    [
        ("clinical.csv", "TCGA-BRCA_expression (2).tsv", "TCGA-BRCA"),
        ("Clinical data.csv", "GSE7390_rna_counts.txt.gz", "GSE7390"),
        ("trial_A_clinical.csv", "GSE7390.tsv", "trial_A_clinical"),
        ("clinical.csv", "expression_v2.tsv", "clinical"),
    ],
)
def test_a_cohort_is_named_after_the_first_file_whose_name_tells_something(clinical, matrix, name):
    assert propose({clinical: CLINICAL, matrix: MATRICES["annotations"]}).cohort.name == name


@pytest.mark.parametrize("kind", ["genes in columns", "empty corner"])
def test_a_matrix_alone_is_a_cohort(kind):
    cohort = import_proposed({"expression.txt": MATRICES[kind]})
    assert (cohort.ids, cohort.matrix().genes) == (tuple(IDS), GENES)


@pytest.mark.parametrize("kind", ["genes in columns", "empty corner"])
def test_a_patient_without_an_array_stays(kind):
    cohort = with_matrix(MATRICES[kind], clinical="id,age\nP9,50\nP3,60\nP1,70\n")
    np.testing.assert_array_equal(cohort.matrix().values, [[np.nan] * 3, VALUES[2], VALUES[0]])
    assert "no sample for 1 patient: P9" in notes(cohort)
    assert "4 samples, P2, P4, P5 and P6" in notes(cohort)


def test_numbered_ids_stay_text_and_survive_r():
    clinical = "id,age\n007,1\n7,2\n1-2,3\n"
    cohort = with_matrix("gene,X1.2,7,007\nA,1.5,2.5,3.5\nB,1,1,1\n", clinical=clinical)
    assert cohort.ids == ("007", "7", "1-2")
    assert cohort.matrix().values[:, 0].tolist() == [3.5, 2.5, 1.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gene,P1,P2,P1\nA,1,2,3\nB,1,2,3\n", "more than one sample called P1"),
        ("gene,P1,P2\nA,1,low\nB,1,2\n", r'A \(line 2\) has "low" for P2'),
        ("gene\tP1\tP2\nA\t8.79\t8,791\nB\t9.1\t7.25\n", '"8,791" for P2'),
        ("P1,P2,P3\n1.5,2.5,1\n2.5,3.5,1\n", "no column of gene names"),
        (",1,2\n1,3.5,4.5\n2,5.5,6.5\n", "both the rows and the columns"),
        ("#1.2\n3\t2\nNAME\tDescription\tP1\tP2\nA\tna\t1\t2\n", "announces 3 genes but holds 1"),
        ('!Series_title\t"x"\n!Sample_geo_accession\t"P1"\t"P2"\n', "incomplete"),
        (b"%PDF-1.7", "does not read"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1broken", "damaged"),
        (b"$FL2broken", "damaged"),
        (b"\xd0\xcf\x11\xe0broken", "damaged"),
    ],
)
def test_a_faulty_matrix_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        with_matrix(content, clinical="id,age\nP1,5\nP2,6\n1,7\n2,8\n" if "both" in message else CLINICAL)


def test_signs_files_match_by_position_and_need_one_length():
    files = {"covar": text(by_gene()), "surv": "5\t6\t7\t8\t9\t10\t", "event": "1\t0\t1\t1\t0\t1\nignored\n"}
    cohort = import_proposed(files)
    np.testing.assert_array_equal(cohort.matrix().values, VALUES)
    assert cohort.endpoint().time.tolist() == [5, 6, 7, 8, 9, 10]
    assert cohort.endpoint().status.tolist() == [1, 0, 1, 1, 0, 1]
    for short in ("surv", "event"):
        assert "5 values for 6 columns" in propose(files | {short: files[short][2:]}).problem


AFFY = "D\tId\tS1\t\tS2\tx\tS3\nskip\tme\n\"5' end\tg1\t10\tP\t20\tA\t30\tM\nd2\tg2\t1\tA\t2\tP\t3\tP\n"


def test_genes_at_work_files_join_by_name():
    cohort = import_proposed({"d.affy": AFFY, "p.affy": "D\tP\tS3\t\tS1\t\tS2\n\nill\tcase\t1\t\t0\t\t-1\n"})
    assert (cohort.ids, cells(cohort, "case")) == (("S3", "S1", "S2"), [1, 0, None])
    assert cohort.matrix().values.tolist() == [[30, 3], [10, 1], [20, 2]]
    assert cohort.matrix().present.tolist() == [[False, True], [True, False], [False, True]]
    assert cohort.matrix().annotations["description"] == ("\"5' end", "d2")
    data = "id\tdesc\tS1\tS2\ng1\tfirst\t0.5\t-1.5\ng2\tsecond\t2\t3\n"
    cdna = import_proposed({"d.cdna": data, "p.cdna": "name\tdesc\tS2\tS1\ncase\till\t1\t0\n"})
    assert cdna.matrix().values.tolist() == [[-1.5, 3], [0.5, 2]]


@pytest.mark.parametrize(
    ("data", "phenotypes", "message"),
    [
        (AFFY, "D\tP\tS1\t\tS2\nill\tcase\t1\t\t2\n", 'gives S2 the code "2"'),
        (AFFY, "D\tP\tS1\t\tS9\nill\tcase\t1\t\t0\n", "S9"),
        (AFFY.replace("g2", "g1"), "D\tP\tS1\t\tS2\nill\tcase\t1\t\t0\n", "line 3 and line 4"),
    ],
)
def test_genes_at_work_faults_are_refused(data, phenotypes, message):
    assert message in propose({"d.affy": data, "p.affy": phenotypes}).problem


FRAME = pl.DataFrame(
    {
        "id": [1.0, 2.0, 3.0, 4.0],
        "dx_date": [datetime.date(2020, 1, day) for day in (1, 2, 3, 4)],
        "end_date": [datetime.date(2020, 3, 1)] * 4,
        "status": [2.0, 1.0, 2.0, 1.0],
        "grade": [3.0, 1.0, 2.0, None],
        "dose": [0.0, 1.234, 2.345, 100.0],
    }
)
LABELS = {"status": {1: "Dead", 2: "Alive"}, "grade": {1: "well", 2: "moderate", 3: "poor"}}


@pytest.mark.parametrize("kind", ["sav", "dta", "xport", "parquet"])
def test_statistical_files_keep_dates_and_labels(kind, tmp_path):
    path = tmp_path / "data"
    worded = FRAME.with_columns(pl.col(name).replace_strict(of) for name, of in LABELS.items())
    if kind == "parquet":
        worded.cast({"grade": pl.Enum(LABELS["grade"].values())}).write_parquet(path)
    elif kind == "xport":
        pyreadstat.write_xport(worded, path)
    else:
        getattr(pyreadstat, f"write_{kind}")(FRAME, path, variable_value_labels=LABELS)
    cohort = import_proposed({"data.gz": gzip.compress(path.read_bytes())})
    assert cohort.ids == ("1", "2", "3", "4")
    assert cohort.endpoint().time.tolist() == [60, 59, 58, 57]
    assert cohort.endpoint().status.tolist() == [0, 1, 0, 1]
    assert cohort.columns["grade"].levels == ("well", "moderate", "poor")
    assert cells(cohort, "dose") == [0, 1.234, 2.345, 100]


def test_a_sas_data_set():
    cohort = import_proposed([DATA / "inputs" / "workbooks" / "patients.sas7bdat.gz"])
    assert cohort.ids == ("1", "2", "3", "4")
    assert cohort.endpoint().time.tolist() == [60, 59, 58, 57]
    assert cohort.endpoint().status.tolist() == [0, 1, 0, 1]
    assert cells(cohort, "grade") == ["poor", "well", "moderate", None]
    assert cells(cohort, "dose") == [0, 1.234, 2.345, 100]


def test_a_workbook_made_by_hand():
    book = openpyxl.Workbook()
    book.active.append(["Read this first"])
    book.create_sheet("empty")
    sheet = book.create_sheet("patients")
    rows = [["Trial A"], [], ["id", "time", "event", "arm", "crp"], [1, 10, True, "A", "#DIV/0!"]]
    rows += [[2, "20", False, None, 1.5], [], [3, -3, True, "B", 2.5], ["Total", 27], ["* as of May"]]
    for top, row in enumerate(rows, 3):
        for left, value in enumerate(row, 2):
            sheet.cell(top, left, value)
    sheet.merge_cells("E6:E7")
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match=r"3 \(row 9\)"):
        import_table(content.getvalue(), OS)
    cohort = import_table(content.getvalue(), OS, exclude_invalid=True)
    assert cohort.ids == ("1", "2", "3")
    assert (cells(cohort, "arm"), cells(cohort, "crp")) == (["A", "A", "B"], [None, 1.5, 2.5])


@pytest.mark.parametrize("name", ["patients.xls", "patients.ods"])
def test_older_excel_and_opendocument_workbooks(name):
    """The table begins at B3, under a title, and a cell of "arm" is merged with the one below."""
    cohort = import_proposed([DATA / "inputs" / "workbooks" / name])
    assert cohort.ids == ("007", "008", "009", "010")
    assert cohort.endpoint().time.tolist() == [60, 59, 58, 57]
    assert cohort.endpoint().status.tolist() == [1, 0, 1, 0]
    assert cells(cohort, "dose") == [1.234, 2.5, None, 100]
    assert cells(cohort, "arm") == ["Ä", "Ä" if name.endswith(".xls") else None, "B", "B"]
    assert 'row 2 ("Trial A")' in notes(cohort)


def test_redcap_events_become_one_row_per_record():
    export = (
        "record_id,redcap_event_name,age,ecog,time,event\n1,a,50,0,,\n1,b,,1,9,1\n2,a,60,1,,\n2,b,,1,8,0\n"
    )
    cohort = import_proposed({"export.csv": export})
    assert (cells(cohort, "age"), cohort.endpoint().time.tolist()) == ([50, 60], [9, 8])
    assert "ecog" in notes(cohort)
    assert "ecog" not in cohort.columns


def test_a_patient_with_several_samples_takes_the_measured_primary():
    samples = "PATIENT_ID,SAMPLE_ID,SAMPLE_TYPE\nA,P9,Primary\nA,P1,Metastasis\nA,P2,Primary\nB,P3,Primary\n"
    files = {"p.txt": "PATIENT_ID,OS_MONTHS,OS_STATUS\nA,5.5,1:DECEASED\nB,7,0:LIVING\n", "s.txt": samples}
    cohort = import_proposed(files | {"m.tsv": MATRICES["annotations"]})
    np.testing.assert_array_equal(cohort.matrix().values, VALUES[1:3])


def test_a_proposal_reads_only_the_start_of_a_large_matrix(monkeypatch):
    monkeypatch.setattr(build, "PREVIEW_CELLS", 1000)
    matrix = text([["gene", *IDS], *([f"G{k}", *[1.5] * 6] for k in range(1000)), ["last", 1]])
    proposal = propose({"c.csv": CLINICAL, "m.tsv": matrix})
    assert (proposal.problem, proposal.counts.genes, proposal.counts.matched) == (None, None, 6)
    with pytest.raises(InputError, match=r"line 1002 \(last\)"):
        with_matrix(matrix)


def test_counts_are_transformed_only_at_the_users_word():
    counts = np.random.default_rng(1).negative_binomial(1, 0.002, (50, 6))
    files = {
        "c.csv": CLINICAL,
        "m.tsv": text([["gene", *IDS], *([f"G{k}", *r] for k, r in enumerate(counts))]),
    }
    assert "raw counts" in notes(import_proposed(files))
    assert import_proposed(files).matrix().values.max() == counts.max()
    assert import_proposed(files, {"transform": "Transform it"}).matrix().values.max() < 20


@pytest.mark.parametrize(
    "name",
    ["UNPACKED_BYTES", "ROWS", "COLUMNS", "MATRIX_CELLS", "CLINICAL_CELLS", "CLINICAL_COLUMNS", "PARTS"],
)
def test_a_file_past_a_limit_is_refused(name, monkeypatch):
    limit = replace(getattr(limits, name), most=1)
    monkeypatch.setattr(limits, name, limit)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("m.tsv.gz", gzip.compress(MATRICES["annotations"].encode()))
        archive.writestr("notes.txt", "Hello")
    with pytest.raises(InputError, match=f"limit of 1 {limit.what}"):
        with_matrix(packed.getvalue())
