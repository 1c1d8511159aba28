"""What the peers compute: each statistic by the quickest route through the usual libraries.

They give the same kind of answer as Ogive, thinned to the same size. Where a library's exact
method is slow (QQ bands, plug-in bandwidths, p-values after a fit) they take a cheaper one.
"""

import numpy as np
from KDEpy import FFTKDE
from scipy import special, stats
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.regression.quantile_regression import QuantReg

DECILES = np.arange(1, 10) / 10


def ranks(n, budget):
    return np.arange(n) if n <= budget else np.linspace(0, n - 1, budget).astype(int)


def describe(x):
    x, n = np.sort(x), len(x)
    quantiles = np.quantile(x, [0.05, 0.25, 0.5, 0.75, 0.95])
    _, q1, median, q3, _ = quantiles
    mean = x.mean()
    d = x - mean
    squares = d * d
    m2 = squares.mean()
    values, counts = np.unique(x, return_counts=True)
    return {
        "mean": mean,
        "std": np.sqrt(m2 * n / (n - 1)),
        "min": x[0],
        "max": x[-1],
        "quantiles": quantiles,
        "mad": np.median(np.abs(x - median)),
        "mode": values[counts.argmax()],
        "distinct": len(values),
        "skewness": squares @ d / n / m2**1.5,
        "kurtosis": squares @ squares / n / m2**2 - 3,
        "outliers": int(np.count_nonzero((x < q1 - 1.5 * (q3 - q1)) | (x > q3 + 1.5 * (q3 - q1)))),
    }


def histogram(x):
    count, edges = np.histogram(x, "auto")
    return {"edges": edges, "count": count, "density": count / len(x) / np.diff(edges)}


def ecdf(x):
    kept = ranks(len(x), 512)
    p, margin = (kept + 1) / len(x), np.sqrt(np.log(40) / (2 * len(x)))
    band = {"lower": np.maximum(p - margin, 0), "upper": np.minimum(p + margin, 1)}
    return {"x": np.sort(x)[kept], "p": p, **band}


def kde(x, weights=None):
    q1, q3 = np.quantile(x, [0.25, 0.75])
    bandwidth = 0.9 * min(x.std(), (q3 - q1) / 1.34) * len(x) ** -0.2
    # Given a grid, KDEpy need not search for the kernel's support to make one.
    grid = np.linspace(x.min() - 4 * bandwidth, x.max() + 4 * bandwidth, 512)
    return {"x": grid, "density": FFTKDE(bw=bandwidth).fit(x, weights).evaluate(grid)}


def qq(x):
    n, kept = len(x), ranks(len(x), 2000)
    p, mean, std = (kept + 0.5) / n, x.mean(), x.std()
    z = special.ndtri(p)
    margin = 1.96 * std * np.sqrt(2 * np.pi * p * (1 - p) / n) * np.exp(z * z / 2)
    line = mean + std * z
    band = {"lower": line - margin, "upper": line + margin}
    return {"theoretical": line, "sample": np.sort(x)[kept], **band}


def distances(ordered, mean, std):
    """Kolmogorov–Smirnov and Anderson–Darling, from one evaluation of the normal CDF."""
    n = len(ordered)
    u = special.ndtr((ordered - mean) / std).clip(1e-300, 1 - 1e-16)
    steps = np.arange(0.5, n)
    ad = -n - 2 * steps @ (np.log(u) + np.log1p(-u[::-1])) / n
    return {"ks": np.abs(u - steps / n).max() + 0.5 / n, "ad": ad}


def fit(x):
    x, n = np.sort(x), len(x)
    grid = np.linspace(x[0], x[-1], 512)
    answer = {"x": grid, "ecdf": x.searchsorted(grid, "right") / n}
    for family, values, at in (("normal", x, grid), ("lognormal", np.log(x), np.log(grid))):
        mu, sigma, jacobian = values.mean(), values.std(), family == "lognormal"
        z = (at - mu) / sigma
        answer[family] = {
            "mu": mu,
            "sigma": sigma,
            "loglik": -n * (np.log(2 * np.pi * sigma**2) + 1) / 2 - jacobian * n * mu,
            "pdf": np.exp(-z * z / 2) / (sigma * np.sqrt(2 * np.pi)) / (grid if jacobian else 1),
            "cdf": special.ndtr(z),
            **distances(values, mu, sigma),
        }
    return answer


