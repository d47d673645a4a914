"""Keeps the identity of a method or a problem the same after runs have used it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from permclust.experiment.storage.fingerprint import Fingerprint

# A run in this process may fill a cache or advance a counter that a user's function refers to.
# This maps each digest that runs left behind to the one that they started from.
_original: dict[str, str] = {}


def identity(value: object) -> str:
    """The digest of ``value``, apart from what runs in this process have done to it."""
    digest = Fingerprint(value).digest
    return _original.get(digest, digest)


@contextmanager
def preserving(values: Iterable[tuple[object, str]]) -> Iterator[None]:
    """Let each value keep the identity that it is paired with, whatever the block does to it."""
    try:
        yield
    finally:
        for value, before in values:
            _original[Fingerprint(value).digest] = before
