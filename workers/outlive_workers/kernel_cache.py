"""Makes numba's cache notice a change in a function that a kernel calls from another file.

Numba compiles callees into their caller, but checks only the caller's file. After an upgrade, a cached
kernel would go on running the old code.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.extending import is_jitted


@cache
def _imported_stamps(module: str) -> frozenset[str]:
    """A hash of each file from which the module takes compiled functions, directly or not."""
    functions = [value.py_func for value in vars(import_module(module)).values() if is_jitted(value)]
    files = {f.__module__: Path(f.__code__.co_filename) for f in functions if f.__module__ != module}
    own = frozenset(sha256(path.read_bytes()).hexdigest() for path in files.values())
    return own.union(*map(_imported_stamps, files))


def _with_callees(locator: Any) -> Any:
    class Locator(locator):  # type: ignore[misc]
        def __init__(self, function: Callable[..., Any], file: str) -> None:
            super().__init__(function, file)
            self._callees = sorted(_imported_stamps(function.__module__))

        def get_source_stamp(self) -> Any:
            stamp = super().get_source_stamp()
            return (stamp, *self._callees) if self._callees else stamp

    return Locator


Chosen = _with_callees(caching.UserProvidedCacheLocator)
InTree = _with_callees(caching.InTreeCacheLocator)
UserWide = _with_callees(caching.UserWideCacheLocator)
# In numba's own order, and in the form of its setting CACHE_LOCATOR_CLASSES.
LOCATORS = ",".join(f"{__name__}.{name}" for name in ("Chosen", "InTree", "UserWide"))
