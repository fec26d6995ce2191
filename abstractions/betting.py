"""The decisions inside each betting round, as flat arrays. Every round of the same number shares them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from abstractions.usual_play import N_KINDS, usual_actions
from game.public_state import PublicState
from game.rules import N_DRAWS, N_ROUNDS, Rules
from game.values import N_VALUES

#: Mirrors `Node` in tree.pxd. `row` is the node's first row within its block; `bets` are in big blinds, by seat.
NODE = np.dtype([("player", "i4"), ("n_actions", "i4"), ("row", "i4"), ("child", "i4", 3), ("bets", "f4", 2)])
#: A child is a node's index, `FOLD`, or ``FIRST_LINE - n`` for the round's n-th *line*: a way to end it with both in.
FOLD, FIRST_LINE = -1, -2
#: Vectors are padded to a whole number of SIMD lanes.
LANES = 8
PADDED_VALUES = -(-N_VALUES // LANES) * LANES


@dataclass(frozen=True, eq=False)
class Betting:
    """All four rounds. The tuples other than `states` are indexed by round."""

    nodes: NDArray[np.void]
    #: A state for each node, then one for each (draw, seat). Only its stage and the round's actions mean anything.
    states: tuple[PublicState, ...]
    entries: tuple[int, ...]
    n_rows: tuple[int, ...]
    line_actions: tuple[tuple[tuple[str, ...], ...], ...]
    line_bets: tuple[tuple[float, ...], ...]

    def draw_decision(self, draw_index: int, seat: int) -> int:
        """Where a draw stands in `states`."""
        return len(self.nodes) + 2 * draw_index + seat

    @cached_property
    def usual(self) -> NDArray[np.uint8]:
        """The usual advice by (decision, kind of the opponent's draw, padded value)."""
        table = np.zeros((len(self.states), N_KINDS, PADDED_VALUES), np.uint8)
        table[..., :N_VALUES] = [[usual_actions(state, kind) for kind in range(N_KINDS)] for state in self.states]
        return table


@cache
def betting_rounds(rules: Rules) -> Betting:
    """Walk each round of `rules` once."""
    nodes: list[tuple[int, int, int, list[int], list[float]]] = []
    states: list[PublicState] = []
    n_rows = [0] * N_ROUNDS
    lines: list[list[tuple[str, ...]]] = [[] for _ in range(N_ROUNDS)]
    line_bets: list[list[float]] = [[] for _ in range(N_ROUNDS)]

    def add(state: PublicState) -> int:
        index, children, legal = len(nodes), [FOLD] * 3, state.legal_actions
        bets = [chips / rules.big_blind for chips in state.bets]
        nodes.append((state.player, len(legal), n_rows[state.round], children, bets))
        states.append(state)
        n_rows[state.round] += len(legal)
        for position, action in enumerate(legal):
            after = state.play(action)
            if after.stage != state.stage:
                children[position] = FIRST_LINE - len(lines[state.round])
                lines[state.round].append(after.actions)
                line_bets[state.round].append(max(bets))
            elif action != "fold":
                children[position] = add(after)
        return index

    entries = [add(PublicState.start(rules, 2 * index, rules.big_blind)) for index in range(N_ROUNDS)]
    for draw_index in range(N_DRAWS):
        first = PublicState.start(rules, 2 * draw_index + 1, rules.big_blind)
        states += [first, first.play("draw1")]
    return Betting(
        np.array(nodes, NODE),
        tuple(states),
        tuple(entries),
        tuple(n_rows),
        tuple(map(tuple, lines)),
        tuple(map(tuple, line_bets)),
    )
