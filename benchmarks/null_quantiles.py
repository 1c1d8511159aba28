"""Simulates the null distributions of D and A² after fitting, and writes the service's table.

    python benchmarks/null_quantiles.py

Each quantile of √n D and of A² is fitted across the sample sizes as a cubic in 1 / √n.
"""

import json
import re
from pathlib import Path

import numpy as np
from scipy.special import ndtr

TABLE = Path(__file__).parent.parent / "app/ogive/core/fitting/null_quantiles.json"
SCORES = np.arange(-3, 3.51, 0.25)
SIZES = [5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 200, 500, 1500]


def statistics(below, above):
    """√n D and A² for each row, from both tails at its sorted values."""
    n = below.shape[1]
    middle = np.arange(0.5, n) / n
    ks = np.abs(below - middle).max(axis=1) + 0.5 / n
    return np.sqrt(n) * ks, -n - 2 * (np.log(below) @ middle + np.log(above) @ (1 - middle))


def simulate(random, n, count):
    x = np.sort(random.standard_normal((count, n)))
    x -= x.mean(axis=1, keepdims=True)
    found = {}
    for null, ddof in ("normal_mle", 0), ("normal_moments", 1):
        below = ndtr(x / x.std(axis=1, ddof=ddof, keepdims=True))
        found[null] = statistics(below, 1 - below)
    x = np.sort(random.standard_exponential((count, n)))
    x /= -x.mean(axis=1, keepdims=True)
    return found | {"exponential": statistics(-np.expm1(x), np.exp(x))}


def main():
    random = np.random.default_rng(1)
    counts = np.array([max(min(400_000, 40_000_000 // n), 80_000) for n in SIZES])
    quantiles = {}
    for n, count in zip(SIZES, counts, strict=True):
        batch = 60_000 // n
        batches = [simulate(random, n, batch) for _ in range(count // batch)]
        for null in batches[0]:
            found = np.concatenate([each[null] for each in batches], axis=1)
            quantiles.setdefault(null, []).append(np.quantile(found, ndtr(SCORES), axis=1).T)
    table = {"normal_scores": SCORES.tolist()}
    for null, found in quantiles.items():
        table[null] = {}
        for name, by_size in zip(("ks", "ad"), np.swapaxes(found, 0, 1), strict=True):
            # A² has no term in 1 / √n; leaving it out steadies the limit.
            powers = [0, 1, 2, 3] if name == "ks" else [0, 2, 3]
            surface = np.polynomial.polynomial.polyfit(
                np.power(SIZES, -0.5), by_size, powers, w=np.sqrt(counts)
            )
            table[null][name] = surface.T.round(5).tolist()
    text = json.dumps(table, indent=1)
    TABLE.write_text(re.sub(r"\[[^][]*]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")


if __name__ == "__main__":
    main()
