"""How the exploiter shares out its work. A place's *traffic* is how often, per hand, the exploiter may be there."""

from dataclasses import dataclass, replace
from math import inf

#: The opponent's holdings on a line that every hand takes: for the fewest hands played, and for the most.
MIN_HOLDINGS, MAX_HOLDINGS = 50_000, 4_000_000
_HANDS_PER_HOLDING = 4
#: A line gets holdings in proportion to its traffic to this power.
_POWER = 0.6
#: The holdings that a line must deserve to be walked, for a decision to be free, and for an action to be allowed. With
#: fewer, the exploiter chases the noise of its own sample.
_TO_WALK, _TO_BE_FREE, _TO_ALLOW = 150, 4000, 2000
#: Freedom at rarer decisions than these would take too much memory.
_LEAST_FREE, _LEAST_LOOK_AHEAD = 1e-5, 2e-4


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
    bet_share: float = 0.1
    draw_share: float = 0.03
    off_menu_share: float = 0.003
    # As shares of the stake: the fee for a line that is not walked, and how close two counts are to be valued again.
    fee: float = 0.3
    close: float = 0.02

    @classmethod
    def of(cls, holdings: float) -> "Effort":
        walk, free, allow = ((needed / holdings) ** (1 / _POWER) for needed in (_TO_WALK, _TO_BE_FREE, _TO_ALLOW))
        return cls(holdings, _POWER, walk, max(free, _LEAST_FREE), allow, max(free, _LEAST_LOOK_AHEAD))

    @classmethod
    def for_hands(cls, hands: int) -> "Effort":
        """A plan need be no finer than its match can show."""
        return cls.of(min(max(hands / _HANDS_PER_HOLDING, MIN_HOLDINGS), MAX_HOLDINGS))

    def without_freedom(self) -> "Effort":
        """The exploiter follows the strategy everywhere, so no guess can lure it."""
        return replace(self, free_from=inf, allow_from=inf, fee=0.0)

    def rehearsals(self) -> list["Effort"]:
        """Cheaper walks to make first. Each shows the next where the exploiter goes."""
        if self.free_from == inf:
            return []
        return [Effort.of(holdings) for holdings in sorted({max(self.holdings / n, MIN_HOLDINGS) for n in (40, 8)})]
