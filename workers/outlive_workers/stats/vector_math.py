"""Exponentials, logarithms and products for kernels, written so that the loops around them vectorise.

A call to the C library's exp or log stops the compiler from using SIMD, and is most of a Cox fit's time.
"""

import math

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.kernel import inner

LOG_2 = math.log(2)
# log 2 in two parts; the first is so short that its product with an exponent is exact.
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_MANTISSA_BITS, _BIAS = 52, 1023
# Adding this leaves a small whole number, plus the bias, in the lowest bits of a float.
_TO_LOW_BITS = 2.0**_MANTISSA_BITS + _BIAS


@inner()
def exp(x: float) -> float:
    """Within two units in the last place, for x between -700 and 700."""
    power = np.floor(x * (1 / LOG_2) + 0.5)
    rest = x - power * _LOG_2_HIGH - power * _LOG_2_LOW
    scale: float = np.int64(np.float64(power + _TO_LOW_BITS).view(np.int64) << _MANTISSA_BITS).view(
        np.float64
    )
    return _exp_near_zero(rest) * scale


@inner(reorder=True)
def _exp_near_zero(x: float) -> float:
    c = _TAYLOR
    high = ((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]
    return ((((((high * x + c[6]) * x + c[7]) * x + c[8]) * x + c[9]) * x + c[10]) * x + c[11]) * x + c[12]


@inner()
def split(x: float) -> tuple[float, int]:
    """A positive x as m and k, with x = m * 2**k and 1 <= m < 2: a sum of logs becomes one product."""
    bits = np.float64(x).view(np.int64)
    power = (bits >> _MANTISSA_BITS) - _BIAS
    return np.int64(bits - (power << _MANTISSA_BITS)).view(np.float64), int(power)


@inner(reorder=True)
def dot(a: Floats, b: Floats) -> float:
    """Unlike BLAS, this costs nothing to call, and equal vectors give equal sums wherever they are stored."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner(reorder=True)
def add_scaled(target: Floats, factor: float, values: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * values[i]
