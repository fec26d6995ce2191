"""The one policy interface: a public history in, probabilities for all 1,092 values out.

Lookup, the best response and matches all read these tables by the same two conventions, so the strategy measured is
the strategy played: a draw count above the menu is read as the menu's largest, and a decision that the table never
reaches follows the usual advice.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abstractions.betting import FIRST_LINE
from abstractions.draws import Vector
from abstractions.tree import Layout, Tree
from abstractions.usual_play import kind_of_draw
from game.public_state import DRAWS, PublicState
from game.rules import IP, OOP
from game.values import N_VALUES

#: A probability of one in a table.
CERTAIN = 255


@dataclass(frozen=True, eq=False)
class Table:
    """The probabilities of a trunk or a subgame, a byte for each of the tree's cells."""

    layout: Layout
    tree: Tree
    cells: NDArray[np.uint8]
    #: Values of self-play per unit of the opponent's range, kept so that early decisions need no long walk:
    #: (subgames, 2, 1092) at each subgame's start for a trunk, (lines, 2, 1092) at the root's draws for a subgame.
    values: NDArray[np.float32] | None = None


class Position(NamedTuple):
    """Where a decision lies in a tree."""

    subgame: int | None  # None in the trunk
    block: int
    node: int  # a betting node, or ``FIRST_LINE - line`` at a draw
    first_count: int | None  # the count already drawn, as the tree reads it
    read_as: tuple[tuple[int, int, int, int], ...]  # (draw, seat, true count, count read) for each above the menu


class Place(NamedTuple):
    """A block of a table."""

    table: Table
    block: int


class Decision(NamedTuple):
    """A decision's rows in a table, and what is needed to read them."""

    offset: int
    n_actions: int
    width: int
    buckets: NDArray[np.int32]  # (1092,)
    usual: NDArray[np.uint8]  # (1092,)


def locate(layout: Layout, tree_of: Callable[[int], Tree], state: PublicState) -> Position:
    """Follow `state`'s history from the root. `tree_of` is asked for at most one subgame."""
    tree, subgame, block, first = layout.trunk, None, 0, None
    betting, read_as = layout.betting, []
    node, round_index = int(tree.blocks["entry"][0]), layout.start.round
    for action in state.actions:
        if node >= 0:
            node = int(betting.nodes["child"][node, betting.states[node].legal_actions.index(action)])
            continue
        if subgame is not None:
            tree = tree_of(subgame)
        line = tree.lines[tree.blocks["first_line"][block] + FIRST_LINE - node]
        seat, count = OOP if first is None else IP, DRAWS.index(action)
        read = min(count, int(line["menu"][seat]) - 1)
        if read != count:
            read_as.append((round_index, seat, count, read))
        if first is None:
            first = read
            continue
        child = int(line["first_child"]) + first * int(line["menu"][IP]) + read
        subgame, block = (child, 0) if subgame is None else (subgame, child)
        round_index += 1
        node, first = betting.entries[round_index], None
    return Position(subgame, block, node, first, tuple(read_as))


def decision_at(layout: Layout, tree: Tree, position: Position) -> Decision:
    block, betting = tree.blocks[position.block], layout.betting
    width = int(block["width"])
    if position.node >= 0:
        node = betting.nodes[position.node]
        seat, n_actions, index = int(node["player"]), int(node["n_actions"]), position.node
        offset, opponent_count = block["offset"] + int(node["row"]) * width, block["draws"][1 - seat]
    else:
        line = tree.lines[block["first_line"] + FIRST_LINE - position.node]
        seat = OOP if position.first_count is None else IP
        n_actions, index = int(line["menu"][seat]), betting.draw_decision(int(block["round"]), seat)
        offset, opponent_count = line["offset"], block["draws"][IP]
        if position.first_count is not None:
            offset += (int(line["menu"][OOP]) + position.first_count * n_actions) * width
            opponent_count = position.first_count
    buckets = layout.buckets.flat[block["map"][seat], :N_VALUES]
    usual = betting.usual[index, kind_of_draw(int(opponent_count)), :N_VALUES]
    return Decision(int(offset), n_actions, width, buckets, usual)


@dataclass(frozen=True, eq=False)
class Policy:
    """How both seats play from `start`. Every state passed in must follow from `start` and not be over."""

    ranges: Vector  # (2, 1092): each seat's chance of starting with each value
    trunk: Table
    subgame: Callable[[int], Table]

    @property
    def layout(self) -> Layout:
        return self.trunk.layout

    @property
    def start(self) -> PublicState:
        return self.layout.start

    def keeping_subgames(self) -> "Policy":
        """The same policy, with every subgame that it has needed left unpacked: a match's hands come in no order."""
        return replace(self, subgame=cache(self.subgame))

    def position(self, state: PublicState) -> Position:
        return locate(self.layout, lambda index: self.subgame(index).tree, state)

    def table_at(self, position: Position) -> Table:
        return self.trunk if position.subgame is None else self.subgame(position.subgame)

    def place(self, state: PublicState) -> Place:
        position = self.position(state)
        return Place(self.table_at(position), position.block)

    def n_choices(self, state: PublicState) -> int:
        """How many actions the table has here: at a draw, the size of the menu."""
        return self._rows(state)[0].n_actions

    def is_stored(self, state: PublicState) -> bool:
        """False where the player's own strategy never goes, and the usual advice stands in."""
        return bool(self._rows(state)[1][:, 0].any())

    def probabilities(self, state: PublicState) -> Vector:
        """(legal actions, 1092), a row for each of `state.legal_actions`. Each column sums to 1."""
        decision, rows = self._rows(state)
        chances = np.zeros((len(state.legal_actions), N_VALUES))
        if rows[:, 0].any():
            chances[: len(rows)] = rows[:, decision.buckets] / CERTAIN
        else:
            chances[np.minimum(decision.usual, len(rows) - 1), np.arange(N_VALUES)] = 1
        return chances

    def _rows(self, state: PublicState) -> tuple[Decision, NDArray[np.uint8]]:
        position = self.position(state)
        table = self.table_at(position)
        decision = decision_at(self.layout, table.tree, position)
        end = decision.offset + decision.n_actions * decision.width
        return decision, table.cells[decision.offset : end].reshape(decision.n_actions, decision.width)
