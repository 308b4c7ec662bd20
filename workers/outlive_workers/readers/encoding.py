"""Which encoding some bytes of text are in."""

import re

NAMES = {
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16",
    "cp1252": "Windows-1252",
    "mac_roman": "Mac Roman",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
}
_SIGNS = "\u00a0°µ²³±×·§©®™€£–—‘’“”„«»…•½¼¾ºª´†‰¿¡÷¥¹"
_WESTERN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýšžœß"
_CENTRAL = "áäéíóöúüôýčďěľĺňřšťůžąćęłńśźżőűăâîşţđ"


def _foreign_to(letters: str) -> re.Pattern[str]:
    """Another character, a long run of accents, or a capital or sign within a word in lower case."""
    known, inner = f"{letters}{letters.upper()}{_SIGNS}", f"{letters.upper()}³¹†„‰".replace("SS", "")
    return re.compile(rf"[^\x00-\x7f{known}]|[^\x00-\x7f\xa0]{{3}}|[a-z][{inner}][a-z]|\w[§³][^\W\d]")


# Every byte means something in most of these, and statistical detectors fail on a table's few words.
_ALPHABETS = {
    "cp1252": _foreign_to(_WESTERN),
    "mac_roman": _foreign_to(_WESTERN),
    "cp1250": _foreign_to(_CENTRAL),
}


def _decoded(sample: bytes, encoding: str) -> str | None:
    try:
        return sample.decode(encoding)
    except UnicodeDecodeError:
        return None


def find_encoding(sample: bytes) -> str | None:
    """One of `NAMES`. Text that is valid UTF-8 is next to never anything else."""
    if sample.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if 4 * sample[1:200:2].count(0) > len(sample[:200]) and 0 not in sample[:200:2]:
        return "utf-16-le"
    if _decoded(sample, "utf-8") is not None:
        return "utf-8-sig"
    for encoding, foreign in _ALPHABETS.items():
        if (text := _decoded(sample, encoding)) and not foreign.search(text):
            return encoding
    western = "cp1252" if _decoded(sample, "cp1252") else None
    # In other scripts, whole words lie beyond ASCII.
    words = b" ".join(dict.fromkeys(re.findall(rb"(?:[\x80-\xff][\x40-\x7e]?){3,}", sample)))
    if not words:
        return western
    if re.fullmatch(r"( ?([А-ЯЁ]?[а-яё]+|[А-ЯЁ]+)\b)+", words[:200].decode("cp1251", "replace")):
        return "cp1251"
    from charset_normalizer import from_bytes

    best = from_bytes(words, cp_isolation=["cp1251", "cp932", "gb18030"]).best()
    return best.encoding if best else western
