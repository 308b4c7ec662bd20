"""Reads an ontology, annotations or gene sets, as their publishers ship them or in our stored form."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from itertools import islice

from outlive_workers.errors import InputError
from outlive_workers.ontology.library import Annotations, Edition, GeneSets, Kind, LibraryFile, Ontology
from outlive_workers.readers import unpack
from outlive_workers.readers.cells import is_number
from outlive_workers.readers.formats.gene_annotations import GAF_COLUMNS, read_gaf, read_gmt
from outlive_workers.readers.formats.obo import read_obo
from outlive_workers.readers.table import NotATable
from outlive_workers.readers.text import Text
from outlive_workers.storage import Source, check_version

FORMAT = b"outlive-library"
FORMAT_VERSION = 1
HEADER_LINES = 2000
HEADER_BYTES = 1 << 18

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_RELEASE = re.compile(
    r"(?i)(?:data-version|!\s*date[- ]generated[\w ]*|!\s*generated):\s*(?:releases/)?(\S+)"
)
_GO = re.compile(r"ontology:\s*go\b|id:\s*GO:")
_STORED: dict[str, type[LibraryFile]] = {kind.__name__: kind for kind in (Ontology, Annotations, GeneSets)}


def _recognise(lines: Iterable[str]) -> tuple[Kind, str | None] | None:
    """The kind and the release, from the lines up to the first entry."""
    release, is_obo = None, False
    for line in islice(lines, HEADER_LINES):
        if not release and (found := _RELEASE.match(line)):
            release = re.sub(r".*(\d{4}-\d\d-\d\d).*", r"\1", found[1][:200])[:60]
        is_obo |= line.startswith(("format-version:", "[Term]"))
        cells = line.split("\t", GAF_COLUMNS)
        if is_obo:
            # By its header, or else by its first term: GO's fuller versions begin with terms of others.
            is_go = _GO.match(line) is not None
            if line.startswith("id:") or (is_go and release):
                return "gene_ontology" if is_go else "disease_ontology", release
        elif line.startswith(("!", "#")) or not line.strip():
            continue
        elif len(cells) >= GAF_COLUMNS and cells[4].startswith("GO:"):
            return "annotations", release
        elif len(cells) > 2:
            return "gene_sets", None
        elif ":" not in line:
            return None
    return None


def _looks_like_gene_sets(lines: list[str]) -> bool:
    """Unlike a table's, the lines differ in length, hold no number, and are described at most by a link."""
    rows = [line.rstrip().split("\t") for line in lines[:HEADER_LINES] if line.strip()]
    return len(set(map(len, rows))) > 1 and all(
        len(row) > 2
        and row[1].partition(":")[0] in ("", "http", "https")
        and not any(map(is_number, row[2:]))
        for row in rows
    )


def glance(name: str, start: bytes) -> tuple[Kind, str | None] | None:
    """What a file that begins with these bytes seems to be, without reading it all."""
    named_gmt = re.search(r"(?i)(?<![a-z])gmt(?![a-z])", name) is not None
    if start.startswith(_ZIP):
        return ("gene_sets", None) if named_gmt else None
    try:
        start = zlib.decompressobj(31).decompress(start, HEADER_BYTES) if start.startswith(_GZIP) else start
    except zlib.error:
        return None
    lines = start[:HEADER_BYTES].decode("utf-8-sig", "replace").splitlines()
    found = _recognise(lines)
    # Any table with tabs would read as gene sets.
    whole = lines[:-1] if len(start) >= HEADER_BYTES else lines
    return None if found == ("gene_sets", None) and not (named_gmt or _looks_like_gene_sets(whole)) else found


def read_library_file(source: Source) -> LibraryFile:
    """For `context.load`."""
    label, opener = f'"{source.name}"', source.open
    if is_stored_form(source):
        return _read_stored(source)
    with opener() as stream:
        start = stream.read(len(_ZIP))
        checksum = hashlib.sha256(start)
        while chunk := stream.read(1 << 20):
            checksum.update(chunk)
    if start.startswith(_GZIP):
        opener = unpack.gunzipped(label, opener)
    elif start.startswith(_ZIP):
        opener, *others = [*unpack.members(label, unpack.open_zip(label, opener())).values()] or [opener]
        if others:
            raise InputError(f"{label} holds several files. Unpack it, and use the one that you need.")
    try:
        text = Text(label, opener)
        found = _recognise(text.lines())
    except NotATable:
        found = None
    if not found:
        raise InputError(f"{label} is not an ontology (OBO), GO annotations (GAF) or gene sets (GMT).")
    edition = Edition(name=source.name, kind=found[0], release=found[1], sha256=checksum.hexdigest())
    if edition.kind == "annotations":
        return read_gaf(label, text.lines(), edition)
    return (read_gmt if edition.kind == "gene_sets" else read_obo)(label, text.lines(), edition)


def stored_form(file: LibraryFile) -> bytes:
    head = b"%s %d %s\n" % (FORMAT, FORMAT_VERSION, type(file).__name__.encode())
    return head + file.model_dump_json().encode()


def is_stored_form(source: Source) -> bool:
    with source.open() as stream:
        return stream.read(len(FORMAT)) == FORMAT


def _read_stored(source: Source) -> LibraryFile:
    try:
        with source.open() as stream:
            _, version, kind = stream.readline(100).decode().split()
            check_version("library file", int(version), FORMAT_VERSION)
            file = _STORED[kind].model_validate_json(stream.read())
    except ValueError, KeyError:
        raise InputError(f'"{source.name}" is damaged. Use the file as its publisher ships it.') from None
    # The file may have been renamed since it was parsed.
    return file.model_copy(update={"edition": file.edition.model_copy(update={"name": source.name})})
