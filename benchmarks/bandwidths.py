"""The default KDE's integrated squared error beside ArviZ's default and R's Sheather–Jones.

Run `python -m benchmarks.bandwidths`; it needs R. The 15 test densities are the normal mixtures
of Marron and Wand (1992), "Exact mean integrated squared error", table 1.
"""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import gmean, norm

from ogive.core.kde.estimate import Smoothing, kde
from ogive.core.sample import Sample

REPLICATES = {200: 100, 5000: 30}
GRID = np.linspace(-5, 5, 4001)

# Each component is a weight, a mean and a standard deviation.
MIXTURES = {
    "Gaussian": [(1, 0, 1)],
    "Skewed unimodal": [(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)],
    "Strongly skewed": [(1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)],
    "Kurtotic unimodal": [(2 / 3, 0, 1), (1 / 3, 0, 1 / 10)],
    "Outlier": [(1 / 10, 0, 1), (9 / 10, 0, 1 / 10)],
    "Bimodal": [(1 / 2, -1, 2 / 3), (1 / 2, 1, 2 / 3)],
    "Separated bimodal": [(1 / 2, -3 / 2, 1 / 2), (1 / 2, 3 / 2, 1 / 2)],
    "Skewed bimodal": [(3 / 4, 0, 1), (1 / 4, 3 / 2, 1 / 3)],
    "Trimodal": [(9 / 20, -6 / 5, 3 / 5), (9 / 20, 6 / 5, 3 / 5), (1 / 10, 0, 1 / 4)],
    "Claw": [(1 / 2, 0, 1), *((1 / 10, k / 2 - 1, 1 / 10) for k in range(5))],
    "Double claw": [
        *((49 / 100, mean, 2 / 3) for mean in (-1, 1)),
        *((1 / 350, (k - 3) / 2, 1 / 100) for k in range(7)),
    ],
    "Asymmetric claw": [
        (1 / 2, 0, 1),
        *((2 ** (1 - k) / 31, k + 1 / 2, 2**-k / 10) for k in range(-2, 3)),
    ],
    "Asymmetric double claw": [
        *((46 / 100, mean, 2 / 3) for mean in (-1, 1)),
        *((1 / 300, -k / 2, 1 / 100) for k in (1, 2, 3)),
        *((7 / 300, k / 2, 7 / 100) for k in (1, 2, 3)),
    ],
    "Smooth comb": [(2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)],
    "Discrete comb": [
        *((2 / 7, (12 * k - 15) / 7, 2 / 7) for k in range(3)),
        *((1 / 21, 2 * k / 7, 1 / 21) for k in (8, 9, 10)),
    ],
}


def ogive_curves(samples):
    points = (kde(Sample(sample), Smoothing()).points for sample in samples)
    return [(each.x, each.density) for each in points]


def arviz_curves(samples):
    with warnings.catch_warnings(action="ignore"):
        import arviz

        return [arviz.kde(sample) for sample in samples]


def r_curves(samples):
    with tempfile.TemporaryDirectory() as folder:
        samples.tofile(Path(folder, "in"))
        script = f"""
            samples <- matrix(readBin("in", "double", {samples.size}), {samples.shape[1]})
            curves <- apply(samples, 2, function(x) with(density(x, "SJ", n = 2048), c(x, y)))
            writeBin(as.vector(curves), "out")"""
        subprocess.run(["Rscript", "-"], input=script, text=True, cwd=folder, check=True)
        return np.fromfile(Path(folder, "out")).reshape(len(samples), 2, -1)


ESTIMATORS = {"Ogive": ogive_curves, "ArviZ": arviz_curves, "R, SJ": r_curves}


def mean_errors(mixture, n, rng):
    weights, means, spreads = np.array(mixture).T
    component = rng.choice(len(weights), (REPLICATES[n], n), p=weights)
    samples = rng.normal(means[component], spreads[component])
    truth = norm.pdf(GRID[:, None], means, spreads) @ weights

    def squared_error(x, density):
        return np.trapezoid((np.interp(GRID, x, density, 0, 0) - truth) ** 2, GRID)

    return [
        np.mean([squared_error(*curve) for curve in estimate(samples)])
        for estimate in ESTIMATORS.values()
    ]


def main():
    rng = np.random.default_rng(1992)
    for n in REPLICATES:
        print(f"\n| n = {n:,}: ISE × 1,000 | {' | '.join(ESTIMATORS)} |\n|---|---|---|---|")
        errors = {name: mean_errors(mixture, n, rng) for name, mixture in MIXTURES.items()}
        errors["Geometric mean"] = gmean(list(errors.values()))
        for name, row in errors.items():
            print(f"| {name} | {' | '.join(f'{1000 * error:.3f}' for error in row)} |")


if __name__ == "__main__":
    main()
