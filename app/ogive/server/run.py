"""Running the application under uvicorn."""

import gc
import os
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from fastapi import FastAPI

from ogive.server import logs
from ogive.server.tuning import return_freed_memory, tune
from ogive.settings import current_settings


def serve(host: str, port: int, workers: int, root_path: str) -> None:
    tune()  # Now, as uvicorn imports NumPy with the protocol, before it starts the application.
    with ExitStack() as stack:
        if workers > 1:
            metrics = stack.enter_context(TemporaryDirectory(prefix="ogive-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        uvicorn.run(
            "ogive.server.run:start_worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            root_path=root_path,
            http="ogive.server.connections:WatchedProtocol",
            ws="none",
            log_config=logs.CONFIGURATION,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=current_settings().shutdown_seconds,
            # Parsing the largest body can hold the interpreter for longer than uvicorn's 5 s. But a
            # worker that dies just as it is checked is replaced only after this long.
            timeout_worker_healthcheck=20,
        )


def start_worker() -> FastAPI:
    tune()  # A worker inherits only the environment.
    from ogive.api import create_app

    app = create_app()
    Thread(target=return_freed_memory, daemon=True).start()
    gc.freeze()  # A full collection would walk every imported module, and stall requests 65 ms.
    return app
