import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlive_workers.figures import to_plotly
from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.drawing import Area, Curve, Markers
from outlive_workers.figures.layout.page import lay_out
from outlive_workers.figures.layout.thinning import MOST_POINTS
from outlive_workers.figures.marks import AtRisk, Axis, Band, Figure, Line, Panel, Points
from outlive_workers.figures.style import FigureStyle
from tests.support.figures import forest, survival


def drawn(*marks, x=None, y=None, **style):
    figure = Figure(title="", panels=[Panel(marks=list(marks), x=x or Axis(), y=y or Axis())])
    return lay_out(figure, FigureStyle(**style)).panels[0]


def of_kind(panel, kind):
    return [element for element in panel.elements if isinstance(element, kind)]


def test_numbers_at_risk_are_counted_at_the_chosen_ticks():
    # Four patients leave at 0.1, 0.3, 0.3 and 0.45. In floats, 3 * 0.1 lies after 0.3.
    row = AtRisk(times=[0.1, 0.3, 0.45], counts=[4, 3, 1], name="All")
    panel = drawn(row, x_min=0, x_max=0.5, x_step=0.1)
    counts = {label.x.at: label.text for label in panel.labels if label.x.on_axis}
    assert counts == {0: "4", 0.1: "4", 0.2: "3", 0.3: "3", 0.4: "1", 0.5: "0"}


def test_each_option_reaches_the_drawing():
    style = FigureStyle(
        x_label="Months",
        y_label="Alive",
        x_max=36,
        x_ticks=[0, 10, 30, 99],
        y_min=0.5,
        y_step=0.25,
        colours=["#112233"],
        bands=False,
        censor_marks=False,
        at_risk=False,
        legend="bottom_left",
    )
    drawing = lay_out(survival(), style)
    (panel,) = drawing.panels
    assert (panel.x.label, panel.x.scale.ends, panel.x.ticks.values) == ("Months", (0, 36), [0, 10, 30])
    assert (panel.y.label, panel.y.ticks.texts) == ("Alive", ["0.50", "0.75", "1.00"])
    assert [(type(line), line.colour) for line in panel.elements] == [(Curve, "#112233"), (Curve, "#d55e00")]
    assert not panel.labels
    assert drawing.legend.left < drawing.width / 3
    assert drawing.legend.top < drawing.height / 3


def test_a_range_must_ascend():
    with pytest.raises(ValueError, match="x axis must end above"):
        FigureStyle(x_min=3, x_max=3)


def test_remarks_can_be_shown_hidden_and_moved():
    style = FigureStyle(remarks={"p": {"shown": False}, "medians": {"shown": True, "x": 0.6, "y": 0.7}})
    (remark,) = to_plotly.render(survival(), style)["layout"]["annotations"]
    assert (remark["name"], remark["x"], remark["y"]) == ("medians", 0.6, 0.7)


def test_the_legend_avoids_the_curves():
    rising = [Line(x=[0, 1], y=[0, end], name=f"to {end}", colour=end) for end in (1, 2)]
    drawing = lay_out(Figure(title="", panels=[Panel(marks=rising)]), FigureStyle())
    assert drawing.legend.left < drawing.width / 3
    assert drawing.legend.top > drawing.height * 0.9


@pytest.mark.parametrize(("groups", "style"), [(6, {"black_and_white": True}), (50, {})])
def test_no_two_groups_look_alike(groups, style):
    panel = lay_out(survival([f"g{k}" for k in range(groups)], 500), FigureStyle(**style)).panels[0]
    assert len({(line.colour, line.pattern) for line in of_kind(panel, Curve)}) == groups


def test_a_band_that_explodes_does_not_flatten_the_plot():
    panel = drawn(Band(x=[0, 1], lower=[0, 0], upper=[1e9, 0.5]), y=Axis(limits=(0, 1)))
    assert of_kind(panel, Area)[0].y.max() == panel.y.scale.high < 1.05


def test_an_interval_that_leaves_the_axis_ends_in_an_arrow():
    panel = lay_out(forest(), FigureStyle()).panels[0]
    arrows = {m.symbol: (m.x[0], m.y[0]) for m in of_kind(panel, Markers) if m.symbol != "square"}
    assert arrows == {"left": (panel.x.scale.low, 3), "right": (panel.x.scale.high, 3)}


def test_thinning_keeps_what_the_eye_would_see():
    rng = np.random.default_rng(0)
    x, y = np.arange(200_000.0), rng.normal(size=200_000)
    y[[777, 123_456]] = 40, -40
    panel = drawn(Line(x=x, y=y), Points(x=x, y=y, labels=[str(k) for k in range(len(x))]))
    (line,), (cloud,) = of_kind(panel, Curve), of_kind(panel, Markers)
    assert len(line.x) < 5000
    assert {0, 777, 123_456, 199_999} <= set(line.x)
    assert len(cloud.x) <= MOST_POINTS
    assert {"777", "123456"} <= set(cloud.labels)
    assert cloud.labels == [f"{value:.0f}" for value in cloud.x]


@given(st.text("abW_- é漢", max_size=80), st.floats(40, 300))
def test_wrapping_loses_no_letter_and_keeps_within_its_room(text, room):
    wrapped = lettering.wrap(text.strip(), 10, room, most_lines=99)
    assert "".join(wrapped.split()) == "".join(text.split())
    assert lettering.width(wrapped, 10) <= room + 1e-9
