"""The headline: seven statistics over HTTP against three FastAPI services.

Run `python -m benchmarks.race [SIZE ...]`. Times are medians, in milliseconds.
"""

import sys
from statistics import geometric_mean
from timeit import repeat

from benchmarks import jobs
from benchmarks.track import as_json, made_up, ogive, peers, print_header, print_row, race, stages

SEVEN = ["describe", "histogram", "ecdf", "kde", "qq", "fit", "regression"]
PEERS = ["stock", "tuned", "wrapper"]
SIZES = [1000, 20_000, 1_000_000]


def main():
    with ogive() as ours, peers() as theirs:
        for n in map(int, sys.argv[1:] or SIZES):
            x, y = made_up(n)
            print_header(f"{n:,} values", "Ogive", *PEERS, *(f"× {peer}" for peer in PEERS))
            times, floors, swaps, profiles = [], [], [], []
            for name in SEVEN:
                body = as_json({"x": x, "y": y} if name == "regression" else x)
                first, *rest = (theirs.request(f"/{peer}/{name}", body) for peer in PEERS)
                # One dot of each column takes a read and a sort, and next to nothing else.
                floor = ours.request("/v1/dotplot?dots=1", body)
                own, stock, least, *others = race(
                    ours.request(f"/v1/{name}", body), first, floor, *rest
                )
                times.append([own, stock, *others])
                floors.append(least)
                profiles.append(stages(ours.request(f"/v1/{name}", body), 9 if n > 1e5 else 200))
                swaps.append(own - max(profiles[-1][1] - job_time(name, x, y), 0))
                print_times(name, *times[-1])
            own, *others = map(geometric_mean, zip(*times, strict=True))
            print_times("**geometric mean**", own, *others)
            print_times("with the peers' statistics", geometric_mean(swaps), *others)
            print_times("read and sort alone", geometric_mean(floors), *others)
            print_header(f"{n:,} values", "read", "compute", "render", "the rest")
            for name, profile in zip(SEVEN, profiles, strict=True):
                print_row(name, *profile)


def job_time(name, x, y):
    """The least milliseconds that the peers' statistic takes, called in a loop."""
    job, columns = getattr(jobs, name), (x, y) if name == "regression" else (x,)
    return 1000 * min(repeat(lambda: job(*columns), number=1, repeat=5 if len(x) > 1e5 else 200))


def print_times(label, own, *others):
    print_row(label, own, *others, *(other / own for other in others))


if __name__ == "__main__":
    main()
