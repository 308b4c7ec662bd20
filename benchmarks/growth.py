"""How time and memory grow: every analysis, import, export and large page, through HTTP. Linux only.

python -m benchmarks.growth [cox,import,export,page,...]

Each piece of work runs once to warm up, once on the usual input, and once on each input that is ten times
larger in one way. Time is by the clock, from the request to the whole answer. CPU time is that of all the
service's and the browser's processes. The peak is that of the largest, with the cohorts that it has cached;
"added" is the most that any gained, which leaves out memory that it had freed earlier and now reused.
"""

import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.growth_work import GENES, PAGES, SIZES, WORK, Timed, Work
from benchmarks.harness import wanted
from benchmarks.servers import signed_in
from benchmarks.simulated import Study
from tests.e2e.visitor import Visitor
from tests.support.client import ok


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    added_megabytes: float


def _usage(*, reset: bool) -> dict[int, tuple[float, float]]:
    """The CPU seconds and the peak megabytes of each process that we started."""
    usage = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, OSError):
            if reset:
                Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # the peak starts again from here
            if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                usage[process.pid] = sum(process.cpu_times()[:2]), int(peak[1]) * 1024 / 1e6
    return usage


def measure(timed: Timed) -> Cost:
    before, start = _usage(reset=True), time.perf_counter()
    timed()
    seconds = time.perf_counter() - start
    changes = []
    for pid, (cpu, peak) in _usage(reset=False).items():
        cpu_before, held = before.get(pid, (0, 0))
        changes.append((peak - held, peak, cpu - cpu_before))
    added, peaks, cpus = zip(*changes, strict=True)
    return Cost(seconds, sum(cpus), max(peaks), max(added))


def rows(work: Work, study: Callable[[int, int], Study]) -> Iterator[list[str]]:
    @cache
    def cost(size: tuple[int, int], *, warm_up: bool = False) -> Cost:
        if warm_up:
            work.prepare(study(*size))()
        return measure(work.prepare(study(*size)))

    if not work.grows:
        usual = cost(SIZES[GENES[0]][0], warm_up=True)
        yield [
            "",
            f"{usual.seconds:.2f}",
            "",
            "",
            f"{usual.peak_megabytes:,.0f}",
            f"{usual.added_megabytes:,.0f}",
        ]
    for way in work.grows:
        usual, large = cost(SIZES[way][0], warm_up=True), cost(SIZES[way][1])
        yield [
            way,
            f"{usual.seconds:.2f} → {large.seconds:.2f}",
            f"{large.seconds / usual.seconds:.1f}x",
            f"{usual.cpu_seconds:.2f} → {large.cpu_seconds:.2f}",
            f"{usual.peak_megabytes:,.0f} → {large.peak_megabytes:,.0f}",
            f"{usual.added_megabytes:,.0f} → {large.added_megabytes:,.0f}",
        ]


def pages(browser: Callable[[], Browser], url: str) -> Iterator[Work]:
    """Each in a new window with an empty cache, until its tables and figures are drawn."""

    def opening(task: Callable[[Study], dict] | None, study: Study) -> Timed:
        path = f"/projects/{study.user.project}/results/{task(study)['id']}" if task else "/"
        for window in browser().contexts:
            window.close()
        visitor = Visitor(browser(), url, study.user)

        def open_page() -> None:
            visitor.page.goto(path)
            first = (
                visitor.page.locator("figure .main-svg") if task else visitor.find("button", "New project")
            )
            first.first.wait_for()
            visitor.settle()
            assert not visitor.faults, visitor.faults

        return open_page

    yield Work("page: first load", (), partial(opening, None))
    for name, (grows, task) in PAGES.items():
        yield Work(f"page: {name}", grows, partial(opening, task))


def main() -> None:
    with signed_in(cores=2) as (server, user), sync_playwright() as playwright:
        if missing := {one["name"] for one in ok(user.get("/analyses"))} - {work.name for work in WORK}:
            sys.exit(f"Add to growth_work.py: {', '.join(sorted(missing))}.")
        study = cache(partial(Study, user))
        browser = cache(lambda: playwright.chromium.launch(executable_path=shutil.which("chromium")))
        for way, sizes in SIZES.items():
            usual, large = (f"{patients:,} patients x {genes:,} genes" for patients, genes in sizes)
            print(f"- Ten times the {way}: from {usual} to {large}")
        print("\n| Work | Ten times the | Time (s) | Growth | CPU (s) | Peak (MB) | Added (MB) |")
        print("|---|---|--:|--:|--:|--:|--:|")
        failed = False
        for work in (*WORK, *pages(browser, server.url)):
            label = f"{work.name} ({work.detail})" if work.detail else work.name
            try:
                for cells in rows(work, study) if wanted(label) else ():
                    print(f"| {label} | {' | '.join(cells)} |", flush=True)
            except Exception as error:
                failed = True
                print(f"| {label} | FAILED: {' '.join(str(error).split())[:300]} |", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
