"""Measuring a strategy's rounded tables and packing them, one subgame at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from badugi_abstractions.tree import Layout
from badugi_game.root import Root
from badugi_game.rules import mean_of_seats
from badugi_game.values import Vector
from badugi_solver.evaluation.exploitability import (
    BEST_RESPONSES,
    SELF_PLAY,
    root_evs_mbb,
    self_play_evs,
    subgame_evs,
)
from badugi_solver.strategy.chunks import game_chunks, table_chunks
from badugi_solver.strategy.container import Chunk
from badugi_solver.strategy.policy import Policy, PolicyTable

#: Is given each chunk of a strategy's file, by name.
Keep = Callable[[str, Chunk], object]


@dataclass(frozen=True, eq=False)
class Finished:
    """A subgame's average strategy, measured as rounded."""

    index: int
    best_responses: Vector  # (2, states) at its start
    self_play: Vector | None = None  # the same, if packed
    per_unit: Vector | None = None  # `self_play` per unit of the opponent's range
    chunks: dict[str, Chunk] | None = None


@dataclass(frozen=True)
class Measurement:
    """By seat, in mbb/hand. Self-play is valued only when the strategy is written."""

    best_response_mbb: tuple[float, float]
    value_mbb: tuple[float, float] | None = None

    @property
    def exploitability_mbb(self) -> float:
        return mean_of_seats(self.best_response_mbb)


def finish_subgame(layout: Layout, index: int, table: PolicyTable, root: Root, compression: int | None) -> Finished:
    """`root` holds the ranges at its start. With a `compression` it is also packed."""
    best = subgame_evs(table, root, BEST_RESPONSES)
    if compression is None:
        return Finished(index, best)
    played, per_unit, at_lines = self_play_evs(table, root)
    if layout.start.round == 0:
        table = replace(table, evs=at_lines.astype(np.float32))
    return Finished(index, best, played, per_unit, table_chunks(table, compression))


def finish_game(
    layout: Layout, root: Root, trunk: PolicyTable, subgames: Iterable[Finished], compression: int, keep: Keep | None
) -> Measurement:
    """Walk the trunk over the `subgames`, which must be packed if there is a `keep`."""
    best, played, per_unit = np.zeros((3, layout.n_subgames, 2, layout.buckets.model.n_states))
    for done in subgames:
        best[done.index] = done.best_responses
        if keep and done.chunks:
            played[done.index], per_unit[done.index] = done.self_play, done.per_unit
            for name, chunk in done.chunks.items():
                keep(f"{done.index}/{name}", chunk)
    policy = Policy(root, trunk, _never_read)
    best_oop, best_ip = root_evs_mbb(policy, BEST_RESPONSES, best)
    if not keep:
        return Measurement((best_oop, best_ip))
    for name, chunk in game_chunks(layout, root).items():
        keep(name, chunk)
    for name, chunk in table_chunks(replace(trunk, evs=per_unit.astype("f4")), compression).items():
        keep(f"trunk/{name}", chunk)
    value_oop, value_ip = root_evs_mbb(policy, SELF_PLAY, played)
    return Measurement((best_oop, best_ip), (value_oop, value_ip))


def _never_read(index: int) -> PolicyTable:
    raise AssertionError(f"walking the trunk asked for subgame {index}")
