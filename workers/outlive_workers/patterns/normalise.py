"""Each gene's distribution among the controls, estimated with Gaussian kernels.

Summing a kernel per value and control would take quadratic time. But repeated with a period P that is wide
enough, the normal distribution function is, to within rounding, a short Fourier series:

    Φ(z) = 1/2 + z / P + the sum over k of exp(-w² / 2) sin(w z) / (π k),  where w = 2 π k / P.

In it the controls' part separates from the value's, and is summed once.
"""

import math

import numpy as np

from outlive_workers.arrays import Bools, Floats
from outlive_workers.kernel import Matrix, OutMatrix, Vector, inner, kernel
from outlive_workers.stats.vector_math import exp

_BLOCK = 64  # genes, which lie in the innermost loops
# Beyond this many standard deviations, the normal density is lost in rounding, and so is its transform.
_FAR = 8.5
_TAYLOR = tuple(1 / math.factorial(k) for k in range(22))
# A block's complex numbers lie in one flat array, so that the compiler sees that none overlap.
_REAL, _IMAGINARY, _COS, _SIN = (k * _BLOCK for k in range(4))


@inner(reorder=True)
def _sin_cos(x: float) -> tuple[float, float]:
    """For x between -π and π, from Taylor's series at half the angle."""
    half, c = x / 2, _TAYLOR
    y = -half * half
    sin = ((((c[21] * y + c[19]) * y + c[17]) * y + c[15]) * y + c[13]) * y + c[11]
    cos = ((((c[20] * y + c[18]) * y + c[16]) * y + c[14]) * y + c[12]) * y + c[10]
    sin = (((((sin * y + c[9]) * y + c[7]) * y + c[5]) * y + c[3]) * y + 1) * half
    cos = ((((cos * y + c[8]) * y + c[6]) * y + c[4]) * y + c[2]) * y + 1
    return 2 * sin * cos, (cos - sin) * (cos + sin)


@inner()
def _start(state: Floats, angles: Floats, real: float) -> None:
    for j in range(len(angles)):
        state[_SIN + j], state[_COS + j] = _sin_cos(angles[j])
        state[_REAL + j], state[_IMAGINARY + j] = real, 0.0


@inner(reorder=True)
def _turned(state: Floats, j: int, real: float, imaginary: float) -> tuple[float, float]:
    cos, sin = state[_COS + j], state[_SIN + j]
    return real * cos - imaginary * sin, real * sin + imaginary * cos


@inner(reorder=True)
def _series(controls: Floats, frequencies: Floats, count: int) -> Floats:
    """Per term, the real and then the imaginary parts of a block's coefficients."""
    terms, state = np.zeros((count, 2 * _BLOCK)), np.empty(4 * _BLOCK)
    for c in range(len(controls)):
        _start(state, controls[c], 1.0)
        for k in range(count):
            for j in range(controls.shape[1]):
                real, imaginary = _turned(state, j, state[_REAL + j], state[_IMAGINARY + j])
                state[_REAL + j], state[_IMAGINARY + j] = real, imaginary
                terms[k, _REAL + j] += real
                terms[k, _IMAGINARY + j] -= imaginary
    for k in range(count):
        for j in range(_BLOCK):
            w = (k + 1) * frequencies[j]
            # Exactly 0 past a gene's own last term, so that its neighbours cannot change its values.
            weight = exp(-0.5 * w * w) / (math.pi * (k + 1) * len(controls)) if w < _FAR else 0.0
            terms[k, _REAL + j] *= weight
            terms[k, _IMAGINARY + j] *= weight
    return terms


@inner(reorder=True)
def _add_term(state: Floats, term: Floats) -> None:
    """One step of Horner's rule."""
    for j in range(len(term) // 2):
        real = state[_REAL + j] + term[_REAL + j]
        imaginary = state[_IMAGINARY + j] + term[_IMAGINARY + j]
        state[_REAL + j], state[_IMAGINARY + j] = _turned(state, j, real, imaginary)


@inner()
def _block(values: Floats, low: int) -> Floats:
    """Zeros fill the last one."""
    block = np.zeros((len(values), _BLOCK))
    for i in range(len(values)):
        row = values[i, low : low + _BLOCK]
        for j in range(len(row)):
            block[i, j] = row[j]
    return block


@kernel
def _waves(out: OutMatrix, values: Matrix, controls: Matrix, frequencies: Vector) -> None:
    """The sum over k, averaged over the controls. These and the values are angles from -π to π."""
    state = np.empty(4 * _BLOCK)
    for low in range(0, len(frequencies), _BLOCK):
        lowest = np.inf
        for frequency in frequencies[low : low + _BLOCK]:
            lowest = frequency if frequency < lowest else lowest
        terms = _series(_block(controls, low), _block(frequencies.reshape(1, -1), low)[0], int(_FAR / lowest))
        angles = _block(values, low)
        for i in range(len(values)):
            _start(state, angles[i], 0.0)
            for k in range(len(terms) - 1, -1, -1):
                _add_term(state, terms[k])
            row = out[i, low : low + _BLOCK]
            for j in range(len(row)):
                row[j] += state[_IMAGINARY + j]


def varies(controls: Floats) -> Bools:
    """The genes that can be normalised."""
    return np.asarray(controls.max(axis=0) > controls.min(axis=0))


def bandwidths(controls: Floats) -> Floats:
    """Silverman's rule of thumb."""
    return np.asarray(1.06 * controls.std(axis=0, ddof=1) * len(controls) ** -0.2)


def control_cdf(values: Floats, controls: Floats) -> Floats:
    """Where each value lies among its gene's controls, from 0 to 1, and right to about 1e-14.

    Every gene's controls must vary.
    """
    low, high = controls.min(axis=0), controls.max(axis=0)
    middle, span = (low + high) / 2, high - low
    controls = np.ascontiguousarray((controls - middle) / span)
    widths = bandwidths(controls)
    # The period holds the controls and both tails. Further out, nothing changes any more.
    to_angle = 2 * math.pi / (1 + 2 * _FAR * widths)
    controls *= to_angle
    with np.errstate(over="ignore"):
        angles = np.ascontiguousarray(np.clip((values - middle) / span * to_angle, -math.pi, math.pi))
    cdf = (angles + (math.pi - controls.mean(axis=0))) / (2 * math.pi)
    _waves(cdf, angles, controls, to_angle * widths)
    return np.asarray(np.clip(cdf, 0, 1, out=cdf))
