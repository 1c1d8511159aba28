"""Whether the rows and the columns of a table of counts are independent.

Pearson's χ² serves where no cell expects fewer than 1, and at most a fifth expect fewer than 5
(Cochran 1954). Otherwise the test is Fisher's: the chance, given the margins, of a table no
likelier than this one. It is summed for 2 × 2, and estimated from seeded random tables beyond.

Under sampling weights, χ² is divided by the trace of the design effects, and referred to an F
distribution (Rao and Scott 1984), as in R's `svychisq`. A thin cell may lack its heavy rows by
chance, so there the design effects that independence would give are tried too.
"""

import numpy as np
from scipy.special import chdtrc, fdtrc, gammaln

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, HypothesisTest

_MOST_FOR_RANDOM_TABLES = 10**9
"""NumPy draws from no larger urn."""
_MOST_IN_RARE_CELL = 10_000
_CELLS_AT_A_TIME = 2_000_000
_ENOUGH_AS_EXTREME = 400
_FEW_EFFECTIVE = 10


def expected_counts(table: Floats) -> Floats:
    return np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())


def chi_squared(table: Floats) -> float:
    expected = expected_counts(table)
    return float((np.square(table - expected) / expected).sum())


def independence_test(table: Floats) -> HypothesisTest:
    """For whole counts, in at least two rows and two columns, of which none is empty."""
    expected, statistic = expected_counts(table), chi_squared(table)
    if expected.min() < 1 or (expected < 5).mean() > 0.2:
        if table.size == 4 and table.flat[expected.argmin()] <= _MOST_IN_RARE_CELL:
            return HypothesisTest("fisher_exact", statistic, Conditional(table).p_value(1.0))
        if table.size > 4 and table.sum() < _MOST_FOR_RANDOM_TABLES:
            return HypothesisTest("fisher_monte_carlo", statistic, _share_as_extreme(table))
    df = (len(table) - 1) * (table.shape[1] - 1)
    return HypothesisTest("pearson", statistic, float(chdtrc(df, statistic)))


class Conditional:
    """The 2 × 2 tables with these margins. A step adds 1 to the diagonal, and takes 1 off it."""

    def __init__(self, table: Floats) -> None:
        a, b, c, d = table.ravel().tolist()
        rare = float(table.flat[expected_counts(table).argmin()])
        reach = int(rare + 12 * rare**0.5 + 60)  # Further tables have no chance that counts.
        self.steps = np.arange(-min(a, d, reach), min(b, c, reach) + 1)
        k = self.steps[:-1]
        ratios = np.log((b - k) * (c - k)) - np.log((a + k + 1) * (d + k + 1))
        self._logs = np.append(0, ratios.cumsum())
        self._logs -= self._logs[self.steps == 0]

    def chances(self, odds_ratio: float) -> Floats:
        logs = self._logs + self.steps * np.log(odds_ratio)
        chances: Floats = np.exp(logs - logs.max())
        return chances / float(chances.sum())

    def p_value(self, odds_ratio: float) -> float:
        is_no_likelier = self._logs + self.steps * np.log(odds_ratio) <= 1e-7
        return min(float(self.chances(odds_ratio)[is_no_likelier].sum()), 1.0)


def _share_as_extreme(table: Floats) -> float:
    """Drawing stops once the p-value is known within about 5% (Besag and Clifford 1991)."""
    rng, counts = np.random.default_rng(0), table.astype(np.int64)
    observed = float(gammaln(table + 1).sum())
    batch = min(max(_CELLS_AT_A_TIME // table.size, 200), 2000)
    as_extreme = drawn = 1
    for _ in range(min(max(_CELLS_AT_A_TIME // (batch * table.size), 1), 10)):
        scores = _random_log_factorials(counts, batch, rng)
        as_extreme += int((scores >= observed - 1e-7 - 1e-14 * observed).sum())
        drawn += batch
        if as_extreme > _ENOUGH_AS_EXTREME:
            break
    return as_extreme / drawn


def _random_log_factorials(counts: np.ndarray, size: int, rng: np.random.Generator) -> Floats:
    """Σ ln(count!) for random tables with these margins, filled in one cell at a time."""
    left = counts.sum(axis=0)[:, None].repeat(size, axis=1)
    total = np.zeros(size)
    for margin in counts.sum(axis=1)[:-1].tolist():
        wanted, others = np.full(size, margin), left.sum(axis=0)
        for column in left:
            check_deadline()
            others -= column
            cell = rng.hypergeometric(column, others, wanted)
            total += gammaln(cell + 1)
            wanted -= cell
            column -= cell
    total += gammaln(left + 1).sum(axis=0)
    return total


def rao_scott(table: Floats, squares: Floats) -> tuple[HypothesisTest, float]:
    """From each cell's Σw and Σw², where Σw is n in all. With the mean design effect."""
    statistic, method = chi_squared(table), "rao_scott"
    sources = [(table, squares)]
    expected, expected_squares = expected_counts(table), expected_counts(squares)
    if (expected**2 / expected_squares).min() < _FEW_EFFECTIVE or not table.all():
        sources.append((expected, expected_squares))
        method += "_sparse"
    found = []
    for effects in (_design_effects(*each) for each in sources):
        trace = float(effects.trace())
        df, f = trace**2 / (effects * effects.T).sum(), statistic / trace
        found.append((float(fdtrc(df, df * (table.sum() - 1), f)), trace / len(effects), f))
    p_value, effect, f = max(found)
    return HypothesisTest(method, f, p_value), effect


def _design_effects(table: Floats, squares: Floats) -> Floats:
    """The interaction contrasts' covariance under the design, over their multinomial one."""
    n = float(table.sum())
    p, s = table.ravel() / n, squares.ravel() / (n * (n - 1))
    contrasts = np.kron(*(np.eye(size)[:, 1:] - 1 / size for size in table.shape))
    scaled = contrasts * np.divide(1, p, out=np.zeros_like(p), where=p > 0)[:, None]
    centred = scaled - p @ scaled
    multinomial, designed = contrasts.T @ scaled / n, centred.T @ (centred * s[:, None])
    return np.asarray(np.linalg.lstsq(multinomial, designed)[0], np.float64)
