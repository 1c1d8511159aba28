"""Whether several groups have one survival curve: the log-rank test (Mantel 1966).

At each time of an event, a group expects its share of those at risk. With U the groups' observed
less expected events and V the sum of their hypergeometric covariances, Uᵀ V⁻¹ U is χ².

Where a group expects fewer than five events, one event too many makes that far too large. It is
then scaled down by the ratio of the Poisson deviance to Pearson's χ² of the same counts, if less.

Each group's sampling weights are scaled so that its events vary as those of plain rows do: by
Σ w m² / Σ w² m², where m is a row's martingale residual, or by Kish's Σ w / Σ w² if that is less.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, xlogy

from ogive.core.comparisons.survival import LifeTable
from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, HypothesisTest

_FEW_EXPECTED = 5
_CELLS_AT_A_TIME = 1_000_000


def logrank(tables: Sequence[LifeTable]) -> HypothesisTest | None:
    times, places = np.unique(
        np.concatenate([each.times[each.weights.events > 0] for each in tables]),
        return_inverse=True,
    )
    scales = np.array([_scale(each) for each in tables])
    counts = [scale * each.weights.events for scale, each in zip(scales, tables, strict=True)]
    events = np.bincount(places, np.concatenate([each[each > 0] for each in counts]))
    observed = np.array([each.sum() for each in counts])
    expected, covariance = np.zeros(len(tables)), np.zeros((len(tables), len(tables)))
    padded = [np.append(each.weights.at_risk, 0) for each in tables]
    step = max(_CELLS_AT_A_TIME // len(tables), 1)
    for start in range(0, len(times), step):
        check_deadline()
        now, d = times[start : start + step], events[start : start + step]
        at_risk = np.array(
            [r[t.times.searchsorted(now)] for r, t in zip(padded, tables, strict=True)]
        )
        at_risk *= scales[:, None]
        total = at_risk.sum(axis=0)
        shares, spread = at_risk / total, d * (total - d) / np.maximum(total - 1, total - d)
        spread[~np.isfinite(spread)] = 0
        expected += shares @ d
        covariance += np.diag(shares @ spread) - (shares * spread) @ shares.T
    return _test(observed, expected, covariance)


def _scale(table: LifeTable) -> float:
    weights, squares = table.weights, table.squares
    if weights is squares:
        return 1.0
    hazard = (weights.events / weights.at_risk).cumsum()
    plain, weighted = (
        float(each.events @ (1 - hazard) ** 2 + each.censored @ hazard**2)
        for each in (weights, squares)
    )
    kish = float(weights.at_risk[0] / squares.at_risk[0])
    return min(plain / weighted, kish) if weighted else kish


def _test(observed: Floats, expected: Floats, covariance: Floats) -> HypothesisTest | None:
    takes_part = covariance.diagonal() > 1e-12 * expected
    if takes_part.sum() < 2:
        return None
    observed, expected = observed[takes_part], expected[takes_part]
    errors = np.sqrt(covariance.diagonal()[takes_part])
    correlation = covariance[np.ix_(takes_part, takes_part)] / np.outer(errors, errors)
    scores = (observed - expected) / errors
    solved, _, df, _ = np.linalg.lstsq(correlation, scores, rcond=1e-10)
    statistic, method = max(float(scores @ solved), 0.0), "logrank"
    if expected.min() < _FEW_EXPECTED:
        deviance = 2 * float(xlogy(observed, observed / expected).sum())
        pearson = float((np.square(observed - expected) / expected).sum())
        if 0 < deviance < pearson:
            statistic, method = statistic * deviance / pearson, "logrank_few_events"
    return HypothesisTest(method, statistic, float(chdtrc(df, statistic)))
