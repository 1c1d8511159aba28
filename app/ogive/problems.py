"""The errors that a request can get, and the HTTP status of each."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

ProblemKind = Literal[
    "malformed-body",
    "unauthorized",
    "forbidden",
    "not-found",
    "unknown-dataset",
    "damaged-dataset",
    "columns-differ",
    "method-not-allowed",
    "not-acceptable",
    "body-too-slow",
    "body-too-large",
    "unsupported-encoding",
    "limit-exceeded",
    "no-data",
    "unknown-option",
    "invalid-option",
    "unknown-column",
    "invalid-value",
    "unreadable-file",
    "ambiguous-file",
    "client-gone",
    "internal-error",
    "overloaded",
    "store-full",
    "store-unavailable",
    "source-unavailable",
    "source-too-slow",
]

_STATUS: dict[ProblemKind, int] = {
    "malformed-body": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not-found": 404,
    "unknown-dataset": 404,
    "method-not-allowed": 405,
    "not-acceptable": 406,
    "body-too-slow": 408,
    "damaged-dataset": 410,
    "body-too-large": 413,
    "unsupported-encoding": 415,
    "client-gone": 499,  # nginx's code. It appears only in logs and metrics.
    "internal-error": 500,
    "source-unavailable": 502,
    "overloaded": 503,
    "store-unavailable": 503,
    "source-too-slow": 504,
    "store-full": 507,
}


class RequestError(Exception):
    """Becomes an RFC 9457 problem. `detail` says how to fix the request and quotes no data."""

    def __init__(self, kind: ProblemKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.status = _STATUS.get(kind, 422)


def quoted(name: str) -> str:
    """A caller's name for something, cut short so that an error never grows with the request."""
    return f"'{name}'" if len(name) <= 80 else f"'{name[:77]}...'"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name or, failing that, the first few."""
    names = list(known)
    if "," in name and all(part.strip() in names for part in name.split(",")):
        return "To give several, repeat the option, or in JSON send an array."
    if (nearest := nearest_name(name, names, cutoff=0.7)) is not None:
        return f"Did you mean {quoted(nearest)}?"
    more = ", ..." if len(names) > 30 else ""
    return f"Choose from {', '.join(map(quoted, names[:30]))}{more}."


def nearest_name(name: str, known: Iterable[str], cutoff: float) -> str | None:
    """The most similar one, ignoring case, if difflib's ratio for it reaches `cutoff`."""
    by_folded = {other[:80].casefold(): other for other in known}
    found = get_close_matches(name[:80].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[found[0]] if found else None
