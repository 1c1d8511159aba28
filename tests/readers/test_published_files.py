import json

import pytest

from tests.references import DATA, reference_file
from tests.service import series

LISTING = DATA / "wild" / "expected.json"
EXPECTED = json.loads(LISTING.read_bytes()) if LISTING.exists() else {}


@pytest.mark.parametrize("name", EXPECTED or ["expected.json"])
def test_a_published_file_is_read_as_its_publisher_meant(name):
    content = reference_file(f"wild/{name}")
    found = series("describe", content, **EXPECTED[name]["options"])
    assert found["n"] == EXPECTED[name]["n"]
    assert found["sum"] == pytest.approx(EXPECTED[name]["sum"], rel=1e-9)
