"""Real `outlive` processes, started as a user would start them."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.support.client import PLAIN_HTTP

OUTLIVE = str(Path(sys.executable).with_name("outlive"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=120, what="the condition"):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return value


def environment(folder, **settings):
    """Keeps the data and the key inside `folder`, whatever the developer's own settings are."""
    ours = {"data_dir": folder / "data", "master_key_file": folder / "master.key", **settings}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OUTLIVE_")}
    return inherited | {f"OUTLIVE_{name.upper()}": str(v) for name, v in ours.items() if v is not None}


def outlive(env, *arguments):
    return subprocess.run([OUTLIVE, *arguments], env=env, capture_output=True, text=True)


def succeeds(env, *arguments):
    done = outlive(env, *arguments)
    assert done.returncode == 0, done.stderr


class Process:
    def __init__(self, command, log, env, cwd=None):
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                command, env=env, cwd=cwd, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
            )

    def descendants(self):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.popen.pid).children(recursive=True)
        return []

    def raylet(self):
        return next(process for process in self.descendants() if process.name() == "raylet")

    def stop(self, how=signal.SIGTERM):
        """Ends it, then whatever it started and left behind. Returns its exit code."""
        left = self.descendants() if self.popen.poll() is None else []
        self.popen.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(40)
        self.popen.kill()
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return self.popen.wait()


class Server:
    """`outlive serve`, with settings by their names: Server(folder, cpus=1)."""

    def __init__(self, folder, command=(OUTLIVE, "serve"), env=None, probe="ready", **settings):
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.log = folder / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command, self._probe = list(command), probe
        self.env = environment(folder, port=self.port, **{"cpus": 2, **settings}) | (env or {})
        self.env["TMPDIR"] = str(folder / "tmp")
        self.database_url = settings.get("database_url") or f"sqlite:///{folder / 'data' / 'outlive.db'}"

    def start(self):
        self.process = Process(self._command, self.log, self.env, cwd=self.folder)
        try:
            until(self._answers, 900, "the server")
        except BaseException:
            self.stop()
            raise
        return self

    def _answers(self):
        assert self.process.popen.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health/{self._probe}", **PLAIN_HTTP).status_code == 200

    def ray_folder(self):
        return Path(self.process.raylet().environ()["RAY_TMPDIR"])

    def stop(self, how=signal.SIGTERM):
        return self.process.stop(how)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
