"""One small study, written in the ways of many labs and portals. Each must give back the same study."""

import datetime
import io
import tarfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from outlive_workers.errors import InputError
from tests.support.imports import OS, import_proposed, import_table, notes, propose

TIME = [310, 45, 1200, 870, 95, 640, 1533, 222, 18, 999, 404, 761]
EVENT = [1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 0]
IDS = [f"P{k:02}" for k in range(12)]
AGES = list(range(50, 62))
BEGAN = [datetime.date(2010, month, 20) for month in range(1, 13)]
ENDED = [date + datetime.timedelta(days) for date, days in zip(BEGAN, TIME, strict=True)]
PLAIN = {"id": IDS, "age": AGES, "time": TIME, "event": EVENT}


def text(columns, separator="\t"):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def coded(censored, event):
    return [event if flag else censored for flag in EVENT]


def matrix(samples):
    return text({"gene": ["TP53", "ESR1"]} | {name: [k + 0.5, 1.5] for k, name in enumerate(samples)})


def assert_is_the_study(files):
    cohort = import_proposed(files if isinstance(files, dict) else {"a.txt": files})
    assert (cohort.endpoint().time.tolist(), cohort.endpoint().status.tolist()) == (TIME, EVENT)
    if cohort.expression:
        assert cohort.expression.values.tolist() == [[k + 0.5, 1.5] for k in range(12)]
    return cohort


@pytest.mark.parametrize(
    ("time", "status", "codes"),
    [
        # These were once read the wrong way round, or with the censored dropped.
        ("time", "status", ("1:Alive", "0:Dead")),
        ("time", "status", ("1:Alive", "2:Dead")),
        ("time", "status (0 dead 1 alive)", (1, 0)),
        ("time", "event_free", (1, 0)),
        ("time", "survival", ("yes", "no")),
        ("time", "status", ("nicht verstorben", "verstorben")),
        ("rfs_time", "rfs_status", ("Alive without relapse", "Alive with relapse")),
        ("time", "death", ("", 1)),
        ("time", "death", ("", "x")),
        ("Nachbeobachtung (Monate)", "verstorben", (0, 1)),
        ("durée de survie", "statut", ("Vivante", "Décédée")),
        ("tempo_meses", "óbito", ("não", "sim")),
        ("overlevingsduur", "overleden", ("nee", "ja")),
        ("生存时间", "生存状态", ("存活", "死亡")),
        ("time from surgery to death or last follow-up", "death", ("F", "T")),
        ("week", "arrest", (0, 1)),
    ],
)
def test_names_and_codes(time, status, codes):
    assert_is_the_study(text({"id": IDS, "age": AGES, time: TIME, status: coded(*codes)}))


@pytest.mark.parametrize(
    ("names", "labels", "codes"),
    [(("time", "status"), ("Time", "1 if censored"), (1, 0)), (("V1", "V2"), ("Survival", "Death"), (0, 1))],
)
def test_a_variables_label_counts(names, labels, codes, tmp_path):
    frame = pd.DataFrame(dict(zip(names, [TIME, coded(*codes)], strict=True)))
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", column_labels=list(labels))
    assert_is_the_study(path.read_bytes())


def test_a_year_of_enrolment_is_no_delayed_entry():
    assert assert_is_the_study(text(PLAIN | {"entry": range(2001, 2013)})).endpoint().start is None


def test_a_date_of_death_that_stands_for_never():
    deaths = [date if dead else "9999-12-31" for date, dead in zip(ENDED, EVENT, strict=True)]
    assert_is_the_study(text({"id": IDS, "dx_date": BEGAN, "death_date": deaths, "last_contact": ENDED}))


def test_a_clinical_flag_is_not_proposed_as_the_status():
    assert propose({"a.txt": text({"id": IDS, "time": TIME, "sex": EVENT})}).cohort.endpoints == []


def test_empty_cells_are_censored_only_by_request():
    content = text(PLAIN | {"event": coded("", 1)})
    assert (import_table(content, OS).endpoint().status == 0).sum() == 0
    assert import_table(content, OS | {"censored_values": [""]}).endpoint().status.tolist() == EVENT


@pytest.mark.parametrize(
    "months",
    [
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "{0.year}年{0.month}月{0.day}日",
        "{0:%Y%m%d}",
    ],
)
def test_dates(months):
    def spell(date):
        return (
            months.format(date)
            if "{" in months
            else f"{date.day} {months.split()[date.month - 1]} {date.year}"
        )

    dates = {"diagnosis": map(spell, BEGAN), "last follow-up": map(spell, ENDED)}
    assert_is_the_study(text({"id": IDS, **dates, "death": EVENT}))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-16-le", "Größe"),
        ("cp1252", "Größe “µg” – Ñ"),
        ("mac_roman", "Größe"),
        ("mac_roman", "männlich"),
        ("cp1250", "Płeć"),
        ("cp1251", "Пол"),
        ("cp932", "性別と年齢"),
        ("gbk", "性别和年龄"),
    ],
)
def test_encodings(encoding, name):
    assert name in assert_is_the_study(text(PLAIN | {name: AGES}).encode(encoding)).columns


