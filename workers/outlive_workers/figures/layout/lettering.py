"""Measures and wraps text by the widths of Helvetica, which Arial and Liberation Sans share."""

import unicodedata
from functools import lru_cache

from outlive_workers.wording import printable

LINE_HEIGHT = 1.3
TITLE_SIZE = 1.2  # relative to the font
_BOLD = 1.09
_WIDTHS = {
    character: width
    for width, characters in {
        0.23: "'ijl",
        0.28: " !,./:;I[\\]ft|\u00a0",
        0.34: '"()-r{}`',
        0.5: "*^Jcksvxyz",
        0.56: "#$0123456789?L_abdeghnopqu–",
        0.62: "+<=>~FTZ−×≤≥",
        0.67: "&ABEKPSVXY",
        0.73: "CDHNRUw",
        0.78: "GOQ",
        0.84: "Mm",
        1.0: "%W@…—",
    }.items()
    for character in characters
}


@lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _WIDTHS.get(unicodedata.normalize("NFD", character)[0], 0.72)


def width(text: str, size: float, bold: bool = False) -> float:
    widest = max(sum(map(_character_width, line)) for line in text.split("\n"))
    return widest * size * (_BOLD if bold else 1)


def height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LINE_HEIGHT if text else 0.0


def wrap(text: str, size: float, room: float, most_lines: int = 4, bold: bool = False) -> str:
    """Break at spaces, or inside a word that is too long. Keeps the indent; the excess becomes "…"."""
    text = printable(text[:2000])
    if width(text, size, bold) <= room and text.count("\n") < most_lines:
        return text
    room = max(room / size / (_BOLD if bold else 1), 3)
    lines = [line for paragraph in text.split("\n") for line in _break(paragraph, room)]
    if len(lines) > most_lines:
        lines = [*lines[: most_lines - 1], lines[most_lines - 1][:-2] + "…"]
    return "\n".join(lines)


def _break(paragraph: str, room: float) -> list[str]:
    rest = paragraph.lstrip()
    indent = paragraph[: len(paragraph) - len(rest)]
    lines = []
    while rest:
        used, end = width(indent, 1), 0
        while end < len(rest) and (used := used + _character_width(rest[end])) <= room:
            end += 1
        if end < len(rest):
            space = rest.rfind(" ", 0, end + 1)
            joint = max(rest.rfind(mark, 0, end) for mark in "_-/:,") + 1
            end = space if space > 0 else joint or max(end, 1)
        lines.append(indent + rest[:end])
        rest = rest[end:].lstrip()
    return lines or [""]
