"""Text that a spreadsheet shows as it is, and never runs."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed number, or signs alone as in the scores "-" and "++", holds nothing to run.
_HARMLESS = re.compile(r"[+-]+|[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def inert(text: str) -> str:
    """An apostrophe goes before anything that would be read as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def byte_order_mark(ascii_only: bool) -> bytes:
    """Excel garbles UTF-8 without the mark, and some programs trip on it: so only where it is needed."""
    return b"" if ascii_only else b"\xef\xbb\xbf"


def file_name(name: str, suffix: str) -> str:
    stem = re.sub(r"[^\w.-]+", "_", name).strip("._")[:100]
    return f"{stem or 'outlive'}.{suffix}"
