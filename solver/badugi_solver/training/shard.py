"""Subgames in training on this machine: all of them in a local solve, or one worker's share on a cluster."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np

from badugi_abstractions.tree import Layout, Shape, Tree
from badugi_game.locks import Lock
from badugi_game.root import Root
from badugi_solver.masks import bucket_members, forbidden_table, pinned_decisions
from badugi_solver.strategy.policy import locate
from badugi_solver.threads import ThreadTeam, in_order
from badugi_solver.training.frequencies import lock_frequencies
from badugi_solver.training.measuring import Finished, finish_subgame
from badugi_solver.training.regrets import Floats, Regrets, Rounding, Step
from badugi_solver.training.state_files import SavedState, load_state, save_state
from badugi_solver.training.tilted_regrets import regrets_for


class SubgameRunner(Protocol):
    """Whatever holds the subgames. `links` always has a row for every subgame of the game."""

    def run_below(self, step: Step, trunk: Regrets, ranges: Floats, links: Floats) -> None:
        """Train each subgame on what `trunk` passes down of the root's `ranges`, and write the EVs to its row."""

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        """Round and measure each subgame, in order, given both ranges before its draw (2, width)."""

    def save(self, folder: Path) -> dict[int, int]:
        """Write each subgame's state into `folder`, and return the checksums."""

    def close(self) -> None: ...


class Shard:
    """A `SubgameRunner` on this machine's threads. It answers only in the rows of its own subgames."""

    def __init__(
        self,
        layout: Layout,
        shapes: Mapping[int, Shape],
        locks: tuple[Lock, ...] = (),
        threads: int | None = None,
        saved: SavedState | None = None,
    ) -> None:
        self.layout, self._locks = layout, locks
        trees = {index: layout.subgame(index, shape) for index, shape in sorted(shapes.items())}
        self.regrets_of = regrets_for(layout.buckets, layout.is_16_bit)
        self.subgames = {index: self.regrets_of(tree) for index, tree in trees.items()}
        self._threads = ThreadTeam(threads)
        # The largest go first, so that the threads end together.
        self._order = sorted(trees, key=lambda index: -trees[index].n_cells)
        #: The cells that each subgame's passes have read so far.
        self.cells_visited = dict.fromkeys(trees, 0)
        seed(layout, self.subgames, locks, self._threads.size)
        if saved:
            list(in_order(lambda i: load_state(saved, i, self.subgames[i]), trees, self._threads.size))

    def add(self, index: int, shape: Shape) -> None:
        """Take over a subgame, whose state the caller must then fill."""
        added = self.regrets_of(self.layout.subgame(index, shape))
        lock_frequencies(self.layout, {index: added}, self._locks)
        self.subgames = dict(sorted({**self.subgames, index: added}.items()))
        self._order = sorted(self.subgames, key=lambda index: -self.subgames[index].tree.n_cells)
        self.cells_visited[index] = 0

    def remove(self, index: int) -> None:
        del self.subgames[index], self.cells_visited[index]
        self._order.remove(index)

    def run_below(self, step: Step, trunk: Regrets, ranges: Floats, links: Floats) -> None:
        fill_links(step, trunk, ranges, links)
        self.run_pass(step, links)

    def run_pass(self, step: Step, links: Floats) -> None:
        """Replace each subgame's row, as `fill_links` left it, by the EVs."""

        def work(index: int) -> None:
            self.cells_visited[index] += self.subgames[index].run_subgame(step, links[index])

        self._threads.run(work, self._order)

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        return in_order(lambda i: self._finish(i, links[i], rounding, pack), self.subgames, self._threads.size)

    def save(self, folder: Path) -> dict[int, int]:
        checksums = in_order(lambda i: save_state(folder, i, self.subgames[i].state), self.subgames, self._threads.size)
        return dict(zip(self.subgames, checksums, strict=True))

    def close(self) -> None:
        self._threads.close()
        self.subgames = {}

    def _finish(self, index: int, before_draw: Floats, rounding: Rounding, pack: bool) -> Finished:
        table, _ = self.subgames[index].rounded(before_draw, rounding)
        start, model = self.layout.start, self.layout.buckets.model
        drawn = zip(table.tree.start.draws[-1], start.seen, model.unpadded(before_draw[:, : model.width]), strict=True)
        ranges = [model.draw(start.round, seen, n).forward(reach) if n else reach for n, seen, reach in drawn]
        root = Root(table.tree.start, np.array(ranges))
        return finish_subgame(self.layout, index, table, root, rounding.compression if pack else None)


def fill_links(step: Step, trunk: Regrets, ranges: Floats, links: Floats) -> None:
    """Write what reaches each subgame. `trunk` must come out unchanged, since a worker may do this on a copy."""
    # The opponent's masses come first in a link. Where they stay zero, the rest of a tilt's link is not used.
    links[:, : trunk.tree.buckets.model.width] = 0
    trunk.run_trunk(step, ranges, links, None)


def seed(
    layout: Layout, parts: Mapping[int, Regrets] | Mapping[None, Regrets], locks: tuple[Lock, ...], threads: int
) -> None:
    """Give fresh regrets, by subgame or None for the trunk, their starting strategy and their masks."""
    members, forbidden = bucket_members(layout.buckets), forbidden_table(layout, locks)
    list(in_order(lambda part: part.kernel.seed(members, forbidden), parts.values(), threads))
    held: dict[int | None, Regrets] = dict(parts.items())

    def tree_of(index: int) -> Tree:
        return held[index].tree

    for state, bits in pinned_decisions(layout.start, locks):
        try:
            location = locate(layout, tree_of, state)
        except KeyError:  # it lies in a subgame held elsewhere
            continue
        if location.subgame in held:
            held[location.subgame].forbid(location, bits)
    lock_frequencies(layout, held, locks)
