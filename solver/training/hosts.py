"""Where a solve's subgames live."""

from pathlib import Path
from typing import Protocol

from abstractions.shaping import Plan
from game.errors import BadugiError
from game.locks import Lock
from game.typed_text import count_of
from solver.threads import thread_count
from solver.training.memory import check_memory, gigabytes, memory_available, memory_needed
from solver.training.shard import Shard, Workforce
from solver.training.state_files import SavedState


class WorkforceLost(BadugiError):
    """Part of a workforce died. The solve hires another and goes on from its last checkpoint."""


class Host(Protocol):
    def peak_bytes(self, plan: Plan) -> int:
        """The most memory that any one process would need."""

    def check(self, plan: Plan, checkpoints: Path | None) -> str:
        """Refuse a plan that cannot run here, given the checkpoints' folder. Otherwise, its needs in words."""

    def hire(self, plan: Plan, locks: tuple[Lock, ...], saved: SavedState | None) -> Workforce:
        """Allocate the subgames, fresh or as `saved`."""


class ThisMachine:
    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def peak_bytes(self, plan: Plan) -> int:
        return memory_needed(plan, self.threads)

    def check(self, plan: Plan, checkpoints: Path | None) -> str:
        check_memory(self.peak_bytes(plan), memory_available())
        return f"{gigabytes(self.peak_bytes(plan))} of memory, on {count_of(self.threads, 'thread')}"

    def hire(self, plan: Plan, locks: tuple[Lock, ...], saved: SavedState | None) -> Workforce:
        return Shard(plan.layout, dict(enumerate(plan.shapes)), locks, self.threads, saved)
