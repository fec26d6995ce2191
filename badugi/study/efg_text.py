"""A small game of a card model as an explicit tree, in Gambit's .efg text as OpenSpiel reads it.

Chance deals each player a private state, and a new one after each draw. Players recall every state that they have held.
Payoffs are in big blinds, times the pair weight over its mean at the deal. Player 1 is out of position.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from badugi_abstractions.card_model import CardModel, Draw
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_game.errors import BadugiError
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.root import Root
from badugi_game.rules import IP, OOP, SEATS
from badugi_game.values import Vector, value_name

#: OpenSpiel takes roughly a kilobyte for each.
MAX_NODES = 5_000_000

#: OpenSpiel's form: for each information state, (action number, probability).
TabularPolicy = dict[str, list[tuple[int, float]]]
Held = tuple[int, ...]


class InformationSet(NamedTuple):
    name: str  # as OpenSpiel spells it: player, player, number, then the states held and the history
    state: PublicState
    held: int  # the private state


@dataclass(frozen=True, eq=False)
class ExplicitGame:
    text: str
    n_nodes: int
    max_draws: tuple[int, int]
    information_sets: list[InformationSet]
    action_numbers: dict[str, int]  # OpenSpiel numbers actions as they first appear

    def tabulate(self, probabilities: Callable[[PublicState], Vector]) -> TabularPolicy:
        """Map a policy, which gives (legal actions, private states) for a state, onto the information sets."""
        chances_at, table = cache(probabilities), {}
        for name, state, held in self.information_sets:
            actions, chances = _actions(state, self.max_draws), chances_at(state)[:, held].tolist()
            if any(chances[len(actions) :]):
                raise BadugiError(
                    f"after {state.history!r} the strategy draws more than the {len(actions) - 1} cards that the "
                    f"exported game allows the {state.seat_name(state.player)}; raise max_draws",
                    "efg_draws_too_few",
                    history=state.history,
                    most=len(actions) - 1,
                    seat=SEATS[state.player],
                )
            table[name] = [(self.action_numbers[action], chances[index]) for index, action in enumerate(actions)]
        return table


def explicit_game(root: Root, max_draws: tuple[int, int], model: CardModel = INDEPENDENT_DECK) -> ExplicitGame:
    """The game from `root`, where each seat draws at most its `max_draws`."""
    n_nodes = count_nodes(root, max_draws, model)
    if n_nodes > MAX_NODES:
        raise BadugiError(
            f"this game has more than the {MAX_NODES:,} nodes that can be exported; use a later spot, "
            f"narrower ranges, {'fewer levels, ' if model.levels else ''}a lower cap or smaller max_draws",
            "efg_too_large",
            most=MAX_NODES,
            has_levels=bool(model.levels),
        )
    writer = _Writer(max_draws, model, model.frequency(root.start, root.ranges) if model.levels else 1.0)
    writer.deal(_public_tree(root.start, max_draws), root.ranges)
    return ExplicitGame("\n".join(writer.lines) + "\n", n_nodes, max_draws, writer.sets, writer.action_numbers)


def count_nodes(root: Root, max_draws: tuple[int, int], model: CardModel) -> int:
    """The size of the explicit tree, without building it. Counting stops once it passes `MAX_NODES`."""
    if len(max_draws) != 2 or not all(isinstance(count, int) and 0 <= count < N_COUNTS for count in max_draws):
        raise BadugiError(
            f"max_draws must be a count from 0 to {N_COUNTS - 1}, or one for each seat",
            "bad_efg_max_draws",
            most=N_COUNTS - 1,
        )
    dealt = (root.ranges > 0).astype(np.float64)
    total, waiting = 1 + dealt[OOP].sum(), [(root.start, dealt)]
    while waiting and total <= MAX_NODES:
        state, paths = waiting.pop()  # `paths` counts each seat's ways to hold each private state
        n_here = paths.sum(axis=1).prod()
        total += n_here
        for count, action in enumerate(_actions(state, max_draws)):
            after = paths
            if state.is_draw and count and total <= MAX_NODES:
                total, after, ways = total + n_here, paths.copy(), paths[state.player]
                after[state.player] = sum(
                    ways[held] * (_drawn(model, state, count, held) > 0) for held in np.flatnonzero(ways).tolist()
                )
            waiting.append((state.play(action), after))
    return int(total)


def _actions(state: PublicState, max_draws: tuple[int, int]) -> tuple[str, ...]:
    return state.legal_actions[: max_draws[state.player] + 1] if state.is_draw else state.legal_actions


def _drawn(model: CardModel, state: PublicState, count: int, held: int) -> Vector:
    """(private states,): the chance of each, once the player to act has drawn `count` cards to `held`."""
    draw, (level, value) = model.draw(state.round, state.seen[state.player], count), divmod(held, model.n_values)
    by_value = _matrix(draw)[value]
    if draw.before is None or draw.after is None:
        return by_value
    chances = (draw.before[:, level, value] @ draw.after * by_value).ravel()
    return chances / chances.sum()  # the levels' moves have only single precision


_matrix = lru_cache(16)(Draw.matrix)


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

    def __init__(self, max_draws: tuple[int, int], model: CardModel, mean_weight: float) -> None:
        self._model, self._mean_weight = model, mean_weight
        title = f"Badugi, {model.name}, draws up to {max_draws[OOP]} and {max_draws[IP]}"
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
        possible = np.flatnonzero(chances).tolist()
        outcomes = " ".join(f'"{self._name(held)}" {float(chances[held])!r}' for held in possible)
        self.lines.append(f'c "" {len(self.lines)} "" {{ {outcomes} }} 0')
        return possible

    def _name(self, held: int) -> str:
        level, value = divmod(held, self._model.n_values)
        return f"{value_name(value)}@{level}" if self._model.levels else value_name(value)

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
            for new in self._chance(_drawn(self._model, state, count, held[-1])):
                self._node(child, *(((*oop, new), ip) if state.player == OOP else (oop, (*ip, new))))

    def _information_set(self, public: _Public, held: Held) -> str:
        seat = public.state.player
        self._n_sets[seat] += 1
        number, label = self._n_sets[seat], f"{'>'.join(map(self._name, held))}:{public.state.history}"
        self.sets.append(InformationSet(f"{seat}-{seat}-{number}-{label}", public.state, held[-1]))
        for action in public.actions:
            self.action_numbers.setdefault(action, len(self.action_numbers))
        actions = " ".join(f'"{action}"' for action in public.actions)
        return f'p "" {seat + 1} {number} "{label}" {{ {actions} }} 0'

    def _terminal(self, state: PublicState, oop: int, ip: int) -> str:
        model = self._model
        lead = ip % model.n_values - oop % model.n_values
        loser = state.folder if state.folder is not None else OOP if lead < 0 else IP
        won = 0.0 if state.folder is None and lead == 0 else state.stake_bb(loser)
        won = -won if loser == OOP else won
        if model.levels:
            clash = model.terms(state.seen[OOP])[:, oop] @ model.terms(state.seen[IP])[:, ip]
            won *= (1 - float(clash)) / self._mean_weight
        if won not in self._outcomes:
            self._outcomes[won] = f't "" {len(self._outcomes) + 1} "" {{ {won!r} {0 - won!r} }}'
        return self._outcomes[won]
