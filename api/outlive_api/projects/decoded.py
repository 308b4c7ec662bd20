"""Keeps recently used results and models decoded, within a size and an age. Their content never changes."""

import threading
from collections.abc import Callable
from typing import Any

from outlive_api.projects.access import Opened
from outlive_api.vault.blobs import read_blob
from outlive_workers.cluster.cache import Cache

# Of stored bytes; decoded they take a few times more.
_cache = Cache(most_bytes=64 << 20, most_seconds=300)
# A page asks for many parts of one result at once, and they should share one decoding.
_turns = [threading.Lock() for _ in range(16)]


def decoded[Value](opened: Opened[Any], decode: Callable[[bytes], Value]) -> Value:
    access, owner_id = opened.access, opened.row.id
    with _turns[hash(owner_id) % len(_turns)]:
        found: Value | None = _cache.peek(owner_id)
        if found is not None:
            return found
        content = b"".join(read_blob(access.database, access.key, owner_id))
        return _cache.get(owner_id, len(content), lambda: decode(content))
