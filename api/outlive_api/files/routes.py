from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from outlive_api.database.tables import Item
from outlive_api.library.parsed import remove_parsed
from outlive_api.projects import items
from outlive_api.projects.access import EditedProject, Opened, ViewedProject, item_needing
from outlive_api.projects.items import ItemInfo
from outlive_api.vault.blobs import CHUNK
from outlive_api.web.downloads import BINARY, BYTES_BODY
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Name, Naming, Page, Paging
from outlive_workers.readers.library import HEADER_BYTES, glance

router = APIRouter(tags=["files"])

ViewedFile = Annotated[Opened[Item], item_needing("file", "viewer")]
EditedFile = Annotated[Opened[Item], item_needing("file", "editor")]

# The route checks the size itself, against a setting.
_UNLIMITED = 1 << 62


@router.post("/projects/{id}/files", status_code=201, openapi_extra=BYTES_BODY, max_body_size=_UNLIMITED)
async def upload_file(name: Annotated[Name, Query()], access: EditedProject, request: Request) -> ItemInfo:
    """The body is the file's bytes as they are. They are encrypted as they arrive."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Problem(415, "Send the file's bytes as the body (curl --data-binary @file), not as a form.")
    most = access.service.settings.max_upload
    too_large = Problem(413, f"A file may have at most {most.human_readable(separator=' ')}.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    writer, pending, start = items.new_writer(access), bytearray(), bytearray()
    try:
        async for piece in request.stream():
            pending += piece
            start += piece[: HEADER_BYTES - len(start)]
            if writer.size + len(pending) > most:
                raise too_large
            if len(pending) >= CHUNK or not piece:  # an empty piece ends the stream
                await run_in_threadpool(writer.write, pending)
                pending.clear()
        card = {"library": await run_in_threadpool(glance, name, bytes(start))}
        item = await run_in_threadpool(items.add_item, access, "file", name, card, writer)
    except Exception:
        await run_in_threadpool(writer.discard)
        raise
    return items.show_item(access, item)


@router.get("/projects/{id}/files")
def list_files(access: ViewedProject, paging: Paging) -> Page[ItemInfo]:
    with access.database.read() as session:
        return paging.page(
            session, items.items_in(access, "file"), lambda item: items.show_item(access, item)
        )


@router.get("/files/{id}")
def get_file(file: ViewedFile) -> ItemInfo:
    return items.show_item(file.access, file.row)


@router.get("/files/{id}/content", **BINARY)
def download_file(file: ViewedFile) -> StreamingResponse:
    return items.download(file, file.field("name"))


@router.patch("/files/{id}")
def rename_file(body: Naming, file: EditedFile) -> ItemInfo:
    items.rename(file, body.name)
    return get_file(file)


@router.delete("/files/{id}", status_code=204)
def delete_file(file: EditedFile) -> None:
    """Cohorts that were imported from it stay."""
    with file.access.database.write() as session:
        items.remove(session, file)
        remove_parsed(session, file.row.id)
