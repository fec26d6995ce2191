"""The stakes and limits of a game, as a value."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral, Real

from badugi_game.errors import BadugiError, check_whole

#: Seats: out of position and in position, from the first draw on.
OOP, IP = 0, 1
SEATS = ("oop", "ip")

#: Stages in order of play. Even ones are betting rounds, odd ones draws.
STAGES = ("bet1", "draw1", "bet2", "draw2", "bet3", "draw3", "bet4")
N_ROUNDS = 4
LAST_ROUND = N_ROUNDS - 1
N_DRAWS = N_ROUNDS - 1

MAX_CAP = 12
MAX_CHIPS = 10**12
MAX_BIG_BLINDS = 1000


@dataclass(frozen=True)
class Rules:
    """Fixed-limit Badugi for two players. Amounts are in chips, and the big blind is one small bet.

    `cap` is the most bets in a round; before the draws the big blind counts as the first.
    With `blind_vs_blind` the small blind is out of position and so acts first throughout.
    """

    cap: int = 5
    small_blind: float = 100
    big_blind: float = 200
    small_bet: float = 200
    big_bet: float = 400
    ante: float = 0
    blind_vs_blind: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "cap", check_whole("the cap", self.cap, 1, MAX_CAP))
        for name in ("small_blind", "big_blind", "small_bet", "big_bet", "ante"):
            chips, words = getattr(self, name), name.replace("_", " ")
            if isinstance(chips, Real) and not isinstance(chips, bool):  # NumPy's numbers cannot be written as JSON
                chips = int(chips) if isinstance(chips, Integral) else float(chips)
                object.__setattr__(self, name, chips)
            if isinstance(chips, bool) or not isinstance(chips, int | float) or not 0 <= chips <= MAX_CHIPS:
                raise BadugiError(
                    f"the {words} must be a number of chips from 0 to {MAX_CHIPS:,}, not {chips!r}",
                    "bad_stake",
                    name=name,
                    most=MAX_CHIPS,
                    given=repr(chips),
                )
            if chips == 0 and name != "ante":
                raise BadugiError(f"the {words} must be more than 0", "zero_stake", name=name)
        if self.small_blind > self.big_blind:
            raise BadugiError(
                f"the small blind ({self.small_blind:g}) is above the big blind ({self.big_blind:g})",
                "small_blind_above_big",
                small_blind=self.small_blind,
                big_blind=self.big_blind,
            )
        if self.small_bet != self.big_blind:
            raise BadugiError(
                f"the small bet ({self.small_bet:g}) must equal the big blind ({self.big_blind:g})",
                "small_bet_not_big_blind",
                small_bet=self.small_bet,
                big_blind=self.big_blind,
            )
        if self.big_bet < self.small_bet:
            raise BadugiError(
                f"the big bet ({self.big_bet:g}) is below the small bet ({self.small_bet:g})",
                "big_bet_below_small",
                big_bet=self.big_bet,
                small_bet=self.small_bet,
            )
        if max(self.big_bet, self.ante) > MAX_BIG_BLINDS * self.big_blind:
            raise BadugiError(
                f"the big bet and the ante may be at most {MAX_BIG_BLINDS} big blinds",
                "stake_too_large",
                most_bb=MAX_BIG_BLINDS,
            )
        if not isinstance(self.blind_vs_blind, bool):
            raise BadugiError(
                f"blind_vs_blind must be True or False, not {self.blind_vs_blind!r}",
                "not_true_or_false",
                name="blind_vs_blind",
                given=repr(self.blind_vs_blind),
            )

    @property
    def small_blind_seat(self) -> int:
        """The seat that posts the small blind and acts first before the draws."""
        return OOP if self.blind_vs_blind else IP

    def bet_size(self, round_index: int) -> float:
        """The size of a bet or raise in betting round 0 to 3."""
        return self.small_bet if round_index < 2 else self.big_bet

    def differences(self, other: "Rules") -> list[str]:
        """Each setting that differs, in words.

        >>> Rules().differences(Rules(cap=4))
        ['cap 5 against 4']
        """
        return [
            f"{field.name.replace('_', ' ')} {getattr(self, field.name)} against {getattr(other, field.name)}"
            for field in fields(self)
            if getattr(self, field.name) != getattr(other, field.name)
        ]


def mean_of_seats(figures: Iterable[float]) -> float:
    """A figure for a player who takes each seat half of the time. Of the best responses, it is the exploitability."""
    return sum(figures) / len(SEATS)
