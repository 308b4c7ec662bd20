"""Fewer rows than the data have, for a figure that is stored and sent."""

import numpy as np

from outlive_workers.arrays import Floats, Ints


def evenly(count: int, most: int) -> Ints:
    """Evenly spaced positions, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def averaged(rows: Floats, most: int) -> Floats:
    """The means of runs of neighbouring rows, which differ in length by one at most."""
    count = min(len(rows), most)
    starts = np.arange(count) * len(rows) // count
    return np.asarray(np.add.reduceat(rows, starts).T / np.diff(starts, append=len(rows))).T
