from fastapi import APIRouter
from pydantic import Field

from outlive_api.library.installed import installed
from outlive_api.projects.access import Access, ViewedProject
from outlive_api.projects.items import items_in
from outlive_api.web.schemas import Answer
from outlive_workers.ontology.library import Kind

router = APIRouter(tags=["library"])


class LibraryEntry(Answer):
    id: str
    name: str
    kind: Kind
    release: str | None = Field(description="As the file's header states it.")
    installed: bool = Field(description="For everyone, rather than uploaded to this project.")


def _uploaded(access: Access) -> list[LibraryEntry]:
    """Each file was recognised as it was uploaded."""
    with access.database.read() as session:
        files = session.scalars(items_in(access, "file")).all()
    entries = []
    for file in files:
        if found := (access.key.open(file, "card") or {}).get("library"):
            name, (kind, release) = access.key.open(file, "name"), found
            entries.append(LibraryEntry(id=file.id, name=name, kind=kind, release=release, installed=False))
    return entries


@router.get("/projects/{id}/library")
def list_library(access: ViewedProject) -> list[LibraryEntry]:
    """The project's OBO, GAF and GMT files, then those installed for everyone; of each, the newest first."""
    for_everyone = [
        LibraryEntry(id=item.id, name=file.name, kind=file.kind, release=file.release, installed=True)
        for item, file in installed(access.service)
    ]
    return [*_uploaded(access), *for_everyone]
