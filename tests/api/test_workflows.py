import pytest
from sqlalchemy import select

from outlive_api.database.tables import Item
from tests.support.client import ok
from tests.support.studies import endless_study, numbers
from tests.support.workflows import block, links, train_and_test


def run(user, workflow):
    """The task of each block that has one."""
    return tasks_of(ok(user.post(f"/workflows/{workflow}/run"), 202))


def tasks_of(detail):
    return {id: state["task"]["id"] for id, state in detail["state"]["blocks"].items() if state["task"]}


def save(user, workflow, blocks, joins, revision=None):
    revision = revision or ok(user.get(f"/workflows/{workflow}"))["revision"]
    body = {"graph": {"blocks": blocks, "links": joins}, "revision": revision}
    return user.put(f"/workflows/{workflow}/graph", json=body)


def count(user, what):
    return ok(user.get(f"/projects/{user.project}/{what}"))["total"]


def test_a_workflow_gives_the_numbers_of_its_tasks_run_by_hand(user, cohort):
    blocks, joins = train_and_test(cohort)
    blocks.append(block("folds", "cross_validation", folds=3))
    joins += links("data.data folds.data", "machine.learner folds.learner")
    results = {id: user.result(task) for id, task in run(user, user.workflow(blocks, joins)).items()}

    training, test = (
        c["id"] for c in user.run("derive_cohort", cohort=cohort, test_share=0.3)["task"]["cohorts"]
    )
    model = user.run("signature", cohort=training, validation=None)["task"]["models"][0]["id"]
    scores = results["scores"]["tables"]["scores"]["rows"]
    assert len(scores) == 36
    assert scores == user.run("predict", cohort=test, model=model)["tables"]["scores"]["rows"]
    assert (
        results["test"]["highlights"]
        == user.run("external_validation", cohorts=[test], model=model)["highlights"]
    )
    assert numbers(results["folds"]) == numbers(user.run("signature", cohort=cohort, validation={"folds": 3}))


def test_classifiers_are_trained_and_vote(user, cohort):
    blocks = [
        block("data", "data_source", cohort=cohort, outcome="arm"),
        block("split", "split"),
        block("vote", "vote"),
    ]
    joins = links("data.data split.data", "split.test vote.data")
    for name in ("svm", "pd_svm"):
        blocks.append(block(name, "learning_machine", learner={"name": name}))
        joins += links(f"split.training {name}.data", f"{name}.hypothesis vote.hypothesis")
    tasks = run(user, user.workflow(blocks, joins))
    result = user.result(tasks["vote"])
    assert result["task"]["params"]["models"] == [
        user.wait(tasks[name])["models"][0]["id"] for name in ("svm", "pd_svm")
    ]
    assert len(result["tables"]["scores"]["rows"]) == 36


def test_running_again_repeats_only_what_a_change_reaches(user, cohort):
    workflow = user.workflow(*train_and_test(cohort))
    first = run(user, workflow)
    assert run(user, workflow) == first
    user.result(first["scores"])

    state = ok(save(user, workflow, *train_and_test(cohort, terms=["age"])))["state"]
    assert [id for id, one in state["blocks"].items() if one["up_to_date"]] == ["split"]
    assert state["due"] == 3
    second = run(user, workflow)
    assert [id for id in first if first[id] == second[id]] == ["split"]
    user.result(second["scores"])

    ok(user.delete(f"/tasks/{second['test']}"))
    third = run(user, workflow)
    assert [id for id in first if second[id] != third[id]] == ["test"]
    ok(user.delete(f"/models/{user.wait(third['machine'])['models'][0]['id']}"))
    fourth = run(user, workflow)
    assert [id for id in first if third[id] == fourth[id]] == ["split"]
    user.result(fourth["test"])


def test_a_failure_shows_at_its_block_and_stops_those_beyond(user, cohort):
    blocks, joins = train_and_test(cohort)
    blocks[0]["settings"]["steps"] = [{"step": "subset", "variable": "stage", "levels": ["I"]}]
    workflow = user.workflow(blocks, joins)
    for task in run(user, workflow).values():
        assert user.wait(task)["status"] == "failed"
    states = ok(user.get(f"/workflows/{workflow}"))["state"]["blocks"]
    assert all(state["up_to_date"] for state in states.values())
    assert '"stage"' in states["data"]["task"]["error"]

    blocks[0]["settings"]["steps"] = [{"step": "subset", "variable": "arm", "levels": ["Pa"]}]
    ok(save(user, workflow, blocks, joins))
    assert user.result(run(user, workflow)["scores"])["summary"]["n"] == 18
    assert count(user, "cohorts") == 4  # those that were never made are gone


