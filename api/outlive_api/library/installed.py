"""Files for everyone are the items of a reserved project, which has a key and no members."""

from pathlib import Path

from sqlalchemy import delete, select

from outlive_api.database.tables import Item, Project, new_id
from outlive_api.service import Service
from outlive_api.settings import SetupError
from outlive_api.vault.blobs import BlobWriter
from outlive_workers.errors import InputError
from outlive_workers.ontology.library import Edition
from outlive_workers.readers.library import read_library_file, stored_form
from outlive_workers.storage import Source

# No id that is handed out has this form.
LIBRARY = "library"
IS_INSTALLED = Item.project_id == LIBRARY


def installed(service: Service) -> list[tuple[Item, Edition]]:
    """The newest first."""
    with service.database.read() as session:
        items = session.scalars(select(Item).where(IS_INSTALLED).order_by(Item.created_at.desc())).all()
        if not items:
            return []
        key = service.vault.key_of(session.get_one(Project, LIBRARY))
    return [(item, Edition.model_validate(key.open(item, "card"))) for item in items]


def install(service: Service, path: Path) -> tuple[str, Edition, bool]:
    """Its id and edition, and whether it is new."""
    try:
        file = read_library_file(Source(path.name, path.stat().st_size, lambda: path.open("rb")))
    except InputError as error:
        raise SetupError(str(error)) from None
    for item, edition in installed(service):
        if edition.sha256 == file.edition.sha256:
            return item.id, edition, False
    with service.database.write() as session:
        service.vault.hold(session)
        project = session.get(Project, LIBRARY) or service.vault.new_project(session, LIBRARY, "Library")
        key = service.vault.key_of(project)
    item_id = new_id()
    with BlobWriter(service.database, key, item_id) as content:
        content.write(stored_form(file))
        name, card = key.seal(item_id, "name", path.name), key.seal(item_id, "card", file.edition)
        with service.database.write() as session:
            session.add(
                Item(id=item_id, project_id=LIBRARY, kind="library", name=name, card=card, size=content.size)
            )
            session.flush()
            content.attach(session)
    return item_id, file.edition, True


def uninstall(service: Service, wanted: str) -> Edition:
    """By id, or by a name that only one file has."""
    found = [(item, edition) for item, edition in installed(service) if wanted in (item.id, edition.name)]
    if len(found) != 1:
        fault = (
            f'{len(found)} installed files are named "{wanted}"' if found else f'"{wanted}" is not installed'
        )
        raise SetupError(f"{fault}. `outlive library list` shows the id of each.")
    with service.database.write() as session:
        session.execute(delete(Item).where(Item.id == found[0][0].id))
    return found[0][1]
