"""One cohort in twelve layouts must give R's numbers, and faulty files their messages."""

import io
import zipfile

import numpy as np
import pytest

from outlive_workers.analyses.cox import COX
from outlive_workers.analyses.example_cohorts import EXAMPLE_COHORTS
from outlive_workers.analyses.kaplan_meier import KAPLAN_MEIER
from outlive_workers.errors import InputError
from tests.support.analyses import run
from tests.support.imports import OS, REFUSE, SHAPES, import_files, import_proposed, notes, propose
from tests.support.paths import DATA, shared

CLINICAL, EXPRESSION = SHAPES / "plain/clinical.csv", SHAPES / "plain/expression.tsv"
OTHER_HALF = {"excel_genes": [CLINICAL], "redcap": [EXPRESSION]}
PLAIN_OS = OS | {"time": "os_days", "event": "os_event"}


def shape(name):
    return [*sorted((SHAPES / name).iterdir()), *OTHER_HALF.get(name, [])]


def assert_standard(cohort):
    def find(*starts):
        return next(name for name in cohort.columns if any(s in name.lower()[:16] for s in starts))

    endpoint, values = cohort.endpoint(), cohort.matrix().values[:, :40]
    days = 30.417 if endpoint.unit == "months" else 1
    assert (len(cohort), endpoint.status.sum()) == (60, 32)
    assert endpoint.time.sum() * days == pytest.approx(60208)
    assert (np.isnan(values).sum(), np.nansum(values)) == (3, pytest.approx(19814.405))
    assert values.shape == (60, 40)
    assert cohort.matrix().values.flags.c_contiguous
    log_rank = run(KAPLAN_MEIER, cohort, group=find("arm")).tables["tests"].rows()[0]
    assert log_rank["chisq"] == pytest.approx(2.748160, abs=1e-6)
    terms = [find("age", "alter"), find("stage", "stadium"), "MKI67"]
    fitted = [row["coef"] for row in run(COX, cohort, terms=terms).tables["coefficients"].rows()]
    assert fitted == pytest.approx([0.057675, 0.028250, 0.023404, 0.423141], abs=1e-6)


@pytest.mark.parametrize("name", sorted(path.name for path in SHAPES.iterdir()))
def test_every_shape_gives_the_standard_result_from_its_own_proposal(name):
    assert_standard(import_proposed(shape(name)))
    counts = propose(shape(name)[::-1]).counts
    assert (counts.patients, counts.matched, counts.endpoints[0].events) == (60, 60, 32)


