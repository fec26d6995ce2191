"""A hand as a history records it, whatever the format, and the reasons for leaving one out."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from badugi_game.deal import Cards
from badugi_game.errors import BadugiError


class SkipCode(StrEnum):
    """Why a hand is not graded. The values are stable: translations and other programs rely on them."""

    OTHER_GAME = "other_game"
    POT_LIMIT = "pot_limit"
    NO_LIMIT = "no_limit"
    UNSUPPORTED_FORMAT = "unsupported_format"
    UNSUPPORTED_STAKES = "unsupported_stakes"
    UNREADABLE = "unreadable"
    INCOMPLETE = "incomplete"
    IMPOSSIBLE = "impossible"
    MULTIWAY = "multiway"
    NO_HERO = "no_hero"
    HERO_NOT_IN_POT = "hero_not_in_pot"
    NO_DRAW = "no_draw"
    NO_DECISION = "no_decision"
    ALL_IN = "all_in"
    UNKNOWN_CARDS = "unknown_cards"


@dataclass(frozen=True, slots=True)
class SkippedHand:
    """A hand that cannot be graded. `reason` may quote the file, so it must be shown as plain text."""

    id: str
    code: SkipCode
    reason: str


class UngradableError(BadugiError):
    """Ends the work on one hand, which then becomes a `SkippedHand`."""

    def __init__(self, code: SkipCode, reason: str) -> None:
        super().__init__(reason)
        self.code = code

    def skipped(self, hand_id: str) -> SkippedHand:
        return SkippedHand(hand_id, self.code, str(self))


def impossible(cause: str) -> UngradableError:
    """The error for a hand that breaks the rules."""
    return UngradableError(SkipCode.IMPOSSIBLE, f"impossible hand: {cause}")


def unreadable(cause: str) -> UngradableError:
    """The error for a hand whose text makes no sense."""
    return UngradableError(SkipCode.UNREADABLE, f"unreadable hand: {cause}")


def incomplete() -> UngradableError:
    """The error for a hand that was cancelled or cut short."""
    return UngradableError(SkipCode.INCOMPLETE, "the record stops before the hand is over")


def require_fixed_limit(limit: str) -> None:
    """Refuse a game whose betting, in a site's words (``Limit``, ``Pot Limit``, ``NL``), is not fixed-limit."""
    if limit.lower().startswith(("pot", "pl", "half")):
        raise UngradableError(SkipCode.POT_LIMIT, "pot-limit Badugi; only fixed-limit is graded")
    if limit.lower().startswith(("no", "nl")):
        raise UngradableError(SkipCode.NO_LIMIT, "no-limit Badugi; only fixed-limit is graded")


def other_game() -> UngradableError:
    """The error for a hand of anything but Badugi."""
    return UngradableError(SkipCode.OTHER_GAME, "another game, not Badugi")


@dataclass(frozen=True, slots=True)
class Move:
    """One player's action, named as in `game.public_state.ACTIONS`. Cards are None where the history hides them."""

    player: str
    action: str
    total: Decimal  # the player's chips in this betting round after the action
    cards: Cards | None  # held before the action
    thrown: Cards | None = ()
    drawn: Cards | None = ()


@dataclass(frozen=True, slots=True)
class RecordedHand:
    """A hand of fixed-limit Badugi at a table of any size. Its cards are possible; its betting is not yet checked."""

    id: str
    source: str  # "PHH", "PokerStars" or "Full Tilt"
    small_bet: Decimal
    big_bet: Decimal
    cap: int
    players: tuple[str, ...]  # those dealt in, in the order that they draw
    heroes: tuple[str, ...]  # whose play to grade
    small_blind: str | None  # who posted it; a table may play a hand without one
    big_blind: str
    blinds: dict[str, Decimal]  # posts that count towards the player's bet
    antes: dict[str, Decimal]
    dead_blinds: Decimal
    all_in: frozenset[str]
    moves: tuple[Move, ...]
