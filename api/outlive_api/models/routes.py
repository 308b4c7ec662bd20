import io
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from outlive_api.accounts.callers import AuthenticatedFirst
from outlive_api.audit.log import record_download
from outlive_api.database.tables import Item
from outlive_api.projects import items
from outlive_api.projects.access import Access, EditedProject, Opened, ViewedProject, item_needing
from outlive_api.projects.decoded import decoded
from outlive_api.web.downloads import BINARY, BYTES_BODY, attachment
from outlive_api.web.schemas import Name, Naming, Page, Paging
from outlive_workers.learners.saved import ModelCard, SavedModel, read_model
from outlive_workers.validation.published import PublishedSignature, published_model
from outlive_workers.validation.scoring import ScoreRequest, ScoreResponse, score_samples

router = APIRouter(tags=["models"], route_class=AuthenticatedFirst)

ViewedModel = Annotated[Opened[Item], item_needing("model", "viewer")]
EditedModel = Annotated[Opened[Item], item_needing("model", "editor")]

MOST_FILE_BYTES = 200 << 20
# Enough for fifty patients with 20,000 genes each; a cohort goes through `predict`.
MOST_SCORING_BYTES = 32 << 20


class ModelInfo(items.ItemInfo):
    card: ModelCard


def _show(access: Access, item: Item) -> ModelInfo:
    return ModelInfo(**dict(items.show_item(access, item)), card=access.key.open(item, "card"))


def _load(model: Opened[Item]) -> SavedModel:
    items.require_made(model)
    return decoded(model, read_model)


def _add(access: Access, saved: SavedModel, name: str | None = None) -> ModelInfo:
    saved.write(stream := io.BytesIO())
    with items.new_writer(access) as content:
        content.write(stream.getvalue())
        return _show(access, items.add_item(access, "model", name or saved.name, saved.card(), content))


@router.post(
    "/projects/{id}/models", status_code=201, openapi_extra=BYTES_BODY, max_body_size=MOST_FILE_BYTES
)
async def upload_model(
    access: EditedProject, request: Request, name: Annotated[Name | None, Query()] = None
) -> ModelInfo:
    """The body is a model file, as it was downloaded."""
    saved = await run_in_threadpool(read_model, await request.body())
    return await run_in_threadpool(_add, access, saved, name)


@router.post("/projects/{id}/published-models", status_code=201)
def enter_published_signature(body: PublishedSignature, access: EditedProject) -> ModelInfo:
    """A model from genes and their weights."""
    return _add(access, published_model(body))


@router.get("/projects/{id}/models")
def list_models(access: ViewedProject, paging: Paging) -> Page[ModelInfo]:
    query = items.items_in(access, "model").where(Item.card.is_not(None))
    with access.database.read() as session:
        return paging.page(session, query, lambda item: _show(access, item))


@router.get("/models/{id}")
def get_model(model: ViewedModel) -> ModelInfo:
    items.require_made(model)
    return _show(model.access, model.row)


@router.get("/models/{id}/content", **BINARY)
def download_model(model: ViewedModel) -> StreamingResponse:
    """Versioned JSON without patient ids. Its `holds_patient_values` says whether it has their values."""
    name = model.field("name")
    content = _load(model).model_copy(update={"name": name}).export()
    record_download(model.access, model.row.id, f"model {name}")
    return attachment(f"{name}.json", len(content), [content])


@router.post("/models/{id}/scores", max_body_size=MOST_SCORING_BYTES)
def score_patients(body: ScoreRequest, model: ViewedModel) -> ScoreResponse:
    """Nothing of the request is stored."""
    return score_samples(_load(model), body)


@router.patch("/models/{id}")
def rename_model(body: Naming, model: EditedModel) -> ModelInfo:
    items.rename(model, body.name)
    return get_model(model)


@router.delete("/models/{id}", status_code=204)
def delete_model(model: EditedModel) -> None:
    with model.access.database.write() as session:
        items.remove(session, model)
