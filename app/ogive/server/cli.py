"""The `ogive` command."""

import argparse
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
    commands.add_parser("openapi", help="print the OpenAPI document")
    arguments = parser.parse_args()
    if arguments.command == "serve":
        restart_with_huge_pages()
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


def _check_settings() -> None:
    from pydantic import ValidationError

    from ogive.settings import Settings

    try:
        Settings()
    except ValidationError as error:
        faults = (f"OGIVE_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        sys.exit("\n".join(f"ogive: {fault}" for fault in faults))


def _print_openapi() -> None:
    import orjson

    from ogive.api import create_app

    sys.stdout.buffer.write(
        orjson.dumps(create_app().openapi(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )
