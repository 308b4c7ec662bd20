"""The service's own targets, in wall-clock time through HTTP. Linux only; `nodes` needs root.

python -m benchmarks.service [latency,tcga,wide,million,permutations,nodes,users]
"""

import io
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import wanted
from benchmarks.servers import dlbcl, signed_in
from outlive_workers.wording import number
from tests.support.client import Client, ok
from tests.support.cluster import Cluster
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.studies import endless_study, simulated_cohort, simulated_files, under_way

USERS, USER_SECONDS = 50, 300
NODE_ROUNDS = 5


class Measure(NamedTuple):
    what: str
    value: float
    unit: str
    most: float | None = None
    least: float | None = None


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 15) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def peak_gigabytes(server: Server) -> float:
    """Of the largest process, counting the pages of Ray's shared store that it touched."""
    states = [Path(f"/proc/{process.pid}/status").read_text() for process in server.process.descendants()]
    return (
        max(int(kilobytes) for state in states for kilobytes in re.findall(r"VmHWM:\s+(\d+)", state))
        * 1024
        / 1e9
    )


def latency() -> Iterator[Measure]:
    with signed_in(cores=2) as (server, user):
        cohort = simulated_cohort(user, patients=1000, genes=2)
        server.stop()
        yield Measure("`outlive serve` to ready, after the first start", seconds(server.start), "s", 15)

        def curves() -> None:
            user.run("kaplan_meier", cohort=cohort, group="arm")

        yield Measure("Kaplan-Meier on 1,000 patients, the first after a start", seconds(curves), "s")
        yield Measure(
            "Kaplan-Meier on 1,000 patients, submit to result (median)", median_seconds(curves), "s", 0.3
        )
        genes = dlbcl(user)
        model = user.run("signature", cohort=genes)["task"]["models"][0]["id"]
        values = {f"gene_{j + 1}": random.gauss(0, 1) for j in range(7399)}
        body = {"samples": [{"id": str(i), "values": values} for i in range(3)], "times": [1, 5]}
        scoring = median_seconds(lambda: ok(user.post(f"/models/{model}/scores", json=body)))
        yield Measure("Scores of 3 patients from a model of 7,399 genes (median)", scoring, "s", 0.1)
        under_way(user, user.submit("signature", **endless_study(genes)))
        slowest = max(seconds(curves) for _ in range(15))
        yield Measure("Kaplan-Meier while a study fills both cores (slowest of 15)", slowest, "s", 1)


def _import_matrix(user: Client, genes: int, patients: int = 1100) -> tuple[str, float]:
    clinical, signal = simulated_files(patients, genes=5)
    noise = np.random.default_rng(2).normal(8, 1, (genes - 5, patients)).round(4)
    stream = io.BytesIO()
    stream.write(signal + b"\n")
    pl.from_numpy(noise).with_row_index().write_csv(stream, separator="\t", include_header=False)
    start = time.perf_counter()
    files = user.upload(clinical, "clinical.csv"), user.upload(stream.getvalue(), "matrix.tsv")
    return user.cohort(*files, id_column="id"), time.perf_counter() - start


def tcga() -> Iterator[Measure]:
    with signed_in(cores=1) as (server, user):
        cohort, taken = _import_matrix(user, 20_000)
        yield Measure("1,100 x 20,000 on one core: upload and import", taken, "s", 15)
        signature = seconds(lambda: user.run("signature", cohort=cohort))
        yield Measure("1,100 x 20,000 on one core: default signature, 10 outer folds", signature, "s", 60)
        yield Measure("1,100 x 20,000: peak memory of a worker", peak_gigabytes(server), "GB", 2)


def wide() -> Iterator[Measure]:
    with signed_in(cores=1) as (server, user):
        yield Measure(
            "1,100 x 60,000 on one core: upload and import", _import_matrix(user, 60_000)[1], "s", 45
        )
        yield Measure("1,100 x 60,000: peak memory of a worker", peak_gigabytes(server), "GB", 2)


