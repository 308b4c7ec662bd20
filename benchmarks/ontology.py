"""GO similarity and synchronized selection, on data/go and data/breast.

python -m benchmarks.ontology [kernel | http | protocol]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import cpu_seconds, method_seconds, wanted
from outlive_workers.ontology.climber import Goal, Problem, climb
from outlive_workers.ontology.ranking import best_columns, cox_z
from outlive_workers.ontology.wang import PROFILES, GeneMeasure
from outlive_workers.stats.outcomes import Survival
from outlive_workers.wording import number
from tests.support.analyses import public_cohort
from tests.support.client import Client
from tests.support.ontology import public
from tests.support.paths import shared
from tests.support.server import Server

COHORTS = ("gse1992", "gse3143", "vdv")
# GOSemSim 2.24's mgeneSim on 100 genes, in units of R's gene-wise Cox screen of data/dlbcl.
GOSEMSIM = 10.5

# The work, its seconds, and the most that it may take.
Timing = tuple[str, float, float]


def kernels() -> Iterator[Timing]:
    files, rng = (public("go-basic.obo.gz"), public("human.gaf.gz")), np.random.default_rng(1)

    def similarity(profile: str, count: int) -> float:
        """From the parsed files, so with the choice of annotations and every S-value."""
        usable = np.flatnonzero(GeneMeasure.of(*files, "BP", PROFILES[profile], "bma").usable)
        genes = rng.choice(usable, count, replace=False)
        return cpu_seconds(lambda: GeneMeasure.of(*files, "BP", PROFILES[profile], "bma").similarity(genes))

    ours, theirs = similarity("gosemsim", 100), GOSEMSIM * method_seconds("screen")
    yield (
        f"100 genes: {number(theirs / ours)}x GOSemSim's {number(theirs)} s, of 100x wanted",
        ours,
        theirs / 100,
    )
    yield "2,000 genes", similarity("default", 2000), 2

    measure, candidates = GeneMeasure.of(*files, "BP", PROFILES["default"], "bma"), []
    usable = {files[1].genes[gene]: gene for gene in np.flatnonzero(measure.usable)}
    for name in COHORTS:
        cohort = public_cohort(f"data/breast/{name}")
        genes, ends = np.array([usable.get(gene, -1) for gene in cohort.matrix().genes]), cohort.endpoint()
        scores = cox_z(cohort.matrix().values[:, genes >= 0], Survival(ends.time, ends.status == 1))
        candidates.append(genes[genes >= 0][best_columns(scores, genes[genes >= 0], 500)])

    def select(rank_weight: float) -> None:
        goal = Goal(100, 500, rank_weight, "rmax", np.ones((3, 3)))
        problem = Problem(goal, measure.similarity(np.concatenate(candidates)), 500 * np.arange(4))
        climb(problem, problem.top())

    for weight in (1, 0):
        work = f"Climb with its similarities: 3 cohorts, 100 of 500 genes, rank weight {weight}"
        yield work, cpu_seconds(lambda weight=weight: select(weight)), 1


def through_http(cpus: int, **params: object) -> float:
    """Wall seconds from the request to the result, on a new server that has yet to read the uploads."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), cpus=cpus) as server:
        client, cohorts = Client(server.url).new_project(), []
        for name in COHORTS:
            data = shared(f"data/breast/{name}")
            files = data / "clinical.csv", data / "expression.tsv.gz"
            cohorts.append(client.cohort(*files, id_column="sample", name=name))
        ontology, annotations = (
            client.upload(shared(f"data/go/{n}")) for n in ("go-basic.obo.gz", "human.gaf.gz")
        )
        start = time.perf_counter()
        result = client.run(
            "synchronized_selection", cohorts=cohorts, ontology=ontology, annotations=annotations, **params
        )
        seconds = time.perf_counter() - start
    print(result["headline"], file=sys.stderr)
    return seconds


def timings() -> Iterator[Timing]:
    if wanted("kernel"):
        yield from kernels()
    if wanted("http"):
        yield "That selection with its shuffled baseline, through HTTP, on one core", through_http(1), 20
    if wanted("protocol"):
        evaluation = {"folds": 5, "repeats": 50, "halvings": 100}
        seconds = through_http(2, outcome="event", evaluation=evaluation)
        yield "5 folds x 50 repeats and 100 halvings, through HTTP, on two cores", seconds, 600


if __name__ == "__main__":
    print("| Work | Outlive (s) | Target |\n|---|--:|---|")
    missed = False
    for work, seconds, limit in timings():
        missed |= seconds >= limit
        verdict = "met" if seconds < limit else "MISSED"
        print(f"| {work} | {number(seconds)} | under {number(limit)} s {verdict} |", flush=True)
    sys.exit(missed)
