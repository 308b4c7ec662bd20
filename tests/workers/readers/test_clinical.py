"""Columns, endpoints and joins, on tables small enough to work by hand."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from outlive_workers.errors import InputError
from tests.support.imports import OS, cells, import_files, import_proposed, import_table, notes, propose
from tests.support.paths import DATA

NAN = np.nan


def table(separator=",", **columns):
    rows = zip(*columns.values(), strict=True)
    lines = [["id", *columns], *([f"P{k}", *row] for k, row in enumerate(rows, 1))]
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def test_columns_get_their_types_and_spellings():
    cohort = import_table(
        table(
            dose=["1.0", "2.50", "unknown", "1.0"],
            er=["+", "-", "NA", "-"],
            sex=["Male", "male ", "Male", "-"],
            therapy=["None", "=1+1", "<b>x</b>", "None"],
            snp=["AA", "Aa", "aa", "Aa"],
        )
    )
    assert cells(cohort, "dose") == [1, 2.5, None, 1]
    assert cohort.columns["dose"].factor()[1] == ("1.0", "2.50")
    assert cells(cohort, "er") == ["+", "-", None, "-"]
    assert cells(cohort, "sex") == ["Male", "Male", "Male", None]
    assert cohort.columns["therapy"].levels == ("<b>x</b>", "=1+1", "None")
    assert cells(cohort, "snp") == ["AA", "Aa", "aa", "Aa"]


def test_factors_match_by_value_and_order_the_levels():
    content = table(stage=["1.0", "3", "2", "1.0"])
    assert import_table(content, factors={"stage": [3, "1", 2.0]}).columns["stage"].levels == (
        "3",
        "1.0",
        "2",
    )
    with pytest.raises(InputError, match='no level "4", but it has "3"'):
        import_table(content, factors={"stage": [1, 2, 4]})


def test_text_among_numbers_never_vanishes_unannounced():
    content = table(crp=["<5", *range(10, 30)])
    assert 'P1 (line 2) has "<5"' in notes(import_table(content))
    assert import_table(content).columns["crp"].levels is not None
    assert "<5" in propose({"a.csv": content}).questions[-1].text
    assert cells(import_proposed({"a.csv": content}), "crp")[:2] == [None, 10]
    assert cells(import_table(content, missing_values={"crp": ["<5", 10]}), "crp")[:3] == [None, None, 11]


@pytest.mark.parametrize(
    ("separator", "columns", "expected"),
    [
        (",", {"x": ['"1,490"', 885]}, [1490, 885]),
        (";", {"x": ["1,490", "2,885"]}, [1.49, 2.885]),
        (";", {"x": ["1.490", 885], "age": ["57,5", 60]}, [1490, 885]),
        ("\t", {"x": ["1.234,5", "2,5"]}, [1234.5, 2.5]),
        ("\t", {"x": ["1\u00a0234", "−2"]}, [1234, -2]),
        ("\t", {"x": ["123.456", "7.933"]}, [123.456, 7.933]),
        ("\t", {"x": ["1,490", 885]}, None),
        (";", {"x": ["1.490", 885]}, None),
        ("\t", {"x": ["7.933", "8.224"], "sites": ["1,2", "3"]}, None),
    ],
)
def test_a_separator_of_thousands_is_never_guessed(separator, columns, expected):
    content = table(separator, **columns)
    if expected:
        assert cells(import_table(content), "x") == expected
        return
    with pytest.raises(InputError, match="decimal mark") as error:
        import_table(content)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)
    whole = {"decimal:a.csv": "A point marks decimals" if "1,490" in content else "A comma marks decimals"}
    assert cells(import_proposed({"a.csv": content}, whole), "x")[0] > 1000


@pytest.mark.parametrize(
    ("content", "endpoint", "message"),
    [
        (table(time=[1, 2], event=[1, 0]), {"time": "tme"}, 'Did you mean "time"'),
        (table(time=[1, 2], event=["dead", "alive"]), {}, '"alive" and "dead" means'),
        (table(time=[1, 2], event=[1, "unknown"]), {}, '"unknown" means'),
        (table(time=[1, 2, 3], event=[1, 0, 2]), {"censored_values": [0]}, '"2" means'),
        (table(time=[1, 2], event=[1, 0]), {"censored_values": [1.0]}, "two meanings"),
        (table(time=["inf", 2], event=[1, 0]), {}, 'has "inf"'),
        (table(time=["2020-01-02"] * 2, event=[1, 0]), {}, "holds dates"),
        (table(time=["", ""], event=[1, 0]), {}, "No row has both"),
        (table(s=[-1, 0], time=[3, 2], event=[1, 0]), {"start": "s"}, "negative time"),
        ("id,s,time,event\nA,0,5,0\nA,4,9,1\n", {"start": "s"}, r"overlap: A \(line 3\)"),
        ("id,time,event\nA,1,1\n,2,0\n", {}, "no id in line 3"),
        ("id,time,time,event\nA,1,2,1\n", {}, r"time \(column 2\)"),
        ('id,time,event,x\nA,1,1,"5 cm\nB,2,0,b\nC,3,1,c\n', {}, "Line 2 .* quotation mark"),
        ("id,time,event,x\nA,1,1,a\nB,2,0,b\nC,3", {}, r"line 4 \(C\) has 2"),
        ("A,1,1\nB,2,0\n", {}, "row of column names"),
        (table(d=["2020-03-01"] * 2, time=["2020-02-30", ""], event=[1, 0]), {"origin": "d"}, "not a date"),
        (table(d=["2020-03-01"] * 2, time=["2020-02-03", ""], event=[1, 0]), {"origin": "d"}, "is before"),
        (
            table(d=[*["2020-03-01"] * 4, "13/01/2020"], time=["2022-02-23"] * 5, event=[1] * 5),
            {"origin": "d"},
            "swapped",
        ),
    ],
)
def test_a_faulty_endpoint_is_refused(content, endpoint, message):
    with pytest.raises(InputError, match=message):
        import_table(content, OS | endpoint)


def test_rows_that_do_not_end_after_their_entry_are_dropped_as_in_r():
    cohort = import_table(table(s=[5, 2, 0], time=[3, 2, 4], event=[1, 0, 1]), OS | {"start": "s"})
    assert_array_equal(cohort.endpoint().time, [NAN, NAN, 4])
    assert "enter: P1 (line 2) and P2 (line 3)" in notes(cohort)


def test_levels_that_the_request_lists_stay_apart_and_a_dash_can_say_no():
    cohort = import_table(table(arm=["a", "A", "b"], er=["-", "pos", "-"]), factors={"arm": ["A", "a", "b"]})
    assert (cells(cohort, "arm"), cells(cohort, "er")) == (["a", "A", "b"], ["-", "pos", "-"])


def test_a_header_marked_as_a_comment_above_a_row_with_a_gap():
    assert import_table("#id,x,y\nA,5,\nB,6,b\n").ids == ("A", "B")


def test_competing_codes_are_numbered():
    content = table(time=[1, 2, 3, 4, 5], event=["relapse", "none", "death", "", "other"])
    coding = {"event_values": ["Relapse"], "competing_values": ["death", "other"]}
    endpoint = import_table(content, OS | coding).endpoint()
    assert_array_equal(endpoint.status, [1, 0, 2, NAN, 3])
    assert (endpoint.competing, endpoint.sources) == (("death", "other"), ("time", "event"))


DATES = table(
    dx=["2020-01-01"] * 5,
    relapse=["2020-01-11", "", "", "2020-01-21", ""],
    death=["2020-01-31", "2020-01-21", "", "2020-01-21", "unknown"],
    seen=["2020-01-15", "", "2020-02-10", "", "2020-01-05"],
)
PARTS = [
    {"name": name, "origin": "dx", "time": name, "last_contact": "seen"} for name in ("relapse", "death")
]


@pytest.mark.parametrize(
    ("endpoint", "time", "status"),
    [
        (PARTS[1], [30, 20, 40, 20, NAN], [1, 1, 0, 1, NAN]),
        ({"earliest_of": ["relapse", "death"]}, [10, 20, 40, 20, NAN], [1, 1, 0, 1, NAN]),
        (PARTS[0] | {"competing_endpoints": ["death"]}, [10, 20, 40, 20, NAN], [1, 2, 0, 1, NAN]),
        (PARTS[1] | {"censor_after": 20}, [20, 20, 20, 20, NAN], [0, 1, 0, 1, NAN]),
        (PARTS[1] | {"censor_date": "2020-01-26"}, [25, 20, 25, 20, NAN], [0, 1, 0, 1, NAN]),
        (PARTS[1] | {"unit": "weeks"}, np.array([30, 20, 40, 20, NAN]) / 7, [1, 1, 0, 1, NAN]),
    ],
)
def test_endpoints_from_dates(endpoint, time, status):
    made = import_table(DATES, endpoint | {"name": "made"}, *PARTS).endpoint()
    assert_array_equal(made.time, time)
    assert_array_equal(made.status, status)


def test_an_endpoint_cannot_be_built_from_itself():
    with pytest.raises(InputError, match="from itself"):
        import_table(DATES, {"name": "a", "earliest_of": ["b"]}, {"name": "b", "earliest_of": ["a"]})


def test_competing_endpoints_follow_the_definition_in_r_survival():
    death = OS | {"time": "futime", "event": "death"}
    malignancy = OS | {"name": "pcm", "time": "ptime", "event": "pstat", "competing_endpoints": ["os"]}
    cohort = import_table((DATA / "clinical/mgus2.csv").read_bytes(), malignancy, death)
    pstat, ptime, futime, died = (cohort.columns[n].values for n in ("pstat", "ptime", "futime", "death"))
    assert_array_equal(cohort.endpoint().time, np.where(pstat, ptime, futime))
    assert_array_equal(cohort.endpoint().status, np.where(pstat, 1, 2 * died))


def test_tables_join_by_id_and_report_the_rest():
    files = {
        "a.csv": table(time=[1, 2, 3], event=[1, 0, 1], age=[5, 6, 7]),
        "b.csv": "no,age,x\nP3,7,c\nP1,9,a\nP8,1,z\n",
    }
    cohort = import_files(
        files, clinical={"file_id": "a.csv", "id_column": "id"}, more_clinical=[{"file_id": "b.csv"}]
    )
    assert (cells(cohort, "x"), cells(cohort, "age")) == (["a", None, "c"], [5, 6, 7])
    assert cells(cohort, "age (b.csv)") == [9, None, 7]
    assert all(name in notes(cohort) for name in ("P2", "P8"))
    assert cells(import_proposed(files), "x") == ["a", None, "c"]


def test_a_join_loses_no_value_of_a_column_that_both_tables_have():
    """The fuller column used to replace the other, and P1's age went without a word."""
    files = {"a.csv": table(age=[50, "", ""], x="abc"), "b.csv": table(age=["", 60, 70], y="abc")}
    cohort = import_files(
        files, clinical={"file_id": "a.csv", "id_column": "id"}, more_clinical=[{"file_id": "b.csv"}]
    )
    assert (cells(cohort, "age"), cells(cohort, "age (b.csv)")) == ([50, None, None], [None, 60, 70])


