"""What every benchmark shares: the clock, the peers' processes, the filter and the table.

Run a benchmark from the repository's root, as `python -m benchmarks.NAME [WORD ...]`.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from outlive_workers.wording import number
from tests.support.paths import SHARED

PEERS = Path(__file__).parent / "peers"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "R_DATATABLE_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    peer_seconds: float
    seconds: float
    target: float | None = None  # the least ratio, where one is set


def wanted(*labels: str) -> bool:
    """Whether every word on the command line occurs in a label. "a,b" stands for either."""
    text = " ".join(labels).lower()
    return all(any(word in text for word in argument.lower().split(",")) for argument in sys.argv[1:])


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median on one core, after one warm-up."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(repeats + 1):
            start = time.process_time()
            work()
            seconds.append(time.process_time() - start)
    return statistics.median(seconds[1:])


@cache
def peer_seconds(script: str, *arguments: str) -> float:
    """Run an R script of peers/ once, on one thread. The last word that it prints is its CPU seconds."""
    rscript = shutil.which("Rscript") or sys.exit("The peers need R: put Rscript on PATH.")
    command = [rscript, str(PEERS / script), *arguments]
    output = subprocess.run(
        command, env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, text=True, check=True
    )
    return float(output.stdout.split()[-1])


def method_seconds(method: str, folder: str = "data/dlbcl") -> float:
    """One fit of an R peer in peers/methods.R. Peers that cannot be installed are multiples of "screen"."""
    return peer_seconds("methods.R", method, str(SHARED / folder))


def report(rows: Iterable[Row]) -> None:
    """Print a Markdown table, row by row as they are measured. Exit with 1 if a target is missed."""
    print("| Work | Peer | Peer (s) | Outlive (s) | Ratio | Target |\n|---|---|--:|--:|--:|---|")
    missed = False
    for row in rows:
        ratio = row.peer_seconds / row.seconds
        short = row.target is not None and ratio < row.target
        missed |= short
        target = "" if row.target is None else f"{row.target:g}x {'MISSED' if short else 'met'}"
        cells = [
            row.work,
            row.peer,
            number(row.peer_seconds),
            number(row.seconds),
            f"{number(ratio)}x",
            target,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    if missed:
        sys.exit(1)
