"""Critical values: how many standard errors a two-sided interval reaches from its estimate."""

import numpy as np
from scipy.special import ndtri, stdtrit

from ogive.core.results import Floats


def z_critical(level: float) -> float:
    return -float(ndtri((1 - level) / 2))


def t_critical(df: float, level: float) -> float:
    return float(t_criticals(df, level))


def t_criticals(df: Floats | float, level: float) -> Floats:
    return -np.asarray(stdtrit(df, (1 - level) / 2), np.float64)