@pytest.mark.parametrize(
    ("name", "codes", "event", "asked"),
    [
        ("death", [0, 1], "1", False),
        ("vital status", ["Alive", "DECEASED"], "DECEASED", False),
        ("Verstorben", ["nein", "ja"], "ja", False),
        ("status (0=dead 1=alive)", [0, 1], "0", False),
        ("DFS_STATUS", ["DiseaseFree", "Recurred/Progressed"], "Recurred/Progressed", False),
        ("relapse", ["Never relapsed", "Relapsed"], "Relapsed", False),
        ("status", [1, 2], "2", True),
        ("censored", [0, 1], "0", True),
        ("CNSR", [0, 1], "0", True),
        ("is_censored", ["TRUE", "FALSE"], "FALSE", True),
        ("alive", ["yes", "no"], "no", True),
        ("event_observed", [0, 1], "1", False),
        ("cens", [0, 1], None, True),
        ("status", ["A", "B"], None, True),
    ],
)
def test_the_likeliest_event_code(name, codes, event, asked):
    proposal = propose({"a.csv": table(months=[1, 2, 3, 4], **{name: codes * 2})})
    assert bool(proposal.questions) == asked
    assert (proposal.cohort and proposal.cohort.endpoints[0].event_values) == (event and [event])


@pytest.mark.parametrize("ill", ["AWD", "Alive with disease"])
@pytest.mark.parametrize(("name", "counts"), [("dfs_status", True), ("os_status", False)])
def test_alive_with_disease_is_an_event_of_disease_free_survival(name, counts, ill):
    """It used to be censored there too, without a question."""
    proposal = propose({"a.csv": table(months=[1, 2, 3, 4], **{name: ["NED", ill, "DOD", "NED"]})})
    assert (proposal.counts.endpoints[0].events, bool(proposal.questions)) == (1 + counts, counts)