def regression(x, y):
    n, centre = len(x), x.mean()
    d = x - centre
    sxx = d @ d
    slope, level = d @ y / sxx, y.mean()
    fitted = level + slope * d
    residual = y - fitted
    rss = residual @ residual
    s, t = np.sqrt(rss / (n - 2)), special.stdtrit(n - 2, 0.975)
    grid = np.linspace(x.min(), x.max(), 512)
    line, spread = level + slope * (grid - centre), 1 / n + (grid - centre) ** 2 / sxx
    powers = np.array([np.ones(n), d, d * d, d * d * d])
    moments, steps, ordered = powers @ residual, np.diff(residual), np.sort(residual)
    kept = ranks(n, 2000)
    leverage = 1 / n + d[kept] ** 2 / sxx
    standardized = residual[kept] / (s * np.sqrt(1 - leverage))
    return {
        "coefficients": np.array([level - slope * centre, slope]),
        "std_errors": s * np.sqrt([1 / n + centre**2 / sxx, 1 / sxx]),
        "r_squared": 1 - rss / (rss + slope**2 * sxx),
        "reset": moments @ np.linalg.solve(powers @ powers.T, moments),
        "breusch_pagan": n * np.corrcoef(residual**2, d)[0, 1] ** 2,
        "durbin_watson": steps @ steps / rss,
        "normality": stats.shapiro(residual)[1] if n <= 5000 else distances(ordered, 0, s)["ad"],
        "points": {
            "x": grid,
            "fitted": line,
            "lower": line - t * s * np.sqrt(spread),
            "upper": line + t * s * np.sqrt(spread),
            "predict_lower": line - t * s * np.sqrt(1 + spread),
            "predict_upper": line + t * s * np.sqrt(1 + spread),
        },
        "residuals": {
            "row": kept + 1,
            "x": x[kept],
            "observed": y[kept],
            "fitted": fitted[kept],
            "residual": residual[kept],
            "standardized": standardized,
            "theoretical": special.ndtri((ordered.searchsorted(residual[kept]) + 0.5) / n),
            "leverage": leverage,
            "cooks_distance": standardized**2 * leverage / (2 * (1 - leverage)),
        },
    }


def pmf(x):
    values, counts = np.unique(x, return_counts=True)
    kept = np.sort(np.argsort(-counts)[:512])
    return {
        "value": values[kept],
        "count": counts[kept],
        "cumulative": counts.cumsum()[kept] / len(x),
    }


def boxplot(x):
    q1, median, q3 = np.quantile(x, [0.25, 0.5, 0.75])
    beyond = (x < q1 - 1.5 * (q3 - q1)) | (x > q3 + 1.5 * (q3 - q1))
    inside, outliers = x[~beyond], np.sort(x[beyond])
    marks = np.array([inside.min(), q1, median, q3, inside.max()])
    return {"marks": marks, "outliers": outliers[ranks(len(outliers), 2000)]}


def violin(x):
    return {"marks": boxplot(x)["marks"], **kde(x)}


def dotplot(x):
    return {"quantile": np.quantile(np.sort(x), (np.arange(20) + 0.5) / 20)}


def interval(x):
    n, x = len(x), np.sort(x)
    margin = special.stdtrit(n - 1, 0.975) * x.std(ddof=1) / np.sqrt(n)
    rank = int(special.bdtrik(0.025, n, 0.5))
    return {"mean": x.mean() + np.array([-margin, margin]), "median": x[[rank, n - 1 - rank]]}


def weibull(x):
    shape, _, scale = stats.weibull_min.fit(x, floc=0)
    return {"shape": shape, "scale": scale}


def smooth(x, y):
    curve = lowess(y, x, delta=0.01 * np.ptp(x))
    return {"points": np.ascontiguousarray(curve[ranks(len(x), 512)])}


def median_regression(x, y):
    return {"coefficients": QuantReg(y, np.column_stack([np.ones(len(x)), x])).fit().params}


def risk(x):
    candidates = np.linspace(x.min(), x.max(), 512)
    return {"at": candidates, "risk": x.var() + (candidates - x.mean()) ** 2}


def correlation(x, y):
    return {"r": np.corrcoef(x, y)[0, 1]}


def histogram2d(x, y):
    counts, x_edges, y_edges = np.histogram2d(x, y, 44)
    return {"count": np.ascontiguousarray(counts), "x": x_edges, "y": y_edges}


def compare(x, variant):
    """Welch's test, superiority with its variance, the effect size, and deciles with limits."""
    reference, *levels = (x[variant == code] for code in range(int(variant.max()) + 1))

    def deciles(sample):
        margin = 1.96 * np.sqrt(DECILES * (1 - DECILES) / len(sample))
        return np.quantile(sample, [DECILES, DECILES - margin, DECILES + margin])

    base, found = deciles(reference), []
    for level in levels:
        test = stats.ttest_ind(level, reference, equal_var=False)
        spread = np.sqrt((level.var(ddof=1) + reference.var(ddof=1)) / 2)
        found.append(
            {
                "test": [test.statistic, *test.confidence_interval()],
                # Brunner and Munzel's test has DeLong's variance. It does not return the estimate.
                "superiority": stats.brunnermunzel(level, reference).pvalue,
                "effect_size": (level.mean() - reference.mean()) / spread,
                "shifts": deciles(level) - base,
            }
        )
    if len(levels) > 1:
        stats.f_oneway(reference, *levels, equal_var=False)
    return found


def crosstab(x, y):
    counts = stats.contingency.crosstab(x, y).count
    test = stats.chi2_contingency(counts)
    return {"count": counts, "expected": test.expected_freq, "p_value": test.pvalue}


def roc(score, outcome):
    order = np.argsort(-score)
    ends = np.append(np.diff(score[order]).nonzero()[0], len(score) - 1)
    hits = outcome[order].cumsum()[ends]
    tpr, fpr = hits / hits[-1], (ends + 1 - hits) / (len(score) - hits[-1])
    kept = ranks(len(ends), 512)
    return {"auc": np.trapezoid(tpr, fpr), "tpr": tpr[kept], "fpr": fpr[kept]}


def survival(x, event):
    curve = SurvfuncRight(x, event)
    kept = ranks(len(curve.surv_times), 512)
    columns = curve.surv_times, curve.surv_prob, curve.surv_prob_se, curve.n_risk
    return [column[kept] for column in columns]
