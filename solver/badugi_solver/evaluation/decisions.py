"""The one way to follow play down the public tree in Python, carrying both players' ranges."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from badugi_game.public_state import PublicState
from badugi_game.values import Vector
from badugi_solver.strategy.policy import Policy


@dataclass(frozen=True, eq=False)
class Reached:
    """A point of the game when each seat follows its one of `players`. Nothing is worked out before it is asked for."""

    state: PublicState
    players: tuple[Policy, Policy]
    before: "Reached | None" = None
    action_index: int = 0

    @cached_property
    def chances(self) -> Vector:
        """(legal actions, states), for the player to act."""
        return self.players[self.state.player].probabilities(self.state)

    @cached_property
    def reach(self) -> Vector:
        """(2, states): each seat's chance of starting with a hand and playing it here, given the other's actions."""
        if self.before is None:
            return self.players[0].ranges
        state, reach = self.before.state, self.before.reach.copy()
        taking = reach[state.player] * self.before.chances[self.action_index]
        reach[state.player] = self.players[0].model.advance(state, self.action_index, taking)
        return reach

    @cached_property
    def taken(self) -> Vector:
        """(legal actions, states): how often, per hand dealt, each state is here and takes each action."""
        seat, model = self.state.player, self.players[0].model
        return self.chances * self.reach[seat] * model.faced(self.state, seat, self.reach[1 - seat]) / self._dealt

    @cached_property
    def _dealt(self) -> float:
        """The weight of all pairs at the root. The pair weight takes a spot's away from 1."""
        return self.before._dealt if self.before else self.players[0].model.frequency(self.state, self.reach)

    @cached_property
    def frequency(self) -> float:
        return 1.0 if self.before is None else float(self.before.taken[self.action_index].sum())

    def after(self, action_index: int) -> "Reached":
        return Reached(self.state.play(self.state.legal_actions[action_index]), self.players, self, action_index)


def follow_play(
    players: tuple[Policy, Policy], goes_on: Callable[[Reached], bool], busiest_first: bool = False
) -> Iterator[Reached]:
    """Every point from the root down, depth first unless `busiest_first`. Only those that `goes_on` are opened."""
    order = count()
    waiting = [(0.0, 0, Reached(players[0].start, players))]
    while waiting:
        *_, point = heapq.heappop(waiting)
        yield point
        if not point.state.is_over and goes_on(point):
            for after in map(point.after, reversed(range(len(point.state.legal_actions)))):
                heapq.heappush(waiting, (-after.frequency if busiest_first else 0.0, -next(order), after))
