import re
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from fastapi import APIRouter
from pydantic import Field

from outlive_api.library.installed import installed
from outlive_api.projects.access import Access, ViewedProject
from outlive_api.projects.items import items_in
from outlive_api.vault.blobs import read_blob
from outlive_api.web.problems import Problem
from outlive_api.web.schemas import Answer
from outlive_workers.ontology.library import Kind
from outlive_workers.readers.library import glance

router = APIRouter(tags=["library"])

# Only uploads with such a name are looked into.
_LIKELY = re.compile(r"(?i)\.(obo|gaf|gmt)\b|^gene_association")
MOST_LOOKED_INTO = 100


class LibraryEntry(Answer):
    id: str
    name: str
    kind: Kind
    release: str | None = Field(description="As the file's header states it.")
    installed: bool = Field(description="For everyone, rather than uploaded to this project.")


def _uploaded(access: Access) -> list[LibraryEntry]:
    with access.database.read() as session:
        names = {item.id: access.key.open(item, "name") for item in session.scalars(items_in(access, "file"))}
    entries = []
    for file_id in [file_id for file_id, name in names.items() if _LIKELY.search(name)][:MOST_LOOKED_INTO]:
        # One that has just been deleted, or is damaged, is simply not offered.
        with suppress(Problem, InvalidTag):
            start = next(filter(None, read_blob(access.database, access.key, file_id)), b"")
            if found := glance(names[file_id], start):
                kind, release = found
                entries.append(
                    LibraryEntry(id=file_id, name=names[file_id], kind=kind, release=release, installed=False)
                )
    return entries


@router.get("/projects/{id}/library")
def list_library(access: ViewedProject) -> list[LibraryEntry]:
    """The project's OBO, GAF and GMT files, then those installed for everyone; of each, the newest first."""
    for_everyone = [
        LibraryEntry(id=item.id, name=file.name, kind=file.kind, release=file.release, installed=True)
        for item, file in installed(access.service)
    ]
    return [*_uploaded(access), *for_everyone]
