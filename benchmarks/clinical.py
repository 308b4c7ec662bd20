"""The classical methods on large simulated cohorts, against R and lifelines.

python -m benchmarks.clinical [WORD ...]      such as "cox", "untied", "kaplan", "stepwise" or "fine"
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, cpu_seconds, peer_seconds, report, wanted
from outlive_workers.arrays import Floats, Ints
from outlive_workers.stats.cox.fine_gray import model_data
from outlive_workers.stats.cox.fit import fit_cox
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.cox.proportional_hazards import drift, transformed
from outlive_workers.stats.cox.stepwise import stepwise
from outlive_workers.stats.kaplan_meier import curves_by_group
from outlive_workers.stats.near_ties import merge_near_ties
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.rank_tests import log_rank

EFFECTS = np.array([0.5, -0.4, 0.3, -0.2, 0.1, 0.05, 0, 0, 0, 0])
CAP_SECONDS = 15


@dataclass(frozen=True)
class Sample:
    x: Floats
    outcome: Survival
    group: Ints

    def peer(self, work: str, cap: float = np.inf) -> float:
        status = self.outcome.event + 2.0 * (0 if self.outcome.competing is None else self.outcome.competing)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "sample"
            np.vstack([self.outcome.time, status, self.group, self.x.T]).tofile(path)
            return peer_seconds("clinical.R", work, str(path), str(cap))


def simulate(n: int, grain: float | None, competing: bool = False) -> Sample:
    """Ten years of follow-up. Times are rounded up to multiples of `grain` days."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(n, len(EFFECTS)))
    ends = [rng.exponential(1500 * np.exp(-x @ EFFECTS)), rng.uniform(0, 3650, n)]
    ends += [rng.exponential(4000, n)] * competing
    time, cause = np.min(ends, axis=0), np.argmin(ends, axis=0)
    time = np.ceil(time / grain) * grain if grain else time
    outcome = Survival(time, cause == 0, competing=cause == 2 if competing else None)
    return Sample(x, outcome, (x[:, 0] > 0).astype(np.int64))


def lifelines_seconds(sample: Sample) -> float:
    import pandas as pd
    from lifelines import CoxPHFitter

    frame = (
        pd.DataFrame(sample.x).add_prefix("x").assign(time=sample.outcome.time, event=sample.outcome.event)
    )
    with threadpool_limits(1):
        CoxPHFitter().fit(frame[:1000], "time", "event")
        start = time.process_time()
        CoxPHFitter().fit(frame, "time", "event")
        return time.process_time() - start


def cox(work: str, tied: bool) -> Row:
    sample = simulate(1_000_000, 1 if tied else None)
    peers = {"coxph.fit": sample.peer("cox")} | ({"lifelines": lifelines_seconds(sample)} if tied else {})
    fastest = min(peers, key=peers.__getitem__)
    seconds = cpu_seconds(lambda: fit_cox(sample.x, sample.outcome))
    return Row(work, fastest, peers[fastest], seconds, 5 if tied else 2)


def curves(work: str) -> Row:
    sample = simulate(1_000_000, 1)

    def ours() -> None:
        outcome = merge_near_ties(sample.outcome)
        for curve in curves_by_group(outcome, sample.group):
            curve.limits()
        log_rank(outcome, sample.group)

    return Row(work, "survfit and survdiff", sample.peer("curves"), cpu_seconds(ours), 5)


def proportional_hazards(work: str) -> Row:
    """Both sides start from a fitted model, and end with the tests and the residuals to plot."""
    sample = simulate(100_000, 1)
    data = model_data(sample.x, sample.outcome)
    fit = data.fit()

    def ours() -> None:
        hazards = Hazards(data, fit)
        found = drift(hazards, transformed(hazards.times, sample.outcome, "km"))
        for columns in [*fit.columns[:, None], fit.columns]:
            found.test(columns)
        hazards.scaled_schoenfeld()

    return Row(work, "cox.zph", sample.peer("zph"), cpu_seconds(ours), 1)


def capped(work: str, peer: str, peer_work: str, sample: Sample, ours: Callable[[], object]) -> Row:
    seconds = sample.peer(peer_work, CAP_SECONDS)
    stopped = ", stopped: the ratio is a lower bound" if seconds >= CAP_SECONDS else ""
    return Row(work, peer + stopped, seconds, cpu_seconds(ours), 1)


def selection(work: str) -> Row:
    sample, terms = simulate(100_000, 1), range(len(EFFECTS))

    def ours() -> None:
        stepwise(model_data(sample.x, merge_near_ties(sample.outcome)), [[k] for k in terms], terms)

    return capped(work, "stepAIC", "stepwise", sample, ours)


def fine_gray(work: str, grain: float, peer: str, peer_work: str) -> Row:
    sample = simulate(100_000, grain, competing=True)

    def ours() -> None:
        data = model_data(sample.x, merge_near_ties(sample.outcome), subdistribution=True)
        Hazards(data, data.fit()).robust_variance(None)

    return capped(work, peer, peer_work, sample, ours)


WORK: dict[str, Callable[[str], Row]] = {
    "Cox, 1,000,000 x 10, whole days": lambda work: cox(work, tied=True),
    "Cox, 1,000,000 x 10, untied": lambda work: cox(work, tied=False),
    "Kaplan-Meier and log-rank, 1,000,000": curves,
    "Proportional hazards test, 100,000 x 10": proportional_hazards,
    "Stepwise both ways, 100,000 x 10": selection,
    # finegray copies a row for every later time, which in whole days would take gigabytes.
    "Fine-Gray, 100,000 x 10, whole months": lambda work: fine_gray(
        work, 30, "finegray and coxph", "fine_gray"
    ),
    "Fine-Gray, 100,000 x 10, whole days": lambda work: fine_gray(work, 1, "cmprsk's crr", "crr"),
}


def rows() -> Iterator[Row]:
    return (measure(work) for work, measure in WORK.items() if wanted(work))


if __name__ == "__main__":
    report(rows())
