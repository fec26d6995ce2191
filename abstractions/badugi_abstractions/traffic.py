"""How often each player takes each line and draw: guessed, or measured by a pilot solve.

Probabilities here are one player's own, given that the opponent plays along, and are conditional on the step before.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.betting import betting_rounds
from badugi_game.public_state import PublicState

Floats = NDArray[np.float32]

#: A rough chance of each count, by draw and by the player's previous count.
GUESSED_DRAWS = np.array(
    [
        [[0.10, 0.40, 0.42, 0.08, 0.002]] * 5,
        [
            [0.90, 0.08, 0.015, 0.001, 1e-4],
            [0.24, 0.72, 0.040, 0.002, 1e-4],
            [0.07, 0.55, 0.370, 0.010, 2e-4],
            [0.05, 0.35, 0.520, 0.080, 1e-3],
            [0.05, 0.30, 0.500, 0.140, 0.010],
        ],
        [
            [0.92, 0.07, 0.004, 2e-4, 2e-5],
            [0.26, 0.73, 0.010, 4e-4, 2e-5],
            [0.10, 0.70, 0.200, 0.002, 5e-5],
            [0.08, 0.55, 0.350, 0.020, 2e-4],
            [0.08, 0.50, 0.370, 0.045, 0.003],
        ],
    ],
    np.float32,
)


@dataclass(frozen=True, eq=False)
class Traffic:
    """One depth of a solved tree, over all subgames in order. NaN where the player never gets there."""

    menus: NDArray[np.integer]  # (lines, 2)
    lines: Floats  # (lines, 2): each seat's chance of following the line
    draws: Floats  # (lines, 6, 5): each count's chance, out of position and then in position after each count


def guess_lines(start: PublicState, round_index: int) -> Floats:
    """(lines, 2): each seat's rough chance of following each line of a round."""
    if start.is_draw and round_index == start.round:
        return np.ones((1, 2), np.float32)
    lines = betting_rounds(start.rules).line_actions[round_index]
    chances = np.ones((len(lines), 2), np.float32)
    for line, actions in enumerate(lines):
        state = PublicState.start(start.rules, 2 * round_index, start.rules.big_blind)
        for action in actions:
            chances[line, state.player] *= _guess_bet(state, action)
            state = state.play(action)
    return chances


def _guess_bet(state: PublicState, action: str) -> float:
    if state.round == 0 and not state.actions:
        return 0.65 if action == "raise" else 0.25
    return {"check": 0.6, "bet": 0.45, "call": 0.7, "raise": 0.2}[action]
