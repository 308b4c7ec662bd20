"""Seeds derive from the task's seed and the unit of work, never from the worker that runs it."""

import numpy as np


def derive_seed(seed: int, *unit: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=unit).generate_state(1)[0])
