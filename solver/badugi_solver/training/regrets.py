"""The training state of one tree: the trunk or a subgame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.tree import Tree, draw_rows, starts_of
from badugi_game.public_state import N_COUNTS
from badugi_game.rules import IP, OOP
from badugi_solver.features import N_FEATURES
from badugi_solver.simd import load_kernel
from badugi_solver.simd.arena import aligned_zeros
from badugi_solver.strategy.policy import Location, PolicyTable, decision_at
from badugi_solver.threads import scratch
from badugi_solver.training.cells import Cells, averages_as_floats, mask_of
from badugi_solver.training.transitions import Transitions

if TYPE_CHECKING:
    from badugi_solver.training._cfr import Kernel

Floats = NDArray[np.float32]
#: A lazy draw counts as reached at least this often by the seat that learns, which could always choose to go there.
_LEAST_REACH = 0.1
#: Each seat trains against this much of the other's tilt. Real thresholds shift the features less than normal scores
#: would, and among strategies that are about as safe, this leans to those that punish play without the cards.
_OPPONENT_TILT = 0.6
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Step:
    """One seat's pass of one iteration (the first is 1), with the constants that the kernel needs."""

    iteration: int
    seat: int
    positive_discount: float
    negative_discount: float  # above 0, or it would turn a mask's infinity into NaN
    average_weight: float
    patience: tuple[float, float, float]
    least_reach: float
    slope_discount: float
    opponent_tilt: float
    dither: float  # from 0 to 1, spread evenly over the iterations

    @classmethod
    def of(cls, iteration: int, seat: int, patience: float, floored: bool = False) -> "Step":
        """Discounted CFR, or if `floored` DCFR+, which forgets negative regrets and averages over a later stretch.

        It then also forgets the first ten iterations or so, whose regrets are wild, and hardly any later ones.
        """
        growth = (iteration / 9) ** 3 if floored else iteration**1.5
        return cls(
            iteration,
            seat,
            positive_discount=growth / (growth + 1),
            negative_discount=1e-20 if floored else 0.5,
            average_weight=(iteration / 100) ** (4 if floored else 3),
            patience=(0, patience, patience),
            least_reach=_LEAST_REACH,
            slope_discount=(iteration / (iteration + 1)) ** 3,
            opponent_tilt=_OPPONENT_TILT,
            dither=iteration * _GOLDEN_RATIO % 1,
        )


@dataclass(frozen=True)
class Rounding:
    """How the average strategy becomes bytes: probabilities below `cut` go, and `tolerance` trades error for size."""

    cut: float = 0.001
    tolerance: float = 0.0
    compression: int = 3  # zstandard's level
    holdings: float = 1e6  # that calibrate the tilts, on a line that every hand takes
    fewest_holdings: int = 1000  # on the rarest line. A bucket that gets too few is left to the table.
    least_spread: float = 0.0  # the traffic from which a tilt is also spread over the levels of its table


class Frequencies(NamedTuple):
    """What locks with frequencies fix in one tree. frequencies.py makes them."""

    shares: NDArray[np.uint8]  # by cell, in 255ths; 0 for a free action
    is_locked: NDArray[np.uint8]  # by `Betting.states`: whether any such decision has a share


class Regrets:
    """Regrets and averages (a cell each), the piles and clocks of the lazy updates, and room for any tilts."""

    def __init__(self, tree: Tree, transitions: Transitions, is_16_bit: bool = False) -> None:
        self.tree, self.transitions, self.entries = tree, transitions, transitions.of_tree(tree)
        is_16_bit &= not tree.is_trunk  # which is small, and counts in every hand
        n_floats = tree.n_cells // 2 if is_16_bit else tree.n_cells
        n_slopes, n_last_evs = N_FEATURES * tree.n_tilts, 2 * N_FEATURES * int(tree.tilted_widths.sum())
        sizes = np.array([n_floats, n_floats, 4 * tree.n_slots, 8 * len(tree.lines), n_slopes, n_slopes, n_last_evs])
        #: Everything that a checkpoint must hold, in one allocation.
        self.state = aligned_zeros(int(sizes.sum()))
        parts = np.split(self.state, sizes.cumsum()[:-1])
        regrets, averages, self.piles, self.clocks, self.slopes, self.shifts, self.last_evs = parts
        self.regrets: Cells = regrets.view(np.uint16) if is_16_bit else regrets
        self.averages: Cells = averages.view(np.uint16) if is_16_bit else averages
        self.kernel: Kernel = load_kernel("badugi_solver.training._cfr").Kernel(self)
        self.frequencies: Frequencies | None = None

    @property
    def link_width(self) -> int:
        return self.tree.buckets.model.width

    @property
    def ev_width(self) -> int:
        """How much of a link the EVs fill on their way back."""
        return self.link_width

    def run_subgame(self, step: Step, link: Floats) -> int:
        """Replace what the trunk has written to `link` by the EVs. Returns the cells visited."""
        return self.kernel.run_subgame(step, link, scratch(len(link)))

    def run_trunk(self, step: Step, ranges: Floats, links: Floats, out: Floats | None) -> None:
        """With `out` None, write the `links` that play reaches from `ranges`. Otherwise update from their EVs."""
        self.kernel.run_trunk(step, ranges[1 - step.seat], links, out, scratch(self.link_width))

    def forbid(self, location: Location, bits: NDArray[np.uint8]) -> None:
        """Mask one decision, given a bit for each action that each value (1092,) may not take."""
        decision = decision_at(self.tree, location)
        for action in range(decision.n_actions):
            barred = decision.columns[:, (bits >> action & 1) == 1]
            self.regrets[decision.offset + action * decision.width + barred.astype(np.int64)] = mask_of(self.regrets)

    def restart(self, share_kept: float) -> None:
        """Keep the current strategy, with only `share_kept` of its regrets, and forget all else."""
        self.regrets *= share_kept
        for forgotten in (self.averages, self.piles, self.clocks):
            forgotten[:] = 0

    def rounded(self, ranges: Floats, rounding: Rounding) -> tuple[PolicyTable, Floats]:
        """The average strategy, given both players' `ranges` (2, width): at the root, or before a subgame's draw.

        For the trunk, also those ranges of every subgame, (subgames, 2, width).
        """
        cells = np.zeros(self.tree.n_cells, np.uint8)
        links = np.zeros((self.tree.n_exits, *ranges.shape), np.float32)
        round_average = load_kernel("badugi_solver.training._rounding").round_average
        round_average(self, ranges, cells, links, rounding, scratch(ranges.shape[1]))
        if self.frequencies:
            load_kernel("badugi_solver.training._locking").impose(self, *self.frequencies, cells)
        return PolicyTable(self.tree, cells), links

    def draw_masses(self) -> Floats:
        """(lines, 6, 5): the average strategy's total weight on each count, laid out as `Traffic.draws`."""
        lines, menus = self.tree.lines, self.tree.lines["menu"]
        masses = np.zeros((len(lines), 1 + N_COUNTS, N_COUNTS), np.float32)
        if len(lines):
            widths = np.repeat(self.tree.blocks["width"][self.tree.line_blocks], draw_rows(menus))
            counts = np.arange(N_COUNTS)
            offered = np.zeros(masses.shape, bool)
            offered[:, 0] = counts < menus[:, [OOP]]
            offered[:, 1:] = offered[:, 0, :, None] & (counts < menus[:, [IP]])[:, None]
            masses[:] = np.nan
            averages = averages_as_floats(self.averages[lines["offset"][0] :])
            masses[offered] = np.add.reduceat(averages, starts_of(widths))
        return masses
