"""Simulated cohorts of any size, with real gene symbols, in a running service."""

import gzip
import io
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from tests.support.client import Client
from tests.support.paths import shared

TERMS = ["arm", "stage", "age", "marker"]
CLASSES = {"column": "class", "target": "case", "control": "control"}
THREE_FOLDS = {"folds": 3}
PROGRAMMES, PROGRAMME_GENES = 5, 30


def _public(name: str) -> str:
    return gzip.decompress(shared(f"data/go/{name}").read_bytes()).decode()


@cache
def symbols() -> list[str]:
    """Genes with a biological process, in a fixed random order."""
    rows = (line.split("\t") for line in _public("human.gaf.gz").splitlines() if not line.startswith("!"))
    return np.random.default_rng(0).permutation(sorted({row[2] for row in rows if row[8] == "P"})).tolist()


def diseases(count: int) -> list[str]:
    terms = _public("doid.obo.gz").split("[Term]\nid: ")[1:]
    ids = [term.split()[0] for term in terms if term.startswith("DOID:") and "is_obsolete" not in term]
    return ids[:: len(ids) // count][:count]


def simulate(patients: int, genes: int, seed: int) -> dict[str, bytes]:
    """Files by name. A few programmes move a block of genes each, and two of them carry risk."""
    random = np.random.default_rng(seed)
    programmes = random.normal(size=(PROGRAMMES, patients))
    arm, stage = random.integers(2, size=patients), random.integers(3, size=patients)
    age, marker = random.normal(60, 10, patients), random.normal(size=patients)
    risk = (
        0.6 * programmes[0] - 0.4 * programmes[1] - 0.4 * arm + 0.3 * stage + 0.02 * (age - 60) + 0.3 * marker
    )
    ends = np.stack(
        [random.uniform(200, 3000, patients), *random.exponential([1500 / np.exp(risk), 6000 + 0 * risk])]
    )
    ids = [f"S{seed}-{i}" for i in range(patients)]
    clinical = {
        "id": ids,
        "time": np.ceil(ends.min(axis=0)),
        "event": (ends.argmin(axis=0) == 1).astype(int),
        "cause": ends.argmin(axis=0),
        "arm": np.array(["A", "B"])[arm],
        "stage": np.array(["I", "II", "III"])[stage],
        "age": age.round(1),
        "marker": marker.round(4),
        "class": np.where(programmes[0] + random.normal(0, 0.5, patients) > 0.4, "case", "control"),
    }
    files = {"clinical.csv": pl.DataFrame(clinical).write_csv().encode()}
    if genes:
        x = random.normal(8, 1, (genes, patients))
        x[: PROGRAMMES * PROGRAMME_GENES] += 1.2 * programmes.repeat(PROGRAMME_GENES, axis=0)
        matrix = pl.from_numpy(x.round(3), ids, orient="row").insert_column(
            0, pl.Series("gene", symbols()[:genes])
        )
        matrix.write_csv(stream := io.BytesIO(), separator="\t")
        files["expression.tsv"] = stream.getvalue()
    return files


@dataclass
class Study:
    """One simulated cohort in the service. What an analysis needs beforehand is made when first asked for."""

    user: Client
    patients: int
    genes: int = 0
    seed: int = 1

    @cached_property
    def files(self) -> dict[str, bytes]:
        return simulate(self.patients, self.genes, self.seed)

    def upload(self) -> list[str]:
        return [self.user.upload(content, name) for name, content in self.files.items()]

    @cached_property
    def uploads(self) -> list[str]:
        return self.upload()

    def new_cohort(self, **endpoint: Any) -> str:
        return self.user.cohort(*self.uploads, id_column="id", unit="days", **endpoint)

    @cached_property
    def cohort(self) -> str:
        return self.new_cohort()

    @cached_property
    def competing(self) -> str:
        return self.new_cohort(event="cause", censored_values=[0], competing_values=[2])

    @cached_property
    def other(self) -> str:
        return Study(self.user, self.patients, self.genes, self.seed + 1).cohort

    def task(self, analysis: str, **params: Any) -> dict[str, Any]:
        task = self.user.wait(self.user.submit(analysis, cohort=self.cohort, **params))
        assert task["status"] == "succeeded", task["error"]
        return task

    @cached_property
    def fitted(self) -> dict[str, Any]:
        """The task of a signature or, without genes, of a Cox model."""
        return self.task("signature", validation=THREE_FOLDS) if self.genes else self.task("cox", terms=TERMS)

    @property
    def model(self) -> str:
        return self.fitted["models"][0]["id"]

    @cached_property
    def classifiers(self) -> list[str]:
        learners = [{"name": "svm"}, {"name": "svm", "top_genes": 50}]
        task = self.task("classification", phenotype=CLASSES, learners=learners, validation=None)
        return [model["id"] for model in task["models"]]

    @cached_property
    def patterns(self) -> dict[str, Any]:
        found = self.task("patterns", phenotype=CLASSES, permutations=0, threshold=None)
        return {"task": found["id"], "patterns": [1]}
