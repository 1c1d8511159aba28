"""What the page is served with."""

from tests.service import ask, client


def test_the_policy_allows_nothing_inline_evaluated_or_foreign():
    policy = client.get("/").headers["content-security-policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "blob:", "'script'"}


def test_only_the_pages_own_files_are_served():
    assert client.get("/playground/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/playground/routes.py").status_code == 404


def test_the_sample_is_read_without_a_warning():
    answer = ask("describe", client.get("/playground/trips.csv").content)
    assert {each["column"]: each["n"] for each in answer["series"]} == dict.fromkeys(
        ["km", "minutes", "stops", "late"], 600
    )
    assert answer["warnings"] == []
