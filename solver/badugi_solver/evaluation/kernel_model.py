"""A card model as the evaluating kernels take it. Draws are converted when a walk first needs them."""

import threading
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.card_model import LANES, MAX_SEEN, CardModel, Draw
from badugi_game.cards import HAND_SIZE
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.rules import N_DRAWS
from badugi_solver.simd.banded import MATRIX, Banded

#: Mirrors `Draw` in _evs.pxd.
_DRAW = np.dtype(
    [
        *((name, MATRIX) for name in ("from_keeps", "to_keeps")),
        *((name, "P") for name in ("rows", "shares", "barred", "before", "after")),
        *((name, "i4") for name in ("n_shares", "n_levels")),
    ]
)


class KernelModel:
    def __init__(self, model: CardModel) -> None:
        self.draws = np.zeros((N_DRAWS, MAX_SEEN + 1, N_COUNTS), _DRAW)
        self.terms = model.padded(np.array([model.terms(max(seen, HAND_SIZE)) for seen in range(MAX_SEEN + 1)]))
        self.unpadded, self._model, self._lock = model.unpadded, model, threading.Lock()
        self.n_levels = model.n_levels
        self._matrices: dict[int, tuple[Banded, Banded]] = {}  # draws often share their outcomes
        self._ready: set[tuple[int, int]] = set()
        self._records: dict[Draw, tuple[tuple[object, ...], object]] = {}  # each with what it points into

    def ready_from(self, state: PublicState) -> "KernelModel":
        """Itself, with every draw that can follow `state`."""
        with self._lock:
            for first in (seen for seen in state.seen if (state.round, seen) not in self._ready):
                for draw_index in range(state.round, N_DRAWS):
                    most = first + HAND_SIZE * (draw_index - state.round)
                    for seen, count in product(range(first, most + 1), range(1, N_COUNTS)):
                        self.draws[draw_index, seen, count] = self._record(self._model.draw(draw_index, seen, count))
                self._ready.add((state.round, first))
        return self

    def _record(self, draw: Draw) -> tuple[object, ...]:
        if draw not in self._records:
            matrices, n_shares = self._matrices_of(draw), int(draw.shares.any(axis=1).sum())
            tables = (draw.shares, draw.barred, draw.before, draw.after)
            arrays = [_padded(draw.rows, np.int32), *(None if t is None else _padded(t, np.float32) for t in tables)]
            addresses = (0 if array is None else array.ctypes.data for array in arrays)
            self._records[draw] = (*(m.record() for m in matrices), *addresses, n_shares, self.n_levels), arrays
        return self._records[draw][0]

    def _matrices_of(self, draw: Draw) -> tuple[Banded, Banded]:
        if id(draw.outcomes) not in self._matrices:
            keeps, outcomes, chances = draw.entries
            from_keeps = Banded.from_entries(len(draw.barred), outcomes, keeps, chances)
            to_keeps = Banded.from_entries(len(draw.outcomes), keeps, outcomes, chances)
            self._matrices[id(draw.outcomes)] = from_keeps, to_keeps
        return self._matrices[id(draw.outcomes)]


def _padded(by_value: NDArray[np.number], dtype: type) -> NDArray[np.number]:
    padded = np.zeros((*by_value.shape[:-1], by_value.shape[-1] + -by_value.shape[-1] % LANES), dtype)
    padded[..., : by_value.shape[-1]] = by_value
    return padded


kernel_model = lru_cache(8)(KernelModel)
