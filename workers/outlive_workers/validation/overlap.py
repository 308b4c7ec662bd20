"""Recognises a model's training patients in another cohort, from hashes.

An id proves nothing: unrelated cohorts both number their patients from 1. So a patient is recognised by any
two of id, predictor values and outcome, and only by a pair that does not also match by chance.
"""

import zlib
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from outlive_workers.arrays import Bools, Floats
from outlive_workers.stats.outcomes import Classes, Outcome, Survival

Hashes = NDArray[np.uint64]

# Of a row's three traits. Each pair is one hash.
PAIRS = 3
# Of a larger cohort the smallest hashes are kept, which is a random sample.
MOST_HASHES = PAIRS * 50_000
MOST_COLUMNS = 32
DECOYS = 50
DECOY_ROWS = 5000
# Matches count only if they are this many times as frequent as among decoys.
MARGIN = 20


def _mix(state: Hashes, values: Hashes) -> Hashes:
    """The finaliser of SplitMix64, which gives the same hashes on every machine and version."""
    mixed = state * np.uint64(0x9E3779B97F4A7C15) + values + np.uint64(1)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def _hash_rows(columns: Sequence[Floats], n_rows: int, salt: int) -> Hashes:
    state = np.full(n_rows, salt, np.uint64)
    for values in columns:
        # Single precision forgives a trip through a text file; adding 0 turns -0 into 0.
        state = _mix(state, (values.astype(np.float32) + 0).view(np.uint32).astype(np.uint64))
    return state


def hash_predictors(x: Floats) -> Hashes:
    return _hash_rows(list(x[:, -MOST_COLUMNS:].T), len(x), 1)


def traits(ids: Sequence[str], predictors: Hashes, outcome: Outcome) -> list[Hashes]:
    """Per row, the hashes of its id, of its predictors as the model reads them, and of its outcome."""
    if isinstance(outcome, Survival):
        ends = [outcome.time, outcome.event.astype(np.float64)]
    else:
        ends = [outcome.target.astype(np.float64) if isinstance(outcome, Classes) else outcome.values]
    names = np.fromiter((zlib.crc32(name.encode()) for name in ids), np.uint64, len(ids))
    return [_mix(np.zeros_like(names), names), predictors, _hash_rows(ends, len(ids), 2)]


def fingerprints(hashes: list[Hashes]) -> Hashes:
    every = np.concatenate([_mix(a, b) for a, b in combinations(hashes, 2)])
    return np.sort(every)[:MOST_HASHES]


def seen_in_training(known: Hashes, hashes: list[Hashes]) -> Bools:
    def matches(a: Hashes, b: Hashes) -> Bools:
        wanted = _mix(a, b)
        return np.asarray(known[np.minimum(np.searchsorted(known, wanted), len(known) - 1)] == wanted)

    n = len(hashes[0])
    seen = np.zeros(n, np.bool_)
    for a, b in combinations(hashes, 2):
        found = matches(a, b)
        if not found.any():
            continue
        # A decoy takes one trait from a patient and the other from a neighbour in the file.
        rows = np.arange(min(n, DECOY_ROWS))
        decoys = [matches(a[rows], b[(rows + shift) % n]).mean() for shift in range(1, min(n, DECOYS + 1))]
        if found.sum() >= 1 + MARGIN * n * (np.mean(decoys) if decoys else 0):
            seen |= found
    return seen
