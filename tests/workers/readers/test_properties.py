"""However a table is written it reads back the same, and no bytes raise anything but an InputError."""

import csv
import datetime
import gzip
import io
from unittest.mock import patch

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from outlive_workers.errors import InputError
from outlive_workers.readers import table, wide_row
from outlive_workers.readers.ids import match
from outlive_workers.readers.text import Text
from tests.support.imports import OS, SHAPES, cells, import_files, import_table, propose

WORDS = ["Müller", "a, b", "x;y", 'say "no"', "two\nlines", "5' end", "=1+1", "<b>x</b>", "Stage II", "#7"]
styles = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "mark": st.sampled_from(".,"),
        "missing": st.sampled_from(["", "NA", "n/a", "#N/A", ".", "NULL"]),
        "above": st.sampled_from([[], [["Trial A, locked"], []], [["# made by a tool"]]]),
        "below": st.sampled_from([[], [[], ["* as of May"]], [[""], [""]]]),
        "trailing": st.sampled_from([[], [""]]),
        "pack": st.sampled_from([bytes, gzip.compress]),
    }
)


def written(rows, style):
    def spell(cell):
        if isinstance(cell, float):
            return style["missing"] if np.isnan(cell) else f"{cell:.2f}".replace(".", style["mark"])
        return cell

    writer = csv.writer(
        stream := io.StringIO(), delimiter=style["separator"], quoting=style["quoting"], lineterminator="\r\n"
    )
    body = [[*map(spell, row), *style["trailing"]] for row in rows]
    writer.writerows(style["above"] + body + style["below"])
    return style["pack"](stream.getvalue().replace("\r\n", style["line_end"]).encode(style["encoding"]))


def hundredths(low):
    return st.integers(low, 500_000).map(lambda k: k / 100)


@settings(max_examples=150)
@given(st.lists(st.tuples(hundredths(0), st.integers(0, 1), st.sampled_from(WORDS)), min_size=2), styles)
def test_a_clinical_table_reads_back(rows, style):
    lines = [["id", "time", "event", "remark"], *([f"P{k}", *row] for k, row in enumerate(rows))]
    cohort = import_table(written(lines, style), OS)
    endpoint = cohort.endpoint()
    assert list(zip(endpoint.time, endpoint.status, cells(cohort, "remark"), strict=True)) == rows


@settings(max_examples=100)
@given(
    arrays(
        float, st.tuples(st.integers(2, 9), st.integers(2, 9)), elements=hundredths(-999) | st.just(np.nan)
    ),
    styles,
    st.booleans(),
    st.randoms(),
)
def test_a_matrix_reads_back_in_either_orientation_and_any_order(values, style, transposed, random):
    values[0, 0] = 1.5
    ids, genes = [f"S{k}" for k in range(len(values))], [f"G{k}" for k in range(values.shape[1])]
    rows = [["name", *genes], *([name, *row] for name, row in zip(ids, values.tolist(), strict=True))]
    order = random.sample(range(len(ids)), len(ids))
    files = {
        "c.csv": "id,age\n" + "".join(f"{ids[k]},50\n" for k in order),
        "m.csv": written(list(zip(*rows, strict=True)) if transposed else rows, style),
    }
    clinical = {"file_id": "c.csv", "id_column": "id"}
    matrix = import_files(files, clinical=clinical, expression={"file_id": "m.csv"}).matrix()
    assert matrix.genes == tuple(genes)
    np.testing.assert_array_equal(matrix.values, values[order])


def test_the_size_of_a_batch_changes_nothing(monkeypatch):
    def read(matrix):
        files = [SHAPES / "wide/cohort.csv", SHAPES / "plain/expression.tsv"]
        clinical = {"file_id": "cohort.csv", "id_column": "patient_id"}
        return import_files(files, clinical=clinical, expression={"file_id": matrix}).matrix().values

    whole = read("expression.tsv")
    monkeypatch.setattr(table, "BATCH_CELLS", 200)
    np.testing.assert_array_equal(read("expression.tsv"), whole)
    np.testing.assert_array_equal(read("cohort.csv"), whole)


def split_rows(content, separator, quotes, least_characters):
    text = Text("a", lambda: io.BytesIO(content.encode()))
    try:
        with patch.object(wide_row, "LEAST_CHARACTERS", least_characters):
            rows = [row for row in text.rows(separator, quotes=quotes) if any(row[1])]
    except InputError as error:
        return str(error)
    return [(line, len(row), row[0], row[-1], list(row)) for line, row in rows]


@settings(max_examples=300, derandomize=True)
@given(
    st.lists(st.sampled_from([*',,,\t" \n\ré1', '"a"', '""', '"b",']), min_size=1).map("".join),
    st.sampled_from(",\t "),
    st.booleans(),
)
@example('"a,1\n2,3\n4",5\n"b""c",6\n', ",", True)
def test_wide_rows_split_as_the_csv_module_does(content, separator, quotes):
    assert split_rows(content, separator, quotes, 0) == split_rows(content, separator, quotes, 10**9)


DATE_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%d %b %Y"),
    *("%d%b%Y", "%d-%b-%y", "%B %d %Y", "%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M %p"),
)


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(st.dates(datetime.date(1990, 1, 1), datetime.date(2015, 1, 1)), st.integers(0, 3000)),
        min_size=2,
    ),
    st.sampled_from(DATE_FORMATS),
)
def test_dates_are_read_rightly_or_questioned(spans, format):
    pairs = [(start, start + datetime.timedelta(days)) for start, days in spans]
    content = "id,dx,time,event\n" + "".join(
        f"P{k},{a:{format}},{b:{format}},1\n" for k, (a, b) in enumerate(pairs)
    )
    dates = [date for pair in pairs for date in pair]
    order = None
    if "/" in format[:3] and format[1] != "Y" and all(date.day <= 12 for date in dates):
        order = "day_first" if format[1] == "d" else "month_first"
        asked = [question.id for question in propose({"a.csv": content.replace("time", "end")}).questions]
        assert ("date_order" in asked) == any(date.day != date.month for date in dates)
    cohort = import_table(content, OS | {"origin": "dx"}, date_order=order)
    assert cohort.endpoint().time.tolist() == [days for _, days in spans]


names = st.lists(st.text("aA1-._X0", min_size=1, max_size=3), unique=True)


@given(names, names)
def test_no_two_ids_share_a_sample_and_an_exact_match_wins(ids, samples):
    rows = match(ids, samples)
    assert len(set(rows[rows >= 0])) == (rows >= 0).sum()
    assert all(samples[row] == name for name, row in zip(ids, rows, strict=True) if name in samples)


SAMPLES = [path for path in sorted(SHAPES.glob("*/*")) if path.suffix != ".xlsx"]
edits = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.binary(max_size=3) | st.sampled_from([b"\n", b"\t", b",", b'"', b"#"]),
)


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES), st.lists(edits, max_size=3), st.floats(0, 2))
@example(SHAPES / "plain/clinical.csv", [], 0.01)
def test_a_damaged_file_never_crashes(path, changes, kept):
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    for share, removed, inserted in changes:
        at = int(share**3 * len(content))
        content = content[:at] + inserted + content[at + removed :]
    files = {other.name: other for other in path.parent.iterdir()}
    files[path.name] = content[: int(kept * len(content))]
    proposal = propose(files)
    assert proposal.cohort or proposal.problem or proposal.questions
    if proposal.cohort and not proposal.problem:
        assert len(import_files(files, **proposal.cohort.model_dump(mode="json"))) == proposal.counts.rows
