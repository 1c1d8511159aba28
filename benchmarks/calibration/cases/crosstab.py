import numpy as np

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import Case, covers, keeps_level

SIZES = 10, 30, 100, 1000


def _weights(rng, table, kind):
    """Those that follow x are as in a survey that sampled one kind of row more thinly."""
    varied = of.varied_weights(rng, len(table["x"]))
    return {"w": varied * (1 + 4 * (table["x"] == 0) * (kind == "by x"))} if kind else {}


def _case(name, draw, check, weights, **settings):
    def weighted(rng, n):
        table = draw(rng, n)
        return table | _weights(rng, table, weights)

    name += f", weights {weights}" if weights else ""
    options = {"weights": "w"} if weights else {}
    return Case(name, weighted, [check], options, SIZES, may_decline_below=100, **settings)


def _independent(rows, columns, weights=None, **settings):
    def draw(rng, n):
        return {"x": rng.choice(len(rows), n, p=rows), "y": rng.choice(len(columns), n, p=columns)}

    name = f"{len(rows)} × {len(columns)}, rarest label {min(*rows, *columns):.0%}"
    return _case(name, draw, keeps_level("independence", "test.p_value"), weights, **settings)


def _associated(first, second, weights=None, **settings):
    def draw(rng, n):
        x = rng.random(n) < 0.3
        return {"x": x.astype(int), "y": (rng.random(n) < np.where(x, second, first)).astype(int)}

    odds_ratio = second / (1 - second) * (1 - first) / first
    check = covers("odds ratio", "odds_ratio.lower", odds_ratio)
    return _case(f"shares of {first:.0%} and {second:.0%}", draw, check, weights, **settings)


UNEVEN = [0.05, 0.15, 0.3, 0.5]

CASES = [
    *(_independent([0.5, 0.5], [0.4, 0.6], weights) for weights in (None, "at random")),
    *(_independent([0.1, 0.9], [0.05, 0.95], weights) for weights in (None, "at random", "by x")),
    _independent(UNEVEN, [0.1, 0.3, 0.6], effort=0.5),
    *(_independent(UNEVEN, [0.1, 0.3, 0.6], weights) for weights in ("at random", "by x")),
    _associated(0.3, 0.6, quick=100),
    _associated(0.03, 0.1),
    *(_associated(*shares, "by x") for shares in ((0.3, 0.6), (0.03, 0.1))),
]
