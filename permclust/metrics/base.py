"""What every metric offers: the distances between any rows and columns, a block at a time."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permclust import threads

Rows: TypeAlias = NDArray[np.int64]
Block: TypeAlias = NDArray[np.float32]
Filler: TypeAlias = Callable[[Rows, Block], None]
Statistics: TypeAlias = dict[str, NDArray[np.float64]]

#: How many points a kernel measures at once, so that their coordinates and running sums stay in the cache.
CHUNK = 256
_CACHED_ENTRIES = 2**17
_FEWEST_BLOCK_ROWS = 8
_BLOCKS_PER_TASK = 4  # A matrix is not read back at once, so it need not stay in the cache.


class Metric:
    """Distances between the rows of one data set, computed on demand, up to a constant factor.

    A subclass sets ``n_rows`` and writes `against`. It holds O(n) numbers and can be pickled.
    """

    n_rows: int
    #: Whether fillers release the GIL and gain from running in several threads.
    threaded: bool = True
    #: Whether no row can lie far from all the rest, so that a random sample of rows stands for them.
    is_bounded: bool = False
    #: Distances are the true ones times 2 to this power, which is 0 unless float32 could not hold them.
    exponent: int = 0

    def against(self, columns: Rows) -> Filler:
        """A thread-safe function ``fill(rows, out)`` that sets ``out[i, j]`` to d(rows[i], columns[j]).

        ``out`` is C-ordered. Distances are finite, symmetric, and zero from a row to itself.
        """
        raise NotImplementedError

    def paired(self, rows: Rows, partners: Rows) -> NDArray[np.float64]:
        """The distance from each of ``rows`` to its partner, in the data's own units and unrounded."""
        distances = np.empty(len(rows))
        for partner in np.unique(partners)[:, None]:
            theirs = partners == partner
            distances[theirs] = self._unrounded(rows[theirs], partner)[:, 0]
        return distances

    def _unrounded(self, rows: Rows, columns: Rows) -> NDArray[np.float64]:
        """Distances in the data's own units. A metric that works in float32 has only seven digits."""
        return np.ldexp(self.between(rows, columns), -self.exponent, dtype=np.float64)

    def block_rows(self, n_columns: int) -> int:
        """How many rows to fill in one call: by default, as many as stay in the processor's cache."""
        return max(_FEWEST_BLOCK_ROWS, _CACHED_ENTRIES // n_columns)

    def between(self, rows: Rows, columns: Rows) -> Block:
        """The distances from each of ``rows`` to each of ``columns``, in one block."""
        block = np.empty((len(rows), len(columns)), dtype=np.float32)
        if block.size:
            self.against(columns)(rows, block)
        return block

    def matrix(self, rows: Rows) -> Block:
        """All distances among ``rows``."""
        n = len(rows)
        out = np.empty((n, n), dtype=np.float32)
        fill = self.against(rows)
        step = _BLOCKS_PER_TASK * self.block_rows(n)
        threads.for_each(
            lambda start: fill(rows[start : start + step], out[start : start + step]),
            range(0, n, step),
            threaded=self.threaded,
        )
        return out

    @staticmethod
    def mirrored(n: int, fill: Callable[[slice, Block], None], step: int = 256) -> Block:
        """A matrix for dear distances: ``fill(part, out)`` gives those from ``part`` to all up to its end."""
        out = np.empty((n, n), dtype=np.float32)
        for start in range(0, n, step):
            stop = min(start + step, n)
            strip = np.empty((stop - start, stop), dtype=np.float32)
            fill(slice(start, stop), strip)
            corner = np.tril(strip[:, start:], -1)
            strip[:, start:] = corner + corner.T
            out[start:stop, :stop] = strip
            for low in range(0, start, step):  # In tiles, which a transpose can keep in the cache.
                out[low : low + step, start:stop] = strip[:, low : low + step].T
        return out
