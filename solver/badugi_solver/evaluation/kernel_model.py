"""A card model as the evaluating kernels take it. Draws are converted when a walk first needs them."""

import threading
from functools import lru_cache
from itertools import product

import numpy as np

from badugi_abstractions.card_model import LANES, CardModel, Draw
from badugi_game.cards import HAND_SIZE
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.rules import N_DRAWS
from badugi_solver.simd.banded import MATRIX, Banded

#: These two mirror _evs.pxd.
_MAX_SEEN = HAND_SIZE * (1 + N_DRAWS)
_DRAW = np.dtype([("from_keeps", MATRIX), ("to_keeps", MATRIX), ("rows", "P"), ("shares", "P"), ("barred", "P")])


class KernelModel:
    def __init__(self, model: CardModel) -> None:
        self.draws = np.zeros((N_DRAWS, _MAX_SEEN + 1, N_COUNTS), _DRAW)
        self.terms = model.padded(np.array([model.terms(max(seen, HAND_SIZE)) for seen in range(_MAX_SEEN + 1)]))
        self.unpadded, self._model, self._lock = model.unpadded, model, threading.Lock()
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
            keeps, outcomes, chances = draw.entries
            matrices = (
                Banded.from_entries(len(draw.barred), outcomes, keeps, chances),
                Banded.from_entries(len(draw.outcomes), keeps, outcomes, chances),
            )
            parts = (draw.rows.astype(np.int32), draw.shares.astype(np.float32), draw.barred[None].astype(np.float32))
            arrays = [np.pad(part, ((0, 0), (0, -len(draw.barred) % LANES))) for part in parts]
            record = (*(matrix.record() for matrix in matrices), *(array.ctypes.data for array in arrays))
            self._records[draw] = record, (matrices, arrays)
        return self._records[draw][0]


kernel_model = lru_cache(8)(KernelModel)
