import io

import docx
import pytest
from lxml import html

from outlive_workers.analyses.cohort_overview import COHORT_OVERVIEW
from outlive_workers.analyses.context import Context, TaskRecord
from outlive_workers.analyses.kaplan_meier import KAPLAN_MEIER
from outlive_workers.analyses.report import REPORT, ReportParams
from outlive_workers.errors import InputError
from outlive_workers.exports.report.chapters import choose
from outlive_workers.exports.report.grids import cell_text, grids
from outlive_workers.result import Heading, Result, Table, column, warning
from tests.support.analyses import as_source, make_cohort, run

ARMS = ["<script>x</script>", "{{ 7 * 7 }}\x07"]
DIFFER = "The endpoints differ: relapse in months, and death in years."


@pytest.fixture(scope="module")
def made():
    cohort = make_cohort(range(1, 41), [1, 1, 0, 1] * 10, columns={"arm": [*ARMS * 19, None, None]})
    curves = run(KAPLAN_MEIER, cohort, group="arm")
    curves.notes.append(warning(DIFFER))
    record = TaskRecord(
        name="By arm",
        cohort_names={"other": "Other", "cohort": "Trial"},
        models_tried={"cohort": 3},
        styles={"survival": {"width": 4, "dpi": 50}},
    )
    sources = {"km": as_source(curves), "overview": as_source(run(COHORT_OVERVIEW, cohort))}
    params = ReportParams(tasks=["km", "overview", "km"], title="A <b>trial</b>")
    return curves, REPORT.execute(params, Context(sources, {"km": record}))


def read(document):
    """The text of each paragraph and cell, and the width of each picture in inches."""
    if document.name.endswith(".html"):
        page = html.fromstring(document.content)
        assert not page.xpath("//script | //link | //b | //*[@src][not(starts-with(@src, 'data:'))]")
        texts = [node.text_content() for node in page.xpath("//h1 | //p | //li | //td | //caption")]
        return texts, [int(width) / 96 for width in page.xpath("//img/@width")]
    word = docx.Document(io.BytesIO(document.content))
    cells = [cell for table in word.tables for row in table.rows for cell in row.cells]
    return [part.text for part in [*word.paragraphs, *cells]], [s.width.inches for s in word.inline_shapes]


@pytest.mark.parametrize("index", [0, 1], ids=["html", "word"])
def test_both_files_tell_the_whole_story(made, index):
    curves, report = made
    texts, widths = read(report.artifacts[index])
    expected = ["A <b>trial</b>", f"By arm. {DIFFER}", f"By arm. {curves.methods}", "2 (no value for arm)"]
    for text in [*expected, "Table 2. Models tried on each validation cohort", ARMS[0], *curves.references]:
        assert text in texts
    assert len(widths) == report.summary["figures"]
    assert widths[0] == pytest.approx(4, abs=0.01)
    assert not any("P003" in text for text in texts)


def test_counts_patients_and_models(made):
    tables = made[1].tables
    (flow,) = tables["flow"].rows()
    assert [flow[name] for name in ("cohort", "in_cohort", "analysed", "events")] == ["Trial", 40, 38, 29]
    assert tables["models_tried"].rows() == [{"cohort": "Trial", "models": 3}]


def test_the_checklist_claims_only_what_the_report_holds(made):
    status = {row["item"]: row["status"] for row in made[1].tables["remark"].rows()}
    assert list(status) == [str(k) for k in range(1, 21)]
    assert [status[k] for k in ("5", "10", "12", "16")] == [
        "Author only",
        "In the report",
        "Author to complete",
        "Not in these results",
    ]


def test_a_report_cannot_hold_a_report(made):
    with pytest.raises(InputError, match="itself a report"):
        run(REPORT, items={"r": made[1]}, tasks=["r"])


@pytest.mark.parametrize(
    ("value", "format", "text"),
    [
        (2.7922e-46, "p", "2.8e-46"),
        (0.0, "p", "< 1e-300"),
        (0.65004, "number", "0.650"),
        (1.000423, "number", "1.00042"),
        (0.99773, "number", "0.9977"),
        (-1.2345e-7, "number", "−1.23e-07"),
        (1396.2, "number", "1,396"),
        (0.4567, "percent", "45.7%"),
        (None, "number", "not reached"),
    ],
)
def test_cells_are_rounded_but_never_to_zero(value, format, text):
    assert cell_text(value, Heading(name="x", label="X", format=format, missing="not reached")) == text


def test_a_large_table_is_split_and_says_that_it_was_cut():
    table = Table(title="Wide", columns=[column(f"c{k}", f"C{k}", range(100)) for k in range(13)])
    first, second = grids(table, "Table 1.", most_rows=5)
    assert [*first.headings, *second.headings] == [f"C{k}" for k in [*range(7), 0, *range(7, 13)]]
    assert len(second.rows) == 5
    assert "first 5 of 100 rows" in second.footnote


def test_the_level_of_detail_chooses_the_tables():
    def table(section, rows=1, name="x"):
        return Table(title="", section=section, columns=[column(name, "", ["a"] * rows, "text")])

    tables = {f"gene{k}": table("Genes") for k in range(12)} | {
        "answer": table(""),
        "fitted": table("Training data (optimistic)"),
        "check": table("Checks"),
        "curve": table("Checks", rows=61),
        "scores": table("", name="sample"),
    }
    brief, usual, full = (
        list(choose("", Result(headline="", tables=tables), "", detail, 60).tables)
        for detail in ("brief", "usual", "full")
    )
    assert (brief, usual) == (["answer"], ["answer", "gene0", "check"])
    assert set(tables) - set(full) == {"scores"}


def test_a_table_of_terms_is_not_taken_for_one_of_patients():
    """Every column named "id" used to count as the patients', so reports lacked the enrichment itself."""
    terms = Table(title="Terms", columns=[column("id", "Id", ["GO:0007049"], "text")])
    assert choose("", Result(headline="", tables={"terms": terms}), "", "brief", 60).tables
    overview = run(COHORT_OVERVIEW, make_cohort([1, 2], [1, 0], columns={"age": [50, 60]}))
    assert choose("", overview, "", "full", 60).left_out == ["Rows"]
