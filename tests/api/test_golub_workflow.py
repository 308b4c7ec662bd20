from tests.support.client import ok
from tests.support.patterns import GOLUB_FILTERS, golub_files
from tests.support.workflows import block, links


def results(client, blocks, joins):
    states = ok(client.post(f"/workflows/{client.workflow(blocks, joins)}/run"), 202)["state"]["blocks"]
    assert [state["findings"] for state in states.values()] == [[]] * len(blocks)
    return {id: client.result(state["task"]["id"]) for id, state in states.items() if state["task"]}


def test_a_hypothesis_calls_the_test_samples_alike_when_trained_and_when_loaded(client):
    train, test = (
        client.try_cohort(client.propose(*golub_files(part))["cohort"])["id"] for part in ("train", "test")
    )
    testing = [block("test", "data_source", cohort=test, outcome="AML"), block("calls", "predictor")]
    calling = links("test.data calls.data", "svm.hypothesis calls.hypothesis")
    training = [
        block("train", "data_source", cohort=train, outcome="AML"),
        block("svm", "learning_machine", learner={"name": "svm", **GOLUB_FILTERS}),
    ]
    trained = results(client, training + testing, links("train.data svm.data") + calling)
    calls = trained["calls"]["tables"]["scores"]["rows"]
    assert len(calls) == 34
    assert sum(row["correct"] for row in calls) >= 31

    saved = block("svm", "hypothesis", model=trained["svm"]["task"]["models"][0]["id"])
    assert results(client, [saved, *testing], calling)["calls"]["tables"]["scores"]["rows"] == calls
