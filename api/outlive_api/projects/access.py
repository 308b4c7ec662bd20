"""The one way to a project and its contents. Membership is in the query, so a stranger finds nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast, get_args

from fastapi import Security
from fastapi.security import SecurityScopes
from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from outlive_api.accounts.callers import Anyone, Caller
from outlive_api.database.connection import Database
from outlive_api.database.tables import Item, Member, Project, Task
from outlive_api.service import Service
from outlive_api.vault.keys import ProjectKey
from outlive_api.web.problems import Problem

# Each may do all that those before it may.
Role = Literal["viewer", "editor", "owner"]


@dataclass(frozen=True)
class Access:
    """Proof that the caller has a role in a project, with the project's key."""

    caller: Caller
    project: Project
    role: Role
    key: ProjectKey

    @property
    def id(self) -> str:
        return self.project.id

    @property
    def service(self) -> Service:
        return self.caller.service

    @property
    def database(self) -> Database:
        return self.caller.service.database


@dataclass(frozen=True)
class Opened[Row: (Item, Task)]:
    access: Access
    row: Row

    def field(self, name: str) -> Any:
        return self.access.key.open(self.row, name)


def projects_of(caller: Caller) -> Select[Project, str]:
    query = select(Project, Member.role).join(Member).where(Member.user_id == caller.user.id)
    return query.where(Project.id == caller.token.project_id) if caller.token.project_id else query


def grant(caller: Caller, project: Project, role: str, least: str = "viewer") -> Access:
    if get_args(Role).index(role) < get_args(Role).index(least):
        raise Problem(403, f"This needs the role of {least}, and in this project you are {role}.")
    return Access(caller, project, cast(Role, role), caller.service.vault.key_of(project))


def open_project(session: Session, caller: Caller, project_id: str, least: str) -> Access:
    found = session.execute(projects_of(caller).where(Project.id == project_id)).first()
    if not found:
        raise Problem(404, "There is no such project.")
    return grant(caller, found[0], found[1], least)


def _project(id: str, caller: Anyone, needs: SecurityScopes) -> Access:
    with caller.service.database.read() as session:
        return open_project(session, caller, id, needs.scopes[0])


def _part[Row: (Item, Task)](
    table: type[Row], noun: str, *conditions: ColumnElement[bool]
) -> Callable[..., Opened[Row]]:
    def open_part(id: str, caller: Anyone, needs: SecurityScopes) -> Opened[Row]:
        query = projects_of(caller).add_columns(table).join(table, table.project_id == Project.id)
        with caller.service.database.read() as session:
            found = session.execute(query.where(table.id == id, *conditions)).first()
        if not found:
            raise Problem(404, f"There is no such {noun}.")
        project, role, row = found
        return Opened(grant(caller, project, role, needs.scopes[0]), row)

    return open_part


def item_needing(kind: str, least: Role) -> Any:
    """The dependency that opens the item of this kind whose id is in the path."""
    return Security(_part(Item, kind, Item.kind == kind), scopes=[least])


ViewedProject = Annotated[Access, Security(_project, scopes=["viewer"])]
EditedProject = Annotated[Access, Security(_project, scopes=["editor"])]
OwnedProject = Annotated[Access, Security(_project, scopes=["owner"])]
ViewedTask = Annotated[Opened[Task], Security(_part(Task, "task"), scopes=["viewer"])]
EditedTask = Annotated[Opened[Task], Security(_part(Task, "task"), scopes=["editor"])]
