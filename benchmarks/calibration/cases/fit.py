from benchmarks.calibration.case import keeps_level
from benchmarks.calibration.families import TRUTHS, shared_cases, true_family


def _tests(suffix=""):
    names = {"ks": "Kolmogorov–Smirnov", "ad": "Anderson–Darling"}
    return [keeps_level(name + suffix, f"{test}.p_value") for test, name in names.items()]


# With 19 samples, the fewest that allow it, a bootstrap test has a level of exactly 5%.
_BOOTSTRAP = {"options": {"max_points": 2, "bootstrap": 19}, "sizes": (30,), "effort": 0.25}
CASES = [
    *shared_cases(_tests(), {"max_points": 2}),
    *(
        true_family(name, _tests(", by bootstrap"), **_BOOTSTRAP)
        for name in TRUTHS
        if name not in ("normal", "lognormal", "exponential")
    ),
]
