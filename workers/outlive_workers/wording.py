"""Numbers, names and lists as they stand in sentences, notes and figures."""

import math
import re
from collections import Counter
from collections.abc import Container, Sequence

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def number(value: float, digits: int = 3) -> str:
    """Round to significant digits, but never round away whole units: 1396 stays 1,396."""
    if math.isfinite(value) and 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def p_value(p: float) -> str:
    """A p-value with its "p", which never reads as zero."""
    if p < 1e-300:
        return "p < 1e-300"
    return f"p = {p:.1e}" if p < 1e-4 else f"p = {p:#.2g}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[object], limit: int = 5) -> str:
    """ "a, b and c", or the first few and how many more."""
    words = [str(item) for item in items[:limit]]
    if len(items) > limit:
        words.append(f"{len(items) - limit:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def distinct_names(names: Sequence[str]) -> list[str]:
    """The second row named GAPDH is "GAPDH (2)"."""
    taken, seen, labels = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        labels.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return labels


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def printable(text: str) -> str:
    """Without the control characters that figures and Word files cannot hold. Line breaks stay."""
    return _CONTROL.sub(" ", text)
