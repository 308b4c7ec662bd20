"""The kernels of the search. A set of samples is a row of 64-bit words, with sample 0 in the highest bit.

A window is a run of one gene's sorted values that spans at most delta and lies within no other such run.
Windows are stored as words x windows, in the order of their genes, so that a scan over them vectorises.
"""

from typing import Annotated, Any

import numpy as np
from numba.extending import intrinsic

from outlive_workers.arrays import Ints
from outlive_workers.kernel import IntMatrix, IntVector, Matrix, OutIntVector, array_type, inner, kernel

OutIntMatrix = Annotated[Ints, array_type("int64", 2, writable=True)]

_WINDOWS_AT_ONCE = 512
# How many steps of the vectorised scan cost as much as one step over a list of windows.
_SLOW_STEP = 8
_MIXER = 0x2545F4914F6CDD1D


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing_context: Any, word: Any = None) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def measure_windows(lengths: OutIntMatrix, values: Matrix, order: IntMatrix, width: float) -> None:
    """Per gene and rank, the length of the window that starts there. The others stay 0."""
    for g in range(len(values)):
        end, n = 0, values.shape[1]
        for start in range(n):
            before, lowest = end, values[g, order[g, start]]
            while end < n and values[g, order[g, end]] - lowest <= width:
                end += 1
            if end > before:
                lengths[g, start] = end - start


@kernel
def fill_windows(
    windows: OutIntMatrix,
    owners: OutIntVector,
    genes: IntVector,
    order: IntMatrix,
    lengths: IntMatrix,
    least: int,
) -> None:
    """The windows of these genes that hold at least `least` samples."""
    w = 0
    for g in genes:
        for start in range(order.shape[1] - least + 1):
            if lengths[g, start] >= least:
                for rank in range(start, start + lengths[g, start]):
                    windows[order[g, rank] >> 6, w] |= 1 << (63 - (order[g, rank] & 63))
                owners[w] = g
                w += 1


@inner()
def _add_shared(shared: Ints, word: int, windows: Ints, keep: int) -> int:
    most = 0
    for w in range(len(windows)):
        count = (shared[w] & keep) + _count_bits(word & windows[w])
        shared[w] = count
        most = max(most, count)
    return most


@inner()
def _overlapping(near: Ints, sizes: Ints, shared: Ints, parent: Ints, windows: Ints, support: int) -> int:
    """Lists the windows that share at least `support` samples with the parent, and how many they share."""
    count, most = 0, 0
    for low in range(0, windows.shape[1], _WINDOWS_AT_ONCE):
        high = min(low + _WINDOWS_AT_ONCE, windows.shape[1])
        for k in range(len(parent)):
            most = _add_shared(shared, parent[k], windows[k, low:high], -1 if k else 0)
        if most >= support:
            for w in range(high - low):
                near[count], sizes[count] = low + w, shared[w]
                count += shared[w] >= support
    return count


@inner()
def _slot(table: Ints, sets: Ints, row: int) -> int:
    """Where the hash table holds a set equal to this one, or else where it would go."""
    code = 0
    for k in range(sets.shape[1]):
        code = (code ^ sets[row, k]) * _MIXER
        code = (code ^ (code >> 32)) * _MIXER
        code ^= code >> 32
    while True:
        code &= len(table) - 1
        other, differ = table[code], 0
        if other < 0:
            return code
        for k in range(sets.shape[1]):
            differ |= sets[other, k] ^ sets[row, k]
        if not differ:
            return code
        code += 1


@inner()
def _genes_if_maximal(
    samples: Ints, windows: Ints, owners: Ints, near: Ints, joiners: Ints, reach: Ints
) -> int:
    """The number of genes valid on the samples, or 0 if a further sample fits all those genes."""
    genes, last = 0, -1
    for k in range(len(samples)):
        joiners[k], reach[k] = ~samples[k], -1
    for w in near:
        outside = 0
        for k in range(len(samples)):
            outside |= samples[k] & ~windows[k, w]
        if outside:
            continue
        if owners[w] != last:
            genes, last = genes + 1, owners[w]
            for k in range(len(samples)):
                joiners[k] &= reach[k]
                reach[k] = 0
        for k in range(len(samples)):
            reach[k] |= windows[k, w]
    for k in range(len(samples)):
        if joiners[k] & reach[k]:
            return 0
    return genes


@kernel
def intersect(
    sets: OutIntMatrix,
    genes: OutIntVector,
    filled: int,
    parents: IntMatrix,
    windows: IntMatrix,
    owners: IntVector,
    support: int,
    allowance: int,
) -> tuple[int, int, int]:
    """Adds to `sets` each new intersection of a parent and a window that has exactly `support` samples.

    It stops early when `sets`, whose length is a power of two, is full, or when the allowance of steps is
    spent. Returns the number of sets, the number of parents finished, and what is left of the allowance.
    """
    words, n_windows = windows.shape
    table, shared = np.empty(2 * len(sets), np.int64), np.empty(_WINDOWS_AT_ONCE, np.int64)
    near, sizes = np.empty(n_windows + 1, np.int64), np.empty(n_windows + 1, np.int64)
    joiners, reach = np.empty(words, np.int64), np.empty(words, np.int64)
    for slot in range(len(table)):
        table[slot] = -1
    for row in range(filled):
        table[_slot(table, sets, row)] = row
    for p in range(len(parents)):
        count = _overlapping(near, sizes, shared, parents[p], windows, support)
        allowance -= words * (n_windows + 2 * _SLOW_STEP * count)
        for a in range(count):
            if filled == len(sets) or allowance < 0:
                return filled, p, allowance
            if sizes[a] > support:
                continue
            for k in range(words):
                sets[filled, k] = parents[p, k] & windows[k, near[a]]
            slot = _slot(table, sets, filled)
            if table[slot] < 0:
                # Any window that holds the new set is among those near its parent.
                genes[filled] = _genes_if_maximal(sets[filled], windows, owners, near[:count], joiners, reach)
                table[slot] = filled
                filled += 1
                allowance -= words * _SLOW_STEP * count
    return filled, len(parents), allowance
