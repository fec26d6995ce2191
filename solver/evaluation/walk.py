"""One seat's exact values from any decision, in the independent-deck model.

Values are *counterfactual*: for each of our 1,092 hand values, the net result of the whole hand in big blinds, summed
over the opponent's range as given. Divide by that range's mass to get a hand's expectation.

`Walk` is the plain NumPy statement of the algorithm. It plays the round that it starts in and asks a *shortcut* for
the rest; `kernel_shortcut` is the same algorithm in Cython.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from abstractions import draws
from abstractions.banded import MATRIX, Banded
from abstractions.betting import PADDED_VALUES
from abstractions.draws import N_COUNTS, Vector, draw_model
from game.public_state import PublicState
from game.rules import N_DRAWS, N_ROUNDS, OOP
from game.values import N_VALUES
from solver.simd import load_kernel
from solver.strategy.policy import Place, Policy
from solver.threads import scratch

#: Given the first state of a stage, our reach and the opponent's, the values; or None to walk on.
Shortcut = Callable[[PublicState, Vector, Vector], Vector | None]

#: Mirrors `Draw` in _values.pyx.
_DRAW = np.dtype([("from_keeps", MATRIX), ("to_keeps", MATRIX), ("rows", "P"), ("shares", "P"), ("barred", "P")])


@dataclass(frozen=True)
class View:
    """Whose values are wanted, and how that seat plays.

    A hand with reach follows the seat's policy, and any other takes its best action. From round `best_from` on, every
    hand does, so 0 gives the best response. `reached_only` skips what only hands without reach would do, which is
    quicker and leaves their values meaningless.
    """

    seat: int
    best_from: int = N_ROUNDS
    reached_only: bool = False
    max_draw: int = N_COUNTS - 1


@dataclass(frozen=True)
class Walk:
    view: View
    own_policy: Policy
    opponent_policy: Policy
    shortcut: Shortcut | None = None

    def values(self, state: PublicState, own: Vector, opponent: Vector) -> Vector:
        """(1092,), given both players' reach at `state`."""
        if not opponent.any():
            return np.zeros(N_VALUES)
        if state.is_over:
            return payoffs(state, self.view.seat, opponent)
        if state.round >= self.view.best_from:
            own = np.zeros(N_VALUES)
        if self.shortcut and not state.stages[-1] and (known := self.shortcut(state, own, opponent)) is not None:
            return known
        if state.player != self.view.seat:
            reaches = self.opponent_policy.probabilities(state) * opponent
            return np.sum(
                [
                    self.values(state.play(action), own, advance(state, index, reaches[index]))
                    for index, action in enumerate(state.legal_actions)
                    if reaches[index].any()
                ],
                axis=0,
            )
        values = self.action_values(state, own, opponent)
        if not own.any():
            return values.max(axis=0)
        return np.where(own > 0, (self.own_policy.probabilities(state)[: len(values)] * values).sum(0), values.max(0))

    def action_values(self, state: PublicState, own: Vector, opponent: Vector) -> Vector:
        """(actions, 1092) at one of our decisions, in the order of `state.legal_actions`."""
        actions = state.legal_actions
        reaches = self.own_policy.probabilities(state) * own if own.any() else np.zeros((len(actions), N_VALUES))
        n_told_apart = len(actions)
        if state.is_draw:
            actions = actions[: max(self.view.max_draw + 1, self.own_policy.n_choices(state) if own.any() else 0)]
            n_told_apart = self.opponent_policy.n_choices(state)
        values, later = np.zeros((len(actions), N_VALUES)), np.zeros(N_VALUES)
        for index, action in enumerate(actions):
            taken = reaches[index].any()
            if self.view.reached_only and own.any() and not taken:
                continue
            # The opponent reads a count above their menu as its largest, so the values after it are already known.
            if taken or index < n_told_apart:
                later = self.values(state.play(action), advance(state, index, reaches[index]), opponent)
            values[index] = draws.backward(state.round, index, later) if state.is_draw else later
        return values


