"""The one policy interface: a public history in, probabilities for all private states out.

Lookup, the best response and matches all read these tables by the same two conventions, so the strategy measured is
the strategy played: a draw count above the menu is read as the menu's largest, and a decision that the table never
reaches follows the usual advice.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.betting import FIRST_LINE, Betting
from badugi_abstractions.card_model import CardModel, Holdings
from badugi_abstractions.tree import Layout, Tree, tilt_groups
from badugi_abstractions.usual_play import kind_of_draw
from badugi_game.cards import HAND_SIZE
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.root import Root
from badugi_game.rules import IP, OOP
from badugi_game.values import Vector
from badugi_solver.features import counts_of
from badugi_solver.strategy.tilt import CERTAIN, Steps, Tilts

#: Decisions at which real cards were played are remembered up to this many: about 15 MB.
_PLACES_KEPT = 16384


@dataclass(frozen=True, eq=False)
class PolicyTable:
    """The probabilities of a trunk or a subgame, a byte for each of the tree's cells."""

    tree: Tree
    cells: NDArray[np.uint8]
    #: EVs of self-play per unit of the opponent's range, kept so that early decisions need no long walk:
    #: (subgames, 2, states) at each subgame's start for a trunk, (lines, 2, states) at the root's draws for a subgame.
    evs: NDArray[np.float32] | None = None
    #: What real cards do where the tree has tilts. The cells there are their average by level, or else fitted.
    tilts: Tilts | None = None

    def is_reached(self, decision: "DecisionRows") -> bool:
        return any(self.rows_of(decision)[:, 0].tolist())

    def rows_of(self, decision: "DecisionRows") -> NDArray[np.uint8]:
        return decision.rows_in(self.cells)


class Location(NamedTuple):
    """Where a decision lies in a tree."""

    subgame: int | None  # None in the trunk
    block: int
    node: int  # a betting node, or ``FIRST_LINE - line`` at a draw
    first_count: int | None  # the count already drawn, as the tree reads it
    read_as: tuple[tuple[int, int, int, int], ...]  # (draw, seat, true count, count read) for each above the menu


class TableBlock(NamedTuple):
    """A block of a table."""

    table: PolicyTable
    block: int

    @property
    def identity(self) -> tuple[int, ...]:
        """In a policy that shares blocks, equal for those that play alike to the end of the hand."""
        return tuple(self.table.tree.blocks[self.block][["round", "offset", "first_line"]].tolist())

    def bets_without_looking(self) -> bool:
        tree, block = self.table.tree, self.table.tree.blocks[self.block]
        rows = self.table.cells[block["offset"] :][: tree.betting.n_rows[block["round"]] * int(block["width"])]
        return not np.ptp(rows.reshape(-1, block["width"]), axis=1).any()


