"""Naming and ranking hands. Their equity is offered from here too."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from badugi_game.cards import card_names
from badugi_game.equity import Equity as Equity, equity as equity
from badugi_game.errors import BadugiError, BadugiWarning as BadugiWarning
from badugi_game.notation.hands import Hand, parse_hand
from badugi_game.values import N_HANDS, counting_cards, value_counts, value_group, value_name


@dataclass(frozen=True)
class RankedHand:
    hand: str  # in the standard spelling
    value: str  # such as "32A"
    group: str  # such as "3 tri"
    rank: int  # among the 1,092 values; 1 is the best
    counting: tuple[str, ...] | None  # the cards that count, top card first, if suits were given
    beats: float  # the share of all 270,725 hands that are worse


@dataclass(frozen=True)
class Ranking:
    """Hands side by side, and which of them win."""

    hands: tuple[RankedHand, ...]  # in the order given
    winners: tuple[int, ...]  # indexes into `hands`; more than one is a tie
    warnings: tuple[BadugiWarning, ...] = field(default=(), compare=False)  # where a hand's reading may surprise

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as ``badugi hand --json`` prints it before the warnings."""
        hands = [{**asdict(hand), "counting": hand.counting and list(hand.counting)} for hand in self.hands]
        return {"hands": hands, "winners": list(self.winners)}


def rank_hands(*hands: str | Iterable[str]) -> Ranking:
    """Rank hands, given one by one or as a list. They need not come from one deck.

    >>> ranking = rank_hands("As2h3dKd", "KsQhJdTc", "32A")
    >>> [hand.value for hand in ranking.hands], ranking.winners
    (['32A', 'KQJT', '32A'], (1,))
    >>> rank_hands()
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: give at least one hand, such as As2h3dKd or A23x
    """
    groups = [[given] if isinstance(given, str) or not isinstance(given, Iterable) else given for given in hands]
    parsed = [parse_hand(text) for group in groups for text in group]
    ranked = tuple(map(_ranked, parsed))
    if not ranked:
        raise BadugiError("give at least one hand, such as As2h3dKd or A23x", "no_hands_to_rank")
    best = min(hand.rank for hand in ranked)
    winners = tuple(index for index, hand in enumerate(ranked) if hand.rank == best)
    return Ranking(ranked, winners, tuple(note for hand in parsed for note in hand.notes))


def _ranked(hand: Hand) -> RankedHand:
    counting = tuple(card_names(reversed(counting_cards(hand.cards)))) if hand.cards else None
    beats = int(value_counts()[hand.value + 1 :].sum()) / N_HANDS
    return RankedHand(str(hand), value_name(hand.value), value_group(hand.value), hand.value + 1, counting, beats)
