"""In every case the mean of y is known. New values are drawn along with the table."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtr, stdtrit

from benchmarks.calibration.case import Case, Check, covers, keeps_level, value_at
from benchmarks.calibration.populations import (
    BINARY,
    COUNTS,
    HEAVY_TAILED,
    NORMAL,
    OVERDISPERSED,
    RARE,
    RATINGS,
    ROUNDED,
    SKEWED,
    ZERO_HEAVY,
    clusters,
    heavy_rows,
)

_FEW_POINTS = {"max_points": 20}
_SKEWED = "skewed"
_NEW = "predict_lower", "predict_upper"


def _slope(label, truth=0.0, **settings):
    """The slope's interval. Its test, and that of its term, agree with it."""
    also = ["coefficients.p_value", "coefficients.ratio.lower"]
    return covers(label, "coefficients.1.lower", truth, also=also, **settings)


def _band(label, mean, **settings):
    def truth(series):
        return mean(value_at(series, "points.x"))

    return covers(label, "points.lower", truth, also=["predictions.lower"], **settings)


def _new_values(label, draw_y, textbook=None):
    """`draw_y` gives a new y for each x."""
    rng = np.random.default_rng(0)

    def error(series):
        x, low, high = (value_at(series, f"points.{name}") for name in ("x", *_NEW))
        y = draw_y(rng, np.tile(x, (20, 1)))
        return np.mean((y < low - 1e-9) | (y > high + 1e-9)) if np.isfinite(low).all() else np.nan

    def widths(series, table):
        low, high = (value_at(series, f"points.{name}") for name in _NEW)
        return np.mean(high - low), textbook(table)

    fields = ["points.predict_lower", "predictions.predict_lower"]
    return Check(label, fields, False, error, None, textbook and widths)


def _checks(*names):
    return [keeps_level(f"check of {name}", f"checks.{name}.p_value") for name in names]


def _textbook_widths(table):
    """Of the slope's interval, and about that of the prediction band."""
    x, y, n = table["x"] - table["x"].mean(), table["y"] - table["y"].mean(), len(table["x"])
    reach = 2 * stdtrit(n - 2, 0.975) * np.sqrt((y @ y - (x @ y) ** 2 / (x @ x)) / (n - 2))
    return reach / np.sqrt(x @ x), reach * np.sqrt(1 + 3 / n)


def _uniform(rng, n):
    return rng.uniform(0, 4, n)


