"""Starting Ogive and its peers, and timing requests to them over loopback."""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

_PEERS = """
import gc, sys, uvicorn, ogive.server.tuning
ogive.server.tuning.restart_with_huge_pages()
ogive.server.tuning.tune()
from benchmarks.peers import app
gc.freeze()
uvicorn.run(app, port=int(sys.argv[-1]), access_log=False, proxy_headers=False)
"""


class Service:
    """A server process, and one connection to it. A raw socket keeps the client's time small."""

    def __init__(self, process, port):
        self.process, self.port, self._socket, self._used = process, port, None, 0.0

    def request(self, path, body=None, content_type="application/json"):
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nhost: localhost\r\n"
        if body is not None:
            head += f"content-type: {content_type}\r\ncontent-length: {len(body)}\r\n"
        return Request(self, f"{head}\r\n".encode() + (body or b""))

    def exchange(self, message):
        """The seconds from the first byte sent to the last received, and the answer."""
        if time.monotonic() - self._used > 3:  # Servers close idle connections.
            self.close()
            self._socket = socket.create_connection(("127.0.0.1", self.port))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        started = time.perf_counter()
        self._socket.sendall(message)
        head, _, start = self._socket.recv(2**16).partition(b"\r\n\r\n")
        size = int(head.lower().partition(b"content-length:")[2].split()[0])
        body = bytearray(size)
        body[: len(start)], received = start, len(start)
        while received < size:
            received += self._socket.recv_into(memoryview(body)[received:]) or size
        seconds, self._used = time.perf_counter() - started, time.monotonic()
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(f"{message[:80]}: {head[:30]} {body[:300]}")
        return seconds, body

    def store(self, body, content_type="application/octet-stream"):
        """The id of a new dataset."""
        return orjson.loads(self.request("/v1/datasets", body, content_type).send()[1])["id"]

    def close(self):
        if self._socket:
            self._socket.close()


class Request(NamedTuple):
    service: Service
    message: bytes

    def send(self):
        return self.service.exchange(self.message)


@contextmanager
def _running(*arguments):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        command, environment = [sys.executable, *arguments, str(port)], {"OGIVE_DATA_DIR": folder}
        with subprocess.Popen(
            command, env=os.environ | environment, stdout=log, stderr=log
        ) as process:
            service = Service(process, port)
            try:
                _await_health(service)
                yield service
            finally:
                service.close()
                process.terminate()


def _await_health(service):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            return service.request("/healthz").send()
        time.sleep(0.005)
    raise RuntimeError("The server did not start.")


def ogive(*arguments):
    return _running("-m", "ogive", "serve", *arguments, "--port")


def peers():
    return _running("-c", _PEERS)


def race(*requests, seconds=1.5):
    """Median milliseconds of each. They alternate, so a change of load affects all alike."""
    warm = [min(request.send()[0] for _ in range(2)) for request in requests]
    bursts = [int(np.clip(0.02 / each, 1, 20)) for each in warm]
    rounds = int(np.clip(seconds / np.dot(bursts, warm), 3 if max(warm) > 0.5 else 9, 200))
    times = [[] for _ in requests]
    for _ in range(rounds):
        for request, burst, own in zip(requests, bursts, times, strict=True):
            own += [request.send()[0] for _ in range(burst)]
            # A service frees its memory after it answers, which must not slow the next in turn.
            request.service.request("/healthz").send()
    return [1000 * statistics.median(own) for own in times]


def timed(call, *arguments):
    """The seconds that a call in this process takes, and its result."""
    started = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - started, result


def process_status(pid):
    return Path(f"/proc/{pid}/status").read_text()


def memory_bytes(status, field="VmHWM"):
    """A field of Linux's process status: by default the peak of resident memory."""
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])
