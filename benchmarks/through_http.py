"""Whole validated studies through HTTP, from submitting to the result, with the whole server on one core.

A peer's time is eleven times that of its single fit: ten outer folds and the final fit.
"""

import time
from collections.abc import Iterator

from benchmarks.harness import Row, report, wanted
from benchmarks.methods import peer
from benchmarks.servers import dlbcl, signed_in
from outlive_workers.analyses.inputs import EndpointParams, select_from
from tests.support.analyses import public_cohort

FOLDER = "data/dlbcl"
STUDIES = {
    "boosting": (["boosting"], 20),
    "ridge": (["ridge"], 40),
    "six learners together": (["boosting", "ridge", "lasso", "forest", "superpc", "fcms"], 20),
}


def studies() -> Iterator[Row]:
    data = select_from(public_cohort(FOLDER), EndpointParams(cohort=FOLDER)).dataset()
    with signed_in(cores=1) as (_, user):
        cohort = dlbcl(user)
        for name, (learners, target) in STUDIES.items():
            if wanted(name):
                # The first is the warm-up. Its seed differs, so that nothing could be remembered.
                for seed in (1, 2):
                    start = time.perf_counter()
                    user.run("signature", cohort=cohort, learners=[{"name": n} for n in learners], seed=seed)
                    seconds = time.perf_counter() - start
                peers = sum(peer(learner, FOLDER, data)[0] for learner in learners)
                yield Row(f"{name}, 10 outer folds, dlbcl", "11 single fits", 11 * peers, seconds, target)


if __name__ == "__main__":
    report(studies())
