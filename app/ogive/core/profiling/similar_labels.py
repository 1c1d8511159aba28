"""Labels that are probably two spellings of one."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import combinations

_MOST_COMPARED = 100
_SHORTEST_TYPO = 5
_RARER = 5
"""A typing error is at least so many times rarer than the label that was meant."""


def similar_labels(counts: dict[str, float]) -> list[tuple[str, str]]:
    """Pairs of a common label and a rarer one. `counts` runs from the commonest label down."""
    pairs, first_of = [], dict[str, str]()
    for label in counts:
        first = first_of.setdefault(_folded(label) or label, label)
        if first != label:
            pairs.append((first, label))
    compared = list(first_of.items())[:_MOST_COMPARED]
    for (common, first), (rare, second) in combinations(compared, 2):
        if counts[first] >= _RARER * counts[second] and _is_typo(common, rare):
            pairs.append((first, second))
    return pairs


def _folded(label: str) -> str:
    """Without case, accents, spaces and punctuation. Signs stay, as A+ is not A-, nor 1.5 15."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label[:200].casefold()))
    return re.sub(r"[\s_']|[.,](?!\d)|(?<=[^\W\d])-(?=[^\W\d])", "", plain)


def _is_typo(meant: str, typed: str) -> bool:
    """One letter more, fewer or different, or two swapped. Numbered labels differ on purpose."""
    if min(len(meant), len(typed)) < _SHORTEST_TYPO or abs(len(meant) - len(typed)) > 1:
        return False
    if re.findall(r"[\d+-]", meant) != re.findall(r"[\d+-]", typed):
        return False
    if len(set(meant) ^ set(typed)) > 2:
        return False
    same = sum(block.size for block in SequenceMatcher(None, meant, typed).get_matching_blocks())
    return same >= max(len(meant), len(typed)) - 1
