"""A metric among some rows of another, which spares a copy of a large table."""

from permclust._support.arrays import Floats
from permclust.metrics.base import Block, Filler, Metric, Rows


class Subset(Metric):
    """The ``rows`` of ``whole``, numbered from 0."""

    def __init__(self, whole: Metric, rows: Rows) -> None:
        self._whole, self._rows = whole, rows
        self.n_rows, self.threaded, self.exponent = len(rows), whole.threaded, whole.exponent

    def against(self, columns: Rows) -> Filler:
        fill = self._whole.against(self._rows[columns])
        return lambda rows, out: fill(self._rows[rows], out)

    def paired(self, rows: Rows, partners: Rows) -> Floats:
        return self._whole.paired(self._rows[rows], self._rows[partners])

    def block_rows(self, n_columns: int) -> int:
        return self._whole.block_rows(n_columns)

    def matrix(self, rows: Rows) -> Block:
        return self._whole.matrix(self._rows[rows])
