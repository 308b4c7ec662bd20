"""Each gene's distribution among the controls, estimated with Gaussian kernels."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from outlive_workers.arrays import Bools, Floats
from outlive_workers.kernel import Matrix, OutMatrix, Vector, inner, kernel
from outlive_workers.stats.vector_math import exp

_GENES_AT_ONCE = 512
# Beyond this many standard deviations, a tail is lost in rounding.
_FAR = 8.5
_KNEE = 4.5


def _tail_polynomial() -> tuple[float, ...]:
    """The normal tail over exp(-z²/2), in powers of (z - knee) / (z + knee), from the highest."""

    def ratio(t: Floats) -> Floats:
        return np.asarray(erfcx(_KNEE * (1 + t) / (1 - t) / math.sqrt(2)) / 2)

    fitted = Chebyshev.interpolate(ratio, 15, [-1, (_FAR - _KNEE) / (_FAR + _KNEE)])
    return tuple(fitted.convert(kind=Polynomial).coef[::-1].tolist())


_TAIL = _tail_polynomial()


@inner(reorder=True)
def _tail_ratio(t: float) -> float:
    c = _TAIL
    high = ((((((c[0] * t + c[1]) * t + c[2]) * t + c[3]) * t + c[4]) * t + c[5]) * t + c[6]) * t + c[7]
    middle = (((high * t + c[8]) * t + c[9]) * t + c[10]) * t + c[11]
    return (((middle * t + c[12]) * t + c[13]) * t + c[14]) * t + c[15]


@inner()
def _add_normal_cdf(totals: Floats, values: Floats, centres: Floats, precisions: Floats) -> None:
    """Right to 1e-14. SciPy's function does not vectorise, and would be most of a permutation's time."""
    for g in range(len(totals)):
        z = (values[g] - centres[g]) * precisions[g]
        size = min(abs(z), _FAR)
        tail = exp(-0.5 * size * size) * _tail_ratio((size - _KNEE) / (size + _KNEE))
        totals[g] += tail if z < 0 else 1 - tail


@kernel
def _sum_cdfs(totals: OutMatrix, values: Matrix, controls: Matrix, precisions: Vector) -> None:
    for low in range(0, len(precisions), _GENES_AT_ONCE):
        high = low + _GENES_AT_ONCE
        for i in range(len(values)):
            for c in range(len(controls)):
                _add_normal_cdf(
                    totals[i, low:high], values[i, low:high], controls[c, low:high], precisions[low:high]
                )


def varies(controls: Floats) -> Bools:
    """The genes that can be normalised."""
    return np.asarray(controls.max(axis=0) > controls.min(axis=0))


def bandwidths(controls: Floats) -> Floats:
    """Silverman's rule of thumb."""
    return np.asarray(1.06 * controls.std(axis=0, ddof=1) * len(controls) ** -0.2)


def control_cdf(values: Floats, controls: Floats) -> Floats:
    """Where each value lies among its gene's controls, from 0 to 1. Every gene's controls must vary."""
    totals = np.zeros(values.shape)
    precisions = 1 / np.maximum(bandwidths(controls), 1e-300)
    _sum_cdfs(totals, np.ascontiguousarray(values), np.ascontiguousarray(controls), precisions)
    return totals / len(controls)
