"""Inflating, within the limit on a body's size."""

import zlib
from gzip import GzipFile
from io import BytesIO

from ogive.problems import RequestError
from ogive.settings import enforce

MAGIC = b"\x1f\x8b"
_STEP = 2**22


def inflate(content: bytes) -> bytes:
    steps, size = [], 0
    try:
        with GzipFile(fileobj=BytesIO(content)) as stream:
            while step := stream.read(_STEP):
                size += len(step)
                enforce("max_body_bytes", size, "bytes after inflating")
                steps.append(step)
    except EOFError:
        raise RequestError("malformed-body", "The gzipped data was cut off.") from None
    except (OSError, zlib.error):
        raise RequestError("malformed-body", "The gzipped data is damaged.") from None
    return b"".join(steps)  # Unlike growing a buffer, this lets other threads run.
