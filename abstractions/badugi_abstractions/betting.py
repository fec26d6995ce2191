"""The decisions inside each betting round, as flat arrays. Every round of the same number shares them."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.card_model import LANES, CardModel
from badugi_abstractions.usual_play import N_KINDS
from badugi_game.public_state import PublicState
from badugi_game.rules import N_DRAWS, N_ROUNDS, Rules

#: Mirrors `Node` in tree.pxd. `row` is the node's first row within its block; `bets` are in big blinds, by seat.
NODE = np.dtype([("player", "i4"), ("n_actions", "i4"), ("row", "i4"), ("child", "i4", 3), ("bets", "f4", 2)])
#: A child is a node's index, `FOLD`, or ``FIRST_LINE - n`` for the round's n-th *line*: a way to end it with both in.
FOLD, FIRST_LINE = -1, -2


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
    by_round = (tuple(entries), tuple(n_rows), tuple(map(tuple, lines)), tuple(map(tuple, line_bets)))
    return Betting(np.array(nodes, NODE), tuple(states), *by_round)


@lru_cache(32)
def usual_table(model: CardModel, rules: Rules) -> NDArray[np.uint8]:
    """The usual advice by (decision, kind of the opponent's draw, value), padded for the kernels."""
    advice = [[model.usual_actions(state, kind) for kind in range(N_KINDS)] for state in betting_rounds(rules).states]
    return np.pad(advice, ((0, 0), (0, 0), (0, -model.n_values % LANES))).astype(np.uint8)
