"""Leaves out what no eye could see. Coordinates are shares of the panel; results are positions to keep."""

import numpy as np

from outlive_workers.arrays import Floats, Ints

_STRIPS = 1200
MOST_POINTS = 6000


def _cells(shares: Floats, count: int) -> Ints:
    return np.floor(np.clip(np.nan_to_num(shares) * count, -1, count + 1)).astype(np.int64) + 1


def thin_curve(x: Floats, *ys: Floats) -> Ints:
    """In each narrow strip: the first, last, lowest and highest point, so that no spike or drop is lost."""
    if len(x) <= 2 * _STRIPS:
        return np.arange(len(x))
    strips = np.where(np.isnan(x + sum(ys)), -1, _cells(x, _STRIPS))
    opens = np.diff(strips, prepend=-2) != 0
    starts, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    kept = [starts, np.append(starts[1:], len(x)) - 1]
    for y in ys:
        for extreme in (np.minimum, np.maximum):
            reached = np.flatnonzero(y == extreme.reduceat(y, starts)[run])
            kept.append(reached[np.diff(run[reached], prepend=-1) != 0])
    return np.unique(np.concatenate(kept))


def thin_cloud(x: Floats, y: Floats, most: int = MOST_POINTS) -> Ints:
    """One point per cell of the finest grid that leaves few enough. A lone point always stays."""
    kept, cells = np.arange(len(x)), 600
    while len(kept) > most:
        keys = _cells(x[kept], cells) * (cells + 3) + _cells(y[kept], cells)
        kept = kept[np.sort(np.unique(keys, return_index=True)[1])]
        cells = int(cells * 0.8)
    return kept
