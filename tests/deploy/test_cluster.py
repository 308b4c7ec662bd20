"""The commands of a deployment as real processes, with one of them killed in the middle of each study."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.client import Client, ok
from tests.support.cluster import HEAD, Cluster
from tests.support.postgres import Postgres
from tests.support.server import OUTLIVE, environment, until
from tests.support.studies import numbers, simulated_cohort, study, under_way


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Postgres() as postgres, Cluster(folder, postgres.new_database(), lease_seconds=8) as running:
        running.postgres = postgres
        user = running.admin.new_project()
        running.study = study(simulated_cohort(user), repeats=30)
        running.undisturbed = numbers(user.run("signature", **running.study))
        yield running


def kill_a_worker(cluster):
    def busy():
        with suppress(psutil.Error):
            return [p for p in cluster.processes["worker1"].descendants() if "_run_units" in str(p.cmdline())]

    until(busy)[0].kill()


def kill_a_node(cluster):
    cluster.kill("worker2")
    cluster.await_cores(1)
    cluster.start("worker2")


def kill_the_dispatcher(cluster):
    cluster.kill("dispatcher")
    cluster.start("dispatcher")


def kill_an_api(cluster):
    cluster.apis[0].stop(signal.SIGKILL)
    cluster.apis[0].start()


def restart_postgres(cluster):
    cluster.postgres.control("restart")


@pytest.mark.parametrize(
    "fault", [kill_a_worker, kill_an_api, restart_postgres, kill_a_node, kill_the_dispatcher]
)
def test_a_study_ends_once_with_the_same_numbers(cluster, fault):
    first, second = cluster.admin, Client(cluster.apis[1].url, token=cluster.admin.token)
    cluster.await_cores(2)
    models = ok(first.get(f"/projects/{first.project}/models"))["total"]
    under_way(second, task := first.submit("signature", **cluster.study))
    fault(cluster)
    assert numbers(second.result(task)) == cluster.undisturbed
    assert ok(second.get(f"/projects/{first.project}/models"))["total"] == models + 1


def test_compute_nodes_hold_no_secret_of_the_service(cluster):
    raylet = cluster.processes["dispatcher"].raylet()
    assert not {"OUTLIVE_DATABASE_URL", "OUTLIVE_MASTER_KEY_FILE"} & set(raylet.environ())
    refused = subprocess.run(
        [OUTLIVE, "worker"], env=environment(cluster.folder), capture_output=True, text=True
    )
    assert "must hold neither" in refused.stderr


def test_ray_speaks_tls_with_the_clusters_own_authority(cluster):
    probe = (
        "import socket, ssl, sys\n"
        "context = ssl.create_default_context(cafile=sys.argv[1])\n"
        "context.verify_flags &= ~ssl.VERIFY_X509_STRICT\n"
        "context.set_alpn_protocols(['h2'])\n"
        f"connection = socket.create_connection(({HEAD!r}, 6379))\n"
        f"print(context.wrap_socket(connection, server_hostname={HEAD!r}).version())"
    )
    command = cluster.inside(
        "worker1", sys.executable, "-c", probe, cluster.secrets / "cluster" / "ray-ca.crt"
    )
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("TLSv1.")
