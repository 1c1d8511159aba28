"""Parquet files on disk or on S3, read by DuckDB inside this process."""

import glob
import os
from contextlib import suppress
from pathlib import Path, PurePath
from urllib.parse import unquote

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet
from sqlglot import exp

from ogive.core.results import Note
from ogive.datasets.sources.config import engine_bytes
from ogive.datasets.sources.engines.base import Engine, SourceError, TableSchema
from ogive.datasets.sources.sql import Field, SqlDialect, text
from ogive.settings import MIB, current_settings

_UNITS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_THREAD_BYTES = 64 * MIB
_MAGIC = b"PAR1"
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SUFFIXES = ".parquet", ".parq", ".pq"


class Parquet(Engine):
    format = "parquet"
    dialect = SqlDialect(
        "duckdb",
        seconds={
            **dict.fromkeys(("date", "time", "duration"), "EPOCH(_)"),
            **dict.fromkeys(("datetime", "instant"), "EPOCH_US(_) / 1e6"),
        },
        is_nan="ISNAN(_)",
        hash="HASH(_) >> 12",
        json_rows="""SELECT UNNEST(FROM_JSON(_, '[["VARCHAR"]]')) AS r""",
        composed="NFC_NORMALIZE(_)",
        rounded="TRY_CAST(_ AS SMALLINT)",
        has_row_order=True,
    )
    _connection: duckdb.DuckDBPyConnection | None = None

    def connect(self) -> list[Field]:
        """The files are listed once, so that every pass of a request reads the same ones."""
        memory = engine_bytes(current_settings())
        self._connection = connection = duckdb.connect(
            config={
                "memory_limit": f"{memory}B",
                "temp_directory": "",
                "enable_external_file_cache": False,
                "autoinstall_known_extensions": False,
                # It cannot tell the size of an inline table, and might hash the files instead.
                "disabled_optimizers": "join_order,build_side_probe_side",
                "perfect_ht_threshold": 17,  # It then groups a SMALLINT without hashing it.
                "python_enable_replacements": False,
            }
        )
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        (threads,) = connection.execute("SELECT current_setting('threads')").fetchall()[0]
        connection.execute(f"SET threads = {min(threads, max(memory // _THREAD_BYTES, 1))}")
        self.table = exp.table_("files")
        if self.location.scheme == "s3":
            dataset = self._s3_dataset()
            connection.register("files", dataset)
            durations = {}
        else:
            paths = self._local_paths()
            # A file's statistics leave out NaN. Unless told so, DuckDB would pass it in filters.
            how = "union_by_name = true, can_have_nan = true"
            patterns = exp.array(*(text(glob.escape(path)) for path in paths)).sql("duckdb")
            connection.execute(f"CREATE VIEW files AS FROM read_parquet({patterns}, {how})")
            # Parquet has no type for durations. Only Arrow's metadata tells them from integers.
            durations = {
                each.name: Field(each.name, "duration", _UNITS_PER_SECOND[each.type.unit])
                for each in pyarrow.parquet.read_schema(paths[-1])
                if pa.types.is_duration(each.type)
            }
        described = connection.execute("DESCRIBE files").fetchall()
        return [durations.get(name) or self.field(name, kind) for name, kind, *_ in described]

    def _local_paths(self) -> list[str]:
        root = Path(self.location.path)
        if root.is_dir():
            found = [path for path in root.rglob("*") if _is_data(path.relative_to(root))]
        else:
            found = [root] if root.exists() else [*map(Path, glob.iglob(str(root), recursive=True))]  # noqa: PTH207
        files = sorted(path for path in found if path.is_file())
        whole = [str(path) for path in files if _is_finished(path)]
        if not whole:
            raise SourceError("it has no Parquet files")
        if unfinished := len(files) - len(whole):
            message = f"{unfinished:,} of the source's files are unfinished, and were left out."
            self.notes.append(Note("unfinished_files", message))
        return whole

    def _s3_dataset(self) -> pyarrow.dataset.Dataset:
        location, options = self.location, self.location.options
        storage = pyarrow.fs.S3FileSystem(
            access_key=location.user,
            secret_key=location.password,
            anonymous=location.is_set("anonymous"),
            region=options.get("region") or os.environ.get("AWS_REGION", "us-east-1"),
            endpoint_override=options.get("endpoint"),
            connect_timeout=min(self.max_seconds, 5),
            request_timeout=self.max_seconds,
        )
        root = f"{location.host}/{location.path}".rstrip("/")
        paths = [root]
        if not storage.get_file_info(root).is_file:
            listed = storage.get_file_info(pyarrow.fs.FileSelector(root, recursive=True))
            paths = sorted(
                each.path
                for each in listed
                if each.is_file and _is_data(PurePath(each.path).relative_to(root))
            )
        if not paths:
            raise SourceError("it has no Parquet files")
        # Reading every footer would be slow. The first and last files show any added column.
        ends = [pyarrow.parquet.read_schema(paths[i], filesystem=storage) for i in (0, -1)]
        schema = pa.unify_schemas(ends, promote_options="permissive")
        keys = _partition_schema(paths, schema)
        return pyarrow.dataset.dataset(
            paths,
            pa.unify_schemas([schema, keys]),
            format="parquet",
            filesystem=storage,
            partitioning=pyarrow.dataset.HivePartitioning(keys),
        )

    def execute(self, sql: str, schema: TableSchema) -> pl.DataFrame:
        assert self._connection
        try:
            return pl.DataFrame(self._connection.sql(sql).to_arrow_table()).cast(schema)  # type: ignore[arg-type]
        except duckdb.OutOfMemoryException:
            raise MemoryError from None

    def cancel(self) -> None:
        if self._connection:
            self._connection.interrupt()

    def close(self) -> None:
        if self._connection:
            self._connection.close()


def _partition_schema(paths: list[str], in_files: pa.Schema) -> pa.Schema:
    """Hive keys, typed as DuckDB types them on disk. Arrow would read 007 as 7, and no dates."""
    values: dict[str, set[str]] = {}
    for folder in sorted({PurePath(path).parent for path in paths}):
        for name, _, value in (unquote(part).partition("=") for part in folder.parts):
            if value:
                values.setdefault(name, set()).add(value)
    return pa.schema(
        (name, in_files.field(name).type if name in in_files.names else _key_type(texts))
        for name, texts in values.items()
    )


def _key_type(values: set[str]) -> pa.DataType:
    texts = pa.array(values - {_NO_PARTITION}, pa.string())
    for candidate in pa.int64(), pa.date32():
        with suppress(pa.ArrowInvalid):
            if texts.cast(candidate).cast(pa.string()).equals(texts):
                return candidate
    return pa.string()


def _is_data(relative: PurePath) -> bool:
    """Writers keep their own files under names that start with a dot or an underscore."""
    is_hidden = any(part[0] in "._" and "=" not in part for part in relative.parts)
    return relative.suffix.lower() in _SUFFIXES and not is_hidden


def _is_finished(path: Path) -> bool:
    """A file that is still being written has no footer yet."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - len(_MAGIC), len(_MAGIC)))
        return file.read() == _MAGIC