def test_stopping_cancels_its_tasks_and_running_starts_them_afresh(user, cohort):
    [learner] = endless_study(cohort)["learners"]
    blocks = [
        block("data", "data_source", cohort=cohort),
        block("machine", "learning_machine", learner=learner),
        block("folds", "cross_validation", repeats=100),
    ]
    workflow = user.workflow(blocks, links("data.data folds.data", "machine.learner folds.learner"))
    started = set()
    for _ in range(2):
        started.add(run(user, workflow)["folds"])
        state = ok(user.post(f"/workflows/{workflow}/cancel"))["state"]
        assert state["blocks"]["folds"]["task"]["status"] == "cancelled"
    assert len(started) == 2


def test_a_faulty_workflow_is_saved_but_starts_nothing(user, cohort):
    blocks, joins = train_and_test(cohort)
    workflow = user.workflow(blocks, joins[:-1])
    refusal = ok(user.post(f"/workflows/{workflow}/run"), 422)
    assert refusal["detail"] == "Scores: Link a data set to it."
    assert refusal["errors"][0]["path"] == ["blocks", 4]
    assert (count(user, "tasks"), count(user, "cohorts")) == (0, 1)
    assert (
        ok(user.post(f"/workflows/{workflow}/check", json={"blocks": blocks, "links": joins}))["refusal"]
        is None
    )
    assert ok(user.get(f"/workflows/{workflow}"))["state"]["refusal"] == refusal["detail"]
    assert "anything to compute" in ok(user.post(f"/workflows/{user.workflow()}/run"), 422)["detail"]


@pytest.mark.parametrize(
    ("blocks", "joins"),
    [
        ([block("a", "split")] * 2, []),
        ([block("a", "split")], links("b.data a.data")),
        ([block(f"b{k}", "split") for k in range(101)], []),
    ],
)
def test_what_is_no_graph_is_refused(user, blocks, joins):
    ok(save(user, user.workflow(), blocks, joins), 422)


def test_an_older_revision_overwrites_nothing(user):
    workflow = user.workflow()
    ok(save(user, workflow, [block("first", "split")], [], revision=1))
    ok(save(user, workflow, [block("second", "split")], [], revision=1), 409)
    assert [one["id"] for one in ok(user.get(f"/workflows/{workflow}"))["graph"]["blocks"]] == ["first"]


def test_every_id_must_be_part_of_the_same_project(user, cohort):
    model = user.run("signature", cohort=cohort, validation=None)["task"]["models"][0]["id"]
    file = user.upload(b"a,b", "aliases.csv")
    workflow = user.new_project().workflow()
    for foreign in (
        block("a", "data_source", cohort=cohort),
        block("a", "hypothesis", model=model),
        block("a", "learning_machine", shared_with=[cohort]),
        block("a", "predictor", aliases=file),
    ):
        graph = {"blocks": [foreign], "links": []}
        ok(user.post(f"/projects/{user.project}/workflows", json={"name": "A", "graph": graph}), 404)
        ok(save(user, workflow, [foreign], []), 404)
        state = ok(user.post(f"/workflows/{workflow}/check", json=graph))["blocks"]["a"]
        assert state["summary"] == ""
        assert "no longer in this project" in state["findings"][0]["message"]


def test_a_deleted_cohort_is_a_problem_at_its_block(user, cohort):
    workflow = user.workflow(*train_and_test(cohort))
    ok(user.delete(f"/cohorts/{cohort}"))
    state = ok(save(user, workflow, *train_and_test(cohort, seed=2)))["state"]
    assert state["blocks"]["data"]["findings"][0]["path"] == ["cohort"]
    ok(user.post(f"/workflows/{workflow}/run"), 422)


def test_a_workflow_is_stored_encrypted(user, database):
    workflow = user.workflow([block("a", "learning_machine", terms=["telltale"])], name="telltale")
    with database.read() as session:
        row = session.scalars(select(Item).where(Item.id == workflow)).one()
    assert b"telltale" not in row.name + row.card
