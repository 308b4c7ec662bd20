"""Workflows, written briefly."""


def block(id, kind, **settings):
    return {"id": id, "kind": kind, "name": id.title(), "settings": settings}


def links(*written):
    """Each is "source.output target.input"."""
    names = ("source", "output", "target", "input")
    return [dict(zip(names, link.replace(".", " ").split(), strict=True)) for link in written]


def train_and_test(cohort, **machine):
    """The blocks and links that split a cohort, train on one part, and score and validate the other."""
    blocks = [
        block("data", "data_source", cohort=cohort),
        block("split", "split"),
        block("machine", "learning_machine", **machine),
        block("test", "external_validation"),
        block("scores", "predictor"),
    ]
    return blocks, links(
        "data.data split.data",
        "split.training machine.data",
        "machine.hypothesis test.hypothesis",
        "machine.hypothesis scores.hypothesis",
        "split.test test.data",
        "split.test scores.data",
    )
