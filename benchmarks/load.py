"""Overload and soak, against a server of its own on loopback: two workers, default settings.

    python -m benchmarks.load [--soak MINUTES]

Exits with 1 if an answer is wrong or a bound is missed.
"""

import argparse
import asyncio
import socket
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection

import numpy as np
import orjson
import psutil

from benchmarks.harness import ogive

MIB = 2**20
STATISTICS = ["describe", "histogram", "ecdf", "kde"]


@dataclass
class Readings:
    """The times of health checks and of small requests, and the memory, under the load."""

    health: list[float] = field(default_factory=list)
    small: list[float] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)


@contextmanager
def serving():
    with ogive("--workers", "2") as service:
        yield Server(service.port, psutil.Process(service.process.pid))


@dataclass
class Server:
    port: int
    process: psutil.Process

    async def call(self, method, path, body=b""):
        """The status, head and body of the answer. One body in memory serves every client."""
        loop = asyncio.get_running_loop()
        head = f"{method} {path} HTTP/1.1\r\nhost: ogive\r\ncontent-length: {len(body)}\r\n\r\n"
        with socket.socket() as link:
            link.setblocking(False)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await loop.sock_connect(link, ("127.0.0.1", self.port))
            await loop.sock_sendall(link, head.encode())
            await loop.sock_sendall(link, body)
            reader, writer = await asyncio.open_connection(sock=link)
            head = await reader.readuntil(b"\r\n\r\n")
            length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
            content = await reader.readexactly(int(length or 0))
            writer.close()
            await writer.wait_closed()
        return int(head[9:12]), head, content

    def timed(self, method, path, body=b""):
        """For a thread: the event loop that sends the load would add its own delays."""
        started = time.perf_counter()
        with closing(HTTPConnection("127.0.0.1", self.port)) as link:
            link.request(method, path, body)
            status = link.getresponse().status
        return time.perf_counter() - started if status == 200 else float("inf")

    async def wait_until_up(self):
        for _ in range(600):
            with suppress(ConnectionError):
                await self.call("GET", "/healthz")
                return await asyncio.sleep(3)  # For the other worker.
            await asyncio.sleep(0.1)
        sys.exit("The server did not start.")

    def memory(self):
        processes = [self.process, *self.process.children(recursive=True)]
        return sum(each.memory_info().rss for each in processes)

    async def watch(self, load, pause):
        seen, running = Readings(), asyncio.ensure_future(load)
        small = values_body(1000)[1]
        while not running.done():
            seen.health.append(await asyncio.to_thread(self.timed, "GET", "/healthz"))
            seen.small.append(await asyncio.to_thread(self.timed, "POST", "/v1/describe", small))
            seen.memory.append(self.memory())
            await asyncio.sleep(pause)
        await running
        return seen


def values_body(count):
    values = np.random.default_rng(count).lognormal(3, 1, count)
    return values, orjson.dumps({"data": values}, option=orjson.OPT_SERIALIZE_NUMPY)


async def idle_answers(server, values, body):
    """The answers of an idle server. That of `describe` is checked against NumPy."""
    answers = {name: (await server.call("POST", f"/v1/{name}", body))[2] for name in STATISTICS}
    (series,) = orjson.loads(answers["describe"])["series"]
    np.testing.assert_allclose(
        [series["n"], series["mean"], series["median"], series["std"]],
        [len(values), values.mean(), np.median(values), values.std(ddof=1)],
        rtol=1e-12,
    )
    return answers


def verdict(reply, expected):
    status, head, content = reply
    if status == 503 and b"retry-after: " in head:
        return "503"
    return "right" if (status, content) == (200, expected) else "WRONG"


async def overload(server, clients, rounds, body, answers):
    tally = Counter()

    async def client(number):
        for turn in range(rounds):
            name = STATISTICS[(number + turn) % len(STATISTICS)]
            tally[verdict(await server.call("POST", f"/v1/{name}", body), answers[name])] += 1

    started = time.perf_counter()
    seen = await server.watch(asyncio.gather(*map(client, range(clients))), 0.02)
    print(f"{clients} clients, {rounds} requests each, in {time.perf_counter() - started:.1f} s")
    report(tally, seen)
    return tally, seen


async def soak(server, minutes, body, answers):
    """Large and small requests, refusals, and datasets that come and go, at an easy rate."""
    tally, stop = Counter(), time.monotonic() + 60 * minutes

    async def cycle():
        identifier = orjson.loads((await server.call("POST", "/v1/datasets", body))[2])["id"]
        for name, expected in answers.items():
            posted = [server.call("POST", f"/v1/{name}", body) for _ in range(2)]
            stored = server.call("GET", f"/v1/{name}?dataset={identifier}")
            tally.update(verdict(each, expected) for each in await asyncio.gather(*posted, stored))
            await server.call("POST", f"/v1/{name}?x=absent", body[:MIB])
            await asyncio.sleep(1)
        await server.call("DELETE", f"/v1/datasets/{identifier}")

    async def cycles():
        while time.monotonic() < stop:
            await cycle()

    seen = await server.watch(cycles(), 0.1)
    print(f"Soak of {minutes:g} minutes")
    report(tally, seen)
    fifths = [np.median(part) / MIB for part in np.array_split(seen.memory, 5)]
    print("  median memory in each fifth, MiB:", *(f"{each:.0f}" for each in fifths))
    return tally, fifths


def report(tally, seen):
    print("  answers:", ", ".join(f"{count} {what}" for what, count in tally.most_common()))
    for name, times in ("/healthz", seen.health), ("1,000 values", seen.small):
        median, worst = 1e3 * np.median(times), 1e3 * max(times)
        print(f"  {name}: {len(times)} calls, median {median:.1f} ms, worst {worst:.0f} ms")
    print(f"  peak resident memory of all processes: {max(seen.memory) / MIB:.0f} MiB", flush=True)


async def run(minutes):
    values, body = values_body(1_000_000)
    print(f"A million values in {len(body) / 1e6:.1f} MB of JSON")
    with serving() as server:
        await server.wait_until_up()
        answers = await idle_answers(server, values, body)
        tally, seen = await overload(server, 16, 8, body, answers)
        bounds = {
            "16 clients are all served, and right": set(tally) == {"right"},
            "/healthz answers them within 0.5 s": max(seen.health) < 0.5,
            "memory stays under 2 GiB": max(seen.memory) < 2048 * MIB,
        }
        tally, seen = await overload(server, 200, 2, body, answers)
        bounds["200 clients get a right answer or a 503"] = "WRONG" not in tally
        bounds["/healthz answers them within 1 s"] = max(seen.health) < 1
    if minutes:
        with serving() as server:
            await server.wait_until_up()
            tally, fifths = await soak(server, minutes, body, answers)
        bounds["the soak's answers are right"] = set(tally) == {"right"}
        bounds["memory ends within 10% of its second fifth"] = fifths[-1] < 1.1 * fifths[1]
    for bound, held in bounds.items():
        print("held:  " if held else "MISSED:", bound)
    return all(bounds.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--soak", type=float, default=10, metavar="MINUTES", help="0 skips it (10)")
    sys.exit(not asyncio.run(run(parser.parse_args().soak)))
