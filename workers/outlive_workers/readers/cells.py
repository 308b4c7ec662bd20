"""What one cell's text is: missing, a number, or words."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

_SPREADSHEET_ERRORS = "#n/a #na #nv #n/d #div/0! #value! #wert! #ref! #num! #zahl! #name? #null!"
_TCGA_CODES = ("not available", "not applicable", "not evaluated", "unknown", "discrepancy", "pending")
# What databases write where there is no date.
_NO_DATES = ("0000-00-00", "00.00.0000", "00/00/0000", "9999-12-31", "31.12.9999", "12/31/9999", "31/12/9999")
# In lower case. These are missing wherever they stand.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "\\n", ".", "?", "--", "---", "'--", "–", "—"}
    | {*_SPREADSHEET_ERRORS.split(), *_NO_DATES}
    | {f"[{code}]" for code in _TCGA_CODES}
)
# These say that a status, number or date is not known. Among other words they are categories.
UNKNOWN = frozenset(
    {"unknown", "unk", "missing", "not available", "not applicable", "not reported", "not known", "not done"}
    | {"nk", "nd", "n.d.", "k.a.", "unbekannt", "inconnu", "desconocido"}
)
NO_NUMBER = MISSING | UNKNOWN | {"-", "none"}

_PADDING = " \t\r\n\x00\u00a0\u2007\u202f\u200b\u3000\ufeff"
_NUMBER = re.compile(r"[-+−]?(\d[\d.,\s']*|[.,]\d+)([eE][-+]?\d+)?")
_DATE = re.compile(r"\d{1,4}[-/]\d{1,2}[-/]\d{1,4}")


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(_PADDING))


def tidy_all(cells: pl.Series) -> pl.Series:
    """Exports write ="007" to keep a spreadsheet from reading a number."""
    return cells.str.strip_chars(_PADDING).str.replace(r'^="([^"]*)"$', "$1").str.normalize("NFC")


def is_number(text: str) -> bool:
    """Whether it looks like one, with either decimal mark."""
    return _NUMBER.fullmatch(text.strip()) is not None


def is_words(text: str) -> bool:
    """Whether it is filled with something other than a number, a date or a missing value."""
    text = text.strip()
    return not (is_number(text) or text.lower() in NO_NUMBER or _DATE.match(text))


def mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= 3 * sum(map(is_words, cells))


def plain_name(name: str) -> str:
    """What two spellings of a column's name share: "OS days" and "os_days" do."""
    return re.sub(r"[\W_]+", "", name.casefold())


def shortened(text: str, length: int = 40) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1] + "…"
