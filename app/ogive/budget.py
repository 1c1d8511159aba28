"""Claiming memory from the request's budget, for work that needs more than its columns show."""

from collections.abc import Callable
from contextvars import ContextVar

current_claim: ContextVar[Callable[[int], None] | None] = ContextVar("claim", default=None)


def need_memory(size: int) -> None:
    """Call this before using so many bytes. The request may be refused, or wait and start again."""
    if claim := current_claim.get():
        claim(size)
