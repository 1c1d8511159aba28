from benchmarks.calibration import populations as of
from benchmarks.calibration.case import Case, keeps_level


def independent(population, weighted=False):
    def draw(rng, n):
        table = {"x": population.draw(rng, n), "y": population.draw(rng, n)}
        return table | ({"w": of.varied_weights(rng, n)} if weighted else {})

    return draw


def unequal_variances(rng, n):
    x = rng.exponential(size=n)
    return {"x": x, "y": rng.normal(size=n) * (0.5 + x)}


def skewed_noise(of_x, of_noise, spread):
    """The mean of y is 0 at every x."""

    def draw(rng, n):
        x = of_x.draw(rng, n)
        return {"x": x, "y": (of_noise.draw(rng, n) - of_noise.mean) * spread(x)}

    name = f"{of_noise.name} noise that grows with x, {of_x.name}"
    checks = [keeps_level("Pearson", "points.p_value", excused_by="borderline")]
    return Case(name, draw, checks, {"x": ["x", "y"]}, (10, 30, 50, 200, 1000, 10_000))


def heavy_rows(rng, n):
    weights, spread = of.heavy_rows(rng, n)
    return {"x": rng.normal(size=n) * spread, "y": rng.normal(size=n) * spread, "w": weights}


def _cases(method, populations, sizes):
    def case(name, draw, weighted=False, **settings):
        options = {"x": ["x", "y"], "method": method} | ({"weights": "w"} if weighted else {})
        checks = [keeps_level(method.capitalize(), "points.p_value")]
        return Case(name, draw, checks, options, sizes, **settings)

    return [
        *(case(each.name, independent(each)) for each in populations),
        # A column with no event has no correlation.
        case(of.RARE.name, independent(of.RARE), may_decline_below=1000),
        case(of.BINARY.name, independent(of.BINARY)),
        case("unequal variances", unequal_variances),
        case("heavy rows vary more, weighted", heavy_rows, True, quick=100),
        case(f"{of.SKEWED.name}, weighted", independent(of.SKEWED, True), True),
    ]


CASES = [
    *_cases(
        "pearson",
        [of.NORMAL, of.lognormal(1.5), of.HEAVY_TAILED, of.COUNTS, of.RATINGS, of.ZERO_HEAVY],
        (10, 30, 100, 1000, 10_000),
    ),
    skewed_noise(of.EXPONENTIAL, of.EXPONENTIAL, lambda x: 0.5 + x),
    skewed_noise(of.EXPONENTIAL, of.SKEWED, lambda x: 0.5 + x),
    skewed_noise(of.SKEWED, of.SKEWED, lambda x: x**0.5),
    skewed_noise(of.SKEWED, of.NORMAL, lambda x: x),
    *_cases("spearman", [of.NORMAL, of.RATINGS], (10, 30, 100, 1000)),
    *_cases("kendall", [of.NORMAL, of.RATINGS], (10, 30, 100, 1000)),
]
