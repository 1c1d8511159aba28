"""A seeded search for small requests that cost much, on every statistic and format.

    python -m benchmarks.costly [--seed 0] [--seconds 100] [--deadline 3] [--only NAME] [--case N]

It starts a server on loopback, under a cap on memory. Each case takes a statistic's example,
stretches its data one way, and pushes a few options towards their limits. The search exits with 1
if a request fails, passes the deadline or the documented memory, or stalls the event loop.
It needs Linux.
"""

import argparse
import os
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path

import orjson
import psutil

from benchmarks.costly_requests import STORED, Case, make_case
from benchmarks.harness import memory_bytes, ogive, process_status
from ogive.settings import Settings
from ogive.statistics.registry import STATISTICS

MIB = 2**20
MEMORY_CAP = 6144 * MIB
"""Of address space for data, of which threads and allocators reserve much that they never use."""
LATE_SECONDS, STALL_SECONDS = 1.0, 0.1


class Server:
    def __init__(self, service, patience):
        self._patience = patience
        self.port, self.process = service.port, psutil.Process(service.process.pid)
        self.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        self._datasets = {}

    def call(self, method, path, body=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=self._patience)) as link:
            link.request(method, path, body)
            response = link.getresponse()
            content = response.read(2000)
            while response.read(MIB):
                pass
            return response.status, content

    def stored(self, name, make_data):
        if name not in self._datasets:
            body = make_data()
            status, content = self.call("POST", "/v1/datasets", body)
            assert status == 201, f"Storing failed. Try a longer --deadline. {content}"
            self._datasets[name] = content.split(b'"')[3].decode()
        return self._datasets[name]

    def measure(self, case):
        """The status, its detail, the seconds, the rise in memory and the longest stall."""
        body = case.body(self.stored(case.name, case.stored_body) if case.shape == STORED else None)
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")  # Resets the peak.
        before, waits, done = self._peak(), [0.0], threading.Event()
        watcher = threading.Thread(target=self._watch_health, args=(waits, done))
        watcher.start()
        started = time.perf_counter()
        try:
            status, content = self.call("POST", f"/v1/{case.name}", body)
        finally:
            seconds = time.perf_counter() - started
            done.set()
            watcher.join()
        detail = orjson.loads(content)["detail"] if status >= 400 else ""
        return status, detail, seconds, self._peak() - before, max(waits)

    def _watch_health(self, waits, done):
        with suppress(OSError, HTTPException):
            while not done.wait(0.02):
                started, busy = time.perf_counter(), self._cpu_seconds()
                self.call("GET", "/healthz")
                # A wait in which the server did not run is the fault of other programs.
                waits.append(min(time.perf_counter() - started, self._cpu_seconds() - busy))

    def _cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def _peak(self):
        return memory_bytes(process_status(self.process.pid))


def faults(arguments, status, seconds, memory, stall):
    found = {
        f"status {status}": status >= 500,
        "late": seconds > arguments.deadline + LATE_SECONDS,
        "memory": memory > Settings().work_bytes,
        "stall": stall > arguments.stall,
    }
    return [name for name, is_found in found.items() if is_found]


def search(server, arguments):
    names = arguments.only or [*STATISTICS, "summary"]
    spec = orjson.loads((Path(__file__).parents[1] / "openapi/openapi.json").read_bytes())
    outcomes, worst, stop = Counter(), [0, 0, 0], time.monotonic() + arguments.seconds
    for number in arguments.case or count(arguments.first):
        if time.monotonic() > stop:
            break
        case: Case = make_case(spec, names[number % len(names)], [arguments.seed, number])
        try:
            status, detail, *figures = server.measure(case)
        except (OSError, HTTPException):
            server.process.kill()
            sys.exit(f"{number}: the server hung or died: {case}")
        found = faults(arguments, status, *figures)
        worst = list(map(max, worst, figures))
        outcome = "served" if status == 200 else "past a limit" if "OGIVE_" in detail else "invalid"
        outcomes.update([outcome, *(["FAULTY"] if found else [])])
        if found or arguments.case or arguments.all:
            print(
                f"{number}: {', '.join(found)}: {describe(*figures)}: {case} {detail[:80]}",
                flush=True,
            )
    print(", ".join(f"{total} {outcome}" for outcome, total in outcomes.most_common()))
    print("Worst:", describe(*worst))
    return "FAULTY" not in outcomes


def describe(seconds, memory, stall):
    return f"{seconds:.1f} s, {memory / MIB:,.0f} MiB, /healthz {1000 * stall:.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the case to start from (0)")
    parser.add_argument("--seconds", type=float, default=100, help="how long to search (100)")
    parser.add_argument("--deadline", type=float, default=3, help="the server's, in seconds (3)")
    parser.add_argument("--stall", type=float, default=STALL_SECONDS, help="the longest allowed")
    parser.add_argument("--all", action="store_true", help="print every case")
    parser.add_argument("--only", action="append", help="a statistic; repeatable")
    parser.add_argument("--case", action="append", type=int, help="replay this case; repeatable")
    arguments = parser.parse_args()
    os.environ["OGIVE_MAX_COMPUTE_SECONDS"] = str(arguments.deadline)
    with ogive() as service:
        sys.exit(not search(Server(service, arguments.deadline + 20), arguments))


if __name__ == "__main__":
    main()
