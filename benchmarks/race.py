"""The headline: seven statistics over HTTP against a stock and a tuned FastAPI service.

Run `python -m benchmarks.race [SIZE ...]`. Times are medians, in milliseconds.
"""

import sys
from statistics import geometric_mean

from benchmarks.track import as_json, made_up, ogive, peers, print_header, print_row, race

SEVEN = ["describe", "histogram", "ecdf", "kde", "qq", "fit", "regression"]
SIZES = [1000, 20_000, 1_000_000]


def main():
    with ogive() as ours, peers() as theirs:
        for n in map(int, sys.argv[1:] or SIZES):
            x, y = made_up(n)
            print_header(f"{n:,} values", "Ogive", "Stock", "Tuned", "× stock", "× tuned")
            ratios = []
            for name in SEVEN:
                body = as_json({"x": x, "y": y} if name == "regression" else x)
                own, stock, tuned = race(
                    ours.request(f"/v1/{name}", body),
                    theirs.request(f"/stock/{name}", body),
                    theirs.request(f"/tuned/{name}", body),
                )
                ratios.append((stock / own, tuned / own))
                print_row(name, own, stock, tuned, *ratios[-1])
            print_row("geometric mean", "", "", "", *map(geometric_mean, zip(*ratios, strict=True)))


if __name__ == "__main__":
    main()
