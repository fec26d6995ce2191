"""A strategy, as users hold it."""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from badugi.advice import Advice, Table, advice_given_discards, make_resolved_table, make_table, parse_discards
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

if TYPE_CHECKING:
    from solver.resolving import Resolved

_SHIPPED_NAME = "shipped.badugi"
_CACHED_TABLES = 512
_CACHED_RESOLVES = 4


class Strategy:
    """How both seats play a game or a spot. Get one from `load`, `solve` or `spot`."""

    def __init__(self, policy: Policy, name: str, stored: StrategyFile | None = None) -> None:
        self.name = name
        self._policy, self._stored = policy, stored
        locks = [parse_lock(text, policy.start) for text in stored.record.locks] if stored else []
        self._analyst = Analyst(policy, locks)
        self._table_at = lru_cache(_CACHED_TABLES)(lambda state: make_table(self._analyst, state))
        self._resolves: dict[tuple[PublicState, int], Resolved] = {}

    def __repr__(self) -> str:
        return f"<Strategy {self.name!r}, cap {self.rules.cap}>"

    @property
    def rules(self) -> Rules:
        return self._policy.start.rules

    @property
    def record(self) -> SolveRecord | None:
        """How the strategy was solved and what was measured then; None if it did not come from a solve."""
        return self._stored.record if self._stored else None

    def query(
        self,
        hand: str,
        history: str = "",
        *,
        resolve: bool = False,
        discarded: str | None = None,
        progress: bool = False,
    ) -> Advice:
        """What to do with `hand` after `history`. `resolve` and `progress` are as in `table`.

        `discarded` names cards that the player threw earlier in the hand, and adds values that allow for them.
        """
        held = parse_hand(hand)
        if discarded is None:
            return Advice(self.table(history, resolve=resolve, progress=progress), held)
        state = self._decision(history)
        thrown = parse_discards(discarded, held, state)
        advice = Advice(self.table(history, resolve=resolve, progress=progress), held)
        if not thrown:
            return advice
        if resolve:
            resolved = self._resolved(state, progress)
            return advice_given_discards(advice, resolved.analyst, resolved.within(state), thrown)
        return advice_given_discards(advice, self._analyst, state, thrown)

    def table(self, history: str = "", *, resolve: bool = False, progress: bool = False) -> Table:
        """The decision after `history` for every hand value: probabilities, action values, equity and both ranges.

        `resolve`, from the second draw on, solves the rest of the hand afresh with every value and draw count.
        `progress` shows a long re-solve's progress on standard error.
        """
        state = self._decision(history)
        if resolve:
            return make_resolved_table(self._analyst, self._resolved(state, progress), state)
        return self._table_at(state)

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

    def _resolved(self, state: PublicState, progress: bool) -> "Resolved":
        """One solve serves all of a player's decisions in a stage, so that they fit together."""
        from solver.resolving import resolve, stage_start  # training is slow to import

        key = (stage_start(self._policy.start, state), state.player)
        resolved = self._resolves.get(key) or resolve(self._analyst, *key, progress=progress)
        self._resolves = dict(list({**self._resolves, key: resolved}.items())[-_CACHED_RESOLVES:])
        return resolved


def load(path: str | os.PathLike[str] | None = None) -> Strategy:
    """Open a strategy file, or with no path the shipped strategy."""
    if path is None:
        return _shipped()
    return stored_strategy(StrategyFile.open(Path(path)), Path(path).name)


def stored_strategy(stored: StrategyFile, name: str) -> Strategy:
    return Strategy(stored.policy, name, stored)


def checked_strategy(strategy: Strategy) -> Strategy:
    """Refuse anything else, such as the name of a file."""
    if not isinstance(strategy, Strategy):
        raise BadugiError(f"expected a Strategy from load, solve or spot, not {strategy!r:.80}")
    return strategy


@cache
def _shipped() -> Strategy:
    package = Path(__file__).parent
    # A wheel carries the file inside the package; a checkout keeps it in results/.
    for path in (package / _SHIPPED_NAME, package.parent / "results" / _SHIPPED_NAME):
        if path.exists():
            return stored_strategy(StrategyFile.open(path), "shipped")
    raise BadugiError("this installation lacks the shipped strategy; reinstall, or name a strategy file")
