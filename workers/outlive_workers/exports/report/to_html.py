"""A report as one HTML file that loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from outlive_workers.exports.report.blocks import Block


def render(title: str, blocks: Sequence[Block]) -> bytes:
    environment = Environment(autoescape=True, trim_blocks=True, undefined=StrictUndefined)
    environment.tests["kind"] = lambda block, name: type(block).__name__ == name
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    template = files("outlive_workers.exports.report").joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(title=title, blocks=blocks).encode()
