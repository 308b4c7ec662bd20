"""A whole cluster as real processes, each in a network namespace of the test's own, joined by a bridge."""

import os
import secrets
import shutil
import signal
import subprocess

import httpx

from tests.support.client import Client
from tests.support.paths import unavailable
from tests.support.server import OUTLIVE, Process, Server, environment, until

HEAD = "10.231.0.1"
ADDRESSES = {"head": HEAD, "dispatcher": "10.231.0.2", "worker1": "10.231.0.3", "worker2": "10.231.0.4"}


def _ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True)


class Cluster:
    """The two API processes stay on this machine's loopback: all they share with the rest is Postgres.

    The bridge has a namespace of its own, so no packet of the cluster can reach anything else.
    """

    def __init__(self, folder, database_url, workers=("worker1", "worker2"), **settings):
        if os.geteuid() != 0 or not shutil.which("ip"):
            unavailable("network namespaces need Linux, root and iproute2")
        self.folder, self.secrets = folder, folder / "secrets"
        self.processes, self.apis, self._namespaces = {}, [], {}
        self._workers = workers
        self._private = {
            "database_url": database_url,
            "master_key_file": self.secrets / "master.key",
            **settings,
        }

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _start(self):
        subprocess.run([OUTLIVE, "make-secrets", self.secrets], check=True, capture_output=True)
        env = environment(self.folder, **self._private)
        subprocess.run([OUTLIVE, "migrate"], env=env, check=True, capture_output=True)
        self._wire()
        for name in ("head", *self._workers, "dispatcher"):
            self.start(name)
        for name in ("api1", "api2"):
            self.apis.append(Server(self.folder / name, (OUTLIVE, "api"), probe="live", **self._private))
            self.apis[-1].start()
        self.admin = Client(self.apis[0].url)
        self.await_cores(len(self._workers))

    def _wire(self):
        prefix = f"outlive-{secrets.token_hex(3)}"
        for name in ("bridge", *ADDRESSES):
            _ip("netns", "add", f"{prefix}-{name}")
            self._namespaces[name] = f"{prefix}-{name}"
        bridge = ("-n", self._namespaces["bridge"], "link")
        _ip(*bridge, "add", "br0", "up", "type", "bridge")
        for name, address in ADDRESSES.items():
            own = self._namespaces[name]
            _ip(*bridge, "add", name, "type", "veth", "peer", "name", "eth0", "netns", own)
            _ip(*bridge, "set", name, "master", "br0", "up")
            _ip("-n", own, "address", "add", f"{address}/24", "dev", "eth0")
            _ip("-n", own, "link", "set", "eth0", "up")
            _ip("-n", own, "link", "set", "lo", "up")

    def inside(self, name, *command):
        return ["ip", "netns", "exec", self._namespaces[name], *command]

    def start(self, name):
        settings = {"head_host": HEAD, "cluster_secrets": self.secrets / "cluster", "cpus": 1}
        settings |= self._private if name == "dispatcher" else {"master_key_file": None}
        settings |= {"node_address": HEAD} if name == "head" else {}
        command = self.inside(name, OUTLIVE, name.rstrip("12"))
        self.processes[name] = Process(
            command, self.folder / f"{name}.log", environment(self.folder, **settings)
        )

    def kill(self, name):
        """With everything that it started, as when a container or a machine dies."""
        self.processes.pop(name).stop(signal.SIGKILL)

    def await_cores(self, count):
        def counted():
            for process in self.processes.values():
                assert process.popen.poll() is None, process.log.read_text()
            try:
                answer = self.admin.get("/admin/nodes")
            except httpx.TransportError:
                return False
            return answer.is_success and answer.json() and sum(n["cores"] for n in answer.json()) == count

        until(counted, 400, f"{count} cores")

    def __exit__(self, *_):
        for api in self.apis:
            api.stop()
        for name in ("dispatcher", "worker1", "worker2", "head"):
            if name in self.processes:
                self.processes.pop(name).stop()
        for namespace in self._namespaces.values():
            _ip("netns", "delete", namespace)
