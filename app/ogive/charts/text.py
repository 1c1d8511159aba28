"""A caller's text, made safe to draw and short enough to fit."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from unicodedata import east_asian_width

CHARACTER_WIDTH = 6.2
"""In pixels, a little over the average for a label."""
_JAVASCRIPT_MEMBER = re.compile(
    r"constructor|to(Locale)?String|(value|isPrototype)Of|hasOwnProperty|propertyIsEnumerable|__\w+__"
)


def printable(text: str) -> str:
    """XML cannot hold control characters."""
    text = re.sub(r"[\x00-\x1f\x7f\u2028\u2029\ufffe\uffff]", " ", text)
    # Vega looks some strings up in a plain object, and fails on these.
    return f"{text} " if _JAVASCRIPT_MEMBER.fullmatch(text) else text


def text_width(text: str) -> float:
    """An estimate in pixels, for the longest line."""
    return CHARACTER_WIDTH * max(sum(map(_width, line)) for line in text.split("\n"))


def _width(character: str) -> float:
    return 1.8 if east_asian_width(character) in "WF" else 1.25 if character.isupper() else 1


def wrapped_lines(text: str, width: float, most_lines: int = 3) -> list[str]:
    text = text[:2000]
    lines = textwrap.wrap(text, _characters(text, width), max_lines=most_lines, placeholder="…")
    return [printable(line) for line in lines]


def shortened_labels(labels: Iterable[str], width: float, most_lines: int = 1) -> dict[str, str]:
    """What to show for each label. A shortened one keeps the part that differs from the others."""
    ordered = sorted(set(labels))
    shown: dict[str, str] = {}
    used: Counter[str] = Counter()
    for i, label in enumerate(ordered):
        text = label
        if text_width(label[:200]) > width:
            neighbours = ordered[max(i - 1, 0) : i] + ordered[i + 1 : i + 2]
            shared = max((_shared_start(label, other) for other in neighbours), default=0)
            text = _cut(label, shared, _characters(label[:200], width), most_lines)
        used[text] += 1
        shown[label] = text if used[text] == 1 else f"{text} ({used[text]})"
    return shown


def _shared_start(a: str, b: str) -> int:
    differences = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))


def _cut(label: str, shared: int, per_line: int, most_lines: int) -> str:
    """Shortens and wraps a label, whose first `shared` characters another label has too."""
    room = per_line * most_lines
    if len(label) > room and shared > room - 6:
        head = room // 3
        start = min(shared - 2, len(label) - (room - head - 1))
        label = f"{label[:head]}…{label[start:]}"
    if len(label) > room:
        label = f"{label[: room - 1]}…"
    # A path or an identifier breaks at its separators, as a sentence does at its spaces.
    lines = [line.strip() for line in re.findall(rf".{{1,{per_line}}}(?:$|(?<=[ /_.,-]))", label)]
    if len(lines) > most_lines or "".join(lines).replace(" ", "") != label.replace(" ", ""):
        lines = [label[i : i + per_line] for i in range(0, len(label), per_line)]
    return "\n".join(map(printable, lines))


def _characters(text: str, width: float) -> int:
    """How many characters like these fit in the width."""
    return max(int(width * len(text) / (text_width(text) or 1)), 6)


def number_text(value: float) -> str:
    """To three significant digits."""
    return f"{float(f'{value:.3g}'):,.12g}".replace("-", "−")
