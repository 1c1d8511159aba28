"""Real engines on loopback. Each is started in a folder of its own, and stopped on leaving."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2

from tests.service import ROOT, free_port

PROGRAMS = Path(os.environ.get("ENGINES_DIR", ROOT / ".engines"))
"""Where `make test-sources` installs Trino, Java and MinIO."""
USER, PASSWORD = "reader", "s3cret-Pa55word"


@contextmanager
def _process(command, log, stop=subprocess.Popen.kill, **how):
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=file, **how) as child,
    ):
        child.log = log
        try:
            yield child
        finally:
            stop(child)


def _wait_until(is_ready, *children):
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline and all(child.poll() is None for child in children):
        with suppress(httpx2.TransportError, ValueError):
            if is_ready():
                return
        time.sleep(0.5)
    raise RuntimeError("\n".join(child.log.read_text()[-3000:] for child in children))


def _get(port, path):
    return httpx2.get(
        f"http://127.0.0.1:{port}{path}", headers={"x-trino-user": USER}, trust_env=False
    )


@contextmanager
def postgresql(_):
    """It refuses to run as root, so it has a folder that another user can reach."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "PostgreSQL is not installed: apt-get install postgresql"
    programs, port = Path(found[-1]).parent, free_port()
    how = {"user": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if how:
            shutil.chown(folder, **how)
        options = f"-D data -U {USER} -A scram-sha-256 --pwfile password -E UTF8 --no-sync"
        options += " --locale C.UTF-8 --locale-provider icu --icu-locale en"
        subprocess.run(
            [programs / "initdb", *options.split()],
            cwd=folder,
            check=True,
            capture_output=True,
            **how,
        )
        serve = [programs / "postgres", *f"-D data -F -h 127.0.0.1 -p {port} -k {folder}".split()]
        ask = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        with _process(
            serve, folder / "log", lambda child: child.send_signal(3), cwd=folder, **how
        ) as child:
            _wait_until(lambda: subprocess.run(ask).returncode == 0, child)
            yield port


@contextmanager
def trino(folder):
    """A coordinator that does no scanning itself, and a worker."""
    home, ports = PROGRAMS / "opt/trino-server", (free_port(), free_port())
    (folder / "plugin").mkdir()
    (folder / "catalog").mkdir()
    for connector in "memory", "blackhole":
        (folder / "plugin" / connector).symlink_to(home / "plugin" / connector)
        (folder / f"catalog/{connector}.properties").write_text(f"connector.name={connector}\n")
    with ExitStack() as stack:
        children = []
        for role, port in zip(("coordinator", "worker"), ports, strict=True):
            properties = {
                "coordinator": str(role == "coordinator").lower(),
                "node.environment": "test",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "http-server.http.port": port,
                "http-server.log.enabled": "false",
                "discovery.uri": f"http://127.0.0.1:{ports[0]}",
                "plugin.dir": folder / "plugin",
                "catalog.config-dir": folder / "catalog",
                "node-scheduler.include-coordinator": "false",
            }
            config = folder / f"{role}.properties"
            config.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
            java = [PROGRAMS / "bin/java", "-Xmx1500M", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"]
            java += ["-XX:ReservedCodeCacheSize=256M", "-Djdk.attach.allowAttachSelf=true"]
            java += [f"-Dconfig={config}", "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
            children.append(stack.enter_context(_process(java, folder / f"{role}.log", cwd=folder)))

        def has_worker():
            started = all(_get(port, "/v1/info").json().get("starting") is False for port in ports)
            return started and _get(ports[0], "/v1/node").json()

        _wait_until(has_worker, *children)
        yield ports[0]


@contextmanager
def s3(folder):
    port = free_port()
    settings = {"ROOT_USER": USER, "ROOT_PASSWORD": PASSWORD, "BROWSER": "off", "UPDATE": "off"}
    environment = {f"MINIO_{name}": value for name, value in settings.items()} | {"HOME": folder}
    serve = [PROGRAMS / "bin/minio", "server", "--address", f"127.0.0.1:{port}", folder / "data"]
    with _process(serve, folder / "log", env=environment) as child:
        _wait_until(lambda: _get(port, "/minio/health/cluster").is_success, child)
        yield port


CLICKHOUSE_REQUESTS = []
"""The SQL and the URL parameters of each request."""


@contextmanager
def clickhouse(folder):
    """ClickHouse's own engine, as the library chdb, behind enough of its HTTP interface."""
    import chdb

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            given = dict(parse_qsl(urlsplit(self.path).query))
            body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            sql = given.pop("query", "") + body
            CLICKHOUSE_REQUESTS.append((sql, given))
            connection = chdb.connect(str(folder))
            try:
                for name in sorted(
                    given.keys()
                    - {"query_id", "database", "wait_end_of_query", "client_protocol_version"}
                ):
                    connection.query(f"SET {name} = '{given[name]}'")
                status, answer = 200, connection.query(sql, "TabSeparated").bytes()
            except Exception as error:
                status, answer = 500, str(error).encode()
            finally:
                connection.close()
            self.send_response(status)
            self.send_header("content-length", len(answer))
            self.end_headers()
            self.wfile.write(answer)

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    keeps_it_open = chdb.connect(str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            keeps_it_open.close()
