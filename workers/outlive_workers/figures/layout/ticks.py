"""Round ticks whose labels never touch."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

import numpy as np

from outlive_workers.figures.layout import lettering
from outlive_workers.figures.layout.scales import Scale
from outlive_workers.figures.style import MOST_TICKS

TICK_LENGTH = 3.0
TICK_GAP = 2.5
SMALLEST_NAME = 0.62  # relative to the font
_MONTHS = (1, 2, 3, 6, 12, 24, 36, 60, 120)
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Ticks:
    values: list[float]
    texts: list[str]
    size: float
    # How far the ticks and their labels reach from the axis.
    depth: float = 0.0
    rotated: bool = False
    # Per tick, where a click on it leads, if the axis has links.
    links: Sequence[str] = ()

    @property
    def shown(self) -> bool:
        return self.depth > 0


def ticks(scale: Scale, length: float, font: float, horizontal: bool, least_width: float = 0) -> Ticks:
    """`least_width` is the room that each tick needs for something else, such as a number at risk."""
    if scale.axis.hidden:
        return Ticks([], [], font)
    if scale.axis.categories is not None:
        names, link = scale.axis.categories, scale.axis.link
        named = _names(scale, names, length, font, horizontal)
        if not (link and named.shown):
            return named
        return replace(named, links=[link.replace("{}", quote(names[int(k)], safe="")) for k in named.values])
    values: list[float] = []
    texts: list[str] = []
    for values, spacing in _candidates(scale):
        texts = _texts(values, scale.axis.log)
        sizes = np.array([max(lettering.width(t, font), least_width) if horizontal else font for t in texts])
        gaps = np.abs(np.diff(scale.share(values))) * length - (sizes[1:] + sizes[:-1]) / 2
        if (gaps >= spacing * font).all():
            break
    return Ticks(values, texts, font, _depth(texts, font, across=not horizontal))


def _depth(texts: list[str], size: float, across: bool) -> float:
    measure = lettering.width if across else lettering.height
    return TICK_LENGTH + TICK_GAP + max((measure(text, size) for text in texts), default=0)


def _candidates(scale: Scale) -> Iterator[tuple[list[float], float]]:
    """Sets of ticks from dense to sparse, each with the gap, in font sizes, that its labels need."""
    if chosen := sorted({tick for tick in scale.chosen_ticks if scale.low <= tick <= scale.high}):
        yield from ((chosen[::every], 0.3) for every in range(1, len(chosen) + 1))
    elif scale.chosen_step and scale.chosen_step <= scale.high - scale.low:
        first = math.ceil((scale.high - scale.low) / scale.chosen_step / MOST_TICKS)
        yield from ((_multiples(scale, scale.chosen_step * (first + k)), 0.3) for k in range(10 * MOST_TICKS))
    elif scale.axis.log and scale.high / scale.low > 4:
        decades = range(math.floor(math.log10(scale.low)), math.ceil(math.log10(scale.high)) + 1)
        for digits, every in [
            ((1, 2, 5), 1),
            ((1, 3), 1),
            *(((1,), k) for k in (1, 2, 3, 5, 10, 20, 50, 200)),
        ]:
            values = _within(scale, [float(f"{d}e{k}") for k in decades if k % every == 0 for d in digits])
            if len(values) <= 9:
                yield values, 0.7
    else:
        power = math.floor(math.log10((scale.high - scale.low) / 10))
        steps: list[float] = [digit * 10.0**k for k in range(power, power + 3) for digit in (1, 2, 5)]
        if "months" in scale.axis.label.casefold() and 6 <= scale.high - scale.low <= 900:
            steps = [*_MONTHS, 240, 600]
        for step in steps:
            if (scale.high - scale.low) / step <= 8.5 and (step >= 1 or not scale.whole):
                yield _multiples(scale, step), 1.0


def _multiples(scale: Scale, step: float) -> list[float]:
    counts = range(math.floor(scale.low / step), math.ceil(scale.high / step) + 1)
    # Three times 0.1 must be 0.3 exactly, or a patient who leaves at 0.3 is not counted there.
    return _within(scale, [float(f"{count * step:.14g}") for count in counts])


def _within(scale: Scale, values: list[float]) -> list[float]:
    return [
        value for value, share in zip(values, scale.share(values), strict=True) if -1e-9 <= share <= 1 + 1e-9
    ]


def _texts(values: list[float], log: bool) -> list[str]:
    sizes = [abs(value) for value in values if value]
    if sizes and (max(sizes) >= 1e7 or min(sizes) < 1e-4):
        texts = [_scientific(value) for value in values]
    elif log:
        texts = [f"{value:,.12g}" for value in values]
    else:
        decimals = max(
            (len(f"{value:.12f}".rstrip("0").partition(".")[2]) for value in _fractions(values)), default=0
        )
        texts = [f"{value:,.{decimals}f}" for value in values]
    return [text.replace("-", "−") for text in texts]


def _fractions(values: list[float]) -> list[float]:
    return [round(abs(value) % 1, 9) for value in values]


def _scientific(value: float) -> str:
    if value == 0:
        return "0"
    digits, exponent = f"{value:.9e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPT)
    return power if float(digits) == 1 else f"{float(digits):.10g}×{power}"


def _names(scale: Scale, names: list[str], length: float, font: float, horizontal: bool) -> Ticks:
    """Names lie flat if they can, then shrink and turn, and are left out when too many to read."""
    values = _within(scale, [float(k) for k in range(len(names))])
    names = [names[int(value)] for value in values]
    pitch = length / (scale.high - scale.low)
    size = min(font, pitch / 1.1)
    if size < SMALLEST_NAME * font:
        return Ticks(values, names, font)
    room = pitch - font / 2
    if horizontal and all(lettering.width(word, font) <= room for name in names for word in name.split()):
        texts = [lettering.wrap(name, font, room, 99) for name in names]
        if all(text.count("\n") < 3 for text in texts):
            return Ticks(values, texts, font, _depth(texts, font, across=False))
    lines = min(max(int(pitch / (size * lettering.LINE_HEIGHT)), 1), 4)
    texts = [lettering.wrap(name, size, (26 if lines == 1 else 16) * font, lines) for name in names]
    return Ticks(values, texts, size, _depth(texts, size, across=True), rotated=horizontal)
