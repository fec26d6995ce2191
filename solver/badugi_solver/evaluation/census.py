"""How often each hand takes each action in self-play, summed over lines. All in the policy's card model."""

from collections import defaultdict
from collections.abc import Callable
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
#: The ways to get through a betting round, weakest first. A player's strongest action in it names theirs.
BETTING = ("check", "call", "bet", "raise")


class DrawKey(NamedTuple):
    """What a player knows at a draw, or in the betting before it."""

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
    #: The same draws by the betting that led to them, and (1092,) the folds in it. Both go by what was known then.
    draws_by_betting: dict[tuple[DrawKey, str], Vector] = field(
        default_factory=lambda: defaultdict(lambda: np.zeros((N_COUNTS, N_VALUES)))
    )
    folds: dict[DrawKey, Vector] = field(default_factory=lambda: defaultdict(lambda: np.zeros(N_VALUES)))
    last_round: dict[LastRoundKey, Vector] = field(default_factory=dict)
    left_out: float = 0.0  # the share of hands that enter a line too rare to follow


def take_census(
    policy: Policy,
    min_frequency: float,
    last_round: bool,
    progress: bool = False,
    visit: Callable[[Reached], None] | None = None,
) -> Census:
    """Follow every line that arises at least `min_frequency` of the time, through the last draw or the last round.

    `visit` is shown each decision that is counted.
    """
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
                _count(census, point, policy.model.by_value(point.taken))
                if visit:
                    visit(point)
            else:
                census.left_out += point.frequency * is_wanted(point.state)
                shown.update(point.frequency)
    return census


def _count(census: Census, point: Reached, counted: Vector) -> None:
    state = point.state
    if state.is_draw:
        census.draws[_draw_key(state)] += counted
        if turns := _own_betting(point):
            strongest = max((action for _, action in turns), key=BETTING.index)
            census.draws_by_betting[_draw_key(turns[0][0]), strongest] += counted
    elif state.round == LAST_ROUND:
        key = LastRoundKey(state.stages[-1], tuple(map(kind_of_draw, state.draws[-1])) if state.draws else ())
        census.last_round[key] = census.last_round.get(key, 0) + counted
    elif state.legal_actions[0] == "fold":
        census.folds[_draw_key(state)] += counted[0]


def _draw_key(state: PublicState) -> DrawKey:
    seen = state.last_draw(1 - state.player)
    kind = None if seen is None else kind_of_draw(seen)
    return DrawKey(state.round, state.player, kind, state.last_draw(state.player) == 0)


def _own_betting(point: Reached) -> list[tuple[PublicState, str]]:
    """The turns that the player about to draw had in the betting just before, each with the action taken."""
    seat, round_index, turns = point.state.player, point.state.round, []
    while (before := point.before) and before.state.round == round_index:
        if before.state.player == seat:
            turns.append((before.state, before.state.legal_actions[point.action_index]))
        point = before
    return turns
