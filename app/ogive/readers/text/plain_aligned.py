"""The fast path for aligned text: between its ends, plain rows are only split at blanks."""

from contextlib import suppress

import numpy as np
from stringzilla import find_first_of

from ogive.problems import RequestError
from ogive.readers.layout.row_profile import HEAD_ROWS
from ogive.readers.text.aligned import to_tabs

_END_BYTES = 2**18
_BLOCK = 2**18
_NOT_PLAIN = b'"#' + bytes(range(32)).translate(None, b"\t\n\r")
_TAB, _NEWLINE, _SPACE = b"\t\n "


def quickly_to_tabs(text: bytes, footer: int = 0) -> bytes:
    """The same result as `to_tabs`."""
    start, stop = text.find(b"\n", _END_BYTES) + 1, text.rfind(b"\n", 0, -_END_BYTES) + 1
    if not 0 < start < stop:
        width = len(text.partition(b"\n")[0].split())
        if width and (whole := _plain_rows(text, 0, len(text), width)):
            return b"".join(whole)
    elif footer < HEAD_ROWS:
        with suppress(RequestError):  # Reading the whole names the right line.
            above = text.count(b"\n", 0, start)
            *head, tail = to_tabs(text[:start] + text[stop:], footer).split(b"\n", above)
            cells = head[-1].split(b"\t")
            if cells == text[:start].rsplit(b"\n", 2)[-2].split():
                middle = _plain_rows(text, start, stop, len(cells))
                if middle is not None:
                    return b"".join([b"\n".join(head), b"\n", *middle, tail])
    return to_tabs(text, footer)


def _plain_rows(text: bytes, start: int, stop: int, width: int) -> list[bytes] | None:
    """None unless each line has `width` plain words and a line end."""
    if text[stop - 1] != _NEWLINE or find_first_of(text, _NOT_PLAIN, start, stop) >= 0:
        return None
    pieces = []
    while start < stop:
        end = text.find(b"\n", min(start + _BLOCK, stop - 1)) + 1
        codes = np.frombuffer(text, np.uint8, end - start, start)
        is_kept = codes > _SPACE
        after_words = (is_kept[:-1] > is_kept[1:]).nonzero()[0] + 1
        line_ends = (codes == _NEWLINE).nonzero()[0]
        if not (
            len(after_words) == width * len(line_ends)
            and (after_words[width - 1 :: width] <= line_ends).all()
            and (after_words[width::width] > line_ends[:-1]).all()
        ):
            return None
        marked = codes.copy()
        marked[after_words], marked[after_words[width - 1 :: width]] = _TAB, _NEWLINE
        is_kept[after_words] = True
        pieces.append(marked[is_kept].tobytes())
        start = end
    return pieces
