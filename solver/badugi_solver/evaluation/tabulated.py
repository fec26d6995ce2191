"""A policy made from a function, with equal parts stored once.

Its trees are directed acyclic graphs: many histories lead to one block. The kernels take the pot as an argument and
only follow indexes, so they read such a table like any other.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.buckets import Buckets
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_abstractions.tree import BLOCK, LINE, Layout, Tree, lines_per_block
from badugi_game.public_state import DRAWS, N_COUNTS, PublicState
from badugi_game.root import Root
from badugi_game.rules import IP, LAST_ROUND
from badugi_game.values import N_VALUES, Vector
from badugi_solver.strategy.policy import CERTAIN, Policy, PolicyTable

#: A decision's probabilities, (legal actions, 1092).
Rule = Callable[[PublicState], Vector]
#: Rounds whose first states have equal keys are played alike from there on.
Memory = Callable[[PublicState], Hashable]
Rows = NDArray[np.uint8]


class _Draw(NamedTuple):
    """The draw after a line. `children` are the blocks that follow, in the order of the tree."""

    menu: tuple[int, int]
    rows: bytes
    children: tuple[int, ...]


class _Round(NamedTuple):
    round: int
    rows: bytes
    draws: tuple[_Draw, ...]


def count_decisions(start: PublicState, max_draw: int) -> int:
    """How many decisions the game has when every history is told apart."""
    betting, n_counts = betting_rounds(start.rules), max_draw + 1
    decisions, blocks = 0, 1
    for round_index in range(start.round, LAST_ROUND + 1):
        skips_betting = start.is_draw and round_index == start.round
        bets = sum(state.stage == 2 * round_index for state in betting.states) * (not skips_betting)
        lines = lines_per_block(betting, round_index, skips_betting) * (round_index < LAST_ROUND)
        decisions += blocks * (bets + lines * (1 + n_counts))
        blocks *= lines * n_counts**2
    return decisions


def tabulate(game: Root, rule: Rule, memory: Memory, max_draw: int = N_COUNTS - 1) -> Policy:
    """Ask `rule` about every decision that `memory` tells apart. It must never draw more than `max_draw`."""
    reader = _RuleReader(rule, memory, max_draw + 1)
    root = reader.read_round(game.start)
    menus = np.array([draw.menu for draw in root.draws], np.uint8).reshape(-1, 2)
    layout = Layout(game.start, Buckets.lossless(), menus)
    trunk_cells = np.frombuffer(b"".join([root.rows, *(draw.rows for draw in root.draws)]), np.uint8)
    packer = _Packer(layout, list(reader.rounds))
    subgame_roots = [child for draw in root.draws for child in draw.children]
    subgame = cache(lambda index: packer.table(subgame_roots[index], layout.subgame_start(index)))
    return Policy(game, PolicyTable(layout.trunk, trunk_cells), subgame, shares_blocks=True)


def in_bytes(chances: Vector) -> Rows:
    """Columns that sum to 1, as padded rows of 255ths that sum to 255."""
    edges = np.rint(np.cumsum(chances, axis=0) * CERTAIN)
    rows = np.empty((len(chances), INDEPENDENT_DECK.width), np.uint8)
    rows[0, :N_VALUES], rows[1:, :N_VALUES] = edges[0], edges[1:] - edges[:-1]
    rows[:, N_VALUES:] = rows[:, N_VALUES - 1, None]
    return rows


class _RuleReader:
    """Numbers the different rounds, each after all that can follow it."""

    def __init__(self, rule: Rule, memory: Memory, n_counts: int) -> None:
        self.rounds: dict[_Round, int] = {}
        self._rule, self._memory, self._n_counts = rule, memory, n_counts
        self._known: dict[Hashable, int] = {}

    def read_round(self, first: PublicState) -> _Round:
        rows: list[bytes] = []
        draws: list[_Draw] = []

        def descend(state: PublicState) -> None:  # in the order of `betting_rounds`
            if state.is_draw:
                draws.append(self._read_draw(state))
            elif not state.is_over:
                rows.append(in_bytes(self._rule(state)).tobytes())
                for action in state.legal_actions:
                    descend(state.play(action))

        descend(first)
        return _Round(first.round, b"".join(rows), tuple(draws))

    def _number(self, first: PublicState) -> int:
        key = (first.round, self._memory(first))
        if key not in self._known:
            found = self.read_round(first)
            self._known[key] = self.rounds.setdefault(found, len(self.rounds))
        return self._known[key]

    def _read_draw(self, state: PublicState) -> _Draw:
        seconds = [state.play(action) for action in DRAWS[: self._n_counts]]
        first = in_bytes(self._rule(state))
        second = np.array([in_bytes(self._rule(after)) for after in seconds])
        children = np.array([[self._number(after.play(draw)) for draw in DRAWS[: self._n_counts]] for after in seconds])
        # A count that is never taken, and is answered like the one below it, need not be on the menu.
        m = n = self._n_counts
        while m > 1 and not first[m - 1].any() and _last_two_equal(second[:m]) and _last_two_equal(children[:m]):
            m -= 1
        while n > 1 and not second[:, n - 1].any() and _last_two_equal(children.T[:n]):
            n -= 1
        return _Draw((m, n), first[:m].tobytes() + second[:m, :n].tobytes(), tuple(children[:m, :n].ravel().tolist()))


def _last_two_equal(array: NDArray[np.integer]) -> bool:
    return np.array_equal(array[-1], array[-2])


class _Packer:
    """Lays all rounds out in one set of arrays. Block 0 is left free for each subgame's root."""

    def __init__(self, layout: Layout, rounds: list[_Round]) -> None:
        self._layout = layout
        self._records = np.zeros(len(rounds), BLOCK)
        offsets: dict[bytes, int] = {}
        runs: dict[tuple[tuple[int, int], tuple[int, ...]], int] = {}
        blocks = [np.zeros(1, BLOCK)]
        lines: list[tuple[int, int, int, tuple[int, int]]] = []
        n_cells, n_blocks = 0, 1
        for record, found in zip(self._records, rounds, strict=True):
            for rows in (found.rows, *(draw.rows for draw in found.draws)):
                if rows not in offsets:
                    offsets[rows], n_cells = n_cells, n_cells + len(rows)
            record["offset"] = offsets[found.rows]
            record["first_line"], record["n_lines"] = len(lines), len(found.draws)
            record["round"], record["entry"] = found.round, layout.trunk.betting.entries[found.round]
            record["width"] = record["stride"] = INDEPENDENT_DECK.width
            record["n_levels"] = 1
            for draw in found.draws:
                if (draw.menu, draw.children) not in runs:
                    runs[draw.menu, draw.children], n_blocks = n_blocks, n_blocks + len(draw.children)
                    counts = np.column_stack(np.divmod(np.arange(len(draw.children)), draw.menu[IP]))
                    blocks.append(self._blocks(list(draw.children), counts))
                slot = len(lines) * INDEPENDENT_DECK.width
                lines.append((offsets[draw.rows], slot, runs[draw.menu, draw.children], draw.menu))
        self._all_blocks, self._lines = np.concatenate(blocks), np.array(lines, LINE)
        self._cells = np.frombuffer(b"".join(offsets), np.uint8)

    def table(self, root: int, start: PublicState) -> PolicyTable:
        blocks = self._all_blocks.copy()
        blocks[:1] = self._blocks([root], np.array(start.draws[-1:]))
        n_slots = len(self._lines) * INDEPENDENT_DECK.width
        no_shape, buckets = np.zeros(0, np.uint8), self._layout.buckets
        tree = Tree(start, buckets, blocks, self._lines, no_shape, len(self._cells), n_slots, is_trunk=False)
        return PolicyTable(tree, self._cells)

    def _blocks(self, numbers: list[int], counts: NDArray[np.int64]) -> NDArray[np.void]:
        blocks = self._records[numbers]
        blocks["draws"] = counts
        blocks["map"] = self._layout.buckets.map_ids(int(blocks["round"][0]), np.zeros(len(blocks), int), counts)
        return blocks
