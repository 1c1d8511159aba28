import json

import pytest

from tests.readers.reading import advice
from tests.references import DATA, reference_file
from tests.service import client

EXPECTED = {
    f"{listing.parent.name}/{name}": case
    for listing in (DATA / folder / "expected.json" for folder in ("wild", "quirks"))
    if listing.exists()
    for name, case in json.loads(listing.read_bytes()).items()
}


@pytest.mark.parametrize("name", EXPECTED or ["expected.json"])
def test_a_published_file_is_read_as_its_publisher_meant(name):
    content = reference_file(name)
    options = EXPECTED[name]["options"]

    def upload(options):
        return client.post("/v1/describe", files={"file": content}, params=options).json()

    answer = upload(options)
    if EXPECTED[name].get("or_refusal") and "detail" in answer:
        answer = upload(options | advice(answer["detail"])[0])
    (found,) = answer["series"]
    assert found["n"] == EXPECTED[name]["n"]
    assert found["sum"] == pytest.approx(EXPECTED[name]["sum"], rel=1e-9)