def test_a_column_of_long_reports_is_quickly_seen_to_hold_no_dates():
    report = "Tumour of 25 mm " + "with clear margins " * 2000
    cohort = import_proposed({"a.csv": table(months=[1, 2, 3, 4], event=[0, 1] * 2, report=[report] * 4)})
    assert cells(cohort, "report") == [report.strip()] * 4


def test_each_status_finds_its_own_time():
    numbers, flags = [1, 2, 3, 4], [0, 1, 0, 1]
    names = ["age_years", "er_status", "PFS", "PFS event", "Overall Survival (Months)", "Vital Status"]
    content = table(**dict(zip(names, [numbers, flags] * 3, strict=True)))
    found = [(e.name, e.time, e.event, e.unit) for e in propose({"a.csv": content}).cohort.endpoints]
    assert found == [("os", *names[4:], "months"), ("pfs", *names[2:4], None)]


def test_a_tumour_stage_is_no_time_and_a_follow_up_is_the_last_contact():
    content = table(
        T=[1, 2, 3, 4],
        status=["Dead", "Alive"] * 2,
        days_to_death=[10, "'--", 30, "'--"],
        days_to_last_known_disease_status=[1, 2, 3, 4],
        days_to_last_follow_up=[5, 20, "'--", 40],
    )
    assert import_proposed({"a.csv": content}).endpoint().time.tolist() == [10, 20, 30, 40]


