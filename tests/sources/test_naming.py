"""Naming sources, who may use them, and folders of Parquet files."""

from datetime import time, timedelta

import duckdb
import polars as pl
import pytest
from fastapi.testclient import TestClient

from ogive.api import create_app
from ogive.datasets.sources.config import SourceConfigError
from ogive.settings import Settings
from tests.service import refusal, store, warning_codes
from tests.sources.asking import ask_both, ask_source, assert_close, serving, stored


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame(columns).write_parquet(path)


def sums(client, **options):
    found = ask_source(client, "describe", x="x", **options)["series"]
    return {tuple(each["group"].values()): each["sum"] for each in found}


def test_partitions_new_files_and_new_columns_are_seen_without_a_restart(tmp_path):
    folder = tmp_path / "logs [2026]"
    write(folder / "day=2026-03-01/zip=007/a.parquet", x=[1, 2])
    write(folder / "_temporary/b.parquet", x=[100])
    client = serving(str(folder))
    assert sums(client, by=["day", "zip"]) == {("2026-03-01", "007"): 3}
    write(folder / "day=2026-03-02/zip=7/a.parquet", x=[0.5], town=["Oslo"])
    assert sums(client, by="town") == {("Oslo",): 0.5, (None,): 3}
    assert sums(client, where="day>2026-03-01") == {(): 0.5}
    assert client.get("/v1/describe?dataset=t").headers["cache-control"] == "no-store"


def test_a_file_that_is_being_written_is_left_out_with_a_warning(tmp_path):
    write(tmp_path / "a.parquet", x=[1, 2])
    (tmp_path / "b.parquet").write_bytes(b"PAR1")
    answer = ask_source(serving(str(tmp_path / "*.parquet")), "describe")
    assert (answer["series"][0]["n"], "unfinished_files" in warning_codes(answer)) == (2, True)


def test_other_types_of_column_read_as_in_an_upload(tmp_path):
    frame = pl.DataFrame(
        {
            "wait": [timedelta(seconds=1.5), timedelta(hours=30), None],
            "clock": [time(1, 2, 3), None, time(23)],
            "id": pl.Series([2**64 - 1, 2**64 - 2, 5], dtype=pl.UInt64),
            "town": pl.Series(["b", "a", None], dtype=pl.Categorical),
            "tags": [[1], [], None],
        }
    )
    frame.write_parquet(tmp_path / "a.parquet")
    client, upload = serving(str(tmp_path / "a.parquet")), stored(frame)
    for statistic, options in [
        ("describe", {"x": ["wait", "clock"], "by": "id", "where": f"id!={2**64 - 1}"}),
        ("describe", {"x": "wait", "by": "clock:1h"}),
        ("profile", {"x": ["id", "town"]}),
    ]:
        found, expected = ask_both(client, upload, statistic, **options)
        assert_close(found["series"], expected["series"])
    assert "lists" in client.get("/v1/pmf?dataset=t&x=tags").json()["detail"]


def test_values_past_the_range_of_their_type_are_read_or_named(tmp_path):
    row = "SELECT TIME '24:00:00' AS closes, INTERVAL 900000 YEAR AS age"
    duckdb.sql(row).write_parquet(str(tmp_path / "a.parquet"))
    client = serving(str(tmp_path))
    assert ask_source(client, "describe", x="closes")["series"][0]["max"] == pytest.approx(86_400)
    assert "too large" in client.get("/v1/describe?dataset=t&x=age").json()["detail"]


def test_a_small_source_can_be_inspected_and_copied_but_not_changed(tmp_path):
    write(tmp_path / "a.parquet", x=[1, 2, 3, 4, 90])
    client = serving(str(tmp_path))
    assert ask_source(client, "inspect")["columns"][0]["first"] == [1, 2, 3, 4, 90]
    assert ask_source(client, "boxplot")["series"][0]["points"]["row"] == [None]
    assert client.post("/v1/datasets?dataset=t").json()["source"]["rows"] == 5
    assert client.post("/v1/datasets/t/rows", json=[1]).status_code == 404
    assert client.delete("/v1/datasets/t").status_code == 404
    assert client.get("/v1/describe", params={"dataset": str(tmp_path)}).status_code == 404


def test_a_misspelt_source_gets_the_nearest_name(tmp_path):
    client = TestClient(create_app(Settings(source={"logs": str(tmp_path)})))
    assert "Did you mean 'logs'?" in client.get("/v1/describe?dataset=log").json()["detail"]
    assert client.get(f"/v1/describe?dataset={store([1])}").is_success


def test_a_source_can_be_kept_to_some_keys(tmp_path):
    write(tmp_path / "a.parquet", x=[1])
    config = tmp_path / "sources.toml"
    config.write_text(
        f"[all]\nlocation = '{tmp_path}'\n[own]\nlocation = '{tmp_path}'\nkeys = ['ann']"
    )
    client = TestClient(create_app(Settings(sources=config, api_keys=["ann", "bob"])))
    for key, names in {"ann": ["all", "own"], "bob": ["all"]}.items():
        client.headers["authorization"] = f"Bearer {key}"
        assert [each["name"] for each in client.get("/v1/sources").json()["sources"]] == names
        assert client.get("/v1/describe?dataset=own").status_code == (200 if key == "ann" else 404)
        assert ("'own'" in client.get("/v1/describe?dataset=owns").text) == (key == "ann")
    del client.headers["authorization"]
    for url in "describe?dataset=all", "describe?dataset=share-1&dataset=all", "sources":
        assert client.get(f"/v1/{url}").is_client_error


@pytest.mark.parametrize(
    ("name", "location", "cause"),
    [
        ("share-x", "logs", "may not start"),
        ("t", "mysql://u:secret@h/db?table=t", "must start with"),
        ("t", "postgresql://u:secret@h/db", "needs a table"),
        ("t", "postgresql://u:secret/x@h/db?table=t", "malformed"),
        ("t", "trino://u@h?table=t&password=secret", "takes only"),
    ],
)
def test_a_wrong_source_stops_the_start_and_quotes_no_password(name, location, cause):
    with pytest.raises(SourceConfigError, match=cause) as refused:
        create_app(Settings(source={name: location}))
    assert "secret" not in str(refused.value)


def test_too_large_an_upload_points_to_sources(configure):
    assert "for a source" in refusal("describe", dataset=store([1]), sample=5)
    configure(max_values=2)
    assert "--source" in refusal("describe", [1, 2, 3])


def test_columns_that_do_not_fit_in_memory_together_are_reduced(tmp_path):
    rows = 800_000
    write(tmp_path / "a.parquet", x=pl.arange(rows, eager=True), y=pl.arange(rows, eager=True) % 3)
    answer = ask_source(serving(str(tmp_path), work_bytes=128 * 2**20), "describe")
    assert [each["median"] for each in answer["series"]] == [(rows - 1) / 2, 1]
    assert answer["source"]["reduced"]
