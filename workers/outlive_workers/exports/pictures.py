"""Figures as files, in the style that was saved with them."""

from typing import Any

from outlive_workers.figures.marks import Figure
from outlive_workers.figures.style import FigureStyle, FileFormat

Picture = tuple[Figure, FigureStyle, FileFormat]


def draw(_: Any, picture: Picture) -> bytes:
    """A unit of `Context.map`."""
    from outlive_workers.figures import to_matplotlib  # slow to import, and most workers never draw

    return to_matplotlib.render(*picture)
