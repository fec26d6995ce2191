"""How often each hand takes each action in self-play, summed over lines. All in the independent-deck model."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from badugi_abstractions.usual_play import kind_of_draw
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.rules import LAST_ROUND
from badugi_game.values import N_VALUES, Vector
from badugi_solver.evaluation.decisions import Reached, follow_play
from badugi_solver.progress import bar
from badugi_solver.strategy.policy import Policy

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
    census = Census()

    def is_wanted(state: PublicState) -> bool:
        counted_last = last_round and state.stages[-1] in LAST_ROUND_DECISIONS
        return not state.is_over and (state.round < LAST_ROUND or counted_last)

    def is_counted(point: Reached) -> bool:
        goes_on = point.before is None or point.before.state.round == LAST_ROUND or point.frequency >= min_frequency
        return point.frequency > 0 and goes_on and is_wanted(point.state)

    layout = "following lines: {percentage:3.0f}%|{bar}| {elapsed}"
    with bar("", 1.001, progress, delay=1, bar_format=layout, miniters=0) as shown:
        for point in follow_play((policy, policy), is_counted):
            if is_counted(point):
                _count(census, point.state, policy.model.by_value(point.taken))
            else:
                census.left_out += point.frequency * is_wanted(point.state)
                shown.update(point.frequency)
    return census


def _count(census: Census, state: PublicState, counted: Vector) -> None:
    if state.is_draw:
        seen = state.last_draw(1 - state.player)
        kind = None if seen is None else kind_of_draw(seen)
        census.draws[DrawKey(state.round, state.player, kind, state.last_draw(state.player) == 0)] += counted
    elif state.round == LAST_ROUND:
        key = LastRoundKey(state.stages[-1], tuple(map(kind_of_draw, state.draws[-1])) if state.draws else ())
        census.last_round[key] = census.last_round.get(key, 0) + counted
