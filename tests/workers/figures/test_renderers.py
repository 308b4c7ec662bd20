"""Both renderers, measured as they really draw: matplotlib with its own fonts, and plotly.js in Chromium."""

import io
import json
import shutil
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import plotly
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text as DrawnText
from PIL import Image
from playwright.sync_api import sync_playwright

from outlive_workers.figures import marks, to_matplotlib, to_plotly
from outlive_workers.figures.layout.page import lay_out
from outlive_workers.figures.style import FigureStyle
from tests.support.figures import MARKUP, SAMPLES, survival
from tests.support.paths import unavailable

STYLED = FigureStyle(title="<i>Survival</i> in $", legend="below", remarks={"medians": {"shown": True}})
CASES = [
    *((name, FigureStyle()) for name in SAMPLES),
    ("markup", STYLED),
    ("two_groups", FigureStyle(width=3.3, height=3, font_size=8, x_step=6)),
    ("long_names", FigureStyle(legend="right", font_size=14)),
]
READ_TEXTS = """async ({data, layout}) => {
  Plotly.purge(plot);
  plot.style.cssText = `width: ${layout.meta.width}px; height: ${layout.height}px`;
  await Plotly.newPlot(plot, data, layout);
  return [...plot.querySelectorAll("text")].filter(text => text.textContent.trim()).map(text => {
    const box = text.getBoundingClientRect(), lines = [...text.querySelectorAll("tspan.line")];
    const clipped = text.closest(".shape-group")?.getAttribute("clip-path");
    const words = (lines.length ? lines : [text]).map(line => line.textContent).join("\\n");
    return [clipped ? "clipped" : words, box.left, box.top, box.right, box.bottom];
  });
}"""


