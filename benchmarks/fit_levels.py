"""How often `fit` rejects a true family at the 5% level. Each rate should be 5% ± 1.5.

    python -m benchmarks.fit_levels [samples [family ...]]

The bootstrap takes 19 samples here: the fewest at which a test has a level of exactly 5%.
"""

import sys
from contextlib import suppress

import numpy as np

from ogive.core.families.table import FAMILIES
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.goodness import judge
from ogive.core.fitting.p_values import TABULATED, Bootstrap
from ogive.core.fitting.quadrature import condense
from ogive.core.results import UndefinedError
from ogive.core.sample import Sample

SIZES = 15, 400
TRUTHS = {
    "normal": (3, 2),
    "lognormal": (1, 0.7),
    "exponential": (0.25,),
    "gamma": (2.5, 0.5),
    "weibull": (1.7, 3),
    "beta": (2, 5),
    "uniform": (-1, 4),
    "pareto": (3, 2),
    "poisson": (4.5,),
    "binomial": (12, 0.6),
    "negative_binomial": (2.5, 0.3),
    "t": (1, 2, 5),
    "skew_normal": (1, 2, 3),
}


def rejection_rates(estimator, n, samples):
    """The percentages that KS and AD reject, among the samples that have a fit."""
    truth = estimator.family(*TRUTHS[estimator.family.name])
    random = np.random.default_rng([n, *estimator.family.name.encode()])
    p_values = []
    for seed in range(samples):
        data = condense(Sample(truth.draw(random, n)))
        with suppress(UndefinedError), np.errstate(all="ignore"):
            ks, ad, _ = judge(estimator, estimator.estimate(data).model, data, Bootstrap(19, seed))
            p_values.append((ks.p_value, ad.p_value))
    return 100 * (np.array(p_values) <= 0.05).mean(axis=0)


def main(samples="2000", *families):
    print(f"{'family':18} {'method':8} samples", *(f"KS {n:<4} AD {n:<4}" for n in SIZES))
    for name in families or TRUTHS:
        for method in ("mle", "moments") if name == "normal" else ("mle",):
            count = int(samples) * (10 if (name, method) in TABULATED else 1)
            estimator = Estimator(FAMILIES[name], method)
            rates = [rate for n in SIZES for rate in rejection_rates(estimator, n, count)]
            print(f"{name:18} {method:8} {count:7}", *(f"{r:<7.1f}" for r in rates), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
