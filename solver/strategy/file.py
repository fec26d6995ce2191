"""The strategy file: a container (container.py) of tables (chunks.py) with a record of the solve.

The chunks are ``ranges``, ``buckets``, ``menus``, ``trunk/{flags,rows,values}`` and, for each subgame ``n``,
``n/{shape,flags,rows}`` and ``n/values`` where it starts with the second betting round. docs/files.md has the details.
"""

import math
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abstractions.tree import Layout
from game.rules import mean_of_seats
from solver.files import open_container
from solver.strategy.chunks import read_game, read_table, read_tree
from solver.strategy.container import Container, Format, damaged
from solver.strategy.policy import Policy, Table

STRATEGY_FORMAT = Format("strategy file", b"\x89BADUGI\n", 1)
#: Unpacked subgames are kept up to this many bytes, the least recently used going first.
_CACHE_BYTES = 400 << 20


@dataclass(frozen=True)
class SolveRecord:
    """How a strategy was made, and what was measured on the stored tables, in the independent-deck model."""

    iterations: int
    seconds: float  # of training
    cells: int
    best_response_mbb: tuple[float, float]  # (oop, ip)
    value_mbb: tuple[float, float]  # of self-play, (oop, ip)
    stopped_by: str  # iterations, time, target, plateau or interrupt
    settings: dict[str, Any] = field(default_factory=dict)
    locks: tuple[str, ...] = ()
    convergence: tuple[tuple[int, float, float], ...] = ()  # (iteration, seconds, exploitability)

    @property
    def exploitability_mbb(self) -> float:
        return mean_of_seats(self.best_response_mbb)


@dataclass(frozen=True, eq=False)
class StrategyFile:
    container: Container
    policy: Policy
    record: SolveRecord

    @classmethod
    def open(cls, path: Path) -> "StrategyFile":
        return cls.read(open_container(path, STRATEGY_FORMAT))

    @classmethod
    def read(cls, container: Container) -> "StrategyFile":
        layout, ranges = read_game(container)
        trunk = read_table(container, layout, layout.trunk, "trunk")
        return cls(container, Policy(ranges, trunk, _Subgames(container, layout)), _read_record(container))


class _Subgames:
    """Unpacks subgames when they are first asked for."""

    def __init__(self, container: Container, layout: Layout) -> None:
        self._container, self._layout = container, layout
        self._tables: OrderedDict[int, Table] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, index: int) -> Table:
        with self._lock:
            if index in self._tables:
                self._tables.move_to_end(index)
                return self._tables[index]
        table = read_table(self._container, self._layout, read_tree(self._container, self._layout, index), str(index))
        with self._lock:
            self._tables[index] = table
            while len(self._tables) > 2 and sum(kept.cells.size for kept in self._tables.values()) > _CACHE_BYTES:
                self._tables.popitem(last=False)
        return table


def _read_record(container: Container) -> SolveRecord:
    def finite(number: float) -> float:
        if not math.isfinite(number):
            raise ValueError(number)
        return float(number)

    try:
        solve = container.header["solve"]
        (best_oop, best_ip), (value_oop, value_ip) = solve["best_response_mbb"], solve["value_mbb"]
        return SolveRecord(
            int(solve["iterations"]),
            finite(solve["seconds"]),
            int(solve["cells"]),
            (finite(best_oop), finite(best_ip)),
            (finite(value_oop), finite(value_ip)),
            str(solve["stopped_by"]),
            dict(solve["settings"]),
            tuple(map(str, solve["locks"])),
            tuple((int(at), finite(seconds), finite(mbb)) for at, seconds, mbb in solve["convergence"]),
        )
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise damaged(container.name, "its record of the solve makes no sense") from error
