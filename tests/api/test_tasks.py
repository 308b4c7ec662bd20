import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.support.client import Client, ok
from tests.support.server import until
from tests.support.studies import endless_study, numbers, simulated_cohort, simulated_files, study, under_way


def computing(server):
    """The workers that are inside a unit of work: Ray puts its name in their title."""
    found = []
    for process in server.process.descendants():
        with suppress(psutil.Error):
            found += [process] * any("_run_unit" in word for word in process.cmdline())
    return found


def test_a_cohort_and_a_task_on_it_can_be_submitted_at_once(user):
    file = user.upload(simulated_files(genes=1)[0], "clinical.csv")
    endpoint = {"name": "os", "time": "time", "event": "event", "event_values": [1]}
    body = {"name": "A", "clinical": {"file_id": file}, "endpoints": [endpoint]}
    good = ok(user.post(f"/projects/{user.project}/cohorts", json=body), 202)["id"]
    assert user.run("kaplan_meier", cohort=good)["summary"]["n"] == 120
    endpoint["time"] = "absent"
    bad = ok(user.post(f"/projects/{user.project}/cohorts", json=body), 202)["id"]
    assert 'cohort "A", which failed' in user.wait(user.submit("kaplan_meier", cohort=bad))["error"]
    assert "absent" in ok(user.get(f"/cohorts/{bad}"))["error"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"analysis": "nonsense", "params": {}}, "kaplan_meier"),
        (
            {"analysis": "hazard", "params": {"steps": [{"step": "transform", "mean_and_sd": [1]}]}},
            "params.steps.0.mean_and_sd",
        ),
        (
            {"analysis": "kaplan_meier", "params": {"cohort": "a", "grup": "arm"}},
            "params.grup: There is no such",
        ),
        (
            {"analysis": "signature", "params": {"cohort": "a", "validation": {"folds": 1}}},
            "params.validation.folds",
        ),
        (
            {
                "analysis": "signature",
                "params": {"cohort": "a", "learners": [{"name": "boosting", "steps": -1}]},
            },
            "params.learners.0.steps",
        ),
    ],
)
def test_a_malformed_parameter_is_named(client, body, words):
    answer = client.post(f"/projects/{client.project}/tasks", json=body)
    assert answer.status_code == 422
    assert words in answer.json()["detail"]


def test_a_failed_task_gives_its_reason_and_the_server_carries_on(user, cohort):
    task = user.wait(user.submit("kaplan_meier", cohort=cohort, group="Arm"))
    assert (task["status"], 'Did you mean "arm"' in task["error"]) == ("failed", True)
    assert user.get(f"/tasks/{task['id']}/result").status_code == 409
    assert len(user.run("kaplan_meier", cohort=cohort, group="arm")["tables"]["groups"]["rows"]) == 2


def test_a_quick_task_passes_a_study_and_cancelling_kills_the_study(each_server, user, cohort):
    long = user.submit("signature", **endless_study(cohort))
    assert under_way(user, long)["message"]
    busy = until(lambda: computing(each_server))
    user.run("kaplan_meier", cohort=cohort)
    assert ok(user.get(f"/tasks/{long}"))["status"] == "running"
    assert ok(user.post(f"/tasks/{long}/cancel"))["status"] == "cancelled"
    until(lambda: not computing(each_server), 30, "the work to stop")
    assert busy
    assert user.run("signature", **study(cohort, repeats=1))["task"]["progress"] == 1
    assert ok(user.get(f"/tasks/{long}"))["status"] == "cancelled"


def test_a_small_study_passes_another_users_hundred(user, other, cohort, request):
    """With more studies than cores, Ray once gave the last of them no turn at all."""
    request.addfinalizer(lambda: user.delete(f"/projects/{user.project}"))
    hundred = [user.submit("signature", **endless_study(cohort)) for _ in range(100)]
    begun = {task: under_way(user, task)["progress"] for task in hundred[:2]}
    other.run("signature", **study(simulated_cohort(other.new_project()), repeats=1))
    assert ok(user.get(f"/projects/{user.project}/tasks", params={"status": "queued"}))["total"] == 98
    for task, progress in begun.items():
        assert ok(user.get(f"/tasks/{task}"))["progress"] > progress


def test_one_seed_gives_one_result_with_one_worker_or_two(server, postgres_server):
    results = []
    for running, cores in ((postgres_server, 1), (server, 2)):
        assert [node["cores"] for node in ok(running.admin.get("/admin/nodes"))] == [cores]
        user = Client(running.url).new_project()
        params = study(simulated_cohort(user), repeats=2) | {
            "learners": [{"name": "ridge"}, {"name": "forest"}]
        }
        results.append(numbers(user.run("signature", **params)))
    assert results[0] == results[1]
    assert numbers(user.run("signature", **params | {"seed": 8})) != results[0]


def test_running_again_gives_the_same_numbers(user, cohort):
    first = user.run("signature", **study(cohort, repeats=1))
    again = user.result(ok(user.post(f"/tasks/{first['task']['id']}/rerun"), 202)["id"])
    from_provenance = user.run(first["provenance"]["analysis"], **first["provenance"]["params"])
    assert numbers(first) == numbers(again) == numbers(from_provenance)


def test_a_repeated_submission_makes_one_task(user, cohort):
    def submit(group):
        body = {"analysis": "kaplan_meier", "params": {"cohort": cohort, "group": group}}
        return user.post(f"/projects/{user.project}/tasks", json=body, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(6) as pool:
        assert len({ok(answer)["id"] for answer in pool.map(submit, ["arm"] * 6)}) == 1
    assert submit(None).status_code == 422
    assert ok(user.get(f"/projects/{user.project}/tasks"))["total"] == 1


def test_a_view_adds_nothing_to_the_project(user, cohort):
    body = {"analysis": "cox", "params": {"cohort": cohort, "terms": ["age"]}}
    assert user.result(ok(user.post(f"/projects/{user.project}/views", json=body), 202)["id"])["headline"]
    assert [ok(user.get(f"/projects/{user.project}/{kind}"))["total"] for kind in ("tasks", "models")] == [
        0,
        0,
    ]


def test_a_saved_style_reaches_the_result_and_every_export(user, cohort):
    task = user.run("kaplan_meier", cohort=cohort, group="arm")["task"]["id"]
    ok(user.put(f"/tasks/{task}/figures/survival/style", json={"x_label": "Since surgery"}))
    assert "Since surgery" in str(ok(user.get(f"/tasks/{task}/result"))["figures"]["survival"]["layout"])
    for format, start in {"png": b"\x89PNG", "pdf": b"%PDF", "eps": b"%!PS", "svg": b"<?xml"}.items():
        content = user.get(f"/tasks/{task}/figures/survival", params={"format": format}).content
        assert content.startswith(start)
    assert b"Since surgery" in content
    names = zipfile.ZipFile(io.BytesIO(user.get(f"/tasks/{task}/archive").content)).namelist()
    assert {"groups.csv", "survival.png"} <= {name.rsplit("/", 1)[-1] for name in names}
    assert user.get(f"/tasks/{task}/figures/absent").status_code == 404


def test_a_long_table_states_its_length_and_comes_in_pages(client):
    result = client.run("gene_screen", cohort=simulated_cohort(client, patients=12, genes=50_100))
    table = result["tables"]["genes"]
    assert (table["length"], len(table["rows"])) == (50_100, 1_000)
    pages = [ok(client.get(f"/tasks/{result['task']['id']}/tables/genes?offset={at}")) for at in (0, 50_000)]
    assert len({row["gene"] for page in pages for row in page["rows"]}) == 50_100
