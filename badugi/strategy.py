"""A strategy, as users hold it."""

import os
from functools import cache, lru_cache
from pathlib import Path

from badugi.advice import Advice, Table, make_table
from game.errors import BadugiError
from game.hand_notation import parse_hand
from game.history_notation import parse_history
from game.locks import parse_lock
from game.public_state import PublicState
from game.rules import Rules
from solver.evaluation.analysis import Analyst
from solver.files import write_file
from solver.strategy.file import SolveRecord, StrategyFile
from solver.strategy.policy import Policy

_SHIPPED_NAME = "shipped.badugi"
_CACHED_TABLES = 512


class Strategy:
    """How both seats play a game or a spot. Get one from `load`, `solve` or `spot`."""

    def __init__(self, policy: Policy, name: str, stored: StrategyFile | None = None) -> None:
        self.name = name
        self._policy, self._stored = policy, stored
        locks = [parse_lock(text, policy.start) for text in stored.record.locks] if stored else []
        self._analyst = Analyst(policy, locks)
        self._table_at = lru_cache(_CACHED_TABLES)(lambda state: make_table(self._analyst, state))

    def __repr__(self) -> str:
        return f"<Strategy {self.name!r}, cap {self.rules.cap}>"

    @property
    def rules(self) -> Rules:
        return self._policy.start.rules

    @property
    def record(self) -> SolveRecord | None:
        """How the strategy was solved and what was measured then; None if it did not come from a solve."""
        return self._stored.record if self._stored else None

    def query(self, hand: str, history: str = "") -> Advice:
        """What to do with `hand` after `history`."""
        return Advice(self.table(history), parse_hand(hand))

    def table(self, history: str = "") -> Table:
        """The decision after `history` for every hand value: probabilities, action values, equity and both ranges."""
        return self._table_at(self._decision(history))

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the strategy file. An existing file is replaced only with `force`."""
        if self._stored is None:
            raise BadugiError(f"{self.name} did not come from a solve, so it has no file to save")
        write_file(Path(path), self._stored.container.data, force)

    def _decision(self, history: str) -> PublicState:
        state = parse_history(history, self._policy.start)
        if state.is_over:
            raise BadugiError(f"the hand is over after {state.history}, so there is nothing to decide")
        return state


def load(path: str | os.PathLike[str] | None = None) -> Strategy:
    """Open a strategy file, or with no path the shipped strategy."""
    if path is None:
        return _shipped()
    stored = StrategyFile.open(Path(path))
    return Strategy(stored.policy, Path(path).name, stored)


@cache
def _shipped() -> Strategy:
    package = Path(__file__).parent
    # A wheel carries the file inside the package; a checkout keeps it in results/.
    for path in (package / _SHIPPED_NAME, package.parent / "results" / _SHIPPED_NAME):
        if path.exists():
            stored = StrategyFile.open(path)
            return Strategy(stored.policy, "shipped", stored)
    raise BadugiError("this installation lacks the shipped strategy; reinstall, or name a strategy file")
