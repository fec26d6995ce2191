"""A small game of the independent-deck model as an explicit tree, in Gambit's .efg text as OpenSpiel reads it.

Chance deals each player a value, and a new one after each draw. Players recall every value that they have held.
Payoffs are in big blinds. Player 1 is out of position.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.independent_deck import draw_model
from badugi_game.errors import BadugiError
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.root import Root
from badugi_game.rules import IP, OOP
from badugi_game.values import Vector, value_name

#: OpenSpiel takes roughly a kilobyte for each.
MAX_NODES = 5_000_000

#: OpenSpiel's form: for each information state, (action number, probability).
TabularPolicy = dict[str, list[tuple[int, float]]]
Held = tuple[int, ...]


class InformationSet(NamedTuple):
    name: str  # as OpenSpiel spells it: player, player, number, then the values held and the history
    state: PublicState
    value: int


@dataclass(frozen=True, eq=False)
class ExplicitGame:
    text: str
    n_nodes: int
    max_draws: tuple[int, int]
    information_sets: list[InformationSet]
    action_numbers: dict[str, int]  # OpenSpiel numbers actions as they first appear

    def tabulate(self, probabilities: Callable[[PublicState], Vector]) -> TabularPolicy:
        """Map a policy, which gives (legal actions, 1092) for a state, onto the information sets."""
        chances_at, table = cache(probabilities), {}
        for name, state, value in self.information_sets:
            actions, chances = _actions(state, self.max_draws), chances_at(state)[:, value].tolist()
            if any(chances[len(actions) :]):
                raise BadugiError(
                    f"after {state.history!r} the strategy draws more than the {len(actions) - 1} cards that the "
                    f"exported game allows the {state.seat_name(state.player)}; raise max_draws"
                )
            table[name] = [(self.action_numbers[action], chances[index]) for index, action in enumerate(actions)]
        return table


def explicit_game(root: Root, max_draws: tuple[int, int]) -> ExplicitGame:
    """The game from `root`, where each seat draws at most its `max_draws`."""
    n_nodes = count_nodes(root, max_draws)
    if n_nodes > MAX_NODES:
        raise BadugiError(
            f"this game has more than the {MAX_NODES:,} nodes that can be exported; use a later spot, "
            "narrower ranges, a lower cap or smaller max_draws"
        )
    writer = _Writer(max_draws)
    writer.deal(_public_tree(root.start, max_draws), root.ranges)
    return ExplicitGame("\n".join(writer.lines) + "\n", n_nodes, max_draws, writer.sets, writer.action_numbers)


def count_nodes(root: Root, max_draws: tuple[int, int]) -> int:
    """The size of the explicit tree, without building it. Counting stops once it passes `MAX_NODES`."""
    if len(max_draws) != 2 or not all(isinstance(count, int) and 0 <= count < N_COUNTS for count in max_draws):
        raise BadugiError(f"max_draws must be a count from 0 to {N_COUNTS - 1}, or one for each seat")
    dealt = (root.ranges > 0).astype(np.float64)
    total, waiting = 1 + dealt[OOP].sum(), [(root.start, dealt)]
    while waiting and total <= MAX_NODES:
        state, paths = waiting.pop()  # `paths` counts each seat's ways to hold each value
        n_here = paths.sum(axis=1).prod()
        total += n_here
        for count, action in enumerate(_actions(state, max_draws)):
            after = paths
            if state.is_draw and count:
                total, after = total + n_here, paths.copy()
                after[state.player] = paths[state.player] @ (_transition(state.round, count) > 0)
            waiting.append((state.play(action), after))
    return int(total)


def _actions(state: PublicState, max_draws: tuple[int, int]) -> tuple[str, ...]:
    return state.legal_actions[: max_draws[state.player] + 1] if state.is_draw else state.legal_actions


@cache
def _transition(draw_index: int, count: int) -> NDArray[np.float64]:
    return draw_model(draw_index, count).matrix()


class _Public(NamedTuple):
    """A public state, with what every node above it shares."""

    state: PublicState
    actions: tuple[str, ...]
    children: list["_Public"]
    lines: dict[Held, str]  # each information set's line of text


def _public_tree(state: PublicState, max_draws: tuple[int, int]) -> _Public:
    actions = _actions(state, max_draws)
    return _Public(state, actions, [_public_tree(state.play(action), max_draws) for action in actions], {})


class _Writer:
    """Writes the nodes depth first, a line each."""

    def __init__(self, max_draws: tuple[int, int]) -> None:
        title = f"Badugi, independent-deck model, draws up to {max_draws[OOP]} and {max_draws[IP]}"
        self.lines = [f'EFG 2 R "{title}" {{ "out of position" "in position" }} ""']
        self.sets: list[InformationSet] = []
        self.action_numbers: dict[str, int] = {}
        self._n_sets = [0, 0]
        self._outcomes: dict[float, str] = {}

    def deal(self, root: _Public, ranges: Vector) -> None:
        for first in self._chance(ranges[OOP]):
            for second in self._chance(ranges[IP]):
                self._node(root, (first,), (second,))

    def _chance(self, chances: Vector) -> list[int]:
        values = np.flatnonzero(chances).tolist()
        outcomes = " ".join(f'"{value_name(value)}" {float(chances[value])!r}' for value in values)
        self.lines.append(f'c "" {len(self.lines)} "" {{ {outcomes} }} 0')
        return values

    def _node(self, public: _Public, oop: Held, ip: Held) -> None:
        state = public.state
        if not public.actions:
            self.lines.append(self._terminal(state, oop[-1], ip[-1]))
            return
        held = (oop, ip)[state.player]
        if held not in public.lines:
            public.lines[held] = self._information_set(public, held)
        self.lines.append(public.lines[held])
        for count, child in enumerate(public.children):
            if not (count and state.is_draw):
                self._node(child, oop, ip)
                continue
            for value in self._chance(_transition(state.round, count)[held[-1]]):
                self._node(child, *(((*oop, value), ip) if state.player == OOP else (oop, (*ip, value))))

    def _information_set(self, public: _Public, held: Held) -> str:
        seat = public.state.player
        self._n_sets[seat] += 1
        number, label = self._n_sets[seat], f"{'>'.join(map(value_name, held))}:{public.state.history}"
        self.sets.append(InformationSet(f"{seat}-{seat}-{number}-{label}", public.state, held[-1]))
        for action in public.actions:
            self.action_numbers.setdefault(action, len(self.action_numbers))
        actions = " ".join(f'"{action}"' for action in public.actions)
        return f'p "" {seat + 1} {number} "{label}" {{ {actions} }} 0'

    def _terminal(self, state: PublicState, oop: int, ip: int) -> str:
        loser = state.folder if state.folder is not None else OOP if oop > ip else IP
        won = 0.0 if state.folder is None and oop == ip else state.stake_bb(loser)
        won = -won if loser == OOP else won
        if won not in self._outcomes:
            self._outcomes[won] = f't "" {len(self._outcomes) + 1} "" {{ {won!r} {0 - won!r} }}'
        return self._outcomes[won]
