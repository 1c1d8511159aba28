"""A dataset answers exactly as its file does."""

import gzip
import io
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ogive.core.sample import Sample
from ogive.datasets.store import current_store
from ogive.query import in_memory
from ogive.statistics.summary import SUMMARISED, Summary
from tests.service import client, post, store

AWKWARD = b"""zip,price,stray,blank,big,flag,day,ambiguous,money,town
007,1.50,1,,1152921504606846977,true,2024-01-31,"1,234",$5,Oslo
7,2,2,,1152921504606846978,false,2024-02-01,"2,345",$6.50,NA
007,,oops,,1152921504606846979,true,,"3,456",$7,
12,1e3,4,,1152921504606846979,,2024-02-03,"4,567",,Lima
12,-0,NA,,1152921504606846977,false,2024-02-03,"5,678",$9,Oslo
"""
TYPED = pl.DataFrame(
    {
        "whole": pl.Series([1, None, 3, 3], dtype=pl.Int16),
        "single": pl.Series([0.1, float("nan"), None, 2.0], dtype=pl.Float32),
        "double": [0.1, float("nan"), float("inf"), -0.0],
        "big": [2**60 + 1, 2**60 + 2, 2**60 + 3, None],
        "flag": [True, False, None, True],
        "day": [date(2024, 1, 31), None, date(2024, 2, 1), date(2024, 2, 1)],
        "town": pl.Series(["b", "a", None, "b"], dtype=pl.Categorical),
        "nested": [[1], [2], [], None],
    }
)


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


INPUTS = {
    "csv": AWKWARD,
    "gzip": gzip.compress(AWKWARD),
    "no rows": b"a,b\n",
    "parquet": written(TYPED.write_parquet),
    "arrow": written(TYPED.write_ipc),
    "xlsx": written(TYPED.drop("nested", "double", "single").write_excel),
    "array": [3, 1.5, None, 2],
    "uneven columns": {"a": [1, 2, 3], "b": [1.0, 2.5], "c": ["a7", 7, True], "d": []},
    "records": [{"a": 1, "b": "x"}, {"a": 2.5}, {"b": "y", "c": True}],
}


def assert_same(identifier, data, statistic, **options):
    direct, stored = (
        post(statistic, data, **options),
        post(statistic, dataset=identifier, **options),
    )
    assert (stored.status_code, stored.text) == (direct.status_code, direct.text), options


def assert_same_in_every_use(data):
    upload = post("datasets", data)
    assert upload.status_code == 201, upload.text
    identifier, names = upload.json()["id"], [each["name"] for each in upload.json()["columns"]]
    assert_same(identifier, data, "inspect")
    assert_same(identifier, data, "describe")
    for name in names:
        assert_same(identifier, data, "describe", x=name)
        assert_same(identifier, data, "describe", x=name, invalid="drop")
        assert_same(identifier, data, "describe", x=names[0], by=name)
        assert_same(identifier, data, "describe", x=names[0], where=f"{name}=7")
        assert_same(identifier, data, "pmf", x=name)


@pytest.mark.parametrize("form", INPUTS)
def test_every_column_of_every_input_answers_the_same_as_number_label_and_filter(form):
    assert_same_in_every_use(INPUTS[form])


CELLS = st.sampled_from([1, 2, 2.0, 0.1, -0.0, 1e21, 2**53 + 1, "7", "007", "1.0", "a", True, None])


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CELLS, min_size=1, max_size=5))
def test_any_mix_of_cells_answers_the_same(cells):
    assert_same_in_every_use({"x": list(range(len(cells))), "mixed": cells})


@pytest.mark.parametrize("declared", [*SUMMARISED.values(), Summary])
def test_every_operation_answers_the_same_cold_and_cached(declared):
    options = dict(declared.example)
    data = options.pop("data")
    identifier = store(data)
    assert_same(identifier, data, declared.name, **options)
    assert_same(identifier, data, declared.name, **options)


def test_leading_zeros_stay_a_group_of_their_own():
    answer = post("describe", dataset=store(AWKWARD), x="price", by="zip").json()
    assert {each["group"]["zip"] for each in answer["series"]} == {"007", "7", "12"}


def test_file_options_are_fixed_when_it_is_stored():
    text = b"a|b\n1|2\n"
    upload = client.post("/v1/datasets", files={"file": text}, data={"delimiter": "|"})
    identifier = upload.json()["id"]
    assert post("describe", dataset=identifier).text == post("describe", text, delimiter="|").text
    assert "fixed when it is stored" in post("describe", dataset=identifier, delimiter=",").text


def test_data_and_a_dataset_together_are_refused():
    assert "not both" in post("describe", [1], dataset=store([2])).json()["detail"]


def test_text_is_stored_only_where_numbers_do_not_spell_it(store_folder):
    values = np.random.default_rng(1).normal(size=10_000).round(9)
    store("\n".join(["x", *map(str, values[np.abs(values) > 1e-3])]).encode())
    (segment,) = store_folder.glob("*/*.segment")
    assert segment.stat().st_size < 8.1 * len(values)


def test_labels_stored_with_a_dictionary_answer_the_same():
    towns = np.random.default_rng(1).choice(["Oslo", " Oslo", "Lima", "", "10", "9"], 9000)
    data = "\n".join(["town,x", *(f"{town},{i % 7}" for i, town in enumerate(towns))]).encode()
    assert_same_in_every_use(data)


@pytest.fixture
def samples(monkeypatch):
    """Every sample that selection makes."""
    made = []
    monkeypatch.setattr(in_memory, "Sample", lambda *parts: made.append(Sample(*parts)) or made[-1])
    return made


def test_new_options_and_other_statistics_reuse_one_sorted_sample(samples):
    identifier = store(np.random.default_rng(1).normal(size=300_000))
    for statistic, options in [("histogram", {"bins": 9}), ("histogram", {}), ("kde", {})]:
        assert post(statistic, dataset=identifier, **options).is_success
    assert len(samples) == 1


def test_the_cache_counts_all_that_a_sample_grows_to(samples):
    rng = np.random.default_rng(2)
    identifier = store({"x": rng.lognormal(size=100_000), "w": rng.random(100_000)})
    asked = {"describe": {}, "ecdf": {}, "kde": {"scale": "log"}, "boxplot": {"scale": "log"}}
    assert post("summary", dataset=identifier, x="x", weights="w", statistics=asked).is_success

    def arrays(value):
        if isinstance(value, np.ndarray):
            return {id(value): value.nbytes}
        parts = vars(value).values() if isinstance(value, Sample) else value
        found = map(arrays, parts) if isinstance(value, Sample | tuple | list) else ()
        return {key: size for each in found for key, size in each.items()}

    assert 4_000_000 < sum(arrays(samples).values()) <= current_store().cache.size


def test_the_cache_stays_within_its_bound_and_answers_stay_right(configure):
    configure(cache_bytes=4 * 2**20)
    for count in (10_000, 50_000, 200_000, 60_000):
        answer = post("describe", dataset=store(np.arange(count))).json()
        assert answer["series"][0]["median"] == (count - 1) / 2
        assert 0 < current_store().cache.size <= 4 * 2**20
