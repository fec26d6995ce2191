"""The public tree, with perfect recall, from any root.

A *block* is one betting round after one public history. Each of its lines leads to a draw, where each player picks
from a *menu* of the counts 0 to n - 1, and each pair of counts leads to another block. A table holds a row of buckets
for every action: first the betting rows of all blocks, then the draw rows of all lines (the out-of-position player's
decision, then the other's after each count).

The root block is the *trunk*. The subtrees below it, the *subgames*, share nothing, and each is a tree of its own.
A tree is wholly described by its *shape*: for each depth, a level per block and then two menu sizes per line.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from abstractions.betting import FIRST_LINE, Betting, betting_rounds
from abstractions.buckets import Buckets
from abstractions.draws import N_COUNTS
from abstractions.usual_play import kind_of_draw
from game.errors import BadugiError
from game.public_state import PublicState
from game.rules import LAST_ROUND

#: These two mirror the structs in tree.pxd. `draws` are the counts that led to the block.
BLOCK = np.dtype(
    [
        ("offset", "i8"),
        ("first_line", "i4"),
        ("width", "i2"),
        ("entry", "i2"),
        ("map", "i2", 2),
        ("draws", "u1", 2),
        ("round", "u1"),
        ("n_lines", "u1"),
    ]
)
#: `slot` is the sum of the widths of the lines before, for tables that hold a row per line.
LINE = np.dtype([("offset", "i8"), ("slot", "i8"), ("first_child", "i4"), ("menu", "i2", 2)])

Shape = NDArray[np.uint8]
_NO_DRAWS_YET = (kind_of_draw(None), kind_of_draw(None))


@dataclass(frozen=True, eq=False)
class Tree:
    """A trunk or a subgame. Block 0 is the root. In a trunk, `first_child` numbers subgames instead of blocks."""

    blocks: NDArray[np.void]
    lines: NDArray[np.void]
    shape: Shape
    n_cells: int
    n_slots: int
    is_trunk: bool

    @property
    def line_blocks(self) -> NDArray[np.int64]:
        """The block that each line belongs to."""
        return np.repeat(np.arange(len(self.blocks)), self.blocks["n_lines"])


@dataclass(frozen=True, eq=False)
class Layout:
    """What the trunk and all subgames have in common."""

    start: PublicState
    buckets: Buckets
    trunk_menus: NDArray[np.uint8]  # (lines, 2)

    @property
    def betting(self) -> Betting:
        return betting_rounds(self.start.rules)

    @cached_property
    def trunk(self) -> Tree:
        shape = np.concatenate([[self.buckets.n_levels - 1], self.trunk_menus.ravel()]).astype(np.uint8)
        return self._build(self.start.round, _NO_DRAWS_YET, shape, is_trunk=True)

    @cached_property
    def subgame_roots(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each subgame, the trunk's line (n,) and the two counts (n, 2) that lead to it."""
        return children_of(self.trunk.lines["menu"])

    @property
    def n_subgames(self) -> int:
        return len(self.subgame_roots[0])

    def subgame_start(self, index: int) -> PublicState:
        """The first decision of a subgame."""
        lines, counts = self.subgame_roots
        bets = () if self.start.is_draw else self.betting.line_actions[self.start.round][lines[index]]
        return self.start.play(*bets, *(f"draw{count}" for count in counts[index]))

    def subgame(self, index: int, shape: Shape) -> Tree:
        """Build a subgame from its shape, which is checked: every index in the result is in range."""
        return self._build(self.start.round + 1, self.subgame_roots[1][index].tolist(), shape, is_trunk=False)

    def _build(self, first_round: int, first_draws: Sequence[int], shape: Shape, is_trunk: bool) -> Tree:
        all_blocks, all_lines, all_line_widths = [], [np.zeros(0, LINE)], [np.zeros(0, np.int64)]
        draws = np.array([first_draws])
        read = n_blocks = n_lines = n_cells = 0
        skips_betting = is_trunk and self.start.is_draw
        for round_index in range(first_round, first_round + 1 if is_trunk else LAST_ROUND + 1):
            lines_each = 0 if round_index == LAST_ROUND else lines_per_block(self.betting, round_index, skips_betting)
            end = read + len(draws) * (1 + 2 * lines_each)
            levels, menus = shape[read : read + len(draws)], shape[read + len(draws) : end]
            if end > len(shape) or levels.max() >= self.buckets.n_levels or ((menus < 1) | (menus > N_COUNTS)).any():
                raise BadugiError("the shape of the tree is cut short or out of range")
            widths = self.buckets.widths[round_index, levels]
            sizes = widths * (0 if skips_betting else self.betting.n_rows[round_index])
            blocks = np.zeros(len(draws), BLOCK)
            blocks["offset"] = n_cells + starts_of(sizes)
            blocks["first_line"] = n_lines + lines_each * np.arange(len(blocks))
            blocks["entry"] = FIRST_LINE if skips_betting else self.betting.entries[round_index]
            blocks["map"] = self.buckets.map_ids(round_index, levels, draws)
            blocks["width"], blocks["draws"] = widths, draws
            blocks["round"], blocks["n_lines"] = round_index, lines_each
            read, n_blocks, n_cells = end, n_blocks + len(blocks), n_cells + int(sizes.sum())
            lines = np.zeros(len(blocks) * lines_each, LINE)
            lines["menu"] = menus.reshape(-1, 2)
            lines["first_child"] = (0 if is_trunk else n_blocks) + starts_of(lines["menu"].prod(axis=1))
            n_lines += len(lines)
            all_blocks.append(blocks)
            all_lines.append(lines)
            all_line_widths.append(np.repeat(widths, lines_each))
            draws = children_of(lines["menu"])[1]
        if read != len(shape):
            raise BadugiError("the shape of the tree is too long")
        lines, line_widths = np.concatenate(all_lines), np.concatenate(all_line_widths)
        sizes = line_widths * draw_rows(lines["menu"])
        lines["offset"], lines["slot"] = n_cells + starts_of(sizes), starts_of(line_widths)
        n_cells += int(sizes.sum())
        return Tree(np.concatenate(all_blocks), lines, shape, n_cells, int(line_widths.sum()), is_trunk)


def lines_per_block(betting: Betting, round_index: int, skips_betting: bool = False) -> int:
    """A tree that starts at a draw has a root with no betting and a single line."""
    return 1 if skips_betting else len(betting.line_actions[round_index])


def draw_rows(menus: NDArray[np.integer]) -> NDArray[np.int64]:
    """How many rows the draw at each line takes, given its menus (n, 2)."""
    return menus[:, 0].astype(np.int64) * (1 + menus[:, 1])


def children_of(menus: NDArray[np.integer]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For the blocks that follow lines with `menus` (n, 2), in order: their line, and their two counts."""
    sizes = menus.prod(axis=1, dtype=np.int64)
    lines = np.repeat(np.arange(len(menus)), sizes)
    position = np.arange(len(lines)) - starts_of(sizes)[lines]
    return lines, np.column_stack(np.divmod(position, menus[lines, 1]))


def starts_of(sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    """Where each of a run of pieces begins."""
    return np.cumsum(sizes, dtype=np.int64) - sizes