def million() -> Iterator[Measure]:
    with signed_in(cores=2) as (_, user):
        file = user.upload(simulated_files(1_000_000, genes=1)[0], "clinical.csv")
        start = time.perf_counter()
        cohort = user.cohort(file, id_column="id")
        yield Measure("1,000,000 rows: import", time.perf_counter() - start, "s")
        for analysis, params in (("kaplan_meier", {"group": "arm"}), ("cox", {"terms": ["arm", "age"]})):
            start = time.perf_counter()
            task = user.run(analysis, cohort=cohort, **params)["task"]["id"]
            yield Measure(f"1,000,000 rows: `{analysis}`, submit to result", time.perf_counter() - start, "s")
            size = len(user.get(f"/tasks/{task}/result").content) / 1e6
            yield Measure(f"1,000,000 rows: size of the `{analysis}` result", size, "MB")


def permutations() -> Iterator[Measure]:
    with signed_in(cores=2) as (_, user):
        cohort = dlbcl(user)
        taken = seconds(lambda: user.run("permutation_test", cohort=cohort, permutations=99))
        yield Measure("99 permutations of ridge, 5 outer folds, dlbcl, two cores", taken, "s", 180)


def nodes() -> Iterator[Measure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Cluster(Path(folder), postgres.new_database()) as cluster,
    ):
        user = cluster.admin.new_project()
        study = {"cohort": dlbcl(user), "learners": [{"name": "lasso"}], "validation": {"repeats": 10}}
        rounds = []
        # In turns, since a machine's own speed drifts.
        for _ in range(NODE_ROUNDS):
            cluster.await_cores(2)
            user.run("signature", **study | {"validation": {}})
            with_two = seconds(lambda: user.run("signature", **study))
            cluster.kill("worker2")
            cluster.await_cores(1)
            rounds.append((with_two, seconds(lambda: user.run("signature", **study))))
            cluster.start("worker2")
    times = ", ".join(f"{two:.1f} s against {one:.1f} s" for two, one in rounds)
    what = f"Two one-core nodes against one: lasso, 101 units (median of {times})"
    yield Measure(what, statistics.median(one / two for two, one in rounds), "x", least=1.8)


def _one_user(url: str, number: int) -> tuple[int, int, list[float]]:
    """Failed requests, lost tasks, and the time of each Kaplan-Meier analysis."""
    user, choose = Client(url).new_project(), random.Random(number)
    cohort = simulated_cohort(user, seed=number)
    failed, times, deadline = 0, [], time.monotonic() + USER_SECONDS
    while time.monotonic() < deadline:
        try:
            start = time.perf_counter()
            task = user.run("kaplan_meier", cohort=cohort, group="arm")["task"]["id"]
            times.append(time.perf_counter() - start)
            ok(user.get(f"/projects/{user.project}/tasks"))
            if (luck := choose.random()) < 0.1:
                user.run("signature", cohort=cohort)
            elif luck < 0.2:
                ok(user.get(f"/tasks/{task}/figures/survival"))
            elif luck < 0.4:
                user.run("cox", cohort=cohort, terms=["arm", "age"])
        except Exception:
            failed += 1
        time.sleep(choose.uniform(2, 10))
    tasks = ok(user.get(f"/projects/{user.project}/tasks?limit=1000"))["items"]
    return failed, sum(task["status"] != "succeeded" for task in tasks), times


def users() -> Iterator[Measure]:
    with (
        Postgres() as postgres,
        signed_in(cores=2, database_url=postgres.new_database()) as (server, _),
        ThreadPoolExecutor(USERS) as pool,
    ):
        failed, lost, times = zip(*pool.map(_one_user, [server.url] * USERS, range(USERS)), strict=True)
    curves = np.concatenate(times)
    yield Measure(f"{USERS} users for {USER_SECONDS} s on Postgres: failed requests", sum(failed), "", 0)
    yield Measure("The same: lost tasks", sum(lost), "", 0)
    yield Measure(
        f"The same: median of their {len(curves):,} Kaplan-Meier analyses", float(np.median(curves)), "s"
    )


def main() -> None:
    print("| Work | Measured | Target |\n|---|--:|---|")
    missed = False
    for part in (latency, tcga, wide, million, permutations, nodes, users):
        for what, value, unit, most, least in part() if wanted(part.__name__) else ():
            limit = f"at least {least:g}" if least else "" if most is None else f"at most {most:g}"
            short = value < (least or 0) or (most is not None and value > most)
            missed |= short
            target = limit and f"{limit} {unit}: {'MISSED' if short else 'met'}".replace(" :", ":")
            print(f"| {what} | {number(value)} {unit} | {target} |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