def test_unknown_names_are_asked_for():
    files = {"a.csv": table(a=[1, 2, 3, 4], b=[0, 1, 0, 1])}
    assert propose(files).cohort.endpoints == []
    endpoint = import_proposed(files, {"time": "a", "status": "b", "unit:a": "Years"}).endpoint()
    assert (endpoint.status.tolist(), endpoint.unit) == ([0, 1, 0, 1], "years")


def test_an_answer_that_is_no_choice_leaves_the_question_open():
    assert propose({"a.csv": table(days=[1, 2], status=[1, 2])}, {"event:status": "maybe"}).cohort is None


def test_an_edited_request_is_checked_and_counted():
    files = {"a.csv": table(time=[1, 2, 3], event=[1, 0, 1])}
    request = {"clinical": {"file_id": "a.csv"}, "endpoints": [OS | {"event_values": [0]}]}
    assert propose(files, cohort=request).counts.endpoints[0].events == 1
    broken = propose(files, cohort=request | {"numbers": ["age"]})
    assert 'no column "age"' in broken.problem
    assert [column.name for column in broken.columns] == ["id", "time", "event"]


def test_an_empty_column_of_death_dates_means_that_nobody_died():
    content = table(dx=["2020-01-01"] * 2, death=["", ""], seen=["2020-01-03", "2020-01-05"])
    endpoint = import_table(content, PARTS[1]).endpoint()
    assert (endpoint.time.tolist(), endpoint.status.tolist()) == ([2, 4], [0, 0])


@pytest.mark.parametrize("matrix", ["gene,B,A\nG1,1.5,2.5\nG2,3,4\n", "id,G1,G2\nB,1.5,3\nA,2.5,4\n"])
def test_a_patients_intervals_share_one_array(matrix):
    cohort = import_files(
        {"a.csv": "id,s,time,event\nA,0,5,0\nB,0,4,1\nA,5,9,1\n", "m.csv": matrix},
        clinical={"file_id": "a.csv", "id_column": "id"},
        expression={"file_id": "m.csv"},
        endpoints=[OS | {"start": "s"}],
    )
    assert cohort.matrix().values.tolist() == [[2.5, 4], [1.5, 3], [2.5, 4]]
