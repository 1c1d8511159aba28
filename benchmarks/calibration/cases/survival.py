"""Lifetimes are Weibull with a median of 1. Follow-up is a uniform time up to `horizon`."""

from dataclasses import replace

import numpy as np

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import Case, covers, keeps_level

SIZES = 10, 30, 100, 1000
BASE = {"x": ["x"], "event": "e"}
_NO_HEAVY_ROW = {"excused_by": "equal_weights"}


def _draw(rng, n, shape, horizon, weighted, step=None):
    lifetime = (rng.exponential(size=n) / np.log(2)) ** (1 / shape)
    followed = rng.uniform(0, horizon, n)
    if step:
        lifetime, followed = (np.ceil(each / step) * step for each in (lifetime, followed))
    table = {"x": np.minimum(lifetime, followed), "e": (lifetime <= followed).astype(int)}
    if weighted == "heavy rows":  # They end very early or very late, and the others do not.
        is_extreme = np.abs(np.log(lifetime)) > 1.5
        kept = ~is_extreme | (rng.random(n) < 0.25)
        return {name: each[kept] for name, each in (table | {"w": 1 + 3 * is_extreme}).items()}
    return table | ({"w": of.varied_weights(rng, n)} if weighted else {})


def _name(shape, horizon, weighted, step):
    name = f"shape {shape:g}, followed up to {horizon:g}" + ", rounded" * bool(step)
    return name + (f", weights: {weighted}" if weighted else "")


def _curve(shape, horizon, weighted=None, step=None, sizes=SIZES, **settings):
    at = np.array([0.25, 0.5, 1, 2])
    checks = [
        covers(
            f"curve at {time:g} medians", f"points.lower.{i}", 0.5 ** (time**shape), **_NO_HEAVY_ROW
        )
        for i, time in enumerate(at)
        if time < horizon
    ]
    checks += [covers("median", "median.lower", 1, **_NO_HEAVY_ROW)] * (horizon > 1)
    options = BASE | {"at": at.tolist()} | ({"weights": "w"} if weighted else {})

    def draw(rng, n):
        return _draw(rng, n, shape, horizon, weighted, step)

    return Case(
        _name(shape, horizon, weighted, step), draw, checks, options, sizes, 100, **settings
    )


def _alike(shares, horizon, weighted=None, step=None, **settings):
    """n is the size of the first group."""

    def draw(rng, n):
        groups = [_draw(rng, n * share, 1, horizon, weighted, step) for share in shares]
        table = {name: np.concatenate([each[name] for each in groups]) for name in groups[0]}
        return table | {"g": np.arange(len(groups)).repeat([len(each["x"]) for each in groups])}

    name = f"{_name(1, horizon, weighted, step)}, groups as {' to '.join(map(str, shares))}"
    options = BASE | {"by": ["g"]} | ({"weights": "w"} if weighted else {})
    checks = [keeps_level("log-rank", "logrank.p_value")]
    return Case(name, draw, checks, options, SIZES[:3], 30, **settings)


CASES = [
    _curve(1, 4, quick=50),
    _curve(3, 4),
    _curve(0.7, 0.6),
    _curve(1, 4, step=0.25),
    _curve(1, 4, "at random"),
    _curve(1, 4, "heavy rows", sizes=(10, 30, 60, 100, 1000)),
    *(_alike(shares, 4) for shares in ((1, 1), (1, 10), (1, 1, 2, 5))),
    *(_alike(shares, 0.1) for shares in ((1, 10), (1, 1, 2, 5))),
    _alike((1, 3), 4, step=0.5),
    *(_alike((1, 3), 4, weighted) for weighted in ("at random", "heavy rows")),
    _alike((1, 10), 0.3, "at random"),
]
CASES = [replace(case, effort=0.5) for case in CASES]
