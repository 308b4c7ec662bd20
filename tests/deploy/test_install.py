"""The two ways to install, each run from outside the checkout."""

import os
import re
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.client import Client
from tests.support.paths import ROOT, shared, unavailable
from tests.support.server import Server

COMPILED_AFRESH = "concordance"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


def lend_compiled_kernels(folder):
    """All but one module's, which shows that a first start compiles without taking the minutes."""
    (installed,) = folder.glob("tools/outlive/lib/*/site-packages")
    for cached in (ROOT / "workers").rglob("*.nb[ic]"):
        if cached.name.startswith(f"{COMPILED_AFRESH}."):
            continue
        copy = installed / cached.relative_to(ROOT / "workers")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(cached, copy)
    return installed


def main_job(folder, source):
    tools = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    call("uv", "tool", "install", source, env=os.environ | tools)
    installed, data = lend_compiled_kernels(folder), shared("data/dlbcl")
    with Server(folder, (folder / "bin" / "outlive", "serve"), cpus=1) as server:
        assert any(installed.rglob(f"{COMPILED_AFRESH}.*.nbi"))
        page = httpx.get(f"{server.url}/projects/any", headers={"Accept": "text/html"}).text
        assert httpx.get(server.url + re.search(r'src="(/assets/[^"]+\.js)"', page)[1]).is_success
        user = Client(server.url).new_project()
        cohort = user.try_cohort(user.propose(data / "clinical.csv", data / "expression.tsv.gz")["cohort"])
        return user.run("signature", cohort=cohort["id"])["tables"]["performance"]["rows"][0]["c_index"]


def test_a_wheel_and_a_git_install_each_run_the_main_job(tmp_path):
    if not shutil.which("uv"):
        unavailable("uv is not on PATH")
    shared("data/dlbcl")
    # From a clone, so that the build does not replace the pages that other tests are using.
    call("git", "clone", "--quiet", ROOT, clone := tmp_path / "clone")
    # The git install shows that the build fetches these.
    (clone / "frontend/node_modules").symlink_to(ROOT / "frontend/node_modules")
    os.utime(clone / "frontend/package-lock.json", (0, 0))
    with ThreadPoolExecutor() as pool:
        from_git = pool.submit(main_job, tmp_path / "git", f"git+file://{ROOT}")
        call("uv", "build", "--wheel", cwd=clone)
        (wheel,) = (clone / "dist").glob("*.whl")
        assert "outlive_api/migrations/env.py" in zipfile.ZipFile(wheel).namelist()
        assert 0.58 < main_job(tmp_path / "wheel", wheel) == from_git.result() < 0.7
