"""What the renderers draw. Lengths are in points, from the bottom left; colours are "#rrggbb"."""

from dataclasses import dataclass, field
from typing import Literal

from outlive_workers.arrays import Floats
from outlive_workers.figures.layout.scales import Scale
from outlive_workers.figures.layout.ticks import Ticks

Align = Literal["left", "centre", "right"]
Symbol = Literal["circle", "square", "diamond", "censor", "left", "right", "up", "down"]
# Lengths of dashes and gaps; empty for a solid line.
Pattern = tuple[float, ...]

AXIS_WIDTH = 0.75
BAND_OPACITY = 0.16
COLOUR_BAR_WIDTH = 9.0


@dataclass(kw_only=True)
class Stroke:
    colour: str
    name: str = ""
    in_legend: bool = False


@dataclass(kw_only=True)
class Curve(Stroke):
    x: Floats
    y: Floats
    width: float
    pattern: Pattern = ()
    steps: bool = False
    hover: bool = True


@dataclass(kw_only=True)
class Area(Stroke):
    """Closed outlines, parted by NaN."""

    x: Floats
    y: Floats


@dataclass(kw_only=True)
class Markers(Stroke):
    x: Floats
    y: Floats
    symbol: Symbol
    size: float
    opacity: float = 1.0
    labels: list[str] | None = None
    hover: bool = True


@dataclass(kw_only=True)
class Columns(Stroke):
    centres: Floats
    heights: Floats
    width: float
    horizontal: bool
    opacity: float


@dataclass(kw_only=True)
class Cells:
    x: Floats  # evenly spaced centres
    y: Floats
    values: Floats
    stops: list[tuple[float, str]]
    limits: tuple[float, float]


Element = Curve | Area | Markers | Columns | Cells


@dataclass(frozen=True)
class Spot:
    """A coordinate: a value of the axis, or a share of the panel and a shift from there."""

    at: float
    shift: float = 0.0
    on_axis: bool = False


@dataclass(frozen=True)
class Label:
    """Text that is centred on its y."""

    text: str
    x: Spot
    y: Spot
    size: float
    colour: str
    align: Align = "centre"
    bold: bool = False

    @property
    def among_data(self) -> bool:
        return self.x.on_axis and self.y.on_axis


@dataclass(frozen=True)
class ColourBar:
    cells: Cells
    label: str
    ticks: Ticks
    shift: float  # from the panel's right edge
    length: float


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    width: float
    height: float


@dataclass(frozen=True)
class DrawnAxis:
    scale: Scale
    ticks: Ticks
    label: str


@dataclass
class DrawnPanel:
    box: Box
    x: DrawnAxis
    y: DrawnAxis
    elements: list[Element]
    labels: list[Label]
    colour_bar: ColourBar | None


@dataclass(frozen=True)
class Legend:
    entries: list[tuple[str, Stroke]]
    columns: int
    width: float
    height: float
    side: Literal["inside", "above", "below", "right"]
    # The top left corner, on the page.
    left: float = 0.0
    top: float = 0.0


@dataclass(frozen=True)
class DrawnRemark:
    key: str
    text: str
    # The top left corner, as shares of the first panel.
    x: float
    y: float
    size: float


@dataclass
class Drawing:
    width: float
    height: float
    font: float
    title: str
    # The rectangle that holds all panels, without their ticks and labels.
    inner: Box
    panels: list[DrawnPanel]
    legend: Legend | None = None
    remarks: list[DrawnRemark] = field(default_factory=list)
