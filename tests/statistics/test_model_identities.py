"""What must hold of every statistic of two variables, under each of its methods."""

import numpy as np
import pytest

from tests.service import ask, series

CASES = [
    ("regression", {"predict": [1]}),
    ("regression", {"degree": 2, "covariance": "hc3"}),
    ("regression", {"intercept": False, "cluster": "c"}),
    ("regression", {"loss": "absolute"}),
    ("regression", {"loss": "huber"}),
    ("regression", {"y": "yes", "family": "binomial"}),
    ("regression", {"y": "c", "family": "poisson"}),
    ("smooth", {}),
    ("smooth", {"method": "median"}),
    ("smooth", {"method": "mean"}),
    ("risk", {"x": "y"}),
    ("risk", {"x": "y", "loss": "absolute"}),
    ("risk", {"y": "y"}),
    ("risk", {"y": "y", "loss": "absolute"}),
    ("correlation", {"x": ["x", "y"]}),
    ("correlation", {"x": ["x", "y"], "method": "spearman"}),
    ("correlation", {"x": ["x", "y"], "method": "kendall"}),
    ("histogram2d", {}),
]
pytestmark = pytest.mark.parametrize(("name", "options"), CASES, ids=map(str, CASES))

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(2, 40))
DATA = {"x": X, "y": X + NOISE, "k": RNG.integers(1, 5, 40), "c": np.arange(40) % 7}
DATA["yes"] = (DATA["y"] > 0) * 1
NOT_APPLICABLE = "positive", "ratio", "df", "deviance", "dispersion", "auc", "random_effects"
NOT_APPLICABLE += "x_period", "y_period"
"""Fields that are null where they do not apply: those of other models, and of calendar bins."""
AWKWARD = [
    ([], []),
    ([1], [2]),
    ([1, 2], [3, 5]),
    ([1, 2, 3], [3, 5, 4]),
    ([None] * 3, [1, 2, 3]),
    ([0] * 5, [0] * 5),
    ([0.1] * 5, [1, 2, 3, 4, 9]),
    ([1, 2, 3, 4, 9], [0.7] * 5),
    ([1, 2, 3, 4, 5], [2, 4, 6, 8, 10]),
    ([1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 0, 1]),
    ([0, 0, 1, 1] * 5, [0, 1] * 10),
    ([*X, 1e15], [*NOISE, 0]),
    ([*X, 0], [*NOISE, 1e200]),
    *((X * a, NOISE * b) for a in (1e-200, 1e200) for b in (1e-200, 1e200)),
    ([-1.7e308, 0, 1, 1.7e308], [1.7e308, -1.7e308, 0, 1]),
    ([0, 5e-324, 1e-323, 2e-323], [0, 1e-323, 5e-324, 0]),
]


def leaves(value, skip=(), path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    found = {}
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in skip:
            found |= leaves(each, skip, (*path, key))
    return found


def assert_alike(first, second, *skip):
    first, second = (leaves(each, ("residuals", "observations", *skip)) for each in (first, second))
    assert first == {
        key: pytest.approx(value, 1e-7, 1e-9) if isinstance(value, float) else value
        for key, value in second.items()
    }


def test_counts_equal_repeated_rows(name, options):
    repeated = {key: values.repeat(DATA["k"]) for key, values in DATA.items()}
    counted = series(name, DATA, counts="k", **options)
    assert_alike(counted, series(name, repeated, **options), "independence")


def test_counts_may_total_trillions(name, options):
    got = series(name, DATA | {"k": DATA["k"] * 10**11}, counts="k", **options)
    assert (got["n"], got["reason"]) == (DATA["k"].sum() * 10**11, None)


def test_rescaling_weights_changes_nothing(name, options):
    scaled = DATA | {"k": DATA["k"] * 0.37}
    assert_alike(*(series(name, data, weights="k", **options) for data in (DATA, scaled)))


def test_the_order_of_the_rows_matters_only_to_independence(name, options):
    shuffled = {key: values[NOISE.argsort()] for key, values in DATA.items()}
    assert_alike(series(name, DATA, **options), series(name, shuffled, **options), "independence")


@pytest.mark.parametrize("budget", [2, 3, 5, 30])
def test_no_point_set_passes_the_budget(name, options, budget):
    got = series(name, DATA, max_points=budget, **options)
    for part in {"points", "residuals", "observations"} & set(got):
        (length,) = set(map(len, got[part].values()))
        assert 0 < length <= budget


@pytest.mark.parametrize("weighting", [{}, {"counts": "k"}, {"weights": "k"}])
def test_every_null_has_an_explanation(name, options, weighting):
    for x, y in AWKWARD:
        rows = np.arange(len(x))
        data = {"x": x, "y": y, "c": rows % 3, "k": rows % 2 + 1, "yes": rows % 4 // 2}
        answer = ask(name, data, **options, **weighting)
        (got,) = answer["series"]
        nulls = {path[0] for path, value in leaves(got, NOT_APPLICABLE).items() if value is None}
        explained = {"reason", "column", *(each["field"] for each in answer["warnings"])}
        explained |= {"checks"} if "family" in options else set()
        assert got["reason"] or nulls <= explained, (x, y)
