"""The exponential, the logarithm and the normal distribution as polynomials, which LLVM can vectorise.

A call to the C library keeps a loop scalar, and several times slower. All are good to about 1e-11.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from pathloom.analyses.core.compilation import njit

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they do without reference counts, which cost more than a short row does.
_FLAGS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    return cast(F, njit(cache=True, **_FLAGS)(function))


def short_kernel(function: F) -> F:
    """Compile a function that Python calls, too short to be worth releasing the GIL. It may meet NaN."""
    return cast(F, njit(cache=True, **_FLAGS | {"nogil": False, "fastmath": False})(function))


def subroutine(function: F) -> F:
    """Compile a large function that only kernels call."""
    return cast(F, njit(cache=False, no_cpython_wrapper=True, **_FLAGS)(function))


def inlined(function: F) -> F:
    """Compile a small function into the kernels that call it."""
    return cast(F, njit(cache=False, no_cpython_wrapper=True, forceinline=True, **_FLAGS)(function))


def _fitted(function: Callable[[float], float], degree: int, low: float, high: float) -> tuple[float, ...]:
    """The coefficients of the Chebyshev interpolant, highest power first."""
    series = Chebyshev.interpolate(np.vectorize(function), degree, domain=[low, high])
    return tuple(map(float, series.convert(kind=Polynomial).coef[::-1]))


def _mills(t: float) -> float:
    """The normal tail at x = 4/t - 4, times exp(x²/2), which is smooth enough in t for a polynomial."""
    x = 4 / t - 4
    return math.erfc(x / math.sqrt(2)) / 2 * math.exp(x * x / 2)


LN2 = math.log(2)
_FAR = 36.0
_POWER = _fitted(lambda fraction: 2**fraction, 8, -0.5, 0.5)
_ATANH = _fitted(lambda square: 2 * math.atanh(square**0.5) / square**0.5, 5, 0, 0.0295)
_MILLS = _fitted(_mills, 16, 4 / (4 + _FAR), 1)
_ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))


@inlined
def exp(x: float) -> float:
    """The exponential of x, held within exp(±230), so that a product of three stays finite."""
    power = min(max(x, -230.0), 230.0) * (1 / LN2)
    whole = np.rint(power)
    f, c = power - whole, _POWER
    value = (((c[0] * f + c[1]) * f + c[2]) * f + c[3]) * f + c[4]
    value = (((value * f + c[5]) * f + c[6]) * f + c[7]) * f + c[8]
    return value * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)  # type: ignore[no-any-return]


@inlined
def split(x: float) -> tuple[float, int]:
    """A positive number as a mantissa from 1/√2 to √2, and a power of two.

    Two thousand mantissas multiply without overflow, so a sum of logarithms can take only one.
    """
    bits = np.float64(x).view(np.int64)
    whole = (bits - _ROOT_HALF) >> 52
    return np.int64(bits - (whole << 52)).view(np.float64), whole  # type: ignore[return-value]


@inlined
def log(x: float) -> float:
    """The natural logarithm of a positive number."""
    mantissa, whole = split(x)
    ratio, c = (mantissa - 1) / (mantissa + 1), _ATANH
    s = ratio * ratio
    series = ((((c[0] * s + c[1]) * s + c[2]) * s + c[3]) * s + c[4]) * s + c[5]
    return np.int32(whole) * LN2 + ratio * series


@inlined
def normal(x: float) -> tuple[float, float]:
    """The standard normal distribution function and density."""
    t, c, bell = 4 / (4 + min(abs(x), _FAR)), _MILLS, exp(-0.5 * x * x)
    tail = (((((c[0] * t + c[1]) * t + c[2]) * t + c[3]) * t + c[4]) * t + c[5]) * t + c[6]
    tail = ((((tail * t + c[7]) * t + c[8]) * t + c[9]) * t + c[10]) * t + c[11]
    tail = (((((tail * t + c[12]) * t + c[13]) * t + c[14]) * t + c[15]) * t + c[16]) * bell
    return (tail if x < 0 else 1 - tail), bell * (1 / math.sqrt(2 * math.pi))
