"""The `ogive` command."""

import argparse

from ogive import __version__


def main() -> None:
    parser = argparse.ArgumentParser(prog="ogive", description="Statistics over HTTP.")
    parser.add_argument("--version", action="version", version=f"ogive {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="run the service")
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (127.0.0.1)")
    serve.add_argument("--port", type=int, default=8000, help="port to listen on (8000)")
    serve.add_argument("--workers", type=int, default=1, help="number of processes (1)")
    commands.add_parser("openapi", help="print the OpenAPI document")
    arguments = parser.parse_args()
    if arguments.command == "serve":
        _serve(arguments)
    else:
        _print_openapi()


def _serve(arguments: argparse.Namespace) -> None:
    import uvicorn

    uvicorn.run(
        "ogive.web.app:create_app",
        factory=True,
        host=arguments.host,
        port=arguments.port,
        workers=arguments.workers,
        access_log=False,
    )


def _print_openapi() -> None:
    import orjson

    from ogive.web.app import create_app

    print(orjson.dumps(create_app().openapi(), option=orjson.OPT_INDENT_2).decode())
