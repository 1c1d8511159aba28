import pytest
from pydantic import ValidationError

from ogive.statistics.registry import STATISTICS
from tests.service import client, post, refusal, series

CSV = b"a,b\n1,5\n2,6\n4,9\n"


def test_an_option_means_the_same_in_json_a_query_and_a_form():
    answers = [
        post("describe", {"a": [1, 2, 4], "b": [5, 6, 9]}, x=["a", "b"], probs=[0.9, 0.1]),
        client.post("/v1/describe?x=a&x=b&probs=0.9,0.1", content=CSV),
        client.post("/v1/describe?x=a&x=b&probs=0.9&probs=0.1", content=CSV),
        client.post("/v1/describe?x=a&x=b", files={"file": CSV}, data={"probs": "[0.9, 0.1]"}),
    ]
    first, *others = (answer.json()["series"] for answer in answers)
    assert [each["points"]["p"] for each in first] == [[0.9, 0.1]] * 2
    assert others == [first] * 3


def test_an_option_may_be_given_twice_only_with_one_value():
    def status(query):
        return client.post(f"/v1/histogram?{query}", json={"data": [1, 2], "bins": 3}).status_code

    assert [status("bins=3"), status("bins=4"), status("bins=3&bins=4")] == [200, 422, 422]


def test_an_unknown_option_suggests_the_nearest():
    assert "Did you mean 'bandwidth'?" in refusal("kde", [1, 2], bandwith=1)


@pytest.mark.parametrize(
    "options",
    [
        {"adjust": "nan"},
        {"adjust": "inf"},
        {"adjust": True},
        {"adjust": -1},
        {"adjust": [1]},
        {"adjust": "9" * 5000},
        {"range": [2, 1]},
        {"range": "1"},
        {"at": ["secret"] * 5000},
        {"at": {"a": 1}},
        {"kernel": "secret"},
        {"max_points": 2.5},
        {"where": "secret"},
    ],
)
def test_a_bad_option_is_named_and_not_echoed(options):
    detail = refusal("kde", [1, 2], **options)
    assert next(iter(options)) in detail
    assert "secret" not in detail
    assert len(detail) < 300


def test_a_column_may_be_named_by_a_number_or_hold_a_comma():
    data = {"2016": [1], "a,b": [2]}
    assert (series("describe", data, x=2016)["sum"], series("describe", data, x="a,b")["sum"]) == (
        1,
        2,
    )


def test_a_blank_is_no_option_but_may_be_the_open_end_of_a_pair():
    answer = client.post("/v1/kde?x=a&by=&adjust=&bounds=0&bounds=", content=CSV).json()
    assert answer["series"][0]["bounds"] == [0, None]


@pytest.mark.parametrize(
    "options",
    [{"at": [{}] * 5000}, {"where": ["a"] * 5000}, {"where": {"x": [{}] * 5000}}],
    ids=["numbers", "conditions", "values"],
)
def test_a_long_list_of_bad_items_costs_no_more_than_one(options):
    with pytest.raises(ValidationError) as refused:
        STATISTICS["ecdf"].model_validate(options)
    assert refused.value.error_count() < 20
