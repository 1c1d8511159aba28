import pytest

from ogive.readers import tally

NEEDLES = [b"total", b"all", b"mean", b"median", b"\n\n"]


@pytest.mark.parametrize("word", [*NEEDLES, b"also", b"meal"])
def test_a_search_by_blocks_finds_what_a_plain_one_does(monkeypatch, word):
    monkeypatch.setattr(tally, "_BLOCK", 300)
    text = b"Oslo,Lima,Kyoto,Aden\n" * 200
    for at in range(0, len(text), 23):
        changed = text[:at] + word + text[at:]
        assert tally.found_in(changed, NEEDLES) == any(needle in changed for needle in NEEDLES)
