"""A workflow as it is drawn. It may be unfinished: only checking it tells whether it can run."""

from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, model_validator
from pydantic_core import from_json, to_json

from outlive_api.web.schemas import Body, Name

MOST_BLOCKS = 100
MOST_LINKS = 500

Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,40}$")]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Block(Body):
    id: Word = Field(description="Any word that no other block of the workflow has.")
    kind: Word = Field(examples=["data_source"])
    name: Name
    x: Coordinate = 0
    y: Coordinate = 0
    settings: dict[str, Any] = {}


class Link(Body):
    """From an output port of one block to an input port of another."""

    source: Word
    output: Word
    target: Word
    input: Word


class Graph(Body):
    blocks: list[Block] = Field(max_length=MOST_BLOCKS)
    links: list[Link] = Field(max_length=MOST_LINKS)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        ids = {block.id for block in self.blocks}
        if len(ids) < len(self.blocks):
            raise ValueError("two blocks have the same id")
        if missing := {end for link in self.links for end in (link.source, link.target)} - ids:
            raise ValueError(f'a link names the block "{min(missing)}", which is not there')
        if len({tuple(link) for link in self.links}) < len(self.links):
            raise ValueError("the same link is there twice")
        try:
            # Settings may be unfinished, but must read back from where they are stored: one level down.
            from_json(to_json({"graph": self}))
        except ValueError:
            raise ValueError("a setting is nested too deeply, or is not valid text") from None
        return self
