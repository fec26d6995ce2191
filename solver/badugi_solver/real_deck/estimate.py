"""A sampled result with its interval."""

import math
from dataclasses import dataclass
from typing import Any

from badugi_game.errors import check_whole

#: A normal variable lies within this many standard deviations of its mean 95% of the time.
Z_95 = 1.959964
#: With fewer hands the normal interval means little.
MIN_HANDS = 100
MAX_HANDS = 10**11
MAX_SEED = 2**64 - 1


@dataclass(frozen=True)
class Estimate:
    """A win rate on a real deck in mbb/hand. The 95% interval is ``mbb ± ci95``."""

    mbb: float
    ci95: float
    hands: int

    def __neg__(self) -> "Estimate":
        return Estimate(0.0 - self.mbb, self.ci95, self.hands)

    def __str__(self) -> str:
        return f"{self.mbb:+.1f} ± {self.ci95:.1f} mbb/hand"

    def covers(self, mbb: float) -> bool:
        """Whether `mbb` lies in the interval."""
        return abs(mbb - self.mbb) <= self.ci95

    def to_dict(self) -> dict[str, Any]:
        return {"mbb": self.mbb, "ci95": self.ci95, "hands": self.hands}


def estimate_from_sums(total: float, squares: float, samples: int, hands: int) -> Estimate:
    """From the sum and the sum of squares of independent results in big blinds a hand.

    A duplicate deal is one sample, the mean of its two hands.

    >>> print(estimate_from_sums(50.0, 2525.0, 100, 200))
    +500.0 ± 984.9 mbb/hand
    """
    mean = total / samples
    variance = max(squares - total * mean, 0.0) / max(samples - 1, 1)
    return Estimate(1000 * mean, 1000 * Z_95 * math.sqrt(variance / samples), hands)


def check_sample(hands: int, seed: int, max_hands: int = MAX_HANDS) -> tuple[int, int]:
    """The number of hands and the seed as ints, if a match can use them."""
    return check_whole("hands", hands, MIN_HANDS, max_hands), check_whole("the seed", seed, 0, MAX_SEED)
