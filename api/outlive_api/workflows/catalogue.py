"""What the editor offers: the kinds of block with their forms, and graphs to start from."""

from functools import cache
from typing import Any

from outlive_api.workflows.blocks import KINDS
from outlive_api.workflows.graph import Block, Graph, Link
from outlive_api.workflows.schemas import BlockKind, WorkflowCatalogue, WorkflowTemplate
from outlive_api.workflows.site import Kind

COLUMN, ROW = 250, 170


def _describe(kind: Kind) -> BlockKind:
    schema = kind.settings.model_json_schema()
    for name, hint in kind.hints.items():
        schema["properties"][name] |= hint
    return BlockKind(
        name=kind.name,
        title=kind.title,
        description=kind.description,
        inputs=list(kind.inputs),
        outputs=list(kind.outputs),
        settings_schema=schema,
    )


def _block(id: str, kind: str, column: float, row: float, name: str = "", **settings: Any) -> Block:
    return Block(
        id=id, kind=kind, name=name or KINDS[kind].title, x=column * COLUMN, y=row * ROW, settings=settings
    )


def _template(title: str, description: str, blocks: list[Block], *links: str) -> WorkflowTemplate:
    """A link is written "source.output target.input"."""
    ends = [zip(Link.model_fields, link.replace(".", " ").split(), strict=True) for link in links]
    graph = Graph(blocks=blocks, links=[Link(**dict(one)) for one in ends])
    return WorkflowTemplate(title=title, description=description, graph=graph)


def _templates() -> list[WorkflowTemplate]:
    survival = {"ridge": "First learner", "boosting": "Second learner"}
    return [
        _template(
            "Train and test",
            "Fit a survival model to one part of a cohort, and validate it in the rest.",
            [
                _block("data", "data_source", 0, 0.6),
                _block("split", "split", 1, 0.6),
                _block("machine", "learning_machine", 2, 0),
                _block("test", "external_validation", 3, 0.75),
            ],
            "data.data split.data",
            "split.training machine.data",
            "machine.hypothesis test.hypothesis",
            "split.test test.data",
        ),
        _template(
            "Compare learners",
            "Cross-validate two survival learners on the same folds.",
            [
                _block("data", "data_source", 0, 0),
                *(
                    _block(learner, "learning_machine", 0, k + 1, name, learner={"name": learner})
                    for k, (learner, name) in enumerate(survival.items())
                ),
                _block("folds", "cross_validation", 1.3, 0.9),
            ],
            "data.data folds.data",
            *(f"{learner}.learner folds.learner" for learner in survival),
        ),
        _template(
            "Classify two groups",
            "Cross-validate a classifier in one cohort, and call the samples of another.",
            [
                _block("training", "data_source", 0, 0.1, "Training data"),
                _block("test", "data_source", 0, 2, "Test data"),
                _block("machine", "learning_machine", 1, 0.9, learner={"name": "svm"}),
                _block("folds", "cross_validation", 2.1, 0.1, folds=5),
                _block("calls", "predictor", 2.1, 1.8),
            ],
            "training.data machine.data",
            "training.data folds.data",
            "machine.learner folds.learner",
            "machine.hypothesis calls.hypothesis",
            "test.data calls.data",
        ),
        _template(
            "From scratch", "A data source, and no other block.", [_block("data", "data_source", 0, 0)]
        ),
    ]


@cache
def catalogue() -> WorkflowCatalogue:
    return WorkflowCatalogue(kinds=[_describe(kind) for kind in KINDS.values()], templates=_templates())
