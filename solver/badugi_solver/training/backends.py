"""Where a solve's subgames live."""

from pathlib import Path
from typing import Protocol

from badugi_abstractions.shaping import Plan
from badugi_game.errors import BadugiError
from badugi_game.locks import Lock
from badugi_game.notation.typed_text import count_of
from badugi_solver.threads import thread_count
from badugi_solver.training.memory import check_memory, gigabytes, memory_available, memory_needed
from badugi_solver.training.shard import Shard, SubgameRunner
from badugi_solver.training.state_files import SavedState


class WorkerLost(BadugiError):
    """Part of a runner died. The solve allocates another and goes on from its last checkpoint."""


class Backend(Protocol):
    def peak_bytes(self, plan: Plan) -> int:
        """The most memory that any one process would need."""

    def check(self, plan: Plan, checkpoints: Path | None) -> str:
        """Refuse a plan that cannot run here, given the checkpoints' folder. Otherwise, its needs in words."""

    def allocate(self, plan: Plan, locks: tuple[Lock, ...], saved: SavedState | None) -> SubgameRunner:
        """Allocate the subgames, fresh or as `saved`."""


class LocalBackend:
    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def peak_bytes(self, plan: Plan) -> int:
        return memory_needed(plan, self.threads)

    def check(self, plan: Plan, checkpoints: Path | None) -> str:
        check_memory(self.peak_bytes(plan), memory_available())
        return f"{gigabytes(self.peak_bytes(plan))} of memory, on {count_of(self.threads, 'thread')}"

    def allocate(self, plan: Plan, locks: tuple[Lock, ...], saved: SavedState | None) -> SubgameRunner:
        return Shard(plan.layout, dict(enumerate(plan.shapes)), locks, self.threads, saved)