@pytest.mark.parametrize(
    "below",
    [
        "Source: registry,2020,,\n",
        "n=12,,,\n",
        "\x1a",
        "id,age,time,event\n",
        "Mean,55,590,0.4\nSD,3,480,0.5\n",
    ],
)
def test_what_stands_below_the_table_is_no_patient(below):
    assert "line 14" in notes(assert_is_the_study(text(PLAIN, ",") + below))


@pytest.mark.parametrize("form", ["{}.CEL.gz", "/data/bam/{}.sorted.bam", "{}Aligned.sortedByCoord.out.bam"])
def test_samples_named_after_their_raw_files(form):
    unassigned = "__no_feature" + "\t9000" * 12
    assert_is_the_study({"a.txt": text(PLAIN), "m.txt": matrix(map(form.format, IDS)) + unassigned})


def test_ids_shielded_from_a_spreadsheet():
    assert assert_is_the_study(text(PLAIN | {"id": [f'="{k:03}"' for k in range(12)]})).ids[7] == "007"


def test_a_code_for_a_missing_number_is_pointed_out():
    assert '"age" holds -9 and 999, far' in notes(import_table(text(PLAIN | {"age": [999, -9, *AGES[2:]]})))
    assert "far from" not in notes(import_table(text(PLAIN)))


def test_rows_of_several_endpoints_are_never_pooled():
    columns = {"USUBJID": IDS * 2, "PARAMCD": ["OS"] * 12 + ["PFS"] * 12, "AVAL": TIME * 2, "CNSR": EVENT * 2}
    assert "repeats P00" in propose({"a.txt": text(columns)}).problem


def test_the_gdc_repeats_each_patient_per_treatment():
    columns = {
        "case_id": [f"{k:08x}-aaaa" for k in range(12)],
        "case_submitter_id": IDS,
        "vital_status": coded("Alive", "Dead"),
        "days_to_death": [days if dead else "'--" for days, dead in zip(TIME, EVENT, strict=True)],
        "days_to_last_follow_up": TIME,
    }
    twice = {name: cells * 2 for name, cells in columns.items()} | {"treatment_type": "R" * 12 + "P" * 12}
    cohort = assert_is_the_study(text(twice))
    assert list(cohort.ids) == IDS
    assert "rows: treatment_type" in notes(cohort)


@pytest.mark.parametrize("form", ["age: {}; os_days: {}; os_event: {}", "age={}, os_days={}, os_event={}"])
def test_an_older_geo_series_has_all_characteristics_in_one_cell(form):
    lines = [
        ["!Sample_geo_accession", *IDS],
        ["!Sample_characteristics_ch1", *map(form.format, AGES, TIME, EVENT, strict=True)],
    ]
    top = "".join("\t".join(line) + "\n" for line in lines)
    assert_is_the_study(f"{top}!series_matrix_table_begin\n{matrix(IDS)}!series_matrix_table_end\n")


def test_a_cbioportal_download_as_it_comes():
    samples = [f"S{k}" for k in range(12)]
    study = {
        "data_timeline.txt": text({"PATIENT_ID": IDS * 2, "START_DATE": TIME * 2, "STATUS": "xy" * 12}),
        "data_clinical_patient.txt": "#Name\tStatus\tMonths\n"
        + text({"PATIENT_ID": IDS, "OS_STATUS": coded("0:LIVING", "1:DECEASED"), "OS_MONTHS": TIME}),
        "data_clinical_sample.txt": text({"PATIENT_ID": IDS, "SAMPLE_ID": samples}),
        "data_mrna.txt": matrix(samples),
        "LICENSE": "Free to use.\n",
    }
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, content in study.items():
            entry = tarfile.TarInfo(f"./study/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    assert assert_is_the_study({"study.tar.gz": stream.getvalue()}).expression
    assert "incomplete" in propose({"study.tar.gz": stream.getvalue()[:-40]}).problem


def workbook(**cells):
    book = openpyxl.Workbook()
    for row in [list(PLAIN), *zip(*PLAIN.values(), strict=True)]:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
        book.active[place].number_format = "0.0"
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_legend_beside_the_table_is_not_the_status():
    assert_is_the_study(workbook(G3="1 = dead", G4="0 = alive"))


def test_a_far_stray_cell_is_refused_before_its_sheet_is_loaded():
    """Loading it would take 550 GB. A far cell with only a format takes nothing."""
    with pytest.raises(InputError, match="stray cell"):
        import_table(workbook(XFD1048576="x"))
    assert_is_the_study(workbook(XFD1048576=None))
