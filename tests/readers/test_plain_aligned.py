import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogive.problems import RequestError
from ogive.readers.text import plain_aligned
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
        patch.setattr(plain_aligned, "_END_BYTES", 1200)
        patch.setattr(plain_aligned, "_BLOCK", 200)
        assert outcome(plain_aligned.quickly_to_tabs, text) == outcome(to_tabs, text)


@pytest.mark.parametrize("line", [b"7 8\x009", b"7 8 9\x1a", b"7 \x1b8 9"])
def test_a_control_character_is_no_blank(line):
    text = b"a b c\n1 2 3\n4 5 6\n%b\n" % line
    assert outcome(plain_aligned.quickly_to_tabs, text) == outcome(to_tabs, text)


WORDS = st.sampled_from(["1", "-2.5", "1,5", "New", "York", "NA", "a:b", '"a', 'b"', "#", "8\x009"])


@given(st.data(), st.integers(1, 4), st.sampled_from(["\n", "\r\n", " \n"]))
def test_so_does_a_short_one_whose_lines_have_the_same_number_of_words(data, width, line_end):
    padded = st.tuples(st.sampled_from([" ", "  ", "\t", "     "]), WORDS).map("".join)
    line = st.lists(padded, min_size=width, max_size=width).map("".join)
    text = line_end.join([*data.draw(st.lists(line, min_size=1, max_size=6)), ""]).encode()
    assert outcome(plain_aligned.quickly_to_tabs, text) == outcome(to_tabs, text)
