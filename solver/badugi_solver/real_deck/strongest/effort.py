"""How the exploiter shares out its work. A place's *traffic* is how often, per hand, the exploiter may be there."""

from dataclasses import dataclass, replace
from math import inf, sqrt

#: The opponent's holdings on a line that every hand takes: for the fewest hands played, and for the most.
MIN_HOLDINGS, MAX_HOLDINGS = 8_000, 4_000_000
_LEAST_IN_REHEARSAL = 30_000
#: A line gets holdings in proportion to its traffic to this power.
_POWER = 0.6
#: The holdings that a line must deserve to be walked, for a decision to be free, and for an action to be allowed. With
#: fewer, the exploiter chases the noise of its own sample.
_TO_WALK, _TO_BE_FREE, _TO_ALLOW = 150, 4000, 2000
#: Freedom at rarer decisions than these would take too much memory.
_LEAST_FREE, _LEAST_LOOK_AHEAD = 1e-5, 5e-4
#: `bet_share`, `draw_share` and `off_menu_share`, at the least.
_SHARES = (0.1, 0.03, 0.003)
#: Solved strategies lose less than this share of the first pot.
_SMALL_GAIN = 0.06


@dataclass(frozen=True)
class Effort:
    """The settings of one walk. Mirrors `Effort` in _planning.pyx."""

    holdings: float
    power: float
    # The least traffic for a line to be walked, a decision to be free, an action to be allowed there, and a draw to be
    # valued again over the cards that are really left.
    walk_from: float
    free_from: float
    allow_from: float
    look_ahead_from: float
    # How often the exploiter is thought to take an action that it has not taken so far.
    bet_share: float
    draw_share: float
    off_menu_share: float
    # As shares of the stake: the fee for a line that is not walked, and how close two counts are to be valued again.
    fee: float = 0.3
    close: float = 0.02

    @classmethod
    def of(cls, holdings: float) -> "Effort":
        walk, free, allow = ((n / holdings) ** (1 / _POWER) for n in (_TO_WALK, _TO_BE_FREE, _TO_ALLOW))
        # However small the effort, it must be able to try two new actions in a row.
        shares = (max(share, min(3 * sqrt(allow), 0.2)) for share in _SHARES)
        return cls(holdings, _POWER, walk, max(free, _LEAST_FREE), allow, max(free, _LEAST_LOOK_AHEAD), *shares)

    @classmethod
    def for_hands(cls, hands: int) -> "Effort":
        """A plan need be no finer than its match can show. A very short match hides any noise, so its plan is bold."""
        effort = cls.of(min(max(hands / 5, 150 * sqrt(hands), MIN_HOLDINGS), MAX_HOLDINGS))
        return effort.expecting(1) if effort.holdings < _LEAST_IN_REHEARSAL else effort

    def without_freedom(self) -> "Effort":
        """The exploiter follows the strategy everywhere, so no guess can lure it."""
        return replace(self, free_from=inf, allow_from=inf, fee=0.0)

    def without_noise(self) -> "Effort":
        """For a game in which nothing is sampled: every line is walked, and any freedom is had everywhere."""
        least = inf if self.free_from == inf else 0.0
        return replace(self, walk_from=0.0, free_from=least, allow_from=least)

    def expecting(self, gain: float) -> "Effort":
        """For a `gain` as a share of the first pot. The more there is to win, the less noise matters, so against a poor
        strategy freedom takes fewer holdings."""
        if gain <= _SMALL_GAIN:
            return self
        ratio = max((_SMALL_GAIN / gain) ** 3, _TO_WALK / _TO_ALLOW) ** (1 / _POWER)
        free = min(self.free_from, max(self.free_from * ratio, _LEAST_FREE))
        return replace(self, free_from=free, allow_from=min(self.allow_from, max(self.allow_from * ratio, free / 3)))

    def rehearsals(self) -> list["Effort"]:
        """Cheaper walks to make first. Each shows the next where the exploiter goes, and the first is bold."""
        if self.free_from in (0, inf):
            return []
        least = min(self.holdings, _LEAST_IN_REHEARSAL)
        first, second = (Effort.of(max(self.holdings / ratio, least)) for ratio in (40, 8))
        return [replace(effort, look_ahead_from=inf) for effort in (first.expecting(2 * _SMALL_GAIN), second)]
