"""The strategies that a request may name. A name is only ever looked up here; it never becomes a path."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from badugi.evaluation.opponents import opponent
from badugi.strategy import Strategy, core_of
from badugi.web.refusals import RefusedError
from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import quoted

RULE_BASED = "rule-based"
#: Strategies behind reviewed hands that stay open. Others are opened again from the review's cache.
_OPEN_GAMES = 4


class StrategyCatalog:
    """The strategies given at the start, the rule-based player for each of their games, and those of reviews."""

    def __init__(self, strategies: Sequence[Strategy], open_reviewed: Callable[[str], Strategy | None]) -> None:
        self._open_reviewed = open_reviewed
        self._listed: dict[str, Strategy] = {}
        for strategy in strategies:
            self._list(strategy)
        for place, strategy in enumerate(strategies):
            if not any(_same_game(strategy, earlier) for earlier in strategies[:place]):
                self._list(opponent(RULE_BASED, like=strategy))
        self._reviewed = lru_cache(_OPEN_GAMES)(self._find_reviewed)

    def find(self, key: str | None) -> tuple[Strategy, dict[str, Any]]:
        """The strategy called `key`, or with none the first, and what the pages say about it."""
        key = key or next(iter(self._listed))
        strategy = self._listed.get(key) or self._reviewed(key)
        return strategy, self._about(key, strategy)

    def listing(self) -> list[dict[str, Any]]:
        return [self._about(key, strategy) for key, strategy in self._listed.items()]

    def rival(self) -> str:
        """What to compare the first strategy with, unless the user chooses: the next one for the same game."""
        (first_key, first), *others = self._listed.items()
        return next((key for key, other in others if _same_game(other, first)), first_key)

    def _find_reviewed(self, key: str) -> Strategy:
        strategy = self._open_reviewed(key)
        if strategy is None:
            message = (
                f"there is no strategy {quoted(key)}; choose {', '.join(self._listed)}, name its file with "
                "'badugi serve -s FILE', or repeat the review that solved it"
            )
            cause = BadugiError(message, "no_such_strategy", text=key, choices=list(self._listed))
            raise RefusedError("strategy", cause, 404)
        return strategy

    def _about(self, key: str, strategy: Strategy) -> dict[str, Any]:
        start = core_of(strategy).start
        return {
            "key": key,
            "name": strategy.name,
            "reviewed": key not in self._listed,
            "cap": strategy.rules.cap,
            "game": core_of(strategy).policy.model.name,
            "is_tilted": core_of(strategy).policy.is_tilted,
            "is_spot": start.stage > 0,
            "exploitability_mbb": strategy.record.exploitability_mbb if strategy.record else None,
        }

    def _list(self, strategy: Strategy) -> None:
        # Keyed by name, so that a bookmark outlives a change in the order of the files.
        name = strategy.name.encode(errors="replace").decode().removesuffix(".badugi") or "strategy"
        keys = (name if number == 1 else f"{name}-{number}" for number in count(1))
        self._listed[next(key for key in keys if key not in self._listed)] = strategy


def _same_game(a: Strategy, b: Strategy) -> bool:
    return not core_of(a).root.differences(core_of(b).root)
