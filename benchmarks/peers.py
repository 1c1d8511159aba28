"""The services that Ogive is timed against. They use the same server, event loop and tuning."""

import io
from functools import cache
from typing import Any

import numpy as np
import orjson
import pandas as pd
import polars as pl
from fastapi import FastAPI, Request, Response, UploadFile
from pydantic import BaseModel

from benchmarks import library_statistics, peer_statistics

app = FastAPI()


class Values(BaseModel):
    data: list[float]


class Columns(BaseModel):
    x: list[float]
    y: list[float]


class Pairs(BaseModel):
    data: Columns


def as_array(values):
    return np.fromiter(values, float, len(values))


def as_plain(answer):
    if isinstance(answer, dict):
        return {name: as_plain(value) for name, value in answer.items()}
    return answer.tolist() if isinstance(answer, np.ndarray | np.generic) else answer


def as_response(answer):
    content = orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, media_type="application/json")


@app.post("/tuned/{job}")
async def tuned(job: str, request: Request):
    """orjson in and out, and no validation."""
    data = orjson.loads(await request.body())["data"]
    columns = data.values() if isinstance(data, dict) else [data]
    return as_response(getattr(peer_statistics, job)(*map(as_array, columns)))


def add_validated_routes(prefix, library):
    """The return annotations let pydantic write the JSON, FastAPI's quickest stock path."""

    @app.post(f"/{prefix}/regression")
    async def of_pairs(request: Pairs) -> dict[str, Any]:
        return as_plain(library.regression(as_array(request.data.x), as_array(request.data.y)))

    @app.post(f"/{prefix}/{{job}}")
    async def of_values(job: str, request: Values) -> dict[str, Any]:
        return as_plain(getattr(library, job)(as_array(request.data)))


add_validated_routes("stock", peer_statistics)
add_validated_routes("wrapper", library_statistics)


def describe_csv(file):
    return as_response(
        peer_statistics.describe(pd.read_csv(file, usecols=["x"])["x"].to_numpy(float))
    )


@app.post("/pandas/body")
async def from_body(request: Request):
    return describe_csv(io.BytesIO(await request.body()))


@app.post("/pandas/upload")
async def from_upload(file: UploadFile):
    return describe_csv(file.file)


@app.post("/unchecked/{form}")
async def by_polars_alone(form: str, request: Request):
    """A lower bound for Ogive's readers: Polars is told the format, and checks nothing."""
    scan = getattr(pl, f"scan_{form}")
    return as_response(
        peer_statistics.describe(scan(await request.body()).select("x").collect()["x"].to_numpy())
    )


@cache
def in_memory(file):
    return pl.read_parquet(file).lazy()


@app.post("/table/{job}")
async def from_table(job: str, request: Request):
    """Polars reads the columns from a posted CSV or a Parquet file, or holds them in memory."""
    form, file, columns = map(request.query_params.get, ("form", "file", "columns"))
    if form == "csv":
        table = pl.scan_csv(await request.body())
    else:
        table = in_memory(file) if form == "memory" else pl.scan_parquet(file)
    arrays = (column.to_numpy() for column in table.select(columns.split(",")).collect())
    return as_response(getattr(peer_statistics, job)(*arrays))


@app.post("/polars/{job}")
async def from_frame(job: str, request: Request):
    """Any JSON table, through orjson and Polars: records, nulls, groups or many columns."""
    options = orjson.loads(await request.body())
    data = options["data"]
    is_bare = isinstance(data, list) and not isinstance(data[0], dict)
    frame = pl.DataFrame({"x": data} if is_bare else data, strict=False).drop_nulls()
    parts = frame.partition_by(options["by"], include_key=False) if "by" in options else [frame]
    compute = getattr(peer_statistics, job)
    if "y" in options or "weights" in options:
        return as_response([compute(*(column.to_numpy() for column in part)) for part in parts])
    return as_response([compute(column.to_numpy()) for part in parts for column in part])


@app.post("/group_by/describe")
async def describe_by_group(request: Request):
    """Polars' own aggregation, with no Python call for each group."""
    options, x = orjson.loads(await request.body()), pl.col("x")
    names = ["sum", "mean", "std", "min", "max", "skew", "kurtosis", "n_unique"]
    table = pl.DataFrame(options["data"]).group_by(options["by"])
    table = table.agg(
        *(getattr(x, name)().alias(name) for name in names),
        *(x.quantile(p, "linear").alias(str(p)) for p in (0.05, 0.25, 0.5, 0.75, 0.95)),
        mad=(x - x.median()).abs().median(),
        mode=x.mode().min(),
    )
    return Response(table.write_json(), media_type="application/json")


@app.get("/healthz")
async def health():
    return "ok"