def advance(state: PublicState, action_index: int, reach: Vector) -> Vector:
    """The range of a player who has taken an action with `reach`: after a draw, what those hands have become."""
    return draws.forward(state.round, action_index, reach) if state.is_draw and reach.any() else reach


def advance_both(state: PublicState, action_index: int, reach: Vector, chances: Vector) -> Vector:
    """Both players' `reach` (2, 1092) after an action, given the `chances` (actions, 1092) of the player to act."""
    after = reach.copy()
    after[state.player] = advance(state, action_index, reach[state.player] * chances[action_index])
    return after


def showdown_margin(opponent: Vector) -> Vector:
    """For each value, the opponent's mass that it beats less the mass that beats it."""
    return opponent.sum() + opponent - 2 * np.cumsum(opponent)


def payoffs(state: PublicState, seat: int, opponent: Vector) -> Vector:
    """The values of a finished hand."""
    if state.folder is None:
        return stake_of(state, seat) * showdown_margin(opponent)
    return np.full(N_VALUES, stake_of(state, state.folder) * opponent.sum() * (-1 if state.folder == seat else 1))


def stake_of(state: PublicState, seat: int) -> float:
    """What `seat` loses by folding at `state`, in big blinds."""
    return state.stake(seat) / state.rules.big_blind


def kernel_shortcut(view: View, own_policy: Policy, opponent_policy: Policy) -> Shortcut:
    """Hand every betting round below the trunk to the kernel."""

    def shortcut(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
        if state.is_draw or state.round == opponent_policy.start.round:
            return None
        own_place = own_policy.place(state) if own.any() else None
        return block_values(view, own_place, opponent_policy.place(state), stake_of(state, OOP), own, opponent)

    return shortcut


def block_values(
    view: View,
    own_place: Place | None,
    opponent_place: Place,
    stake: float,
    own: Vector,
    opponent: Vector,
    line_values: NDArray[np.float32] | None = None,
) -> Vector:
    """The values of a block below the trunk from its first decision, where each player has put in `stake`.

    `line_values`, zeroed (lines, 1096), receives the values at the end of each line, per unit of the opponent's range.
    """
    mass = opponent.sum()
    if mass == 0:
        return np.zeros(N_VALUES)
    follows_table = own.any() and opponent_place.table.tree.blocks["round"][opponent_place.block] < view.best_from
    # Scaling both ranges to 1 keeps the rarest lines inside single precision.
    own_scaled = padded(own / own.sum()) if follows_table else None
    out = np.zeros(PADDED_VALUES, np.float32)
    load_kernel("solver.evaluation._values").block_values(
        view, own_place, opponent_place, stake, own_scaled, padded(opponent / mass), draw_records(), out,
        line_values, scratch(),
    )  # fmt: skip
    return out[:N_VALUES] * mass


def padded(vectors: NDArray[np.number]) -> NDArray[np.float32]:
    """(..., 1092) as the kernels take it, float32 (..., 1096)."""
    out = np.zeros((*vectors.shape[:-1], PADDED_VALUES), np.float32)
    out[..., :N_VALUES] = vectors
    return out


_KEPT_ALIVE: list[object] = []


@cache
def draw_records() -> NDArray[np.void]:
    """The draw model for the kernel, (3, 5). Standing pat is an empty record."""
    records = np.zeros((N_DRAWS, N_COUNTS), _DRAW)
    # Two threads may both get here, so what either one's records point into must stay alive.
    for draw_index in range(N_DRAWS):
        for count in range(1, N_COUNTS):
            model = draw_model(draw_index, count)
            keeps, outcomes, chances = model.entries
            matrices = (
                Banded.from_entries(N_VALUES, outcomes, keeps, chances),
                Banded.from_entries(len(model.outcomes), keeps, outcomes, chances),
            )
            arrays = (padded(model.rows).astype(np.int32), padded(model.shares), padded(model.barred))
            _KEPT_ALIVE.append((matrices, arrays))
            records[draw_index, count] = (
                *(matrix.record() for matrix in matrices),
                *(array.ctypes.data for array in arrays),
            )
    return records
