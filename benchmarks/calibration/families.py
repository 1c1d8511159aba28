"""Samples from each family of `fit` and `qq`: exact, rounded and weighted."""

import numpy as np

from benchmarks.calibration.case import Case
from benchmarks.calibration.populations import varied_weights
from ogive.core.families.catalogue import FAMILIES

TRUTHS = {
    "normal": (170, 7),
    "lognormal": (1, 0.7),
    "exponential": (0.25,),
    "gamma": (2.5, 0.5),
    "weibull": (1.7, 3),
    "beta": (2, 5),
    "uniform": (-1, 9),
    "pareto": (3, 10),
    "poisson": (4.5,),
    "binomial": (12, 0.6),
    "negative_binomial": (2.5, 0.3),
    "t": (1, 2, 5),
    "skew_normal": (1, 2, 3),
}


def true_family(name, checks, values=None, step=0, weighted=False, options=None, **settings):
    """A case whose request names the family that the values come from."""
    model = FAMILIES[name](*(values or TRUTHS[name]))

    def draw(rng, n):
        x = model.draw(rng, n)
        table = {"x": np.round(x / step) * step if step else x}
        return table | ({"w": varied_weights(rng, n)} if weighted else {})

    label = f"{name}({', '.join(f'{value:g}' for value in model.parameters.values())})"
    label += f", rounded to {step:g}" * bool(step) + ", weighted" * weighted
    options = (
        {"x": ["x"], "family": name} | ({"weights": "w"} if weighted else {}) | (options or {})
    )
    return Case(label + ", known" * ("parameters" in options), draw, checks, options, **settings)


def heavy_tails_sampled_less(rng, n):
    """A normal population whose values beyond ±1.5 are drawn a quarter as often, and weigh 4."""
    x = rng.normal(size=3 * n + 30)
    x = x[(np.abs(x) < 1.5) | (rng.random(len(x)) < 0.25)][:n]
    return {"x": x, "w": np.where(np.abs(x) < 1.5, 1.0, 4.0)}


def unevenly_rounded(rng, n):
    """Heights in whole inches, converted to centimetres with one decimal."""
    return {"x": (rng.normal(67, 3, n).round() * 2.54).round(1)}


def rounded_lognormal(rng, n):
    return {"x": rng.lognormal(2.5, 0.4, n).round()}


def shared_cases(checks, options):
    """What both statistics must get right."""
    slow = {"effort": 0.5, "sizes": (10, 100, 1000)}

    def case(name, values=None, **settings):
        return true_family(name, checks, values, options=options, **settings)

    def drawn_by(label, draw, **more):
        return Case(label, draw, checks, options | {"x": ["x"], "family": "normal"} | more)

    return [
        case("normal", quick=100),
        case("normal", step=1, quick=1000),
        case("normal", step=7),
        case("normal", weighted=True, may_decline_below=30),
        case("normal", step=1, weighted=True, may_decline_below=30),
        drawn_by("normal, tails sampled less", heavy_tails_sampled_less, weights="w"),
        drawn_by("normal, unevenly rounded", unevenly_rounded),
        drawn_by("logarithms of whole numbers", rounded_lognormal, transform="log"),
        *(case(name) for name in ("lognormal", "exponential", "uniform", "pareto")),
        *(case(name, step=1) for name in ("lognormal", "exponential")),
        *(case(name, **slow) for name in ("gamma", "weibull", "beta", "t", "skew_normal")),
        *(case(name, step=1, **slow) for name in ("gamma", "uniform", "pareto")),
        case("poisson", **slow),
        case("poisson", (0.5,), **slow),
        *(case(name, may_decline_below=30, **slow) for name in ("binomial", "negative_binomial")),
    ]
