"""A figure as neutral marks, apart from its style. All text is plain text, never markup."""

from typing import Annotated, Literal

from pydantic import Field

from outlive_workers.arrays import FloatsField, Plain

# A position in the style's palette (and, in black and white, its line styles), or a neutral tone.
Colour = int | Literal["ink", "muted"]
Dash = Literal["solid", "dashed", "dotted"]


class Series(Plain):
    # Shown in the legend, once for all the marks that share it.
    name: str = ""
    colour: Colour = 0


class Line(Series):
    """NaN breaks it, so one line can draw a dendrogram or a set of intervals. Steps are right-continuous."""

    mark: Literal["line"] = "line"
    x: FloatsField
    y: FloatsField
    steps: bool = False
    dash: Dash | None = None
    width: float = 1.0  # relative to the usual


class Band(Series):
    """An interval around a line. It never widens an axis that has a stated range."""

    mark: Literal["band"] = "band"
    x: FloatsField
    lower: FloatsField
    upper: FloatsField
    steps: bool = False


class Points(Series):
    mark: Literal["points"] = "points"
    x: FloatsField
    y: FloatsField
    symbol: Literal["circle", "square", "diamond", "censor"] = "circle"
    size: float = 1.0  # relative to the usual
    labels: list[str] | None = None  # shown on hovering
    # Intervals, drawn as whiskers. One that leaves the axis ends in an arrow.
    x_lower: FloatsField | None = None
    x_upper: FloatsField | None = None
    y_lower: FloatsField | None = None
    y_upper: FloatsField | None = None


class Bars(Series):
    mark: Literal["bars"] = "bars"
    centres: FloatsField
    heights: FloatsField
    width: float = 0.8
    horizontal: bool = False


class HeatMap(Plain):
    """Cell [i, j] is centred on x = j, y = i. Name the rows and columns through the axes' `categories`."""

    mark: Literal["heat_map"] = "heat_map"
    values: FloatsField
    scale: Literal["sequential", "diverging", "green_red", "categories"] = "sequential"
    limits: tuple[float, float] | None = None
    label: str = ""  # of the colour bar; without one there is no bar
    print_values: bool = False


class Text(Plain):
    mark: Literal["text"] = "text"
    x: FloatsField
    y: FloatsField
    texts: list[str]
    align: Literal["left", "centre", "right"] = "centre"
    colour: Colour = "ink"


class Rule(Plain):
    """A reference line across the panel, at a value of one axis."""

    mark: Literal["rule"] = "rule"
    axis: Literal["x", "y"]
    value: float
    dash: Dash = "dashed"
    colour: Colour = "muted"


class TextColumn(Plain):
    """A headed column of text beside the panel, one entry per y = 0, 1, ..., as in a forest plot."""

    mark: Literal["text_column"] = "text_column"
    side: Literal["left", "right"]
    heading: str
    texts: list[str]
    bold: list[int] = []  # positions in `texts`


class AtRisk(Series):
    """A row of counts under the x axis, exact at whichever ticks the style asks for.

    `counts[k]` are at risk on (times[k - 1], times[k]], and nobody after the last time.
    """

    mark: Literal["at_risk"] = "at_risk"
    times: FloatsField
    counts: FloatsField


Mark = Annotated[
    Line | Band | Points | Bars | HeatMap | Text | Rule | TextColumn | AtRisk, Field(discriminator="mark")
]


class Axis(Plain):
    label: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    reverse: bool = False
    # Names for the positions 0, 1, ...; left out of the drawing where they are too many to read.
    categories: list[str] | None = None
    # Where a click on a name leads; "{}" stands for the name.
    link: str | None = None
    hidden: bool = False


class Panel(Plain):
    marks: list[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    row: int = 0
    col: int = 0


class Remark(Plain):
    """Text that the user can print on the first panel and move, such as the medians or the p-value."""

    key: str
    label: str  # names it in the figure's options
    text: str  # may hold line breaks
    shown: bool = False
    # Of its top left corner, as shares of the panel from the bottom left.
    position: tuple[float, float] = (0.03, 0.15)


class Figure(Plain):
    title: str
    panels: list[Panel]
    caption: str = ""
    # The tab that shows it. The first page, "", holds only the answer.
    section: str = ""
    remarks: list[Remark] = []
    # Relative sizes of the grid's rows and columns; equal if left out.
    row_heights: list[float] | None = None
    col_widths: list[float] | None = None
    # Whether the panels of one column share x, and those of one row y.
    share_x: bool = False
    share_y: bool = False
    # In inches, before the user's style; the default suits a single curve plot.
    size: tuple[float, float] = (7.0, 4.8)
