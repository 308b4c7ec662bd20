"""Colours, line styles and symbols."""

from dataclasses import dataclass

from outlive_workers.figures.layout.drawing import Pattern, Symbol
from outlive_workers.figures.marks import Colour, Dash
from outlive_workers.figures.style import FigureStyle

INK = "#1a1a1a"
MUTED = "#8a8f98"
# Okabe and Ito's colours without their yellow, then four of Paul Tol's. Both sets suit colour-blind readers.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#882255", "#999933", "#332288", "#117733"),
)
_GREYS = ("#404040", "#b0b0b0", "#787878", "#d8d8d8")
# What a dark page shows instead.
ON_DARK = {
    INK: "#e4e6ea",
    "#0072b2": "#3d9be0",
    "#882255": "#c2558b",
    "#332288": "#8c7fe0",
    "#117733": "#3aa65e",
    "#404040": "#f0f0f0",
}

_DASHES: dict[Dash, Pattern] = {"solid": (), "dashed": (5, 3), "dotted": (1.3, 2)}
_PATTERNS = (*_DASHES.values(), (6, 2, 1.3, 2), (11, 3), (5, 2, 1.3, 2, 1.3, 2))
_SYMBOLS: tuple[Symbol, ...] = ("circle", "up", "square", "diamond", "down")
_SCALES = {
    "sequential": ("#f4f8fc", "#a9cbe6", "#4292c6", "#08306b"),
    "diverging": ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b"),
    "green_red": ("#00d000", "#000000", "#ff0000"),
}


@dataclass(frozen=True)
class Palette:
    style: FigureStyle

    @property
    def _colours(self) -> tuple[str, ...]:
        return (*self.style.colours, *_COLOURS[len(self.style.colours) :])

    def line(self, colour: Colour) -> str:
        if isinstance(colour, str):
            return INK if colour == "ink" else MUTED
        if self.style.black_and_white:
            return (INK, MUTED)[colour // len(_PATTERNS) % 2]
        return self._colours[colour % len(self._colours)]

    def fill(self, colour: Colour) -> str:
        if self.style.black_and_white and isinstance(colour, int):
            return _GREYS[colour % len(_GREYS)]
        return self.line(colour)

    def _variant(self, colour: Colour) -> int:
        """Where colour cannot tell groups apart, line styles and symbols do."""
        if isinstance(colour, str):
            return 0
        return colour if self.style.black_and_white else colour // len(self._colours)

    def pattern(self, colour: Colour, dash: Dash | None) -> Pattern:
        return _DASHES[dash] if dash else _PATTERNS[self._variant(colour) % len(_PATTERNS)]

    def symbol(self, colour: Colour, symbol: Symbol) -> Symbol:
        return _SYMBOLS[self._variant(colour) % len(_SYMBOLS)] if symbol == "circle" else symbol

    def gradient(self, scale: str) -> list[tuple[float, str]]:
        colours = ("#f7f7f7", "#101010") if self.style.black_and_white else _SCALES[scale]
        return [(k / (len(colours) - 1), colour) for k, colour in enumerate(colours)]

    def blocks(self, count: int) -> list[tuple[float, str]]:
        """A colour scale with one flat stretch per category."""
        return [((k + end) / count, self.fill(k)) for k in range(count) for end in (0, 1)]


def channels(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
