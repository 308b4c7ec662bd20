"""`outlive serve` watched from outside: whom it contacts, its limits, and what a crash costs."""

import re
import shutil
import signal
from contextlib import suppress

import httpx
import psutil

from tests.support.client import Client, ok
from tests.support.paths import unavailable
from tests.support.server import OUTLIVE, Server, free_port, until
from tests.support.studies import endless_study, numbers, simulated_cohort, study, under_way


def test_only_loopback_is_contacted_and_a_clean_stop_leaves_nothing(tmp_path):
    if not shutil.which("strace"):
        unavailable("strace is not installed")
    trace = tmp_path / "trace"
    watched = ["strace", "-D", "-f", "--seccomp-bpf", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", trace]
    with Server(tmp_path, [*watched, OUTLIVE, "serve"], cpus=1) as server:
        user = Client(server.url).new_project()
        task = user.run("signature", **study(simulated_cohort(user), repeats=1))["task"]
        ok(user.get(f"/tasks/{task['id']}/archive"))
        started, folder = server.process.descendants(), server.ray_folder()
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
        left_behind = server.ray_folder()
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
