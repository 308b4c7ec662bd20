"""What a graph compiles to, and what is found wrong with it, against a project held in memory."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from outlive_api.workflows.blocks import KINDS
from outlive_api.workflows.catalogue import catalogue
from outlive_api.workflows.compiler import compile_graph
from outlive_api.workflows.graph import Graph
from outlive_api.workflows.site import Stored
from outlive_workers.learners.registry import LEARNERS
from tests.support.workflows import block, links, train_and_test

CARD = {
    "n_samples": 50,
    "n_patients": 50,
    "n_genes": 100,
    "columns": [
        {"name": "arm", "type": "category", "missing": 0, "levels": ["a", "b"]},
        {"name": "age", "type": "number", "missing": 0, "levels": None},
    ],
    "endpoints": [
        {"name": "os", "unit": None, "events": 20, "competing": [], "delayed_entry": False, "sources": []}
    ],
    "organism": "human",
    "sampled_by_outcome": False,
    "notes": [],
}
ITEMS = {
    ("cohort", "genes"): Stored("Genes", CARD),
    ("cohort", "other"): Stored("Other", CARD),
    ("cohort", "clinical"): Stored("Clinical", CARD | {"n_genes": 0}),
    ("cohort", "untimed"): Stored("Untimed", CARD | {"endpoints": []}),
    ("cohort", "broken"): Stored("Broken", None, failed=True),
    ("model", "saved"): Stored("Saved", {"outcome": {"kind": "survival", "name": "os"}}),
    ("model", "caller"): Stored(
        "Caller", {"outcome": {"kind": "classes", "name": "arm", "classes": ["a", "b"]}}
    ),
}


class Compiled:
    def __init__(self, blocks, links):
        self.tasks = {}
        verdicts = compile_graph(Graph(blocks=blocks, links=links), self)
        self.findings = [(id, found) for id, verdict in verdicts.items() for found in verdict.findings]
        self.errors = [(id, f.path, f.message) for id, f in self.findings if f.level == "error"]

    def find(self, kind, item_id):
        return ITEMS.get((kind, item_id))

    def start(self, block, submission):
        params = submission.params.model_dump(mode="json", exclude_unset=True)
        self.tasks[block.id] = (submission.analysis, params)
        return [f"{block.id}{k}" for k in range(len(submission.promises))]


def cross_validated(source, *machines, **folds):
    names = [f"m{k}" for k in range(len(machines))]
    blocks = [block("data", "data_source", **source), block("folds", "cross_validation", **folds)]
    blocks += [block(name, "learning_machine", **one) for name, one in zip(names, machines, strict=True)]
    return Compiled(blocks, links("data.data folds.data", *(f"{m}.learner folds.learner" for m in names)))


def test_each_task_refers_to_what_the_blocks_before_it_promise():
    blocks, joins = train_and_test("genes", learner={"name": "boosting", "steps": 20}, terms=["age"])
    compiled = Compiled(blocks[::-1], joins)
    training = {"learners": [{"name": "boosting", "steps": 20}], "terms": ["age"], "validation": None}
    assert compiled.findings == []
    assert compiled.tasks == {
        "split": ("derive_cohort", {"cohort": "genes", "test_share": 0.3}),
        "machine": ("signature", {"cohort": "split0", **training, "seed": 1}),
        "test": ("external_validation", {"model": "machine0", "cohorts": ["split1"]}),
        "scores": ("predict", {"cohort": "split1", "model": "machine0"}),
    }


@pytest.mark.parametrize(
    ("predicted", "balanced"),
    [
        ({"outcome": "arm", "target": "b"}, {"balance": "arm"}),
        ({"endpoint": "os", "survival_past": 5}, {"endpoint": "os"}),
    ],
)
def test_a_split_balances_what_is_to_be_predicted(predicted, balanced):
    blocks = [block("data", "data_source", cohort="genes", **predicted), block("split", "split")]
    compiled = Compiled(blocks, links("data.data split.data"))
    assert compiled.tasks == {"split": ("derive_cohort", {"cohort": "genes", "test_share": 0.3, **balanced})}


def test_a_cross_validation_gets_the_stored_cohort_and_the_learners_untrained():
    machines = [{"learner": {"name": name}} for name in ("svm", "pd")]
    compiled = cross_validated({"cohort": "genes", "outcome": "arm"}, *machines, folds=5, seed=3)
    params = {"cohort": "genes", "outcome": "arm", "validation": {"folds": 5}, "seed": 3}
    assert compiled.tasks == {
        "folds": ("signature", params | {"learners": [{"name": "svm"}, {"name": "pd"}]})
    }


def test_the_steps_of_a_data_source_make_a_cohort_that_knows_nothing_of_the_outcome():
    steps = [{"step": "split", "variable": "age", "into": "old"}]
    compiled = cross_validated(
        {"cohort": "genes", "steps": steps, "outcome": "old"}, {"learner": {"name": "svm"}}
    )
    assert compiled.tasks["data"] == ("derive_cohort", {"cohort": "genes", "steps": steps})
    assert compiled.tasks["folds"][1].items() >= {"cohort": "data0", "outcome": "old"}.items()


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_can_be_a_block(name):
    outcome = {"Survival": {}, "Classes": {"outcome": "arm"}}[LEARNERS[name].outcomes[0].__name__]
    compiled = cross_validated({"cohort": "genes", **outcome}, {"learner": {"name": name}, "terms": ["age"]})
    assert compiled.tasks["folds"][1]["learners"] == [{"name": name}]


@pytest.mark.parametrize(
    ("source", "machine", "place", "words"),
    [
        ({}, {}, ("data", ["cohort"]), "Choose a cohort."),
        ({"cohort": "gone"}, {}, ("data", ["cohort"]), "no longer in this project"),
        ({"cohort": "saved"}, {}, ("data", ["cohort"]), "no longer in this project"),
        ({"cohort": "broken"}, {}, ("data", ["cohort"]), "was never made"),
        ({"cohort": "genes", "endpoint": "pfs"}, {}, ("data", ["endpoint"]), 'no endpoint "pfs"'),
        ({"cohort": "genes", "outcome": "sex"}, {}, ("data", ["outcome"]), 'no column "sex"'),
        ({"cohort": "genes", "target": "a"}, {}, ("data", []), "needs an outcome column"),
        ({"cohort": "untimed"}, {}, ("data", ["outcome"]), "Choose the column to predict"),
        ({"cohort": "genes", "outcome": "arm"}, {}, ("m0", ["learner"]), "not two classes"),
        ({"cohort": "genes", "survival_past": 5}, {}, ("m0", ["learner"]), "not two classes"),
        ({"cohort": "genes", "outcome": "age"}, {}, ("m0", ["learner"]), "not a number"),
        ({"cohort": "genes"}, {"learner": {"name": "svm"}}, ("m0", ["learner"]), "not a survival endpoint"),
        ({"cohort": "clinical"}, {}, ("m0", ["terms"]), '"Clinical" has no genes'),
        ({"cohort": "genes"}, {"learner": {"name": "cox"}}, ("m0", ["terms"]), "uses no genes"),
        ({"cohort": "genes"}, {"shared_with": ["gone"]}, ("m0", ["shared_with"]), "no longer"),
        (
            {"cohort": "genes"},
            {"learner": {"name": "tgd", "tau": 7}},
            ("m0", ["learner", "tau"]),
            "or equal to 1",
        ),
        ({"cohort": "genes"}, {"colour": 1}, ("m0", ["colour"]), "no such field"),
    ],
)
def test_a_fault_is_named_once_at_the_setting_that_causes_it(source, machine, place, words):
    compiled = cross_validated(source, machine)
    [(*where, message)] = compiled.errors
    assert tuple(where) == place
    assert words in message
    assert compiled.tasks == {}


@pytest.mark.parametrize(
    ("removed", "added", "at", "words"),
    [
        ("split.test scores.data", None, "scores", "Link a data set to it."),
        ("split.training machine.data", None, "machine", "without one it has no hypothesis"),
        (None, "data.data scores.data", "scores", "takes 1 link, and has 2"),
        ("machine.hypothesis test.hypothesis", "machine.learner test.hypothesis", "test", "cannot go to"),
        (None, "data.data scores.other", "scores", "cannot go to"),
        ("data.data split.data", "split.test split.data", "split", "depends on its own output"),
        ("split.test test.data", "split.training test.data", "test", "Validate it in other patients"),
    ],
)
def test_a_fault_in_the_links_is_named_at_its_block(removed, added, at, words):
    blocks, joins = train_and_test("genes")
    joins = [link for link in joins if not removed or [link] != links(removed)] + links(
        *filter(None, [added])
    )
    [(where, _, message)] = Compiled(blocks, joins).errors
    assert where == at
    assert words in message


def test_learners_are_compared_only_on_the_same_predictors():
    [(where, _, message)] = cross_validated({"cohort": "genes"}, {"terms": ["age"]}, {}).errors
    assert where == "folds"
    assert "same predictors" in message


def voting(model, **vote):
    blocks = [
        block("data", "data_source", cohort="genes", outcome="arm"),
        block("new", "data_source", cohort="other", outcome="arm", target="b"),
        block("machine", "learning_machine", learner={"name": "svm"}),
        block("saved", "hypothesis", model=model),
        block("vote", "vote", **vote),
    ]
    voters = (f"{voter}.hypothesis vote.hypothesis" for voter in ("saved", "machine"))
    return Compiled(blocks, links("data.data machine.data", "new.data vote.data", *voters))


def test_classifiers_vote_in_the_order_of_their_links():
    compiled = voting("caller", weights=[2, 1])
    assert compiled.findings == []
    assert compiled.tasks["vote"] == (
        "vote",
        {"cohort": "other", "models": ["caller", "machine0"], "weights": [2, 1]},
    )
    assert voting("caller", weights=[2]).errors == [("vote", [], "Give one weight per model, or none.")]
    assert voting("saved").errors == [
        ("vote", [], 'Only classifiers of two classes can vote, and so not "Saved".')
    ]


def test_what_would_mislead_is_warned_of():
    blocks = [
        block("data", "data_source", cohort="genes"),
        block("new", "data_source", cohort="other", landmark=2),
        block("machine", "learning_machine"),
        block("scores", "predictor"),
        block("test", "external_validation"),
        block("spare", "hypothesis", model="saved"),
    ]
    trained = (f"machine.hypothesis {user}.hypothesis" for user in ("scores", "test"))
    joins = links("data.data machine.data", "data.data scores.data", "new.data test.data", *trained)
    compiled = Compiled(blocks, joins)
    warnings = {id: finding.message for id, finding in compiled.findings}
    assert compiled.errors == []
    assert warnings.keys() == {"scores", "test", "spare"}
    assert "optimistic" in warnings["scores"]
    assert "Landmark time" in warnings["test"]


@pytest.mark.parametrize("template", catalogue().templates[:-1], ids=lambda template: template.title)
def test_a_template_needs_only_its_cohorts(template):
    graph = template.graph.model_dump()
    sources = [one for one in graph["blocks"] if one["kind"] == "data_source"]
    assert [id for id, *_ in Compiled(**graph).errors] == [one["id"] for one in sources]
    outcome = {"outcome": "arm"} if "Classify" in template.title else {}
    for source, cohort in zip(sources, ("genes", "other"), strict=False):
        source["settings"] = {"cohort": cohort, **outcome}
    compiled = Compiled(**graph)
    assert compiled.findings == []
    assert compiled.tasks


@pytest.mark.parametrize("value", ["\ud800", json.loads("[" * 220 + "]" * 220)], ids=["text", "depth"])
def test_a_setting_that_could_not_be_read_back_is_refused(value):
    with pytest.raises(ValidationError, match="a setting is"):
        Graph(blocks=[block("a", "split", seed=value)], links=[])


@st.composite
def graphs(draw):
    chosen = {"data_source": {"cohort": "genes"}, "hypothesis": {"model": "saved"}}
    kinds = ["data_source", *draw(st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=6))]
    blocks = [block(f"b{k}", kind, **chosen.get(kind, {})) for k, kind in enumerate(kinds)]
    outputs = [(f"{one['id']}.{p.name}", p.type) for one in blocks for p in KINDS[one["kind"]].outputs]
    joins = []
    for one in blocks:
        for port in KINDS[one["kind"]].inputs:
            ends = [end for end, type in outputs if type == port.type or draw(st.integers(0, 9)) == 9]
            picked = draw(st.sets(st.sampled_from(ends), max_size=2)) if ends else ()
            joins += [f"{end} {one['id']}.{port.name}" for end in picked]
    return blocks, links(*joins)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(graphs())
def test_no_block_is_passed_over_in_silence(graph):
    compiled = Compiled(*graph)
    fed = {link["target"] for link in graph[1]}
    working = {one["id"] for one in graph[0] if one["id"] in fed or not KINDS[one["kind"]].outputs}
    assert compiled.errors or compiled.tasks.keys() == working
