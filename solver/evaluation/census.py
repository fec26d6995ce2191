"""How often each hand takes each action in self-play, summed over lines. All in the independent-deck model."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from abstractions.draws import N_COUNTS, Vector
from abstractions.usual_play import kind_of_draw
from game.public_state import PublicState
from game.rules import LAST_ROUND
from game.values import N_VALUES
from solver.evaluation.walk import advance
from solver.strategy.policy import Policy

#: The last round's decisions that are counted, by its actions so far: each player's first bet and first call.
LAST_ROUND_DECISIONS = ((), ("bet",), ("check",), ("check", "bet"))


class DrawKey(NamedTuple):
    draw_index: int
    seat: int
    opponent_kind: int | None  # of the opponent's latest draw, if there was one
    was_pat: bool  # at the player's own draw before


class LastRoundKey(NamedTuple):
    actions: tuple[str, ...]
    kinds: tuple[int, ...]  # of the last draw, by seat; empty in a spot that begins after it


@dataclass
class Census:
    """Each array, (legal actions, 1092), holds how often per hand dealt a value takes an action."""

    draws: dict[DrawKey, Vector] = field(default_factory=lambda: defaultdict(lambda: np.zeros((N_COUNTS, N_VALUES))))
    last_round: dict[LastRoundKey, Vector] = field(default_factory=dict)
    left_out: float = 0.0  # the share of hands that enter a line too rare to follow


def take_census(policy: Policy, min_frequency: float, last_round: bool, progress: bool = False) -> Census:
    """Follow every line that arises at least `min_frequency` of the time, through the last draw or the last round."""
    from tqdm import tqdm

    census = Census()

    def visit(state: PublicState, reach: list[Vector]) -> None:
        seat, in_last_round = state.player, state.round == LAST_ROUND
        taken = policy.probabilities(state) * reach[seat]
        counted = taken * reach[1 - seat].sum()
        _count(census, state, counted)
        for index, frequency in enumerate(counted.sum(axis=1).tolist()):
            if frequency == 0:
                continue
            after = state.play(state.legal_actions[index])
            wanted = after.round < LAST_ROUND or (last_round and after.stages[-1] in LAST_ROUND_DECISIONS)
            if after.is_over or not wanted:
                bar.update(frequency)
            elif frequency < min_frequency and not in_last_round:
                census.left_out += frequency
                bar.update(frequency)
            else:
                held = advance(state, index, taken[index])
                visit(after, [held if other == seat else reach[other] for other in range(2)])

    layout = "following lines: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.001, leave=False, delay=1, disable=not progress, bar_format=layout, miniters=0) as bar:
        visit(policy.start, list(policy.ranges))
    return census


def _count(census: Census, state: PublicState, counted: Vector) -> None:
    if state.is_draw:
        seen = state.last_draw(1 - state.player)
        kind = None if seen is None else kind_of_draw(seen)
        census.draws[DrawKey(state.round, state.player, kind, state.last_draw(state.player) == 0)] += counted
    elif state.round == LAST_ROUND:
        key = LastRoundKey(state.stages[-1], tuple(map(kind_of_draw, state.draws[-1])) if state.draws else ())
        census.last_round[key] = census.last_round.get(key, 0) + counted