@pytest.fixture(scope="module")
def browser_page():
    if (chromium := shutil.which("chromium")) is None:
        unavailable("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content('<!doctype html><body style="margin: 0"><div id="plot"></div>')
        page.add_script_tag(path=Path(plotly.__file__).parent / "package_data" / "plotly.min.js")
        yield page


def exported_texts(drawing):
    """Each text with its box, in CSS pixels from the top left."""
    with mpl.rc_context(to_matplotlib._settings()):
        canvas = to_matplotlib.paint(drawing)
        canvas.set_dpi(96)
        FigureCanvasAgg(canvas).draw()
        texts = [text for text in canvas.findobj(DrawnText) if text.get_visible() and text.get_text().strip()]
        boxes, height = [text.get_window_extent() for text in texts], canvas.bbox.height
    return [
        (t.get_text(), b.x0, height - b.y1, b.x1, height - b.y0) for t, b in zip(texts, boxes, strict=True)
    ]


def assert_legible(texts, drawing):
    # A text's box is its whole line, of which about two pixels at each edge hold no ink.
    for text, left, top, right, bottom in texts:
        assert min(left, top + 2, drawing.width * 4 / 3 - right, drawing.height * 4 / 3 - bottom + 2) >= 0, (
            text
        )
    for a, b in combinations(texts, 2):
        assert min(a[3], b[3]) <= max(a[1], b[1]) or min(a[4], b[4]) - max(a[2], b[2]) <= 4, (a[0], b[0])


@pytest.mark.parametrize(("name", "style"), CASES, ids=[name for name, _ in CASES])
def test_both_show_the_same_text_in_the_same_place_and_none_is_cut_or_covered(browser_page, name, style):
    figure = SAMPLES[name]()
    drawing = lay_out(figure, style)
    seen, exported = (
        browser_page.evaluate(READ_TEXTS, to_plotly.render(figure, style)),
        exported_texts(drawing),
    )
    assert_legible(seen, drawing)
    assert_legible(exported, drawing)
    assert sorted(text for text, *_ in seen) == sorted(text for text, *_ in exported)
    keys = {text for text, _ in drawing.legend.entries} if drawing.legend else set()  # each spaces its own
    for text, *box in exported:
        offsets = [
            np.subtract(box, other).reshape(2, 2).mean(axis=0) for same, *other in seen if same == text
        ]
        assert text in keys or min(np.abs(offset).max() for offset in offsets) < 10, text


@pytest.mark.parametrize("name", SAMPLES)
def test_plotly_accepts_every_property_and_the_json_is_plain(name):
    rendered = to_plotly.render(SAMPLES[name](), STYLED)
    plotly.graph_objects.Figure(rendered)
    assert json.loads(json.dumps(rendered, allow_nan=False)) == rendered
    assert {trace["type"] for trace in rendered["data"]} <= {"scatter", "bar", "heatmap"}


def test_markup_stays_text_in_a_file():
    svg = ElementTree.fromstring(to_matplotlib.render(survival(MARKUP), FigureStyle(), "svg"))
    texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert [texts.count(name) for name in MARKUP] == [2] * len(MARKUP)  # the legend and the numbers at risk


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those come from earlier tests' sockets
@pytest.mark.parametrize(("format", "start"), [("pdf", b"%PDF"), ("eps", b"%!PS-Adobe-3.0 EPSF")])
def test_print_formats_embed_fonts_that_journals_accept(format, start, caplog):
    content = to_matplotlib.render(survival(), FigureStyle(), format)
    assert content.startswith(start)
    assert b"/Type3" not in content
    assert b"/FontType 3" not in content
    assert "transparency" not in caplog.text


def test_a_heat_map_in_eps_is_small():
    panel = marks.Panel(marks=[marks.HeatMap(values=np.arange(600.0).reshape(20, 30))])
    assert len(to_matplotlib.render(marks.Figure(title="", panels=[panel]), FigureStyle(), "eps")) < 200_000


def test_without_transparency_a_covered_band_still_shows():
    x, ones = np.arange(2.0), np.ones(2)
    narrow = marks.Band(x=x, lower=0.4 * ones, upper=0.6 * ones, colour=0)
    wide = marks.Band(x=x, lower=0 * ones, upper=ones, colour=1)

    def pixels(*bands):
        figure = marks.Figure(title="", panels=[marks.Panel(marks=list(bands))])
        canvas = FigureCanvasAgg(to_matplotlib.paint(lay_out(figure, FigureStyle()), opaque=True))
        canvas.draw()
        return np.array(canvas.buffer_rgba())

    assert (pixels(narrow, wide) != pixels(wide)).any()


def test_a_png_has_the_chosen_size_and_no_colour_in_black_and_white():
    style = FigureStyle(width=4, height=3, dpi=150, black_and_white=True)
    pixels = np.array(Image.open(io.BytesIO(to_matplotlib.render(survival(), style, "png"))).convert("RGB"))
    assert pixels.shape == (450, 600, 3)
    assert np.ptp(pixels, axis=2).max() == 0


VALUES = st.sampled_from([0.0, 1.0, -1.0, 0.5, 1e-300, 1e300, 1e9 + 1, 1e9, np.nan, np.inf, -np.inf])


@st.composite
def odd_figures(draw):
    count = draw(st.integers(0, 4))
    x, y, z = (draw(st.lists(VALUES, min_size=count, max_size=count)) for _ in range(3))
    text = draw(st.text(max_size=30))
    choices = [
        marks.Line(x=x, y=y, steps=True, name=text),
        marks.Band(x=x, lower=y, upper=z, steps=True, colour=1, name="band"),
        marks.Points(x=x, y=y, x_lower=z, y_upper=z, labels=[text] * count, colour=12, name="points"),
        marks.Bars(centres=x, heights=y),
        marks.HeatMap(values=[x, y], label=text, print_values=True),
        marks.Text(x=x, y=y, texts=[text] * count),
        marks.TextColumn(side="right", heading=text, texts=[text] * count),
        marks.AtRisk(times=np.arange(count), counts=np.arange(count) / 2, name=text),
    ]
    axes = st.builds(marks.Axis, label=st.just(text), log=st.booleans(), reverse=st.booleans())
    chosen = draw(st.lists(st.sampled_from(choices), max_size=3))
    remark = marks.Remark(key="k", label="", text=text, shown=True)
    panel = marks.Panel(marks=chosen, x=draw(axes), y=draw(axes), title=text)
    return marks.Figure(title=text, panels=[panel], remarks=[remark])


ODD_STYLES = st.builds(
    FigureStyle,
    x_min=st.sampled_from([None, -5, 0, 1e100]),
    y_max=st.sampled_from([None, -5, 1e-100]),
    x_step=st.sampled_from([None, 1e-100, 0.3, 1e100]),
    y_ticks=st.sampled_from([[], [0, 1e-9, 0.5]]),
    legend=st.sampled_from(["auto", "top_left", "below", "right"]),
    width=st.sampled_from([None, 2]),
    height=st.sampled_from([None, 1.5]),
    dpi=st.just(50),
)


@given(odd_figures(), ODD_STYLES)
def test_no_marks_and_no_style_break_a_renderer(figure, style):
    assert json.dumps(to_plotly.render(figure, style), allow_nan=False)
    assert ElementTree.fromstring(to_matplotlib.render(figure, style, "svg")).tag.endswith("svg")
