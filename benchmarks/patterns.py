"""Pattern discovery: its false alarms, its time through HTTP, and its classifiers on Golub's test set.

Filters: null, http, classifiers.
"""

import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import wanted
from outlive_workers.analyses.classification import CLASSIFICATION
from outlive_workers.analyses.patterns import PATTERNS
from outlive_workers.analyses.predict import PREDICT
from tests.support.analyses import run
from tests.support.client import Client
from tests.support.patterns import CLASS, GOLUB_FILTERS, golub, golub_files, null_cohort
from tests.support.server import Server

# What was measured, its value, the target, and whether it was met.
Line = tuple[str, str, str, bool | None]

NULL_SETS, MOST_ALARMS = 200, 18
MOST_SECONDS = 5
LEAST_CORRECT = 31
PREPARATIONS = {"raw": {}, "filtered": GOLUB_FILTERS}


def false_alarms() -> Iterator[Line]:
    found = [run(PATTERNS, null_cohort(seed), phenotype=CLASS).summary for seed in range(NULL_SETS)]
    nominal, guarded = (sum(one[name] > 0 for one in found) for name in ("n_patterns", "n_significant"))
    yield "Null data sets with a pattern by the nominal p", f"{nominal} of {NULL_SETS}", "", None
    alarms = f"{guarded} of {NULL_SETS}"
    yield (
        "Null data sets with a significant pattern",
        alarms,
        f"at most {MOST_ALARMS}",
        guarded <= MOST_ALARMS,
    )


def through_http() -> Iterator[Line]:
    """The median of three runs with different seeds, from the request to the whole result."""
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), cpus=1) as server,
        closing(Client(server.url)) as client,
    ):
        cohort = client.try_cohort(client.new_project().propose(*golub_files("train"))["cohort"])["id"]
        for preparation, filters in PREPARATIONS.items():
            for column in ("AML", "ALL"):
                seconds = []
                for seed in range(3):
                    start = time.perf_counter()
                    client.run("patterns", cohort=cohort, phenotype={"column": column}, seed=seed, **filters)
                    seconds.append(time.perf_counter() - start)
                work, median = f"Golub {preparation}, {column}, 99 permutations", statistics.median(seconds)
                yield (
                    f"{work}, HTTP, one core",
                    f"{median:.2f} s",
                    f"under {MOST_SECONDS} s",
                    median < MOST_SECONDS,
                )


def classifiers() -> Iterator[Line]:
    for preparation, filters in PREPARATIONS.items():
        learners = [{"name": name, **filters} for name in ("svm", "pd", "pd_svm")]
        trained = run(
            CLASSIFICATION, golub(), phenotype={"column": "AML"}, learners=learners, validation=None
        )
        for model in trained.artifacts:
            found = run(PREDICT, golub("test"), {"model": model}, model="model").summary
            value = f"{found['correct']} of {found['n_known']} (AUC {found['auc']:.3f})"
            work = f"Golub {preparation}, {model.title}, test samples right"
            yield work, value, f"at least {LEAST_CORRECT}", found["correct"] >= LEAST_CORRECT


def main() -> None:
    print("| Work | Measured | Target |\n|---|--:|---|")
    missed = False
    for label, measure in {"http": through_http, "classifiers": classifiers, "null": false_alarms}.items():
        for work, value, target, met in measure() if wanted(label) else ():
            verdict = "" if met is None else f"{target}: {'met' if met else 'MISSED'}"
            print(f"| {work} | {value} | {verdict} |", flush=True)
            missed |= met is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
