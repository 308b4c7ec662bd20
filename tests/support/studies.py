"""Simulated files, and studies that last long enough to be interrupted."""

import numpy as np

from tests.support.client import ok
from tests.support.server import until


def simulated_files(patients=120, genes=400, prefix="P", seed=1):
    """A clinical table and a matrix, as bytes. The first five genes carry risk."""
    random = np.random.default_rng(seed)
    x = random.normal(8, 1, (genes, patients)).round(3)
    death = random.exponential(np.exp(-0.5 * (x[:5] - 8).sum(axis=0))) * 1000
    end = random.uniform(200, 3000, patients)
    ids = [f"{prefix}{i}" for i in range(patients)]
    time, event = np.ceil(np.minimum(death, end)), (death <= end).tolist()
    clinical = ["id,time,event,arm,age"] + [
        f"{ids[i]},{time[i]:.0f},{event[i]:d},{prefix}{'ab'[i % 2]},{40 + i % 37}" for i in range(patients)
    ]
    matrix = ["\t".join(["gene", *ids])]
    matrix += ["\t".join([f"{prefix}GENE{j}", *map(str, row.tolist())]) for j, row in enumerate(x)]
    return "\n".join(clinical).encode(), "\n".join(matrix).encode()


def simulated_cohort(client, **size):
    clinical, matrix = simulated_files(**size)
    return client.cohort(
        client.upload(clinical, "clinical.csv"), client.upload(matrix, "matrix.tsv"), id_column="id"
    )


def study(cohort, repeats=20):
    """The parameters of a signature with ten units of work for each repeat."""
    return {
        "cohort": cohort,
        "learners": [{"name": "boosting"}],
        "validation": {"repeats": repeats},
        "seed": 7,
    }


def endless_study(cohort):
    slow = {"name": "tgd", "tau": 0, "steps": 10_000}
    return {"cohort": cohort, "learners": [slow], "validation": {"repeats": 100}}


def under_way(client, task_id):
    """Returns once some of the task's units are done and others are not."""

    def begun():
        task = ok(client.get(f"/tasks/{task_id}"))
        assert task["status"] in ("queued", "running"), task
        return task["progress"] > 0 and task

    return until(begun, what="the task's progress")


def numbers(result):
    """What must not depend on where, when or how often a task ran."""
    return {name: result["tables"][name]["rows"] for name in ("performance", "genes", "scores")}
