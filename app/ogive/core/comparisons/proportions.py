"""The difference and the ratio of two proportions, by the score method.

A difference or a ratio is accepted if the data's lies within z standard errors of it. The error is
that of the likeliest proportions which have that difference or ratio, and its variance is scaled by
N / (N − 1) (Miettinen and Nurminen 1985). At a difference of 0 this is the N − 1 chi-squared test.

Where a cell expects fewer than five, the score is skewed, and on its long side the critical value
grows by γ (z² − 1) / 6 (Gart and Nam 1988).

Weights, clusters, pairs and a covariate change the number of trials: it is divided by the ratio of
the difference's variance under that design to its binomial variance (Rao and Scott 1992).
"""

import math
from contextlib import suppress
from typing import NamedTuple

from scipy.special import stdtr

from ogive.core.comparisons.arms import Arm, TwoArms
from ogive.core.comparisons.contrast import Contrast, contrast, untested
from ogive.core.comparisons.estimators import Mean
from ogive.core.results import HypothesisTest
from ogive.core.roots import positive_root
from ogive.core.uncertainty.critical import t_critical

_FEW_EXPECTED = 5
_MANY_DF = 1e18


class Trials(NamedTuple):
    share: float
    n: float


def compare_proportions(both: TwoArms, first: Mean, second: Mean, level: float) -> Contrast:
    p, q = (min(max(each.value, 0.0), 1.0) for each in (first, second))
    if all(arm.is_plain for arm in both.arms):
        return _compare_trials(Trials(p, both.level.n), Trials(q, both.reference.n), level)
    a, b = first.error, second.error
    if math.isnan(a.variance + b.variance):
        return untested((p, q), "miettinen_nurminen")
    m, n = (arm.effective_n for arm in both.arms)
    designed = a.variance + b.variance - 2 * both.covariance(a, b)
    designed += (first.drift - second.drift) ** 2
    binomial = p * (1 - p) / m + q * (1 - q) / n
    # One more event at each level, in both variances, keeps a few events from deciding the ratio.
    event = 1 / m**2 + 1 / n**2
    effect = (designed + event) / (binomial + event)
    if not binomial:
        effect = max(arm.effective_n / arm.independent_n for arm in both.arms)
    elif both.shared is None and "covariate" not in both.level:
        effect = max(effect, 1.0)
    df = both.df(a, b) if "cluster" in both.level else _MANY_DF
    return _compare_trials(Trials(p, m / effect), Trials(q, n / effect), level, df)


def is_totals(arm: Arm) -> bool:
    """Whether its only row holds a count of successes, and one of trials in the denominator."""
    if arm.n > 1 or arm.roles.keys() != {"x", "denominator"}:
        return False
    successes, trials = arm["x"].values.item(), arm["denominator"].values.item()
    return bool(
        0 <= successes <= trials and 0 < trials < 2**53 and successes % 1 == trials % 1 == 0
    )


def compare_totals(both: TwoArms, level: float) -> Contrast:
    totals = [(arm["x"].values.item(), arm["denominator"].values.item()) for arm in both.arms]
    first, second = (Trials(successes / trials, trials) for successes, trials in totals)
    return _compare_trials(first, second, level)


def _compare_trials(first: Trials, second: Trials, level: float, df: float = _MANY_DF) -> Contrast:
    pooled = (first.share * first.n + second.share * second.n) / (first.n + second.n)
    is_sparse = min(pooled, 1 - pooled) * min(first.n, second.n) < _FEW_EXPECTED
    critical = t_critical(df, level)
    up, down = _Score(first, second, is_sparse), _Score(second, first, is_sparse)
    z = up.at_ratio(1) if first.share >= second.share else -down.at_ratio(1)
    method = "miettinen_nurminen" + "_skew_corrected" * is_sparse
    test = HypothesisTest(method, z, 2 * float(stdtr(df, -abs(z))))
    difference = up.least_difference(critical), 0.0 - down.least_difference(critical)
    inverse = down.least_ratio(critical)
    ratio = up.least_ratio(critical), 1 / inverse if inverse else math.inf
    return contrast((first.share, second.share), test, difference, ratio)


class _Score(NamedTuple):
    """The lower limits. The upper ones are those of the levels exchanged."""

    first: Trials
    second: Trials
    is_sparse: bool

    def score(self, p: float, q: float, ratio: float, excess: float) -> float:
        """The normal score of an excess of first − ratio · second, at proportions p and q."""
        m, n = self.first.n, self.second.n
        a, b = p * (1 - p) / m, q * (1 - q) / n * ratio**2
        if not a + b > 0:
            return 0.0
        z = excess / math.sqrt((a + b) * (m + n) / max(m + n - 1, 1e-9))
        skew = (a * (1 - 2 * p) / m - b * (1 - 2 * q) / n * ratio) / (a + b) ** 1.5
        if not (self.is_sparse and skew > 0 and z > 1):
            return z
        shifted = z + skew / 6
        return float(2 * shifted / (1 + math.sqrt(1 + 4 * shifted * skew / 6)))

    def at_ratio(self, ratio: float) -> float:
        (p, m), (q, n) = self.first, self.second
        b, events = m * (ratio + p) + n * (1 + q * ratio), m * p + n * q
        likeliest = 2 * events / (b + math.sqrt(max(b * b - 4 * (m + n) * ratio * events, 0.0)))
        return self.score(min(ratio * likeliest, 1.0), min(likeliest, 1.0), ratio, p - ratio * q)

    def least_ratio(self, critical: float) -> float:
        # An event or two can give a score that never reaches a high critical value.
        with suppress(FloatingPointError):
            if self.first.share:
                return positive_root(lambda ratio: critical - self.at_ratio(ratio), 1.0)
        return 0.0

    def least_difference(self, critical: float) -> float:
        """The likeliest proportions are found from their Lagrange multiplier, `pull`."""
        (p, m), (q, n) = self.first, self.second

        def changes(pull: float) -> tuple[float, float]:
            return _fall(p, pull / m), _fall(1 - q, pull / n)

        def rising(pull: float) -> float:
            fall, rise = changes(pull)
            return self.score(p - fall, q + rise, 1.0, fall + rise) - critical

        with suppress(FloatingPointError):
            if p > 0 or q < 1:
                return p - q - sum(changes(positive_root(rising, math.sqrt(min(m, n)))))
        return -1.0


def _fall(share: float, pull: float) -> float:
    """share − p, for the p below it at which the log-likelihood of one trial has slope `pull`."""
    return share - 2 * share / (1 + pull + math.sqrt((1 - pull) ** 2 + 4 * pull * (1 - share)))
