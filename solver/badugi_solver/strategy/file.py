"""The strategy file: a container (container.py) of tables (chunks.py) with a record of the solve.

The chunks are ``ranges``, ``buckets``, ``menus``, ``trunk/{flags,rows,values}`` and, for each subgame ``n``,
``n/{shape,flags,rows}`` and ``n/values`` where it starts with the second betting round. A tilt adds ``tilts`` to each
part. A strategy that was written down has shared rounds (shared_rounds.py) in place of the parts. docs/files.md has the
details.
"""

import io
import math
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from badugi_game.errors import BadugiError
from badugi_game.locks import Lock, has_frequencies
from badugi_game.rules import mean_of_seats
from badugi_solver.strategy.chunks import describe_game, game_chunks, read_game, read_packed, read_table, read_tree
from badugi_solver.strategy.container import Container, Format, Writer, damaged, open_container
from badugi_solver.strategy.packed import PackedTable
from badugi_solver.strategy.policy import Policy, PolicyTable
from badugi_solver.strategy.shared_rounds import SharedPolicy, read_shared, shared_chunks
from badugi_solver.strategy.stored_locks import read_lock

STRATEGY_FORMAT = Format("strategy file", b"\x89BADUGI\n", 3)
#: A file that needs nothing of version 3 is written as this, so that older programs open it.
PLAIN_FORMAT = STRATEGY_FORMAT._replace(version=2)
#: Unpacked subgames are kept up to this many bytes, the least recently used going first. Any two fit.
_CACHE_BYTES = 400 << 20
#: The same for packed subgames, which take about 0.6 bytes a cell.
_PACKED_BYTES = 1000 * 10**6


@dataclass(frozen=True)
class SolveRecord:
    """How a strategy was made, and what was measured on the stored tables, in their card model."""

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

    @property
    def is_fitted(self) -> bool:
        """Whether the tables were fitted to their model after a tilt's training, and so are not its average."""
        return "fit" in self.settings


@dataclass(frozen=True, eq=False)
class StrategyFile:
    container: Container
    policy: Policy
    solved: SolveRecord | None  # None for a strategy that was written down
    locks: tuple[Lock, ...]
    assumptions: tuple[str, ...] = ()  # the habits that a described opponent was made from

    @property
    def record(self) -> SolveRecord:
        """For whatever needs a file from a solve."""
        if self.solved is None:
            raise BadugiError(
                f"{self.container.name} did not come from a solve", "not_from_a_solve", path=self.container.name
            )
        return self.solved

    @classmethod
    def open(cls, path: Path, *, is_constant: bool = False) -> "StrategyFile":
        return cls.read(open_container(path, STRATEGY_FORMAT, is_constant=is_constant))

    @classmethod
    def read(cls, container: Container) -> "StrategyFile":
        layout, root = read_game(container)
        if "shared/rounds" in container.entries:
            return cls(container, read_shared(container, layout, root), None, (), _read_assumptions(container))
        trunk, record = read_table(container, layout.trunk, "trunk"), _read_record(container)
        try:
            locks = tuple(read_lock(stored, root.start) for stored in container.header.get("locks", record.locks))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise damaged(container.name, "its locks make no sense", "locks_senseless") from error

        @cached(LRUCache(_CACHE_BYTES, lambda table: min(table.cells.size, _CACHE_BYTES // 2)), lock=threading.Lock())
        def subgame(index: int) -> PolicyTable:
            return read_table(container, read_tree(container, layout, index), str(index))

        return cls(container, Policy(root, trunk, subgame), record, locks)

    @cached_property
    def live_policy(self) -> Policy:
        """`policy` for hands that come one at a time, in no order: it plays real cards without unpacking subgames."""
        if self.policy.shares_blocks:
            return self.policy
        container, layout = self.container, self.policy.layout

        @cached(LRUCache(_PACKED_BYTES, lambda table: min(table.n_bytes, _PACKED_BYTES // 2)), lock=threading.Lock())
        def packed(index: int) -> PackedTable:
            return read_packed(container, read_tree(container, layout, index), str(index))

        return replace(self.policy, packed=packed)


def format_for(locks: Iterable[Lock]) -> Format:
    """That of a solve's file."""
    return STRATEGY_FORMAT if has_frequencies(locks) else PLAIN_FORMAT


def shared_file(policy: SharedPolicy, assumptions: tuple[str, ...] = ()) -> bytes:
    """The file of a strategy that was written down. Nothing of its play is lost."""
    stream = io.BytesIO()
    writer = Writer(stream, STRATEGY_FORMAT)
    for name, chunk in (game_chunks(policy.layout, policy.root) | shared_chunks(policy)).items():
        writer.add(name, chunk)
    writer.finish(describe_game(policy.layout) | ({"assumptions": assumptions} if assumptions else {}))
    return stream.getvalue()


def _read_assumptions(container: Container) -> tuple[str, ...]:
    lines = container.header.get("assumptions", [])
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise damaged(container.name, "its assumptions make no sense", "assumptions_senseless")
    return tuple(lines)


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
        raise damaged(container.name, "its record of the solve makes no sense", "record_senseless") from error
