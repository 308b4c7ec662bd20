"""Spreads work that is counted, not timed, over the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor

from threadpoolctl import threadpool_limits


def on_all_cores[Item, Value](function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        return list(pool.map(function, items))
