"""What a user may change about a figure without computing anything again."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from outlive_workers.options import ADVANCED, Options

FileFormat = Literal["png", "pdf", "svg", "eps"]
LegendPosition = Literal[
    "auto", "top_right", "top_left", "bottom_right", "bottom_left", "above", "below", "right", "none"
]
MOST_TICKS = 50

_Words = Annotated[str, Field(max_length=300)]
_Value = Annotated[float, Field(ge=-1e100, le=1e100)]
_Step = Annotated[float, Field(ge=1e-100, le=1e100)]
_HexColour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$", json_schema_extra={"format": "color"})]
_LEGEND_LABELS: dict[str, Any] = {
    "auto": "Where there is room",
    "top_right": "Top right",
    "top_left": "Top left",
    "bottom_right": "Bottom right",
    "bottom_left": "Bottom left",
    "above": "Above the plot",
    "below": "Below the plot",
    "right": "Beside the plot",
    "none": "No legend",
}


class RemarkStyle(Options):
    """The position is that of the top left corner, as shares of the first panel from its bottom left."""

    shown: bool | None = Field(None, title="Print on the plot")
    x: float | None = Field(None, ge=-10, le=10, title="From the left")
    y: float | None = Field(None, ge=-10, le=10, title="From the bottom")


class FigureStyle(Options):
    title: _Words = Field("", title="Title", description="Printed above the plot. Most journals want none.")
    x_label: _Words | None = Field(None, title="X axis label")
    y_label: _Words | None = Field(None, title="Y axis label")
    x_min: _Value | None = Field(None, title="X axis from")
    x_max: _Value | None = Field(None, title="X axis to")
    x_step: _Step | None = Field(None, title="X ticks every")
    y_min: _Value | None = Field(None, title="Y axis from", json_schema_extra=ADVANCED)
    y_max: _Value | None = Field(None, title="Y axis to", json_schema_extra=ADVANCED)
    y_step: _Step | None = Field(None, title="Y ticks every", json_schema_extra=ADVANCED)
    x_ticks: list[_Value] = Field([], max_length=MOST_TICKS, title="X ticks at", json_schema_extra=ADVANCED)
    y_ticks: list[_Value] = Field([], max_length=MOST_TICKS, title="Y ticks at", json_schema_extra=ADVANCED)
    legend: LegendPosition = Field("auto", title="Legend", json_schema_extra={"x-labels": _LEGEND_LABELS})
    black_and_white: bool = Field(
        False, title="Black and white", description="Groups differ by line style and symbol."
    )
    colours: list[_HexColour] = Field(
        [],
        max_length=50,
        title="Colours",
        description="One per group, in order, such as #0072b2. The default suits colour-blind readers.",
        json_schema_extra=ADVANCED,
    )
    bands: bool = Field(True, title="Confidence bands")
    censor_marks: bool = Field(True, title="Censor marks")
    at_risk: bool = Field(True, title="Numbers at risk")
    width: float | None = Field(None, ge=2, le=20, title="Width (inches)", json_schema_extra=ADVANCED)
    height: float | None = Field(None, ge=1.5, le=40, title="Height (inches)", json_schema_extra=ADVANCED)
    dpi: int = Field(300, ge=50, le=1200, title="Resolution of PNG (dpi)", json_schema_extra=ADVANCED)
    font_size: float = Field(10, ge=5, le=24, title="Font size (points)", json_schema_extra=ADVANCED)
    remarks: dict[_Words, RemarkStyle] = Field({}, max_length=100, title="Text on the plot")

    @model_validator(mode="after")
    def _ranges_ascend(self) -> Self:
        for axis, low, high in (("x", self.x_min, self.x_max), ("y", self.y_min, self.y_max)):
            if low is not None and high is not None and low >= high:
                raise ValueError(f"The {axis} axis must end above where it starts.")
        return self
