"""Sparse matrices in the form that the kernels multiply: for each band of 16 rows, its non-zero columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.card_model import LANES
from badugi_solver.simd.arena import Arena, aligned_zeros

#: Mirrors `Matrix` in the kernels' vectors.pxd.
MATRIX = np.dtype([("ends", "P"), ("columns", "P"), ("weights", "P"), ("n_rows", "i8")])
#: A band's columns come in fours, so that the kernel can keep four sums going at once.
_STRIDE = 4


@dataclass(frozen=True, eq=False)
class Banded:
    """Band b owns the entries from ``ends[b - 1]`` to ``ends[b]``."""

    ends: NDArray[np.int32]
    columns: NDArray[np.int32]
    weights: NDArray[np.float32]  # (entries, 16)

    @classmethod
    def from_entries(
        cls, n_rows: int, rows: NDArray[np.integer], columns: NDArray[np.integer], values: NDArray[np.floating]
    ) -> "Banded":
        """Rows are padded with zeros to a multiple of 16."""
        n_bands, n_columns = -(-n_rows // LANES), int(columns.max(initial=0)) + 1
        used = np.zeros((n_bands, n_columns), bool)
        used[rows // LANES, columns] = True
        sizes = -(-used.sum(axis=1) // _STRIDE) * _STRIDE
        ends = np.cumsum(sizes, dtype=np.int32)
        entries = (ends - sizes)[rows // LANES] + np.cumsum(used, axis=1, dtype=np.int32)[rows // LANES, columns] - 1
        banded = cls(ends, np.zeros(ends[-1], np.int32), aligned_zeros((ends[-1], LANES)))
        banded.columns[entries], banded.weights[entries, rows % LANES] = columns, values
        return banded

    @classmethod
    def from_dense(cls, matrix: NDArray[np.floating]) -> "Banded":
        rows, columns = np.nonzero(matrix)
        return cls.from_entries(len(matrix), rows, columns, matrix[rows, columns])

    def copied_to(self, arena: Arena) -> "Banded":
        return Banded(arena.copy(self.ends), arena.copy(self.columns), arena.copy(self.weights))

    def record(self) -> tuple[int, ...]:
        """A `MATRIX` that points into this object, which must outlive it."""
        return (*(array.ctypes.data for array in (self.ends, self.columns, self.weights)), LANES * len(self.ends))

    @property
    def cost(self) -> int:
        """About how many vector steps a product takes."""
        return len(self.columns) + 8 * len(self.ends)
