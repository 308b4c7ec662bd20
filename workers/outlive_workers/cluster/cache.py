"""A process's memory of what it has decoded, bounded in size and in age."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import TTLCache


class Cache:
    def __init__(self, most_bytes: int = 600 << 20, most_seconds: float = 600) -> None:
        self._most_bytes = most_bytes
        self._entries: TTLCache[Hashable, tuple[Any, int]] = TTLCache(
            most_bytes, most_seconds, getsizeof=lambda entry: entry[1]
        )
        self._lock = threading.Lock()
        # An idle process must forget too.
        threading.Thread(target=self._expire, daemon=True).start()

    def _expire(self) -> None:
        while True:
            time.sleep(30)
            with self._lock:
                self._entries.expire()

    def peek(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key, (None, 0))[0]

    def get[Value](self, key: Hashable, size: int, make: Callable[[], Value]) -> Value:
        size = min(max(size, 1 << 20), self._most_bytes)
        with self._lock:
            if entry := self._entries.get(key):
                found: Value = entry[0]
                return found
            # Make room first, so that the old and the new are never held together.
            while self._entries.currsize + size > self._most_bytes:
                self._entries.popitem()
        value = make()
        with self._lock:
            self._entries[key] = (value, size)
        return value
