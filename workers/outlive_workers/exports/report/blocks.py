"""The parts of a document, in plain text."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from PIL import Image


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[0, 1, 2, 3]  # 0 is the title


@dataclass(frozen=True)
class Paragraph:
    text: str
    # In bold, before the text.
    lead: str = ""
    tone: Literal["plain", "warning", "small"] = "plain"


@dataclass(frozen=True)
class Items:
    texts: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Grid:
    lead: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    footnote: str = ""
    # The rows that the reader must act on.
    marked: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Picture:
    lead: str
    caption: str
    png: bytes

    @property
    def inches(self) -> tuple[float, float]:
        image = Image.open(io.BytesIO(self.png))
        return image.width / image.info["dpi"][0], image.height / image.info["dpi"][1]


Block = Heading | Paragraph | Items | Grid | Picture
