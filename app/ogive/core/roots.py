"""Solving an equation in one positive unknown."""

import math
from collections.abc import Callable

import scipy

from ogive.core.deadline import check_deadline


def root_between(function: Callable[[float], float], a: float, b: float, tolerance: float) -> float:
    """Brent's method.

    SciPy leaves the function that it is given in a reference cycle. That would keep a sample in
    memory, so this one goes as an argument.
    """
    root = scipy.optimize.brentq(lambda at, f: f(at), a, b, (function,), tolerance, disp=False)
    return float(root)


def positive_root(rising: Callable[[float], float], guess: float) -> float:
    """Where a function of a positive number crosses 0 from below."""
    if not 1e-280 < guess < 1e280:
        raise FloatingPointError

    def checked(at: float) -> float:
        check_deadline()
        return rising(at)

    is_above = checked(guess) > 0
    near = guess
    for _ in range(30):
        far = near / 4 if is_above else near * 4
        value = checked(far)
        if not math.isfinite(value):
            break
        if (value > 0) != is_above and math.isfinite(rising(near)):
            return root_between(checked, near, far, 1e-14 * near)
        near = far
    raise FloatingPointError
