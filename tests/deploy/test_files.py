"""The Compose file and the Kubernetes manifests, as their own tools read them. Nothing here is started."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from outlive_api.cli import app
from outlive_api.secret_files import write_secrets
from outlive_api.settings import Settings, SetupError
from tests.support.paths import ROOT, unavailable

TOOLS = os.pathsep.join(
    [str(ROOT / ".tools/deploy/bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
)
ROLES = {"migrate", "api", "head", "dispatcher", "worker"}
VARIABLES = {f"OUTLIVE_{name.upper()}" for name in Settings.model_fields}


def tool(name, *arguments, cwd):
    program = shutil.which(name, path=TOOLS) or unavailable(f"{name} is not installed")
    done = subprocess.run([program, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    write_secrets(folder / "secrets", "postgres")
    return json.loads(tool("docker-compose", "config", "--format", "json", cwd=folder))


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kustomize") / "k8s"
    shutil.copytree(ROOT / "deploy/k8s", folder, ignore=shutil.ignore_patterns("secrets"))
    write_secrets(folder / "secrets", "postgres")
    (folder / "built.yaml").write_text(tool("kustomize", "build", ".", cwd=folder))
    tool("kubernetes-validate", "--strict", "built.yaml", cwd=folder)
    return list(yaml.safe_load_all((folder / "built.yaml").read_text()))


def of_kind(manifests, *kinds):
    return {item["metadata"]["name"]: item for item in manifests if item["kind"] in kinds}


def test_secrets_are_never_overwritten(tmp_path):
    write_secrets(tmp_path / "secrets", "postgres")
    assert (tmp_path / "secrets").stat().st_mode & 0o777 == 0o700
    with pytest.raises(SetupError):
        write_secrets(tmp_path / "secrets", "postgres")


def test_compose_runs_real_commands_with_real_settings_and_secrets(compose):
    assert set(compose["services"]) == ROLES | {"postgres"}
    assert set(get_command(app).commands) >= ROLES
    for role in ROLES:
        service = compose["services"][role]
        assert (service["image"], service["command"]) == ("outlive:local", [role])
        assert set(service["environment"]) <= VARIABLES
    assert all(Path(secret["file"]).is_file() for secret in compose["secrets"].values())


def test_compose_keeps_the_key_and_the_database_from_compute_nodes(compose):
    for role in ("head", "worker"):
        service = compose["services"][role]
        assert "OUTLIVE_DATABASE_URL" not in service["environment"]
        assert all(secret["source"].startswith("ray-") for secret in service["secrets"])
        assert not set(service["networks"]) & set(compose["services"]["postgres"]["networks"])


def test_every_pod_is_selected_limited_unprivileged_and_has_what_it_mounts(manifests):
    stored = of_kind(manifests, "Secret", "ConfigMap")
    workloads = of_kind(manifests, "Deployment", "StatefulSet")
    commands = set()
    for name, workload in workloads.items():
        template = workload["spec"]["template"]
        pod = template["spec"]
        assert workload["spec"]["selector"]["matchLabels"] == template["metadata"]["labels"] == {"role": name}
        assert pod["securityContext"]["runAsNonRoot"]
        assert {v["secret"]["secretName"] for v in pod["volumes"] if "secret" in v} <= set(stored)
        claims = [claim["metadata"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
        assert all("readinessProbe" in container for container in pod["containers"])
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["resources"]["limits"]["memory"]
            assert {m["name"] for m in container["volumeMounts"]} <= {
                v["name"] for v in pod["volumes"] + claims
            }
            sources = [stored[next(iter(source.values()))["name"]] for source in container.get("envFrom", [])]
            if name != "postgres":
                commands.update(container["args"])
                variables = {v["name"] for v in container["env"]}.union(
                    *(source["data"] for source in sources)
                )
                assert variables <= VARIABLES
                assert container["image"].startswith("registry.")
    assert commands == ROLES
    for name, service in of_kind(manifests, "Service").items():
        assert service["spec"]["selector"] == workloads[name]["spec"]["template"]["metadata"]["labels"]


def test_kubernetes_keeps_the_key_and_the_database_from_compute_nodes(manifests):
    for role in ("head", "worker"):
        pod = json.dumps(of_kind(manifests, "Deployment")[role]["spec"]["template"])
        assert [name.split("-")[0] for name in of_kind(manifests, "Secret") if name in pod] == ["cluster"]


def test_the_ingress_serves_the_allowed_host_over_tls(manifests):
    (settings,), (ingress,) = (of_kind(manifests, kind).values() for kind in ("ConfigMap", "Ingress"))
    host = settings["data"]["OUTLIVE_ALLOWED_HOSTS"]
    assert ingress["spec"]["tls"][0]["hosts"] == [ingress["spec"]["rules"][0]["host"]] == [host]
