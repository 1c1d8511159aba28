"""HTTP by hand, for clients that misbehave."""

import socket
import time
from http.client import HTTPResponse
from urllib.parse import urlsplit

import psutil


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=20)


def begin_post(url, length, first=b"", path="/v1/describe"):
    """A connection that has sent the start of a request. Without a length, it is chunked."""
    framing = "transfer-encoding: chunked" if length is None else f"content-length: {length}"
    link = connect(url)
    link.sendall(f"POST {path} HTTP/1.1\r\nhost: ogive\r\n{framing}\r\n\r\n".encode() + first)
    return link


def answer_on(link):
    """The status and text of the next response."""
    with HTTPResponse(link) as response:
        response.begin()
        return response.status, response.read().decode()


def eventually(condition, seconds=30, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(pause)
    return result


def workers_of(process):
    children = psutil.Process(process.pid).children()
    return [
        child
        for child in children
        if child.status() != psutil.STATUS_ZOMBIE and "spawn_main" in " ".join(child.cmdline())
    ]
