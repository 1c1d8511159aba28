"""The `ogive` command."""

import argparse
import json
import os
import sys

from ogive import __version__
from ogive.server.tuning import restart_with_huge_pages


def main() -> None:
    parser = argparse.ArgumentParser(prog="ogive", description="Statistics over HTTP.")
    parser.add_argument("--version", action="version", version=f"ogive {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser(
        "serve", help="run the service", epilog="OGIVE_* environment variables set the rest."
    )
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (127.0.0.1)")
    serve.add_argument("--port", type=_port, default=8000, help="port to listen on (8000)")
    serve.add_argument("--workers", type=_count, default=1, help="number of processes (1)")
    serve.add_argument(
        "--root-path", type=_prefix, default="", help="the prefix that a proxy strips, like /stats"
    )
    serve.add_argument(
        "--source",
        type=_source,
        action="append",
        metavar="NAME=LOCATION",
        help="a read-only table: Parquet files, or a database's URL (repeatable)",
    )
    commands.add_parser("openapi", help="print the OpenAPI document")
    arguments = parser.parse_args()
    if arguments.command == "serve":
        restart_with_huge_pages()
        if arguments.source:  # Workers inherit only the environment.
            if len(sources := dict(arguments.source)) < len(arguments.source):
                parser.error("two sources have the same name")
            os.environ["OGIVE_SOURCE"] = json.dumps(sources)
    _check_settings()
    # Imports wait until here, so that --help and --version answer at once.
    if arguments.command == "serve":
        from ogive.server import run

        run.serve(arguments.host, arguments.port, arguments.workers, arguments.root_path)
    else:
        _print_openapi()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("should be a number from 0 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("should be a whole number, 1 or more")
    return int(text)


def _prefix(text: str) -> str:
    return f"/{text.strip('/')}".rstrip("/")


def _source(text: str) -> tuple[str, str]:
    name, _, location = text.partition("=")
    if not location:
        raise argparse.ArgumentTypeError("should be NAME=LOCATION, as in logs=./logs")
    return name, location


def _check_settings() -> None:
    from pydantic import ValidationError

    from ogive.datasets.sources.config import SourceConfigError, load_sources
    from ogive.settings import Settings

    try:
        load_sources(Settings())
    except SourceConfigError as error:
        sys.exit(f"ogive: {error}")
    except ValidationError as error:
        faults = (f"OGIVE_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        sys.exit("\n".join(f"ogive: {fault}" for fault in faults))


def _print_openapi() -> None:
    import orjson

    from ogive.api import create_app

    sys.stdout.buffer.write(
        orjson.dumps(create_app().openapi(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )
