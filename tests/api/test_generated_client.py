"""A lab service, through the client that openapi-python-client generates with its default settings."""

import importlib
import inspect
import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from pydantic import TypeAdapter

from outlive_api.tasks.schemas import SUBMITTABLE, AnyTaskRequest
from outlive_api.web.examples import EXAMPLES
from outlive_workers.figures.style import FigureStyle
from outlive_workers.readers.proposal import ProposalRequest
from outlive_workers.readers.request import CohortRequest
from outlive_workers.validation.published import PublishedSignature
from outlive_workers.validation.scoring import ScoreRequest
from tests.support.client import PASSWORD
from tests.support.studies import simulated_files

PACKAGE = "outlive_client"


@pytest.fixture(scope="module")
def document(server):
    return httpx.get(f"{server.url}/openapi.json", trust_env=False).json()


@pytest.fixture(scope="module")
def generated(server, document, tmp_path_factory):
    """The package, with `api` holding every operation by its id. Fails if one is missing."""
    folder = tmp_path_factory.mktemp("generated")
    (folder / "config.yaml").write_text("post_hooks: []")  # they only format the code
    command = [Path(sys.executable).with_name("openapi-python-client"), "generate", "--fail-on-warning"]
    command += ["--url", f"{server.url}/openapi.json", "--config", "config.yaml"]
    command += ["--meta", "none", "--output-path", PACKAGE]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        package = importlib.import_module(PACKAGE)
        operations = {
            o["operationId"]: importlib.import_module(f"{PACKAGE}.api.{o['tags'][0]}.{o['operationId']}")
            for methods in document["paths"].values()
            for o in methods.values()
        }
        yield SimpleNamespace(
            package=package, api=SimpleNamespace(**operations), models=package.models, File=package.types.File
        )


@pytest.fixture
def lab(generated, server):
    anonymous = generated.package.Client(server.url)
    body = generated.models.BodySignInForToken(username=server.member.email, password=PASSWORD)
    token = generated.api.sign_in_for_token.sync(client=anonymous, body=body).access_token
    with generated.package.AuthenticatedClient(server.url, token, raise_on_unexpected_status=True) as client:
        yield client


def test_two_files_become_a_validated_signature_that_scores_new_patients(generated, lab):
    api, models = generated.api, generated.models
    project = api.create_project.sync(client=lab, body=models.Naming(name="Lab")).id
    files = [
        api.upload_file.sync(project, client=lab, name=name, body=generated.File(io.BytesIO(content))).id
        for name, content in zip(("clinical.csv", "matrix.tsv"), simulated_files(genes=30), strict=True)
    ]
    request = api.propose_cohort.sync(project, client=lab, body=models.ProposalRequest(file_ids=files)).cohort
    request.endpoints[0].unit = models.EndpointRequestUnit.DAYS
    cohort = api.create_cohort.sync(project, client=lab, body=request)
    cohort = api.get_cohort.sync(cohort.id, client=lab, wait=300)
    assert (cohort.status, cohort.n_samples, cohort.n_genes) == ("succeeded", 120, 30)

    params = models.SignatureParams(
        cohort=cohort.id,
        learners=[models.Ridge(), models.Boosting(steps=50)],
        validation=models.Validation(folds=3),
    )
    study = {"client": lab, "body": models.SignatureTask(params=params), "idempotency_key": "study 1"}
    task = api.submit_task.sync(project, **study)
    assert api.submit_task.sync(project, **study).id == task.id
    task = api.get_task.sync(task.id, client=lab, wait=300)
    assert task.status == "succeeded", task.error

    result = api.get_result.sync(task.id, client=lab)
    performance = {row["learner"]: row["c_index"] for row in result.tables["performance"].rows}
    assert performance.keys() == {"ridge", "boosting"}
    assert min(performance.values()) > 0.6
    figure = next(iter(result.figures.additional_keys))
    pdf = api.download_figure.sync(task.id, figure, client=lab, format_=models.DownloadFigureFormat.PDF)
    assert pdf.payload.read().startswith(b"%PDF")
    assert "README.txt" in zipfile.ZipFile(api.download_archive.sync(task.id, client=lab).payload).namelist()

    model = api.get_model.sync(task.models[0].id, client=lab)
    usual = {predictor.name: predictor.mean for predictor in model.card.predictors}
    samples = [
        models.Sample(
            id=name, values=models.SampleValues.from_dict(usual | {f"PGENE{j}": x for j in range(5)})
        )
        for name, x in (("low", 7), ("high", 9))
    ]
    body = models.ScoreRequest(samples=samples, times=[1], time_unit=models.ScoreRequestTimeUnit.YEARS)
    low, high = api.score_patients.sync(model.id, client=lab, body=body).samples
    assert low.score < high.score
    assert 1 > low.survival[0] > high.survival[0] > 0
    assert [task.id for task in api.list_tasks.sync(project, client=lab).items] == [task.id]


def test_a_refusal_is_a_typed_problem_that_names_the_field(generated, lab):
    api, models = generated.api, generated.models
    missing = api.get_task.sync("none", client=lab)
    assert (type(missing), missing.status) == (models.ProblemDocument, 404)

    project = api.create_project.sync(client=lab, body=models.Naming(name="Lab")).id
    params = models.SignatureParams(cohort="none", validation=models.Validation(folds=1))
    problem = api.submit_task.sync(project, client=lab, body=models.SignatureTask(params=params))
    assert problem.status == 422
    assert [error.path for error in problem.errors] == [["params", "validation", "folds"]]


def test_every_analysis_has_its_two_classes_with_the_servers_defaults(generated):
    """The client sends each default that it knows, so one that differed would change results silently."""
    for name, analysis in SUBMITTABLE.items():
        stem = name.title().replace("_", "")
        assert getattr(generated.models, f"{stem}Task")(params=None).analysis == name
        arguments = inspect.signature(getattr(generated.models, f"{stem}Params")).parameters
        assert len(arguments) == len(analysis.params.model_fields)
        for argument in arguments.values():
            field = analysis.params.model_fields[argument.name.removesuffix("_")]
            if field.is_required():
                assert argument.default is argument.empty
            elif argument.default is not generated.package.types.UNSET:
                assert argument.default == field.default, (name, argument.name)


def test_no_class_is_named_after_a_module_or_a_position(generated):
    """Two models of one name are told apart by their modules' paths: rename one of them."""
    assert [
        name for name in generated.models.__all__ if re.search(r"Outlive|Type\d|(In|Out)put$", name)
    ] == []


def test_the_examples_are_valid_requests(document):
    bodies = {
        "propose_cohort": ProposalRequest,
        "create_cohort": CohortRequest,
        "submit_task": AnyTaskRequest,
        "submit_view": AnyTaskRequest,
        "style_figure": FigureStyle,
        "enter_published_signature": PublishedSignature,
        "score_patients": ScoreRequest,
    }
    published = {
        operation["operationId"]: content["examples"]
        for methods in document["paths"].values()
        for operation in methods.values()
        for content in operation.get("requestBody", {}).get("content", {}).values()
        if "examples" in content
    }
    assert published.keys() == EXAMPLES.keys()
    for operation, examples in published.items():
        adapter = TypeAdapter(bodies[operation])
        for example in examples.values():
            adapter.validate_python(example["value"])
