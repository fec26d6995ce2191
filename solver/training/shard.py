"""Subgames in training on this machine: all of them in a local solve, or one worker's share on a cluster."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from abstractions import draws
from abstractions.draws import Vector
from abstractions.transitions import Transitions, transitions_used
from abstractions.tree import Layout, Shape, Tree
from game.locks import Lock
from game.rules import OOP
from game.values import N_VALUES
from solver.evaluation.exploitability import BEST_RESPONSES, self_play_values, subgame_values
from solver.evaluation.walk import stake_of
from solver.masks import bucket_members, forbidden_table, pinned_decisions
from solver.strategy.chunks import table_chunks
from solver.strategy.container import Chunk
from solver.strategy.policy import locate
from solver.threads import Crew, in_order, scratch
from solver.training.regrets import Floats, Regrets, Rounding, Step
from solver.training.state_files import SavedState, load_state, save_state


@dataclass(frozen=True, eq=False)
class Finished:
    """A subgame's average strategy, measured as rounded."""

    index: int
    best_responses: Vector  # (2, 1092) at its start
    self_play: Vector | None = None  # the same, if packed
    per_unit: Vector | None = None  # `self_play` per unit of the opponent's range
    chunks: dict[str, Chunk] | None = None


class Workforce(Protocol):
    """Whatever holds the subgames. `links` always has a row for every subgame of the game."""

    def run_pass(self, step: Step, links: Floats) -> None:
        """Replace each subgame's row, the opponent's range before the draw (1096,), by the values."""

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        """Round and measure each subgame, in order, given both ranges before its draw (2, 1096)."""

    def save(self, folder: Path) -> dict[int, int]:
        """Write each subgame's state into `folder`, and return the checksums."""

    def close(self) -> None: ...


class Shard:
    """A `Workforce` on this machine's threads. It touches only the rows of its own subgames."""

    def __init__(
        self,
        layout: Layout,
        shapes: Mapping[int, Shape],
        locks: tuple[Lock, ...] = (),
        threads: int | None = None,
        saved: SavedState | None = None,
    ) -> None:
        self.layout = layout
        trees = {index: layout.subgame(index, shape) for index, shape in sorted(shapes.items())}
        transitions = Transitions(layout.buckets, transitions_used(layout, trees.values()))
        self.subgames = {
            index: Regrets(layout, tree, transitions, stake_of(layout.subgame_start(index), OOP))
            for index, tree in trees.items()
        }
        self._crew = Crew(threads)
        # The largest go first, so that the threads end together.
        self._order = sorted(trees, key=lambda index: -trees[index].n_cells)
        #: The cells that each subgame's passes have read so far.
        self.cells_visited = dict.fromkeys(trees, 0)
        if saved:
            list(in_order(lambda i: load_state(saved, i, self.subgames[i].state), trees, self._crew.size))
        else:
            seed(layout, self.subgames, locks, self._crew.size)

    def run_pass(self, step: Step, links: Floats) -> None:
        def work(index: int) -> None:
            self.cells_visited[index] += self.subgames[index].kernel.run_subgame(step, links[index], scratch())

        self._crew.run(work, self._order)

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        return in_order(lambda index: self._finish(index, links[index], rounding, pack), self.subgames, self._crew.size)

    def save(self, folder: Path) -> dict[int, int]:
        checksums = in_order(lambda i: save_state(folder, i, self.subgames[i].state), self.subgames, self._crew.size)
        return dict(zip(self.subgames, checksums, strict=True))

    def close(self) -> None:
        self._crew.close()
        self.subgames = {}

    def _finish(self, index: int, before_draw: Floats, rounding: Rounding, pack: bool) -> Finished:
        table, _ = self.subgames[index].rounded(before_draw, rounding)
        start = self.layout.start
        counts = self.layout.subgame_roots[1][index].tolist()
        reaches = before_draw[:, :N_VALUES].astype(np.float64)
        ranges = np.array([draws.forward(start.round, *pair) for pair in zip(counts, reaches, strict=True)])
        best = subgame_values(table, index, ranges, BEST_RESPONSES)
        if not pack:
            return Finished(index, best)
        played, per_unit, at_lines = self_play_values(table, index, ranges)
        if start.round == 0:
            table = replace(table, values=at_lines)
        return Finished(index, best, played, per_unit, table_chunks(table, rounding.compression))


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
            position = locate(layout, tree_of, state)
        except KeyError:  # it lies in a subgame held elsewhere
            continue
        if position.subgame in held:
            held[position.subgame].forbid(position, bits)