class DecisionRows(NamedTuple):
    """A decision's rows in a table, and what is needed to read them."""

    offset: int
    n_actions: int
    width: int
    buckets: NDArray[np.int32]  # by value
    usual: NDArray[np.uint8]  # by value
    first_tilt: int | None
    n_groups: int  # of tilts in a row
    owner: int  # its block, or its line counted on from the last block
    order: int  # among its owner's decisions
    n_levels: int  # that a row tells apart
    model_levels: int
    stored_stride: int

    @property
    def columns(self) -> NDArray[np.int32]:
        """(levels, values): where each state of the table's model lies in a row."""
        runs = np.arange(self.model_levels, dtype=np.int32) * self.n_levels // self.model_levels
        return runs[:, None] * (self.width // self.n_levels) + self.buckets

    def rows_in(self, cells: NDArray[Any]) -> NDArray[Any]:
        """(actions, width): a view of its part of an array that has an entry for each of the tree's cells."""
        return cells[self.offset : self.offset + self.n_actions * self.width].reshape(self.n_actions, self.width)


class Playable(Protocol):
    """What playing real cards needs of a table."""

    @property
    def tree(self) -> Tree: ...

    @property
    def tilts(self) -> Tilts | None: ...

    def is_reached(self, decision: DecisionRows) -> bool: ...

    def rows_of(self, decision: DecisionRows) -> NDArray[np.uint8]: ...


def locate(layout: Layout, tree_of: Callable[[int], Tree], state: PublicState) -> Location:
    """Follow `state`'s history from the root. `tree_of` is asked for at most one subgame."""
    tree, subgame, block, first = layout.trunk, None, 0, None
    betting, read_as = layout.trunk.betting, []
    node, round_index = int(tree.blocks["entry"][0]), layout.start.round
    children = betting.nodes["child"]
    for action in state.actions:
        if node >= 0:
            node = children.item(node, _legal_actions(betting)[node].index(action))
            continue
        if subgame is not None:
            tree = tree_of(subgame)
        line = tree.blocks["first_line"].item(block) + FIRST_LINE - node
        menu = tree.lines["menu"][line].tolist()
        seat, count = OOP if first is None else IP, DRAWS.index(action)
        read = min(count, menu[seat] - 1)
        if read != count:
            read_as.append((round_index, seat, count, read))
        if first is None:
            first = read
            continue
        child = tree.lines["first_child"].item(line) + first * menu[IP] + read
        subgame, block = (child, 0) if subgame is None else (subgame, child)
        round_index += 1
        node, first = betting.entries[round_index], None
    return Location(subgame, block, node, first, tuple(read_as))


@cache
def _legal_actions(betting: Betting) -> list[tuple[str, ...]]:
    return [state.legal_actions for state in betting.states]


def decision_at(tree: Tree, location: Location) -> DecisionRows:
    block, betting = tree.blocks[location.block], tree.betting
    width = int(block["width"])
    if location.node >= 0:
        node = betting.nodes[location.node]
        seat, n_actions, index = int(node["player"]), int(node["n_actions"]), location.node
        owner, start, row, opponent_count = location.block, block["offset"], int(node["row"]), block["draws"][1 - seat]
        order = location.node - int(block["entry"])
    else:
        line_index = int(block["first_line"]) + FIRST_LINE - location.node
        line = tree.lines[line_index]
        seat = OOP if location.first_count is None else IP
        n_actions, index = int(line["menu"][seat]), betting.draw_decision(int(block["round"]), seat)
        owner, start, row, opponent_count = len(tree.blocks) + line_index, line["offset"], 0, block["draws"][IP]
        order = 0 if location.first_count is None else 1 + location.first_count
        if location.first_count is not None:
            row, opponent_count = int(line["menu"][OOP]) + location.first_count * n_actions, location.first_count
    model = tree.buckets.model
    buckets = tree.buckets.flat[block["map"][seat], : model.n_values]
    usual = tree.usual[index, kind_of_draw(int(opponent_count)), : model.n_values]
    first_tilt, n_groups = None, int(tilt_groups(block["stride"]))
    if tree.first_tilts is not None and tree.first_tilts[owner] >= 0:
        first_tilt = int(tree.first_tilts[owner]) + row * n_groups
    offset, sizes = int(start) + row * width, (int(block["n_levels"]), model.n_levels, int(block["stored_stride"]))
    return DecisionRows(offset, n_actions, width, buckets, usual, first_tilt, n_groups, owner, order, *sizes)


def ranges_in(model: CardModel, root: Root) -> Vector:
    """(2, states): the root's ranges by value, shared out among the levels of `model`."""
    return np.array([model.spread(*pair) for pair in zip(root.value_ranges, root.start.seen, strict=True)])


@dataclass(frozen=True, eq=False)
class Policy:
    """How both seats play from `start`. Every state passed in must follow from `start` and not be over."""

    root: Root
    trunk: PolicyTable
    subgame: Callable[[int], PolicyTable]
    shares_blocks: bool = False  # whether many histories lead to one block
    viewed_in: CardModel | None = None  # see `in_model`
    packed: Callable[[int], Playable] | None = None  # the same subgames, to play real cards from in their place

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.start, self.trunk.tree.buckets, self.trunk.tree.lines["menu"].astype(np.uint8))

    @property
    def model(self) -> CardModel:
        return self.viewed_in or self.trunk.tree.buckets.model

    def in_model(self, model: CardModel) -> "Policy":
        """The same play, over the states of a model that includes its own; in a model of one level, its mean."""
        if model is self.model:
            return self
        return replace(self, root=Root(self.start, ranges_in(model, self.root)), viewed_in=model)

    @property
    def start(self) -> PublicState:
        return self.root.start

    @property
    def ranges(self) -> Vector:
        return self.root.ranges

    def keeping_subgames(self) -> "Policy":
        """The same policy, with every subgame that it has needed left unpacked: a match's hands come in no order."""
        return replace(self, subgame=cache(self.subgame))

    def locate(self, state: PublicState) -> Location:
        return locate(self.layout, lambda index: self.subgame(index).tree, state)

    def table_at(self, location: Location) -> PolicyTable:
        return self.trunk if location.subgame is None else self.subgame(location.subgame)

    def block_at(self, state: PublicState) -> TableBlock:
        location = self.locate(state)
        return TableBlock(self.table_at(location), location.block)

    def n_choices(self, state: PublicState) -> int:
        """How many actions the table has here: at a draw, the size of the menu."""
        return self._rows(state)[0].n_actions

    def probabilities(self, state: PublicState) -> Vector:
        """(legal actions, states), a row for each of `state.legal_actions`. Each column sums to 1."""
        decision, rows = self._rows(state)
        own, model = self.trunk.tree.buckets.model, self.model
        chances = self._read(state, rows, decision.columns, decision.usual)
        if model.n_levels < own.n_levels:
            return (chances * own.level_shares(state.seen[state.player])).sum(axis=1)
        return chances.repeat(model.n_levels // own.n_levels, axis=1).reshape(len(chances), -1)

    def probabilities_of(self, state: PublicState, holdings: Holdings) -> Vector:
        """(legal actions, n): how real cards are played. Whatever plays a policy asks this."""
        if len(holdings.hands) == 1:
            column = self.probabilities_of_one(state, int(holdings.values[0]), holdings.seen[0].tolist())
            return np.array(column)[:, None]
        decision, table, tilts = self._place(state)
        rows, states = table.rows_of(decision), self.trunk.tree.buckets.model.states_of(holdings)
        chances = self._read(state, rows, decision.columns.ravel()[states], decision.usual[holdings.values])
        if tilts and (steps := tilts.at(*_tilt_span(decision), decision.buckets[holdings.values])).is_tilted.any():
            np.copyto(chances[: len(rows)], steps.shares(counts_of(holdings.seen)) / CERTAIN, where=steps.is_tilted)
        return chances

    def probabilities_of_one(self, state: PublicState, value: int, seen: Sequence[int]) -> list[float]:
        """A column of `probabilities_of`, and far quicker. `seen` is a hand of that `value`, and then its discards."""
        decision, table, tilts = self._place(state)
        shares = tilts.shares_of_one(*_tilt_span(decision), decision.buckets.item(value), seen) if tilts else None
        if shares is None:
            stride = decision.width // decision.n_levels
            by_level = table.rows_of(decision)[:, decision.buckets.item(value) :: stride].T.tolist()
            shares = by_level[0]
            if by_level.count(shares) < len(by_level):  # finding the level is slow, and seldom matters
                holding = Holdings.of_one(seen[:HAND_SIZE], seen[HAND_SIZE:])
                level = self.trunk.tree.buckets.model.states_of(holding).item() // len(decision.buckets)
                shares = by_level[level * decision.n_levels // decision.model_levels]
            if not any(shares):
                shares[min(decision.usual.item(value), len(shares) - 1)] = CERTAIN
        return [share / CERTAIN for share in shares] + [0.0] * (len(state.legal_actions) - len(shares))

    @property
    def is_tilted(self) -> bool:
        """Whether `probabilities`, and so every figure in the model, only approximates the real play."""
        return self.trunk.tree.buckets.is_tilted

    def has_tilt_at(self, state: PublicState) -> bool:
        return self.is_tilted and self._place(state)[2] is not None

    def tilt_of(self, state: PublicState, holdings: Holdings) -> Steps | None:
        """None unless the decision has a tilt."""
        decision, _, tilts = self._place(state)
        return tilts.at(*_tilt_span(decision), decision.buckets[holdings.values]) if tilts else None

    def _place(self, state: PublicState) -> tuple[DecisionRows, Playable, Tilts | None]:
        """A decision, remembered, with its table and the tilts if any apply."""
        if (known := self._places.get(state.stages)) is None:
            if len(self._places) >= _PLACES_KEPT:
                self._places.clear()
            location = locate(self.layout, lambda index: self._playable(index).tree, state)
            table = self._playable(location.subgame)
            decision = decision_at(table.tree, location)
            has_tilt = decision.first_tilt is not None and decision.n_actions > 1 and table.is_reached(decision)
            known = self._places[state.stages] = location.subgame, decision, has_tilt
        subgame, decision, has_tilt = known
        table = self._playable(subgame)
        return decision, table, table.tilts if has_tilt else None

    def _playable(self, subgame: int | None) -> Playable:
        return self.trunk if subgame is None else (self.packed or self.subgame)(subgame)

    @cached_property
    def _places(self) -> dict[tuple[tuple[str, ...], ...], tuple[int | None, DecisionRows, bool]]:
        """It holds no table, so that an unpacked subgame can still be dropped."""
        return {}

    @staticmethod
    def _read(
        state: PublicState, rows: NDArray[np.uint8], columns: NDArray[np.int32], usual: NDArray[np.uint8]
    ) -> Vector:
        chances = np.zeros((len(state.legal_actions), *columns.shape))
        if rows[:, 0].any():
            chances[: len(rows)] = rows[:, columns] / CERTAIN
        else:
            for action in range(len(rows)):
                chances[action] = np.minimum(usual, len(rows) - 1) == action
        return chances

    def _rows(self, state: PublicState) -> tuple[DecisionRows, NDArray[np.uint8]]:
        location = self.locate(state)
        table = self.table_at(location)
        decision = decision_at(table.tree, location)
        return decision, table.rows_of(decision)


def _tilt_span(decision: DecisionRows) -> tuple[int, int, int]:
    """Its first tilt, and its numbers of steps and groups."""
    assert decision.first_tilt is not None
    return decision.first_tilt, decision.n_actions - 1, decision.n_groups
