"""Putting a frame into each engine. Each function gives the location of the new table."""

import io
import json

import polars as pl

from tests.sources.servers import PASSWORD, USER

_SQL_TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Int64: "BIGINT",
    pl.Int16: "SMALLINT",
    pl.Boolean: "BOOLEAN",
    pl.String: "VARCHAR",
    pl.Date: "DATE",
    pl.Datetime("us"): "TIMESTAMP(6)",
    pl.Datetime("us", "UTC"): "TIMESTAMP(6) WITH TIME ZONE",
    pl.Decimal(10, 2): "DECIMAL(10, 2)",
}


def _definitions(frame):
    quoted = (name.replace('"', '""') for name in frame.columns)
    types = _types(frame)
    return ", ".join(f'"{name}" {kind}' for name, kind in zip(quoted, types, strict=True))


def _types(frame):
    return [
        next(sql for known, sql in _SQL_TYPES.items() if known == each) for each in frame.dtypes
    ]


def _text_rows(frame):
    def spelled(column):
        text = column.cast(pl.String)
        return text.str.replace("inf", "Infinity") if column.dtype.is_float() else text

    return list(zip(*map(spelled, frame), strict=True))


def _halves(frame):
    for name, half in ("a", frame[: len(frame) // 2]), ("b", frame[len(frame) // 2 :]):
        file = io.BytesIO()
        half.write_parquet(file)
        yield f"{name}.parquet", file.getvalue()


def parquet(folder, table, frame):
    (folder / table).mkdir()
    for name, content in _halves(frame):
        (folder / table / name).write_bytes(content)
    return str(folder / table)


def s3_storage(port):
    from pyarrow.fs import S3FileSystem

    return S3FileSystem(
        access_key=USER,
        secret_key=PASSWORD,
        region="us-east-1",
        endpoint_override=f"http://127.0.0.1:{port}",
        allow_bucket_creation=True,
    )


def s3(port, table, frame):
    storage = s3_storage(port)
    storage.create_dir("bucket")
    for name, content in _halves(frame):
        with storage.open_output_stream(f"bucket/{table}/{name}") as file:
            file.write(content)
    return location("s3", port, table)


def postgresql_connection(port):
    import psycopg

    return psycopg.connect(
        f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/postgres", autocommit=True
    )


def postgresql(port, table, frame):
    with postgresql_connection(port) as connection:
        connection.execute(f"CREATE TABLE {table} ({_definitions(frame)})")
        with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in _text_rows(frame):
                copy.write_row(row)
    return location("postgresql", port, table)


def trino_rows(port, sql):
    from trino.dbapi import connect

    with connect("127.0.0.1", port, USER, catalog="memory", schema="default") as connection:
        return connection.cursor().execute(sql).fetchall()


def trino(port, table, frame):
    trino_rows(port, f"CREATE TABLE {table} ({_definitions(frame)})")
    values = ", ".join(f"CAST(r[{i}] AS {kind})" for i, kind in enumerate(_types(frame), 1))
    for part in frame.iter_slices(25_000 // frame.width):
        rows = json.dumps(_text_rows(part)).replace("'", "''")
        arrays = f"UNNEST(CAST(JSON_PARSE('{rows}') AS ARRAY(ARRAY(VARCHAR)))) AS u(r)"
        trino_rows(port, f"INSERT INTO {table} SELECT {values} FROM {arrays}")
    return location("trino", port, table)


def clickhouse_command(port, sql):
    import httpx2

    answer = httpx2.post(f"http://127.0.0.1:{port}", content=sql, trust_env=False, timeout=60)
    assert answer.is_success, answer.text


def clickhouse(port, table, frame):
    import tempfile

    with tempfile.NamedTemporaryFile() as file:
        frame.write_parquet(file.name)
        rows = f"SELECT * FROM file('{file.name}', Parquet)"
        clickhouse_command(port, f"CREATE TABLE {table} ENGINE = MergeTree ORDER BY () AS {rows}")
    return location("clickhouse", port, table)


def location(engine, port, table):
    return {
        "s3": f"s3://{USER}:{PASSWORD}@bucket/{table}?endpoint=http://127.0.0.1:{port}&region=us-east-1",
        "postgresql": f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/postgres?table={table}",
        "clickhouse": f"clickhouse://{USER}:{PASSWORD}@127.0.0.1:{port}?table={table}",
        "trino": f"trino://{USER}@127.0.0.1:{port}/memory/default?table={table}",
    }[engine]