@pytest.mark.parametrize("name", ["cbioportal", "geo", "xena", "xlsx", "gct"])
def test_a_zipped_folder_reads_like_its_files(name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in shape(name):
            archive.write(path, f"study/{path.name}")
        archive.writestr("study/README.txt", "These are the data.\nDo not share them, please, with anyone.\n")
        archive.writestr("study/meta_study.txt", "type_of_cancer: brca\nname: A study\ngroups: PUBLIC\n")
        archive.writestr("__MACOSX/study/._x", b"\x00\x05")
    assert_standard(import_proposed({"study.zip": packed.getvalue()}))


@pytest.mark.parametrize(
    ("name", "clinical", "id_column", "matrix", "endpoint"),
    [
        ("plain", "clinical.csv", "patient_id", "expression.tsv", PLAIN_OS),
        ("wide", "cohort.csv", "patient_id", "cohort.csv", PLAIN_OS),
        ("r_write_table", "clinical.txt", None, "expression.txt", PLAIN_OS),
        (
            "xlsx",
            "cohort.xlsx",
            "patient_id",
            "cohort.xlsx",
            {"origin": "diagnosis_date", "time": "last_date", "event": "status", "event_values": ["dead"]},
        ),
    ],
)
def test_a_request_by_hand_needs_no_details_of_the_layout(name, clinical, id_column, matrix, endpoint):
    cohort = import_files(
        shape(name),
        clinical={"file_id": clinical, "id_column": id_column},
        expression={"file_id": matrix},
        endpoints=[endpoint],
    )
    assert_standard(cohort)


@pytest.mark.parametrize("id_column", ["sample", "_PATIENT"])
def test_normal_tissue_never_counts_as_a_patient(id_column):
    cohort = import_files(
        shape("xena"),
        clinical={"file_id": "survival.tsv", "id_column": id_column},
        expression={"file_id": "expression.tsv.gz"},
        endpoints=[OS | {"time": "OS.time", "event": "OS"}],
    )
    assert (len(cohort), cohort.endpoint().status.sum()) == (60, 32)
    assert np.nansum(cohort.matrix().values) == pytest.approx(19814.405)
    assert all(f"TCGA-ZZ-00{k:02}-11A" in notes(cohort) for k in (3, 10, 18, 31, 45, 59))


def test_odd_genes_are_kept_and_reported():
    portal = import_proposed(shape("cbioportal"))
    assert portal.matrix().genes[40:] == ("GAPDH", "100130426", "XIST")
    assert portal.matrix().annotations["Entrez_Gene_Id"][0] == "4288"
    assert all(name in notes(portal) for name in portal.matrix().genes[40:])
    excel = import_proposed(shape("excel_genes"))
    assert excel.matrix().genes[-4:] == ("2-Sep", "9-Sep", "1-Mar", "1-Mar")
    assert all(name in notes(excel) for name in excel.matrix().genes[-4:])


def test_probes_keep_their_ids_without_a_platform():
    platform, series = shape("geo")
    assert import_proposed([series]).matrix().genes[0] == "900001_at"
    assert import_proposed([platform, series]).matrix().annotations["probe"][0] == "900001_at"


def test_labels_and_accents_survive():
    assert import_proposed(shape("european")).columns["Geschlecht"].levels == ("männlich", "weiblich")
    assert import_proposed(shape("redcap")).columns["stage"].levels == ("I", "II", "III")


MESSAGES = {
    "negative_time.csv": ["os_days", "P017 (line 18)", "-14"],
    "ambiguous_dates.csv": ["start_date", "end_date", "10 February 2013", "2 October 2013"],
    "status_three_codes.csv": ["os_event", "28", "25", "7 rows"],
    "duplicate_ids.csv": ["P008", "lines 9 and 42"],
    "no_overlap_expression.tsv": ["0 of 60", "ARRAY_", "P001"],
    "truncated_expression.tsv.gz": ["truncated_expression.tsv.gz", "incomplete"],
    "ragged_expression.tsv": ["61 cells", "line 13 (GRB7) has 60", "line 28 (KRT5) has 62"],
    "text_in_time.csv": ["os_days", 'P006 (line 7) has ">1825"', 'P038 (line 39) has "14 months"'],
    "infinite_expression.tsv": ["PGR (line 9)", "P038", "P014", "-Inf"],
}


@pytest.mark.parametrize("name", MESSAGES)
def test_a_faulty_file_stops_both_the_proposal_and_the_import(name):
    matrix = "expression" in name
    files = [REFUSE / name, CLINICAL][: 1 + matrix]
    proposal = propose(files)
    assert proposal.problem or proposal.cohort is None
    said = " ".join([proposal.problem or "", *(question.text for question in proposal.questions)])
    dates = {"origin": "start_date", "time": "end_date"} if "dates" in name else {}
    with pytest.raises(InputError) as error:
        import_files(
            files,
            clinical={"file_id": files[-1].name, "id_column": "patient_id"},
            expression={"file_id": name} if matrix else None,
            endpoints=[PLAIN_OS | dates],
        )
    for part in MESSAGES[name]:
        assert part in said
        assert part in str(error.value)


@pytest.mark.parametrize(
    ("name", "choice", "rows", "total"),
    [
        ("ambiguous_dates.csv", 0, 30, 35099),
        ("ambiguous_dates.csv", 1, 30, 35160),
        ("status_three_codes.csv", 0, 60, 60208),
        ("negative_time.csv", 0, 59, None),
        ("text_in_time.csv", 0, 58, None),
        ("duplicate_ids.csv", 0, 58, None),
        ("duplicate_ids.csv", 1, 59, None),
        ("infinite_expression.tsv", 0, 60, 60208),
    ],
)
def test_an_answer_settles_the_question(name, choice, rows, total):
    files = [REFUSE / name, CLINICAL][: 1 + ("expression" in name)]
    proposal = propose(files)
    (question,) = proposal.questions
    assert (proposal.cohort, question.answer, question.required) == (None, None, True)
    time = import_proposed(files, {question.id: question.choices[choice]}).endpoint().time
    assert np.isfinite(time).sum() == rows
    assert total in (None, np.nansum(time))


def test_no_events_is_a_question_and_a_warning():
    assert "0 events in 60" in propose([REFUSE / "no_events.csv"]).questions[0].text
    assert "0 events in 60" in notes(import_proposed([REFUSE / "no_events.csv"]))


@pytest.mark.parametrize(
    ("name", "events"),
    {
        "lung": [165],
        "bladder": [47],
        "veteran": [128],
        "gbsg": [299],
        "rotterdam": [1272, 1518],
        "heart": [75],
        "mgus2": [963, 115],
        "flchain": [2169],
    }.items(),
)
def test_published_data_get_their_endpoints(name, events):
    counts = propose([DATA / "clinical" / f"{name}.csv"]).counts
    assert [endpoint.events for endpoint in counts.endpoints] == events


def test_the_signs_example_is_read_unchanged():
    cohort = import_proposed(sorted(shared("data/signs").glob("*.txt")))
    assert cohort.matrix().values.shape == (78, 4751)
    assert (cohort.ids[0], cohort.matrix().values[1, 0], cohort.endpoint().time[0]) == ("V1", -0.48, 150)
    assert cohort.endpoint().status.sum() == 34


def test_the_golub_data_are_read_unchanged():
    cohort = import_proposed(sorted(shared("data/golub").glob("train*")))
    assert cohort.matrix().values.shape == cohort.matrix().present.shape == (38, 7129)
    assert (cohort.matrix().genes[0], cohort.matrix().values[0, 0]) == ("AFFX-BioB-5_at", -214)
    assert cohort.columns["AML"].values.sum() == 11


def test_the_examples_are_the_published_cohorts():
    cohorts = [artifact.cohort for artifact in run(EXAMPLE_COHORTS).artifacts]
    assert [(len(c), c.endpoint().status.sum()) for c in cohorts] == [(198, 51), (686, 299), (228, 165)]
    assert cohorts[0].matrix().values.shape == (198, 76)
    assert cohorts[2].columns["Sex"].matches("Male").sum() == 138
    assert all("et al." in cohort.notes[0].text for cohort in cohorts)
