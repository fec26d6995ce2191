"""What stands behind a `Strategy`. Users never see it; the package's modules get it from `core_of`."""

import mmap
import threading
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from badugi.tables import cached_tables
from badugi_game.errors import BadugiError
from badugi_game.notation.history import parse_history
from badugi_game.public_state import PublicState
from badugi_solver.evaluation.analysis import Analyst
from badugi_solver.strategy.file import StrategyFile, shared_file
from badugi_solver.strategy.policy import Policy
from badugi_solver.strategy.shared_rounds import SharedPolicy

if TYPE_CHECKING:
    from badugi_solver.resolving import Resolved

_CACHED_RESOLVES = 4


class StrategyCore:
    def __init__(self, policy: Policy, stored: StrategyFile | None, assumptions: tuple[str, ...] = ()) -> None:
        self.assumptions = stored.assumptions if stored else assumptions
        self.policy, self.root, self.start, self.stored = policy, policy.root, policy.start, stored
        self.live_policy = stored.live_policy if stored else policy
        is_fitted = bool(stored and stored.solved and stored.solved.is_fitted)
        self.analyst = Analyst(policy, stored.locks if stored else (), is_fitted)
        self.table_at = cached_tables(self.analyst)
        self.resolved = cached(LRUCache(_CACHED_RESOLVES), self._resolve_key, threading.Lock())(self._resolve)

    def file_bytes(self) -> bytes | mmap.mmap | None:
        """None for a policy that was neither read from a file nor written down."""
        if self.stored:
            return self.stored.container.data
        return shared_file(self.policy, self.assumptions) if isinstance(self.policy, SharedPolicy) else None

    def decision(self, history: str) -> PublicState:
        state = parse_history(history, self.start)
        if state.is_over:
            raise BadugiError(
                f"the hand is over after {state.history}, so there is nothing to decide",
                "nothing_to_decide",
                history=state.history,
            )
        return state

    def _resolve_key(self, state: PublicState, _progress: bool) -> tuple[PublicState, int]:
        """One solve serves all of a player's decisions in a stage, so that they fit together."""
        return self.start.play(*(action for stage in state.stages[:-1] for action in stage)), state.player

    def _resolve(self, state: PublicState, progress: bool) -> "Resolved":
        from badugi_solver.resolving import resolve  # training is slow to import

        return resolve(self.analyst, *self._resolve_key(state, progress), progress=progress)
