"""Logs as JSON lines on standard error. They hold no data, option, key or dataset id."""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from ogive.api.call import Call

_LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z

CONFIGURATION: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "ogive.server.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"uvicorn.error": {"level": "INFO"}},
}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip(),
        }
        if hasattr(record, "request_id"):
            line["request_id"] = record.request_id
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not the exception's own text, which may quote the data.
            line["error"] = type(error).__name__
            line["traceback"] = [
                f"{frame.filename}:{frame.lineno} in {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


def log_request(call: Call, status: int, sent: int, seconds: float) -> None:
    """Written directly: the logging module would cost more than the rest of the way."""
    line = {
        "time": datetime.now(UTC),
        "level": "info",
        "message": "request",
        "request_id": call.id.decode(),
        "method": call.method,
        "route": call.route,
        "status": status,
        "microseconds": int(seconds * 1e6),
        "bytes_in": call.body_bytes,
        "bytes_out": sent,
    }
    with suppress(OSError):  # A full disk or a closed pipe is no reason to fail a request.
        sys.stderr.write(orjson.dumps(line, option=_LINE).decode())
