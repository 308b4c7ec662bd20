"""The one place where Ray is imported, configured and started.

With its defaults Ray contacts cloud metadata addresses and its makers' server, and listens on every
interface without a password. Every other module takes `ray` from here, so these settings always apply.
"""

import fcntl
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Ray reads these when it is imported.
os.environ.update(
    RAY_USAGE_STATS_ENABLED="0",
    RAY_AUTH_MODE="token",
    # Under `uv run`, Ray would copy the working directory, data files included.
    RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
    # Despite its name, this keeps Linux on loopback unless a node is given its address. Otherwise Ray
    # finds one by connecting a socket to a public DNS server.
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
)

import ray as ray
from ray._private.node import Node
from ray._private.parameter import RayParams

# Even with the dashboard and usage statistics off, this process would query AWS, Azure and GCP.
if not hasattr(Node, "start_api_server"):
    raise ImportError("This version of Ray starts its API server in a way that Outlive cannot switch off.")
Node.start_api_server = lambda *_, **__: None
# Nothing uses Ray's autoscaler or its copies of logs, and `ray.init` has no option to leave them out.
Node.start_monitor = Node.start_log_monitor = lambda _: None

# Only nodes with this resource run analyses' `run` functions: never one that autoscaling may remove.
COORDINATOR = "coordinator"

_SYSTEM_CONFIG = {
    # A worker is warm before it takes any work, and is not stopped for being idle.
    "preload_python_modules": ["outlive_workers.cluster.preload"],
    "kill_idle_workers_interval_ms": 0,
    # Nothing reads Ray's records of itself, and keeping them takes time from the work.
    "enable_metrics_collection": False,
    "enable_timeline": False,
    "event_stats": False,
    "task_events_report_interval_ms": 0,
    "debug_dump_period_milliseconds": 0,
    "memory_monitor_refresh_ms": 1000,
    # Ray would retry for ever a unit that the memory monitor kills.
    "task_oom_retries": 1,
    # Notice a lost node in about ten seconds.
    "health_check_period_ms": 2000,
    "health_check_timeout_ms": 5000,
    "health_check_failure_threshold": 4,
}
# When a study gives up a core, nodes pass the waiting requests back and forth until they hear who took it.
# So in a cluster they report sooner, and a study keeps a core for three batches instead of one.
_CLUSTER_CONFIG = _SYSTEM_CONFIG | {
    "raylet_report_resources_period_milliseconds": 20,
    "worker_lease_timeout_milliseconds": 3000,
}

_INHERITED = ("RAY_", "PATH", "HOME", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "LD_", "DYLD_", "PYTHONPATH")
_INHERITED_BY_LIBRARIES = ("NUMBA_", "MPL", "OPENBLAS_")
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS")


@contextmanager
def _worker_environment() -> Iterator[None]:
    """Processes started meanwhile get one thread each, and none of the service's secrets."""
    original = dict(os.environ)
    for name in original:
        if not name.startswith(_INHERITED + _INHERITED_BY_LIBRARIES):
            del os.environ[name]
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    try:
        yield
    finally:
        os.environ.update(original)


@contextmanager
def _private_folder() -> Iterator[str]:
    """Ray's own folders are open to all, and its socket paths must stay under 107 bytes."""
    parent = Path("/dev/shm" if Path("/dev/shm").is_dir() else "/tmp")
    # A killed node leaves its folder behind, in memory. Its lock is then free.
    for lock in parent.glob("outlive-*/in-use"):
        with suppress(OSError), lock.open() as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(lock.parent)
    folder = Path(tempfile.mkdtemp(prefix="outlive-", dir=parent))
    os.environ["RAY_TMPDIR"] = str(folder)
    with (folder / "locking").open("w") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        (folder / "locking").rename(folder / "in-use")
        try:
            yield str(folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _capacity(cpus: int, coordinates: bool) -> dict[str, Any]:
    # Naming the accelerators stops their detection, which can query metadata addresses.
    resources = {"TPU": 0, COORDINATOR: 1000 * coordinates}
    memory = min(2 << 30, shutil.disk_usage(os.environ["RAY_TMPDIR"]).free // 2)
    return {
        "num_cpus": cpus,
        "num_gpus": 0,
        "resources": resources,
        "object_store_memory": max(memory, 80 << 20),
        "include_dashboard": False,
    }


@contextmanager
def _driver(**options: Any) -> Iterator[None]:
    with _worker_environment():
        ray.init(log_to_driver=False, logging_level="ERROR", **options)
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """A Ray of this machine alone. Enter it in the main thread, before setting signal handlers."""
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    with (
        _private_folder(),
        _driver(address="local", _system_config=_SYSTEM_CONFIG, **_capacity(cpus, coordinates=True)),
    ):
        yield


@contextmanager
def cluster_node(address: str, cpus: int, *, head: str | None, port: int = 0) -> Iterator[Any]:
    """A node at this IP address that joins `head` (host:port) or, with None, is the head on `port`."""
    with _private_folder() as folder:
        role: dict[str, Any] = {"gcs_address": head}
        if head is None:
            role = {"gcs_server_port": port, "_system_config": _CLUSTER_CONFIG}
        params = RayParams(
            node_ip_address=address,
            temp_dir=folder,
            dashboard_agent_listen_port=0,
            **role,
            **_capacity(cpus, coordinates=head is None),
        )
        with _worker_environment():
            node = Node(params, head=head is None, shutdown_at_exit=False, spawn_reaper=True)
        try:
            yield node
        finally:
            node.kill_all_processes(check_alive=False, allow_graceful=True)


@contextmanager
def cluster_driver(address: str, head: str) -> Iterator[Any]:
    """Connects the dispatcher. A driver needs a node of its own, and this one takes no work."""
    with (
        cluster_node(address, 0, head=head) as node,
        _driver(address=head, _node_ip_address=address, _temp_dir=node.temp_dir),
    ):
        yield node
