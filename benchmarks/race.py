"""The headline: seven statistics over HTTP against three FastAPI services.

Run `python -m benchmarks.race [SIZE ...]`. Times are medians, in milliseconds.
"""

import sys
from statistics import geometric_mean

from benchmarks.harness import ogive, peers, race
from benchmarks.inputs import as_json, made_up
from benchmarks.tables import print_header, print_row

SEVEN = ["describe", "histogram", "ecdf", "kde", "qq", "fit", "regression"]
PEERS = ["stock", "tuned", "wrapper"]
SIZES = [1000, 20_000, 1_000_000]


def main():
    # Each peer has a process of its own. In a shared one, each would keep the others' code cached.
    with ogive() as ours, peers() as stock, peers() as tuned, peers() as wrapper:
        theirs = dict(zip(PEERS, (stock, tuned, wrapper), strict=True))
        for n in map(int, sys.argv[1:] or SIZES):
            x, y = made_up(n)
            print_header(f"{n:,} values", "Ogive", *PEERS, *(f"× {peer}" for peer in PEERS))
            times = []
            for name in SEVEN:
                body = as_json({"x": x, "y": y} if name == "regression" else x)
                others = (theirs[peer].request(f"/{peer}/{name}", body) for peer in PEERS)
                times.append(race(ours.request(f"/v1/{name}", body), *others))
                print_times(name, *times[-1])
            print_times("**geometric mean**", *map(geometric_mean, zip(*times, strict=True)))


def print_times(label, own, *others):
    print_row(label, own, *others, *(other / own for other in others))


if __name__ == "__main__":
    main()
