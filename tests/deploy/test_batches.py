"""`map` on a real Ray, without a server."""

import operator
import subprocess

from outlive_workers.cluster.jobs import Ticket
from outlive_workers.cluster.node import local_ray
from outlive_workers.cluster.parcels import new_key
from outlive_workers.cluster.units import UNIT_TASK, fan_out


def test_units_that_a_turn_leaves_undone_run_later_and_each_runs_once(tmp_path):
    # The first batch has ten units, and its turn of a second ends after the second of them at the latest.
    units = [f"sleep {0.6 * (i < 3)}; echo {i} | tee -a {tmp_path}/ran" for i in range(40)]
    with local_ray(1):
        done = list(
            fan_out(UNIT_TASK, Ticket(new_key(), 4 << 30), operator.call, subprocess.getoutput, units)
        )
    assert sorted(done) == [(i, str(i)) for i in range(40)]
    ran = [int(line) for line in (tmp_path / "ran").read_text().split()]
    assert sorted(ran) == list(range(40))
    assert ran.index(10) < ran.index(2)
