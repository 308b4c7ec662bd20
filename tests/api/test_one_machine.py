"""`outlive serve` watched from outside: what it writes, whom it contacts, and what a crash costs."""

import errno
import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import select

from outlive_api.database.tables import Base
from tests.support.client import Client, ok
from tests.support.paths import unavailable
from tests.support.server import OUTLIVE, Server, free_port, until
from tests.support.studies import endless_study, numbers, simulated_cohort, simulated_files, study, under_way

MARKER = "Zq7markerX"


def ray_folder(server):
    return next(Path(p.environ()["RAY_TMPDIR"]) for p in server.process.descendants() if p.name() == "raylet")


def written_parts(path):
    """The object store is gigabytes of holes, which are slow to read."""
    with path.open("rb") as stream:
        end, descriptor = 0, stream.fileno()
        while True:
            try:
                start = os.lseek(descriptor, end, os.SEEK_DATA)
            except OSError as error:
                if error.errno == errno.ENXIO:  # no more data
                    return
                raise
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield os.pread(descriptor, end - start, start)


def test_a_marker_in_an_upload_is_nowhere_in_the_clear(each_server, user, database, postgres):
    user.new_project(MARKER)
    clinical, matrix = simulated_files(genes=1500, prefix=MARKER)
    files = user.upload(clinical, f"{MARKER}.csv"), user.upload(matrix, f"{MARKER}.tsv")
    assert MARKER in str(user.propose(*files))
    cohort = user.cohort(*files, id_column="id", name=MARKER)
    result = user.run("signature", cohort=cohort, terms=["arm"], validation={"folds": 3})
    assert MARKER in str(result["tables"]["scores"])
    ok(user.get(f"/tasks/{result['task']['id']}/archive"))
    ok(user.get(f"/cohorts/{cohort}/genes", params={"search": MARKER}))
    ok(user.get(f"/tasks/{result['task']['id']}/tables/{MARKER}"), 404)
    assert MARKER in user.wait(user.submit("kaplan_meier", cohort=cohort, group=f"{MARKER}?"))["error"]

    with database.read() as session:
        for table in Base.metadata.sorted_tables:
            for row in session.execute(select(table)):
                assert not any(
                    MARKER.encode() in (c if isinstance(c, bytes) else str(c).encode()) for c in row
                )
    # The server's folder holds its data, its log, and its folder for temporary files.
    places = [each_server.folder, ray_folder(each_server), postgres.folder]
    written = [path for place in places for path in place.rglob("*") if path.is_file()]
    # The object store is a deleted file that the raylet holds open.
    raylet = next(p for p in each_server.process.descendants() if p.name() == "raylet")
    store = [
        fd
        for fd in Path(f"/proc/{raylet.pid}/fd").iterdir()
        if "plasma" in str(fd.resolve()) and fd.is_file()
    ]
    assert any(any(written_parts(path)) for path in store)
    assert len(written) > 20
    for path in written + store:
        with suppress(FileNotFoundError):
            assert not any(MARKER.encode() in piece for piece in written_parts(path)), path


def test_workers_start_without_the_services_secrets(postgres_server):
    raylet = next(p for p in postgres_server.process.descendants() if p.name() == "raylet")
    assert not [name for name in raylet.environ() if name.startswith(("OUTLIVE_", "PG"))]


def test_only_loopback_is_contacted_and_a_clean_stop_leaves_nothing(tmp_path):
    if not shutil.which("strace"):
        unavailable("strace is not installed")
    trace = tmp_path / "trace"
    watched = ["strace", "-D", "-f", "--seccomp-bpf", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", trace]
    with Server(tmp_path, [*watched, OUTLIVE, "serve"], cpus=1) as server:
        user = Client(server.url).new_project()
        task = user.run("signature", **study(simulated_cohort(user), repeats=1))["task"]
        ok(user.get(f"/tasks/{task['id']}/archive"))
        started, folder = server.process.descendants(), ray_folder(server)
        sockets = [c for p in started for c in p.net_connections() if c.status == "LISTEN"]
        assert {listener.laddr.ip.removeprefix("::ffff:") for listener in sockets} == {"127.0.0.1"}
        server.process.popen.terminate()
        assert server.process.popen.wait(60) == 0
        until(lambda: not any(p.is_running() and p.status() != "zombie" for p in started), 90, "Ray to exit")
    assert not folder.exists()
    calls = [line for line in trace.read_text().splitlines() if "bind(" not in line]
    contacted = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', "\n".join(calls)))
    assert contacted
    assert contacted <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_a_study_survives_the_death_of_the_server(tmp_path):
    with Server(tmp_path, lease_seconds=5) as server:
        user = Client(server.url).new_project()
        params = study(simulated_cohort(user), repeats=10)
        expected = numbers(user.run("signature", **params))
        under_way(user, task := user.submit("signature", **params))
        left_behind = ray_folder(server)
        server.stop(signal.SIGKILL)
        server.start()
        assert not left_behind.exists()
        result = user.result(task)
    assert numbers(result) == expected
    assert len(result["task"]["models"]) == 1


def test_limits_and_crashes_fail_a_task_readably_while_others_go_on(tmp_path):
    port = free_port()
    with Server(tmp_path, cpus=1, task_memory="150MiB", metrics_port=port) as server:
        user = Client(server.url).new_project()
        cohort = simulated_cohort(user)
        # The forest's bootstrap counts alone, trees x patients, take 200 MB here.
        forest = [{"name": "forest", "trees": 5_000}]
        many = simulated_cohort(user, patients=5_000, genes=5)
        hungry = user.submit("signature", cohort=many, learners=forest, validation=None)
        assert "ran out of memory" in user.wait(hungry)["error"]

        crashing = user.submit("signature", **endless_study(cohort))

        def crash():
            for process in server.process.descendants():
                with suppress(psutil.Error):
                    if any(name in str(process.cmdline()) for name in ("Coordinator.run", "_run_unit")):
                        process.kill()
            return ok(user.get(f"/tasks/{crashing}"))["error"]

        assert "started 3 times" in until(crash, 400)
        user.run("signature", **study(cohort, repeats=1))
        metrics = httpx.get(f"http://127.0.0.1:{port}/metrics").text
        assert 'outlive_task_attempts_total{analysis="signature",outcome="crashed"} 3.0' in metrics
        assert 'outlive_request_seconds_count{route="submit_task",status="202"} 3.0' in metrics


def test_a_task_is_stopped_at_the_time_limit(tmp_path):
    with Server(tmp_path, cpus=1, task_seconds=5) as server:
        user = Client(server.url).new_project()
        task = user.wait(user.submit("signature", **endless_study(simulated_cohort(user))))
    assert "time limit of 5 seconds" in task["error"]
