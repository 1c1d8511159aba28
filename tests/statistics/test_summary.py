import numpy as np

from ogive.core.sample import Sample
from tests.service import ask, refusal

DATA = {"x": np.random.default_rng(0).lognormal(size=60), "g": ["a", "b"] * 30}


def test_each_result_is_that_statistics_own_response():
    asked = {"describe": {"probs": [0.9]}, "histogram": {"bins": 4}, "kde": {"scale": "linear"}}
    assert ask("summary", DATA, by="g", scale="log", statistics=asked)["results"] == {
        "describe": ask("describe", DATA, by="g", probs=[0.9]),
        "histogram": ask("histogram", DATA, by="g", bins=4, scale="log"),
        "kde": ask("kde", DATA, by="g"),
    }


def test_a_sample_is_sorted_once(monkeypatch):
    sorted_samples, sort = [], Sample._ordered.func
    monkeypatch.setattr(
        Sample._ordered, "func", lambda self: sorted_samples.append(self) or sort(self)
    )
    names = ["describe", "ecdf", "histogram", "kde", "boxplot", "violin", "dotplot", "pmf"]
    ask("summary", DATA, x="x", scale="log", statistics=names)
    assert len(sorted_samples) == 1


def test_statistics_may_be_json_text_in_a_query():
    answer = ask("summary", b"x\n1\n2\n", statistics='{"ecdf": {"at": [1]}}')
    assert answer["results"]["ecdf"]["series"][0]["points"]["p"] == [0.5]


def test_a_fault_names_its_statistic():
    assert "Did you mean 'histogram'" in refusal("summary", DATA, statistics=["histgram"])
    assert refusal("summary", DATA, statistics={"kde": {"bins": 3}}).startswith("In kde: Unknown")
    assert "range" in refusal("summary", DATA, statistics=["describe"], range=[0, 1])
