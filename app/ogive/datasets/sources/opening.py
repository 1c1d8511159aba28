"""Connecting to a source for the length of a request."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from ogive.core.deadline import DeadlineError, current_deadline
from ogive.datasets.sources.config import NamedSource
from ogive.datasets.sources.remote import Remote
from ogive.datasets.sources.session import Session, too_slow


@contextmanager
def connected(source: NamedSource) -> Iterator[Remote]:
    session = Session(source)
    try:
        yield Remote(session)
    except DeadlineError:
        deadline = current_deadline.get()
        if deadline and deadline.at == -math.inf:  # The client has hung up.
            raise
        raise too_slow(source) from None
    finally:
        session.close()
