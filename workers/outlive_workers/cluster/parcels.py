"""Bytes on their way through Ray, sealed with the task's throwaway key, so that a spill is ciphertext."""

import io
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import numpy as np
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from outlive_workers.cluster.node import ray

PIECE = 4 << 20
# Smaller pieces travel inside the message, which saves a visit to the object store.
_INLINE = 64 << 10
_NONCE = 12


def new_key() -> bytes:
    return os.urandom(32)


def _seal(key: bytes, content: bytes | memoryview) -> bytes:
    nonce = os.urandom(_NONCE)
    return nonce + AESGCM(key).encrypt(nonce, content, None)


def _unseal(key: bytes, sealed: Any) -> bytes:
    view = memoryview(sealed)
    return AESGCM(key).decrypt(view[:_NONCE], view[_NONCE:], None)


def seal_value(key: bytes, value: Any) -> bytes:
    return _seal(key, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def open_value(key: bytes, sealed: bytes) -> Any:
    """Unpickling is safe here: the seal shows that this task's own processes wrote it."""
    return pickle.loads(_unseal(key, sealed))


@dataclass(frozen=True)
class Parcel:
    """Any number of bytes, in pieces that are opened one at a time."""

    size: int
    pieces: list[Any]  # sealed bytes, or references to them in the object store

    def open(self, key: bytes) -> BinaryIO:
        return io.BufferedReader(_Reader(self, key), 1 << 16)


def pack(key: bytes, write: Callable[[BinaryIO], object]) -> Parcel:
    writer = _Writer(key)
    write(cast(BinaryIO, writer))
    writer.send()
    return Parcel(writer.size, writer.pieces)


class _Writer(io.RawIOBase):
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._pending = bytearray()
        self.size = 0
        self.pieces: list[Any] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any, /) -> int:
        rest = pickle.PickleBuffer(content).raw()
        length = len(rest)
        while rest:
            room = PIECE - len(self._pending)
            self._pending += rest[:room]
            rest = rest[room:]
            if len(self._pending) == PIECE:
                self.send()
        self.size += length
        return length

    def send(self) -> None:
        sealed = _seal(self._key, memoryview(self._pending))
        # Ray hands out an array, unlike bytes, without copying it.
        self.pieces.append(sealed if len(sealed) < _INLINE else ray.put(np.frombuffer(sealed, np.uint8)))
        self._pending = bytearray()


class _Reader(io.RawIOBase):
    def __init__(self, parcel: Parcel, key: bytes) -> None:
        self._parcel = parcel
        self._key = key
        self._position = 0
        self._current = (-1, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, self._parcel.size)[whence])
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        if self._position >= self._parcel.size:
            return 0
        index, start = divmod(self._position, PIECE)
        if self._current[0] != index:
            piece = self._parcel.pieces[index]
            self._current = (index, _unseal(self._key, piece if isinstance(piece, bytes) else ray.get(piece)))
        content = memoryview(self._current[1])[start : start + len(buffer)]
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