def _small_group(rng, n):
    return np.where(np.arange(n) < max(n // 10, 3), "b", "a")


def _case(population, draw_x, draw_y, checks, options=None, **settings):
    def draw(rng, n):
        x = draw_x(rng, n)
        return {"x": x, "y": draw_y(rng, (x == "b") * 1.0 if x.dtype.kind == "U" else x)}

    return Case(population, draw, checks, _FEW_POINTS | (options or {}), **settings)


def _unrelated(population, draw_x=_uniform, name="", sizes=(10, 30, 1000), **settings):
    """y has one distribution, whatever x is."""

    def draw_y(rng, x):
        return population.draw(rng, x.size).reshape(x.shape)

    checks = [
        _slope("slope"),
        _band("band", lambda x: population.mean, excused_by=_SKEWED),
        _new_values("prediction band", draw_y),
        *_checks("homoscedasticity", "independence"),
    ]
    if draw_x is _uniform:
        checks += _checks("linearity")
    if population is ROUNDED:
        checks += _checks("normality")
    return _case(population.name + name, draw_x, draw_y, checks, sizes=sizes, **settings)


def _line(rng, x):
    return 1 + x + rng.normal(size=x.shape)


def _fan(rng, x):
    return 1 + x + x * rng.normal(size=x.shape)


def _noisy_group(rng, x):
    return (1 + 2 * x) * rng.normal(size=x.shape)


_LEAST_SQUARES = [
    _case(
        "normal",
        lambda rng, n: rng.normal(size=n),
        _line,
        [
            _slope("slope", 1.0, textbook=lambda table: _textbook_widths(table)[0]),
            _band("band", lambda x: 1 + x),
            _new_values("prediction band", _line, lambda table: _textbook_widths(table)[1]),
            *_checks("linearity", "normality", "homoscedasticity", "independence"),
        ],
        sizes=(10, 50, 10_000),
        quick=50,
        effort=0.7,
    ),
    _unrelated(SKEWED, sizes=(10, 100, 1000), may_decline_below=1000),
    _unrelated(HEAVY_TAILED, may_decline_below=100),
    _unrelated(ZERO_HEAVY, sizes=(10, 30, 100, 1000), may_decline_below=1000),
    _unrelated(RATINGS, sizes=(10, 100)),
    _unrelated(RARE, _small_group, ", a small group", sizes=(330,), effort=0.5),
    _unrelated(SKEWED, _small_group, ", a small group", sizes=(10, 200), may_decline_below=1000),
    _unrelated(ROUNDED, _small_group, ", a small group", sizes=(10, 1000)),
    _case(
        "noise that grows with x",
        _uniform,
        _fan,
        [
            _slope("slope", 1.0),
            _band("band", lambda x: 1 + x),
            _new_values("prediction band", _fan),
            *_checks("linearity", "normality", "independence"),
        ],
        sizes=(10, 30, 1000),
    ),
    _case(
        "noise that grows with a lognormal x",
        lambda rng, n: rng.lognormal(size=n),
        _fan,
        [_slope("slope", 1.0), *_checks("linearity")],
        sizes=(10, 30, 200),
    ),
    _case(
        "a tenth of the rows with 3 times the SD",
        _small_group,
        _noisy_group,
        [
            _slope("slope"),
            _band("band", lambda x: 0.0),
            _new_values("prediction band", _noisy_group),
            *_checks("normality", "independence"),
        ],
        sizes=(10, 30, 50, 200),
    ),
]


def _whole_terms(label):
    return [keeps_level(label, "terms.0.p_value"), keeps_level(label, "f.p_value")]


def _levels(rng, n):
    return np.array(list("abcde"))[np.append(np.arange(10) % 5, rng.geometric(0.35, n - 10) % 5)]


def _unequal_levels(rng, n):
    x = _levels(rng, n)
    return {"x": x, "z": rng.normal(size=n), "y": rng.normal(size=n) * (1 + 2 * (x == "e"))}


def _weighted(rng, n):
    weights, spread = heavy_rows(rng, n)
    return {"x": rng.normal(size=n), "y": rng.normal(size=n) * spread, "w": weights}


def _clustered(count, treated, outcome=None):
    """`treated` of the clusters have x = 1."""

    def draw(rng, n):
        labels, effects = clusters(rng, n, count)
        y = effects + rng.normal(size=n)
        x = rng.permutation(count)[labels] < treated
        return {"x": x * 1.0, "y": outcome(y) if outcome else y, "c": labels}

    return draw


def _series(persistence, on_time=True):
    def draw(rng, n):
        y, other = lfilter([1], [1, -persistence], rng.normal(size=(2, n)))
        return {"x": np.arange(n) * 1.0 if on_time else other, "y": y}

    return draw


def _panel(rng, n):
    times = np.arange(n) // 5
    return {"x": times * 1.0, "y": rng.normal(size=n).cumsum()[times] + rng.normal(size=n)}


def _simple(population, draw, label, options, sizes, truth=0.0, **settings):
    return Case(population, draw, [_slope(label, truth)], _FEW_POINTS | options, sizes, **settings)


def _on_time(population, draw, sizes, **settings):
    checks = [_slope(_SERIAL, excused_by="row_order")]
    return Case(population, draw, checks, _FEW_POINTS, sizes, may_decline_below=100, **settings)


_CLUSTER, _SERIAL = {"cluster": "c"}, "slope, serial rows"
_DEPENDENT = [
    Case(
        "five unequal groups, one noisy",
        _unequal_levels,
        _whole_terms("test of a term"),
        _FEW_POINTS | {"x": ["x", "z"]},
        sizes=(30, 200),
    ),
    Case(
        "groups of three",
        lambda rng, n: {"x": np.arange(n) % (n // 3), "y": rng.normal(size=n)},
        _whole_terms("test of a term"),
        _FEW_POINTS | {"categorical": ["x"]},
        sizes=(60,),
        effort=0.5,
    ),
    _simple("heavy rows vary more", _weighted, "slope, weighted", {"weights": "w"}, (10, 30, 1000)),
    _simple("2 of 20 clusters", _clustered(20, 2), "slope, clustered", _CLUSTER, (200,)),
    _simple("3 of 6 clusters", _clustered(6, 3), "slope, clustered", _CLUSTER, (60,)),
    _simple("lognormal, 5 of 30", _clustered(30, 5, np.exp), "slope, clustered", _CLUSTER, (300,)),
    _on_time("random walk on time", _series(1), (10, 15, 20, 30, 100, 1000), quick=100),
    _on_time("autoregression of 0.5 on time", _series(0.5), (30, 100, 1000)),
    _on_time("autoregression of 0.9 on time", _series(0.9), (30, 100)),
    _on_time("five rows at each step of a walk", _panel, (60, 150, 300)),
    _on_time("one random walk on another", _series(1, on_time=False), (10, 20, 30, 100)),
    _on_time("independent rows on time", _series(0), (10, 100, 1000)),
]


def _halves(rng, n):
    return np.where(np.arange(n) % 2, "b", "a")


def _other_loss(population, draw_x, options, sizes, **settings):
    def draw_y(rng, x):
        return population.draw(rng, len(x))

    name = f"{population.name}, " + ", ".join(f"{key}={each}" for key, each in options.items())
    checks = [_slope("slope, other losses", excused_by="few_beyond")]
    return _case(name, draw_x, draw_y, checks, options, sizes=sizes, effort=0.5, **settings)


_WHOLE_NUMBERS = replace(
    NORMAL, name="whole numbers, SD 10", draw=lambda rng, n: np.floor(rng.normal(0, 10, n))
)
_OTHER_LOSSES = [
    _other_loss(SKEWED, _halves, {"loss": "quantile", "tau": 0.95}, (200,)),
    _other_loss(NORMAL, _uniform, {"loss": "absolute"}, (30, 200)),
    _other_loss(RATINGS, _halves, {"loss": "absolute"}, (200,), may_decline_below=10**9),
    _other_loss(_WHOLE_NUMBERS, _halves, {"loss": "absolute"}, (1000,)),
    _other_loss(HEAVY_TAILED, _uniform, {"loss": "huber"}, (10, 30)),
]


def _logistic(intercept, slope):
    def draw_y(rng, x):
        return (rng.random(x.shape) < expit(intercept + slope * x)) * 1.0

    return draw_y


def _binomial(population, draw_x, intercept, slope, sizes, **settings):
    draw_y, rng = _logistic(intercept, slope), np.random.default_rng(0)
    checks = [
        _slope("log odds ratio", slope),
        _band("binomial band", lambda x: expit(intercept + slope * x)),
        _new_values("prediction band, binomial and Poisson", draw_y),
    ]
    if draw_x is _uniform:
        chances = np.sort(expit(intercept + slope * _uniform(rng, 100_000)))
        auc = chances @ np.cumsum(1 - chances) / chances.sum() / (1 - chances).sum()
        checks.append(covers("AUC", "auc.lower", auc))
    options = {"family": "binomial"}
    return _case(population, draw_x, draw_y, checks, options, sizes=sizes, **settings)


def _poisson(population, sizes, **settings):
    def draw_y(rng, x):
        return population.draw(rng, x.size).reshape(x.shape)

    checks = [
        _slope("log rate ratio"),
        _band("Poisson band", lambda x: population.mean, excused_by=_SKEWED),
        _new_values("prediction band, binomial and Poisson", draw_y),
    ]
    options = {"family": "poisson"}
    return _case(population.name, _uniform, draw_y, checks, options, sizes=sizes, **settings)


_GENERALISED = [
    _binomial("binary", _uniform, -2, 1, (10, 100)),
    _binomial(
        "binary, 3%, a small group",
        _small_group,
        -3.5,
        0,
        (10, 30, 330),
        effort=0.5,
        may_decline_below=330,
    ),
    _simple(
        "binary, 5 of 20 clusters",
        _clustered(20, 5, lambda y: (ndtr(y / 2**0.5) < BINARY.mean) * 1.0),
        "log odds ratio",
        _CLUSTER | {"family": "binomial"},
        (200,),
    ),
    _poisson(COUNTS, (10, 100)),
    _poisson(OVERDISPERSED, (10, 30, 300), may_decline_below=300),
]


def _repeated(count, slope_std):
    def draw(rng, n):
        labels, effects = clusters(rng, n, count)
        x = rng.normal(size=n)
        y = effects + slope_std * rng.normal(size=count)[labels] * x + rng.normal(size=n)
        return {"x": x, "y": y, "c": labels}

    return draw


def _mixed(population, count, slope_std, options, sizes):
    def draw_y(rng, x):
        return np.sqrt(2 + (slope_std * x) ** 2) * rng.normal(size=x.shape)

    checks = [
        _slope("slope, mixed", excused_by="errors_understated"),
        _band("band, mixed", lambda x: 0.0),
        _new_values("prediction band, mixed", draw_y),
    ]
    options = _FEW_POINTS | {"random": "c"} | options
    return Case(population, _repeated(count, slope_std), checks, options, sizes, effort=0.5)


_MIXED = [
    _mixed("6 groups with their own intercepts", 6, 0, {}, (30,)),
    _mixed("12 groups with their own slopes", 12, 0.5, {"random_slopes": ["x"]}, (120,)),
]

CASES = [*_LEAST_SQUARES, *_DEPENDENT, *_OTHER_LOSSES, *_GENERALISED, *_MIXED]
