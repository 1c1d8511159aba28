import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogive.problems import RequestError
from ogive.readers.text import long_aligned
from ogive.readers.text.aligned import to_tabs

ODD_LINES = ["", "# a note", "7  8", "1 2 3 4", '"a b"  2  3', "Source: made up", "  4\t5   6  "]


def outcome(read, text):
    try:
        return read(text)
    except RequestError as refusal:
        return refusal.detail


@given(
    st.dictionaries(st.integers(0, 149), st.sampled_from(ODD_LINES), max_size=2),
    st.sampled_from(["\n", "\r\n", " \n"]),
)
def test_a_long_file_reads_as_it_would_line_by_line(odd, line_end):
    rows = [odd.get(i, f"{i:5} {i * 1.5:8}   w{i % 7}") for i in range(150)]
    text = line_end.join(["Title", "    a        b   c", *rows, ""]).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_aligned, "_END_BYTES", 1200)
        patch.setattr(long_aligned, "_BLOCK", 200)
        assert outcome(long_aligned.long_to_tabs, text) == outcome(to_tabs, text)
