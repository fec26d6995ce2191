"""The arrays behind the kernel's walks of one tree."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from badugi_game.first_round import FirstRound
from badugi_game.values import Vector
from badugi_solver.full_table.pot_values import N_STRENGTHS, Floats, PotValues
from badugi_solver.full_table.tree import N_ACTIONS, ROW_OF, BettingTree
from badugi_solver.simd import load_kernel
from badugi_solver.simd.arena import aligned_zeros
from badugi_solver.simd.banded import MATRIX

if TYPE_CHECKING:
    from badugi_solver.full_table._first_round import Kernel

#: The ways for the round to end, in the kernel's order. A line that is cut short counts as one of the others too.
ENDINGS = ("uncontested", "solved", "borrowed", "multiway", "cut_short")


@dataclass(frozen=True, eq=False)
class Trip:
    """One walk from a decision: what it is given, and where it leaves its results."""

    node: int
    state: FirstRound
    seats: Collection[int]  # whose EVs are wanted; lines that they have all left are skipped
    ranges: Floats  # (seats, width), each summing to 1
    evs: Floats  # (seats, width): winnings less all bets of the round, in big blinds
    endings: Vector  # the chance of each of `ENDINGS`
    rooms: Floats  # for the kernel's own copy of each range
    scratch: Floats

    @property
    def action_evs(self) -> Floats:
        """(legal actions, width): `evs` after each action of the first player, who must be among `seats`."""
        rows = self.scratch[: N_ACTIONS * self.evs.shape[1]].reshape(N_ACTIONS, -1)
        return rows[[ROW_OF[action] for action in self.state.legal_actions]]


class Walker:
    def __init__(self, tree: BettingTree, values: PotValues) -> None:
        self.tree, self.values = tree, values
        self.edges, self.winnings = self.padded(values.edges), self.padded(values.winnings)
        self.matrices = np.array([matrix.record() for matrix in values.strengths.matrices], MATRIX)
        #: Which solved pot each action leads to, or -1.
        self.solved = np.full(tree.children.shape, -1, np.int32)
        for index, pot in enumerate(values.pots):
            self.solved[tree.path(pot.actions)[len(pot.actions) - 1], ROW_OF[pot.actions[-1]]] = index
        #: How often each action was taken at its decision, in the latest walk that came there.
        self.chances = np.zeros(tree.children.shape)
        self.kernel: Kernel = load_kernel("badugi_solver.full_table._first_round").Kernel(self)

    def padded(self, rows: NDArray[np.floating]) -> Floats:
        out = aligned_zeros((*rows.shape[:-1], self.values.width))
        out[..., : rows.shape[-1]] = rows
        return out

    def trip(self, node: int, state: FirstRound, ranges: Vector, seats: Collection[int] | None = None) -> Trip:
        """A walk from decision `node`, which is `state`, for `seats` or everyone in the hand."""
        width, most_decisions = self.values.width, state.n_seats * state.rules.cap  # on one line
        # The kernel takes an EV and a strategy for each action and two ranges in `decide`, and the rest in `settle`.
        per_decision = 2 * N_ACTIONS * width + 2 * (width + N_STRENGTHS)
        scratch = aligned_zeros(most_decisions * per_decision + (state.n_seats + 1) * width)
        wanted = state.in_hand if seats is None else seats
        evs, rooms = aligned_zeros((state.n_seats, width)), aligned_zeros((state.n_seats, width + N_STRENGTHS))
        return Trip(node, state, wanted, self.padded(ranges), evs, np.zeros(len(ENDINGS)), rooms, scratch)
