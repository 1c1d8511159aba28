import numpy as np
from scipy.special import ndtr

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import Case, covers


def _binormal(prevalence, shift, spread=1, weighted=False, rounded=False, **settings):
    def draw(rng, n):
        y = np.arange(n) < max(round(prevalence * n), 2)
        x = np.where(y, rng.normal(shift, spread, n), rng.normal(size=n))
        table = {"x": 1.0 * (x > 1) if rounded else x, "y": y.astype(int)}
        return table | ({"w": of.varied_weights(rng, n)} if weighted else {})

    area = ndtr(shift / np.hypot(1, spread))
    if rounded:
        area = (ndtr((shift - 1) / spread) + ndtr(1)) / 2
    name = f"{prevalence:.0%} positive, AUC {area:.2f}, SDs {spread} and 1"
    name += ", two scores" * rounded + ", weighted" * weighted
    options = {"weights": "w"} if weighted else {}
    checks = [covers("AUC", "auc.lower", area)]
    return Case(name, draw, checks, options, (10, 30, 100, 1000), **settings)


CASES = [
    _binormal(0.5, 0),
    _binormal(0.3, 1, quick=100),
    _binormal(0.03, 3),
    _binormal(0.05, 5, spread=3),
    _binormal(0.2, 1, rounded=True),
    _binormal(0.2, 1.5, spread=2, weighted=True),
]
