"""All that the solver knows about cards: the private states, the draws, and the worth of a fold and a showdown.

A private state is a *value*, which decides showdowns (0 is the best), and a *level*, which stands for the other cards
seen. Vectors over states go level by level. The players draw from private decks, and a pair of states counts with the
*pair weight* ``1 - sum over terms of term(a) * term(b)``, which is how one deck's card removal comes in.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from badugi_game.public_state import PublicState
from badugi_game.values import Vector

#: In memory, a level's row is padded to a multiple of this: the kernels' `LANES`. Files have a width of their own.
LANES = 8


@dataclass(frozen=True, eq=False)
class Draw:
    """One draw's transition matrix between hand values, factored through the few different keeps.

    Row ``v`` is ``sum_k shares[k, v] * outcomes[rows[k, v]]``, less ``barred[v]`` on the diagonal.
    """

    outcomes: Vector  # (keeps, values)
    rows: NDArray[np.int32]  # (2, values)
    shares: Vector  # (2, values)
    barred: Vector  # (values,): the chance of getting back the card broken off, which cannot happen

    @cached_property
    def entries(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Vector]:
        """The non-zeros of `outcomes`. Plain NumPy, because importing scipy.sparse costs a cold query 0.2 s."""
        rows, columns = np.divmod(np.flatnonzero(self.outcomes > 0), len(self.barred))
        return rows, columns, self.outcomes[rows, columns]

    def forward(self, reach: Vector) -> Vector:
        """The range after the draw, given the range before it."""
        kept = np.bincount(self.rows.ravel(), (self.shares * reach).ravel(), len(self.outcomes))
        rows, columns, chances = self.entries
        gross = np.bincount(columns, kept[rows] * chances, len(self.barred))
        net = gross - self.barred * reach
        return np.where(net > 1e-12 * gross, net, 0.0)

    def backward(self, evs: Vector) -> Vector:
        """Each hand's EV before the draw, given the EVs after it."""
        rows, columns, chances = self.entries
        kept = np.bincount(rows, evs[columns] * chances, len(self.outcomes))
        return (self.shares * kept[self.rows]).sum(axis=0) - self.barred * evs

    def matrix(self) -> Vector:
        """The whole matrix, (before, after)."""
        gross = sum(share[:, None] * self.outcomes[row] for row, share in zip(self.rows, self.shares, strict=True))
        net = gross - np.diag(self.barred)
        return np.where(net > 1e-15, net, 0.0)


class CardModel(ABC):
    """`seen` is how many cards a player has been given, which is public."""

    number: int  # what a file calls it
    name: str
    n_values: int
    n_levels = 1
    #: Whether `draw` and `terms` depend on `seen`.
    counts_cards = False

    @abstractmethod
    def draw(self, draw_index: int, seen: int, count: int) -> Draw:
        """Taking 1 to 4 cards at draw 0, 1 or 2."""

    @abstractmethod
    def usual_actions(self, state: PublicState, opponent_kind: int) -> NDArray[np.int64]:
        """(values,): an index into `state.legal_actions`, to start training from and where a table is silent."""

    def terms(self, seen: int) -> Vector:
        """(terms, states) of the pair weight."""
        return np.zeros((0, self.n_states))

    @property
    def n_states(self) -> int:
        return self.n_levels * self.n_values

    @property
    def width(self) -> int:
        """The length of a vector over states in the kernels."""
        return self.n_levels * -(-self.n_values // LANES) * LANES

    def advance(self, state: PublicState, action_index: int, reach: Vector) -> Vector:
        """The range of a player who has taken an action with `reach`: after a draw, what those hands have become."""
        if not (state.is_draw and action_index and reach.any()):
            return reach
        return self.draw(state.round, state.seen[state.player], action_index).forward(reach)

    def expect(self, state: PublicState, action_index: int, evs: Vector) -> Vector:
        """The EV of an action for each state that takes it, given the `evs` of the states after it."""
        if not (state.is_draw and action_index):
            return evs
        return self.draw(state.round, state.seen[state.player], action_index).backward(evs)

    def faced(self, state: PublicState, seat: int, opponent: Vector) -> Vector:
        """(states,): how much of the range `opponent` each of `seat`'s states meets. A fold wins or loses that."""
        return opponent.sum() - self.terms(state.seen[1 - seat]) @ opponent @ self.terms(state.seen[seat])

    def margin(self, state: PublicState, seat: int, opponent: Vector) -> Vector:
        """(states,): of what each state meets, the part that it beats less the part that beats it."""
        held = self.by_value(np.vstack([opponent, -self.terms(state.seen[1 - seat]) * opponent]))
        margins = np.tile(held.sum(axis=1, keepdims=True) + held - 2 * held.cumsum(axis=1), self.n_levels)
        return margins[0] + (margins[1:] * self.terms(state.seen[seat])).sum(axis=0)

    def frequency(self, state: PublicState, reach: Vector) -> float:
        """The weight of all pairs of states, given both seats' `reach` (2, states)."""
        return float(reach[0] @ self.faced(state, 0, reach[1]))

    def by_value(self, vectors: Vector) -> Vector:
        """(..., states) summed over the levels."""
        return vectors.reshape(*vectors.shape[:-1], self.n_levels, self.n_values).sum(axis=-2)

    def padded(self, vectors: NDArray[np.number]) -> NDArray[np.float32]:
        """(..., states) as the kernels take it, float32 (..., width)."""
        out = np.zeros((*vectors.shape[:-1], self.n_levels, self.width // self.n_levels), np.float32)
        out[..., : self.n_values] = vectors.reshape(*out.shape[:-1], self.n_values)
        return out.reshape(*vectors.shape[:-1], self.width)

    def unpadded(self, vectors: NDArray[np.float32]) -> Vector:
        by_level = vectors.reshape(*vectors.shape[:-1], self.n_levels, self.width // self.n_levels)
        return by_level[..., : self.n_values].reshape(*vectors.shape[:-1], self.n_states).astype(np.float64)
