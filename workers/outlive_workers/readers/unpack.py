"""Streams out of gzip, zip and tar files, whose faults reach the user as sentences."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO

from outlive_workers.errors import InputError
from outlive_workers.readers import limits

Opener = Callable[[], BinaryIO]

# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
_FAULTS = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError, zlib.error, RuntimeError)


def _damaged(label: str) -> InputError:
    return InputError(
        f"{label} is incomplete, damaged or locked: it cannot be unpacked to its end, so none of it is used. "
        "Download or pack it again."
    )


class _Unpacked(io.RawIOBase):
    def __init__(self, label: str, open: Callable[[], IO[bytes] | gzip.GzipFile]) -> None:
        self._label, self._size = label, 0
        try:
            self._stream = open()
        except _FAULTS as error:
            raise _damaged(label) from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            content = self._stream.read(len(buffer))
        except _FAULTS as error:
            raise _damaged(self._label) from error
        self._size += len(content)
        limits.UNPACKED_BYTES.check(self._size, self._label)
        buffer[: len(content)] = content
        return len(content)


def member(label: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> BinaryIO:
    return _reader(label, partial(archive.open, entry))


def _reader(label: str, open: Callable[[], IO[bytes] | gzip.GzipFile]) -> BinaryIO:
    return io.BufferedReader(_Unpacked(label, open), 1 << 18)


def gunzipped(label: str, open: Opener) -> Opener:
    return partial(_reader, label, lambda: gzip.GzipFile(fileobj=open()))


def seekable(label: str, open: Opener) -> BinaryIO:
    """For formats that are read out of order. A packed one is unpacked into memory."""
    stream = open()
    if not stream.seekable():
        packed, stream = stream, io.BytesIO()
        while chunk := packed.read(1 << 20):
            stream.write(chunk)
            limits.HELD_BYTES.check(stream.tell(), label)
    limits.HELD_BYTES.check(stream.seek(0, io.SEEK_END), label)
    stream.seek(0)
    return stream


def open_zip(label: str, stream: BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except _FAULTS as error:
        raise _damaged(label) from error


def _is_hidden(path: str) -> bool:
    """Whether an operating system put it into the archive."""
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(path).parts)


def members(label: str, archive: zipfile.ZipFile) -> dict[str, Opener]:
    files = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_hidden(entry.filename)]
    limits.PARTS.check(len(files), label)
    limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in files), label)
    return {entry.filename: partial(member, label, archive, entry) for entry in files}


def tar_members(label: str, open: Opener) -> dict[str, Opener]:
    """Its plain files. Links are left out, and nothing is written anywhere."""
    try:
        archive = tarfile.TarFile(fileobj=seekable(label, open))
        files = [entry for entry in archive if entry.isfile() and not _is_hidden(entry.name)]
    except _FAULTS as error:
        raise _damaged(label) from error
    limits.PARTS.check(len(files), label)
    limits.UNPACKED_BYTES.check(sum(entry.size for entry in files), label)
    return {
        entry.name: partial(_reader, label, partial(tarfile.ExFileObject, archive, entry)) for entry in files
    }
