"""Turning an abstraction into the shapes of a trunk and its subgames.

An adaptive tree is grown from the top. A line's *importance* is how often one player's strategy goes there times how
readily an exploiter would follow, times the pot. A draw count joins a menu, and a block gets more buckets, when the
importance pays a price per cell; the price is then set so that the tree meets its budget.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.buckets import Buckets
from badugi_abstractions.card_model import CardModel
from badugi_abstractions.clustering import make_buckets
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_abstractions.levels import GRIDS
from badugi_abstractions.traffic import GUESSED_DRAWS, Floats, Traffic, guess_lines
from badugi_abstractions.tree import (
    TILT_GROUP,
    Layout,
    Shape,
    Tree,
    build_tree,
    children_of,
    draw_rows,
    lines_per_block,
    starts_of,
)
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.rules import LAST_ROUND
from badugi_game.values import N_VALUES

#: The bucket counts that an adaptive tree chooses from, below the lossless detail.
LADDER = (16, 32, 64, 128, 256, 512)
#: By round: the lowest and highest detail, and the buckets that a block gets when its importance equals the price.
_DETAIL_RANGES = ((6, 6), (2, 6), (1, 6), (0, 4))
_BUCKETS_AT_PRICE = (0, 128, 64, 32)
#: An exploiter steers towards coarse blocks, so buckets follow importance only to this small power.
_DETAIL_EXPONENT = 0.2
#: By round: what a block must be worth, in prices, for each finer grid of levels. An early block has more cells.
_LEVEL_PRICES = ((), (15, 150, 500, 5000), (4, 35, 175, 1500), (0.25, 2, 9, 80))
#: By round: the same for a tilt.
_TILT_PRICES = (0, 30, 1.5, 0.12)
#: By round: a tilt does best with finer buckets than a table does, by so many doublings.
_TILTED_DOUBLINGS = (0, 0.4, 1, 0.9)
#: A tilted cell counts as this many, whatever its levels.
_TILTED_CELL_COST = 3
#: By draw: what one more count must be worth, in prices. An early count brings a larger subtree.
_COUNT_PRICES = (200, 20, 2)
#: Drawing two again is nearly free: without it a two-card hand is helpless, however rare the line.
_TWO_AGAIN_PRICE = 1e-6
#: But that doubles the smallest tree. With less room than this many such trees, tilts need the cells more, and only
#: lines of this importance get it.
_ROOM_FOR_TWO_AGAIN, _TWO_AGAIN_IMPORTANCE = 2.5, 1e-4
#: Drawing three at the first draw is nearly free after at most one raise. Without it weak hands stay out of such pots,
#: and a pilot never learns that they would come.
_THREE_AT_FIRST_PRICE, _SMALL_STAKE_BB = 0.003, 2
#: How far the strategy, and its exploiter, are expected to stray from the pilot towards the guess.
_STRAYING = np.array([0.03, 0.3], np.float32)
_SMALLEST_MENUS = (3, 2, 2)
#: A budget of this many cells is trained in 16 bits. Such a tree's own error is far above what the rounding adds.
_IN_16_BITS_FROM = 20_000_000
#: Powers of ten: from a price that buys everything to one that buys nothing.
_PRICE_RANGE = (-20.0, 12.0)
_MOST_PRICES_TRIED, _NEAR_ENOUGH = 16, 0.99


@dataclass(frozen=True, eq=False)
class Plan:
    """A whole tree, before any table is allocated."""

    layout: Layout
    shapes: list[Shape]
    cells: NDArray[np.int64]  # by subgame
    slots: NDArray[np.int64]  # by subgame
    #: By subgame: how many bytes training holds for cells and tilts, where that is not 8 for each cell.
    trained: NDArray[np.int64] | None = None
    #: By subgame: how many cells the tilted blocks have for each level.
    tilted: NDArray[np.int64] | None = None

    @property
    def budget_cells(self) -> NDArray[np.int64]:
        """By subgame: its cells as an adaptive budget counts them, which the time of a pass follows."""
        if self.tilted is None:
            return self.cells
        return self.cells + (_TILTED_CELL_COST - self.layout.buckets.model.n_levels) * self.tilted

    @property
    def total_cells(self) -> int:
        """Those of the trunk and of every subgame."""
        return self.layout.trunk.n_cells + int(self.cells.sum())

    @property
    def state_bytes(self) -> NDArray[np.int64]:
        """By subgame: regrets, averages, slopes, lazy piles, and the tree and clocks, which grow with the shape."""
        trained = 8 * self.cells if self.trained is None else self.trained
        return trained + 16 * self.slots + 44 * np.array([len(shape) for shape in self.shapes], np.int64)


@dataclass(frozen=True, eq=False)
class _Depth:
    details: NDArray[np.uint8]
    menus: NDArray[np.uint8]


def uniform_plan(
    start: PublicState,
    abstraction: Abstraction,
    classes: NDArray[np.integer] | None = None,
    model: CardModel = INDEPENDENT_DECK,
    is_tilted: bool = False,
) -> Plan:
    """Every subgame gets the same shape."""
    assert abstraction.buckets is not None and abstraction.max_draws is not None
    sizes = tuple(sorted(set(abstraction.buckets) - {N_VALUES}))
    buckets = make_buckets(sizes, classes).with_levels(model, (model.n_levels,), is_tilted)
    betting = betting_rounds(start.rules)
    if start.round == LAST_ROUND:
        return _split_into_subgames(start, buckets, [_Depth(np.zeros(1, np.uint8), np.zeros((0, 2), np.uint8))])
    n_lines = lines_per_block(betting, start.round, start.is_draw)
    layout = Layout(start, buckets, np.full((n_lines, 2), abstraction.max_draws[start.round] + 1, np.uint8))
    pieces, n_blocks, cells, slots = [], 1, 0, 0
    for round_index in range(start.round + 1, LAST_ROUND + 1):
        detail = (*sizes, N_VALUES).index(abstraction.buckets[round_index - 1])
        width = int(buckets.widths[round_index, detail])
        pieces.append(np.full(n_blocks, detail, np.uint8))
        cells += n_blocks * betting.n_rows[round_index] * width
        if round_index < LAST_ROUND:
            n_lines, menu = n_blocks * lines_per_block(betting, round_index), abstraction.max_draws[round_index] + 1
            pieces.append(np.full(2 * n_lines, menu, np.uint8))
            cells, slots = cells + n_lines * menu * (1 + menu) * width, slots + n_lines * width
            n_blocks = n_lines * menu**2
    n, shapes = layout.n_subgames, [np.concatenate(pieces)] * layout.n_subgames
    if not is_tilted:
        return Plan(layout, shapes, np.full(n, cells), np.full(n, slots))
    tilted = np.full(n, cells // model.n_levels)  # each has a regret, an average, a slope and a shift
    slots //= model.n_levels
    return Plan(layout, shapes, np.full(n, cells), np.full(n, slots), 16 * tilted + 8 * TILT_GROUP * slots, tilted)


def adaptive_plan(
    start: PublicState,
    cells: int,
    traffic: list[Traffic] | None = None,
    classes: NDArray[np.integer] | None = None,
    smallest_menus: tuple[int, ...] = (0, 0, 0),
    model: CardModel = INDEPENDENT_DECK,
    is_tilted: bool = False,
) -> Plan:
    """The finest tree of at most `cells` cells, or the smallest tree if that is larger.

    In a tilted tree with little room, only the busier lines allow drawing two again.
    """
    choices = (1, *(n for n in GRIDS if model.n_levels % n == 0 and (n > 2 or model.n_levels == 2)))
    buckets = make_buckets(LADDER, classes).with_levels(model, (1, model.n_levels) if is_tilted else choices, is_tilted)
    floor = tuple(map(max, smallest_menus, _SMALLEST_MENUS))
    grow = partial(_grow, start, buckets, traffic, floor)
    is_tight = is_tilted and cells < _ROOM_FOR_TWO_AGAIN * grow(0, _PRICE_RANGE[1], None)[1]
    depths = _finest_within(cells, partial(grow, _TWO_AGAIN_IMPORTANCE if is_tight else 0))
    return _split_into_subgames(start, buckets, depths, is_16_bit=cells >= _IN_16_BITS_FROM)


def _finest_within(budget: int, grow: Callable[[float, int | None], tuple[list[_Depth], int]]) -> list[_Depth]:
    """Search for the price. Once two trees lie on either side of the budget, their sizes say where to look."""
    (cheap, dear), too_many = _PRICE_RANGE, 0
    best, n_cells = grow(dear, None)
    for _ in range(_MOST_PRICES_TRIED):
        if n_cells >= _NEAR_ENOUGH * budget:
            break
        share = 0.5
        if too_many and dear - cheap < 2.5:
            share = np.clip(math.log((1 + _NEAR_ENOUGH) / 2 * budget / n_cells, too_many / n_cells), 0.1, 0.9)
        power = dear + share * (cheap - dear)
        depths, size = grow(power, 2 * budget)
        if depths and size <= budget:
            best, n_cells, dear = depths, size, power
        else:
            cheap, too_many = power, size
    return best


def _grow(
    start: PublicState,
    buckets: Buckets,
    traffic: list[Traffic] | None,
    smallest_menus: tuple[int, ...],
    two_again_from: float,
    power: float,
    budget: int | None,
) -> tuple[list[_Depth], int]:
    """The tree that a price of 10 ** `power` buys and its cells, or nothing once it passes `budget`."""
    betting, price = betting_rounds(start.rules), 10**power
    depths, n_cells = [], 0
    reach = np.ones((1, 2, 2), np.float32)  # (block, seat, strategy or exploiter)
    stake = np.array([start.settled_stake_bb], np.float32)
    previous = np.full((1, 2), 2 if start.round == 0 else 3)
    tiers = np.array([buckets.n_details // (len(LADDER) + 1) - 1])  # which choice of levels; none gets more than before
    twin = np.array([0 if traffic else -1])  # the same block in the pilot's tree, if it has one
    for depth, round_index in enumerate(range(start.round, LAST_ROUND + 1)):
        details = np.array([buckets.n_details - 1], np.uint8)
        if depth:
            worth = _importance(reach, stake) / price
            prices = (_TILT_PRICES[round_index],) if buckets.is_tilted else _LEVEL_PRICES[round_index]
            tiers = np.minimum(tiers, np.searchsorted(prices, worth))
            doublings = tiers * buckets.is_tilted * _TILTED_DOUBLINGS[round_index]
            details = (_details(round_index, worth, doublings) + tiers * (len(LADDER) + 1)).astype(np.uint8)
        widths = buckets.widths[round_index, details]
        if buckets.is_tilted:
            widths = buckets.strides[round_index, details] * np.where(tiers, _TILTED_CELL_COST, 1)
        n_cells += int(widths.sum()) * betting.n_rows[round_index]
        if round_index == LAST_ROUND:
            depths.append(_Depth(details, np.zeros((0, 2), np.uint8)))
            break
        pilot = traffic[depth] if traffic else None
        guess = guess_lines(start, round_index)
        block, line = np.divmod(np.arange(len(details) * len(guess)), len(guess))
        twin = np.where(twin[block] < 0, -1, twin[block] * len(guess) + line)
        reach = reach[block] * _blend(pilot.lines if pilot else None, twin, guess[line])
        stake = stake[block] + (0 if len(guess) == 1 else np.array(betting.line_bets[round_index], np.float32)[line])
        guessed = GUESSED_DRAWS[round_index][previous[block][:, [0, 1, 1, 1, 1, 1]]]
        draws = _blend(pilot.draws if pilot else None, twin, guessed)
        chances = np.stack([draws[:, 0, :, 1], np.einsum("na,nab->nb", draws[:, 0, :, 1], draws[:, 1:, :, 1])], 1)
        worth = _importance(reach, stake)[:, None] / price
        pays = chances * worth[..., None] >= _COUNT_PRICES[round_index]
        pays[..., 2] |= (previous[block] >= 2) & (worth >= max(_TWO_AGAIN_PRICE, two_again_from / price))
        if round_index == 0 and not start.is_draw:
            pays[..., 3] |= (stake[:, None] <= _SMALL_STAKE_BB) & (worth >= _THREE_AT_FIRST_PRICE)
        menus = np.maximum((pays * np.arange(1, N_COUNTS + 1)).max(axis=2), smallest_menus[round_index])
        depths.append(_Depth(details, menus.astype(np.uint8)))
        n_cells += int((widths[block] * draw_rows(menus)).sum())
        least_below = int(menus.prod(axis=1).sum()) * betting.n_rows[round_index + 1] * LADDER[0]
        if budget is not None and n_cells + least_below > budget:
            return [], 0
        parent, previous = children_of(menus)
        first, second = previous.T
        reach = reach[parent] * np.stack([draws[parent, 0, first], draws[parent, 1 + first, second]], axis=1)
        stake, twin, tiers = stake[parent], twin[parent], tiers[block[parent]]
        if pilot and round_index + 1 < LAST_ROUND:
            known = (twin >= 0) & (previous < pilot.menus[twin]).all(axis=1)
            twin = np.where(
                known, starts_of(pilot.menus.prod(axis=1))[twin] + first * pilot.menus[twin, 1] + second, -1
            )
    return depths, n_cells


def _blend(measured: Floats | None, twin: NDArray[np.int64], guess: Floats) -> Floats:
    """Adds a last axis: the chance for the strategy, and for its exploiter."""
    seen = guess
    if measured is not None:
        seen = measured[twin]
        seen[twin < 0] = np.nan
        seen = np.where(np.isnan(seen), guess, seen)
    return seen[..., None] * (1 - _STRAYING) + guess[..., None] * _STRAYING


def _importance(reach: Floats, stake: Floats) -> Floats:
    return (reach[:, 0, 0] * reach[:, 1, 1] + reach[:, 0, 1] * reach[:, 1, 0]) * (stake + 1)


def _details(round_index: int, worth: Floats, more_doublings: Floats) -> NDArray[np.uint8]:
    doublings = _DETAIL_EXPONENT * np.log2(np.maximum(worth, 1e-30)) + more_doublings
    details = np.rint(np.log2(_BUCKETS_AT_PRICE[round_index] / LADDER[0]) + doublings)
    return np.clip(details, *_DETAIL_RANGES[round_index]).astype(np.uint8)


def _split_into_subgames(start: PublicState, buckets: Buckets, depths: list[_Depth], is_16_bit: bool = False) -> Plan:
    layout = Layout(start, buckets, depths[0].menus, is_16_bit)
    # Each subgame's blocks are one run at every depth; `bounds` holds the ends of the runs.
    bounds = np.arange(layout.n_subgames + 1)
    pieces: list[list[Shape]] = []
    for round_index, depth in enumerate(depths[1:], start.round + 1):
        pieces.append(np.split(depth.details, bounds[1:-1]))
        if round_index < LAST_ROUND:
            bounds = bounds * lines_per_block(layout.trunk.betting, round_index)
            pieces.append(np.split(depth.menus.ravel(), 2 * bounds[1:-1]))
            bounds = np.append(0, np.cumsum(depth.menus.prod(axis=1, dtype=np.int64)))[bounds]
    return plan_from_shapes(layout, [np.concatenate(parts) for parts in zip(*pieces, strict=True)])


def plan_from_shapes(layout: Layout, shapes: list[Shape]) -> Plan:
    """Check and size the subgames, holding one tree at a time."""
    blind = Buckets(layout.buckets.maps) if layout.buckets.is_tilted else None

    def sizes_of(tree: Tree) -> tuple[int, int, int, int]:
        trained = build_tree(tree.start, blind, tree.shape, is_trunk=False) if blind else tree
        tilted = (tree.n_cells - trained.n_cells) // max(layout.buckets.model.n_levels - 1, 1)
        n_bytes = (4 if layout.is_16_bit else 8) * trained.n_cells
        n_bytes += 8 * TILT_GROUP * (tree.n_tilts + int(tree.tilted_widths.sum()))  # two rows of features for each
        return tree.n_cells, trained.n_slots, n_bytes, tilted

    sizes = np.array([sizes_of(layout.subgame(*each)) for each in enumerate(shapes)], np.int64).reshape(-1, 4)
    return Plan(layout, shapes, *sizes.T)
