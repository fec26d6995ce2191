"""Cards as integers: ``rank * 4 + suit``, with the ace as rank 0."""

from collections.abc import Iterable

from badugi_game.errors import BadugiError

RANKS = "A23456789TJQK"
SUITS = "cdhs"
N_CARDS = 52
HAND_SIZE = 4


def card_name(card: int) -> str:
    """The card's two-letter name.

    >>> card_name(3), card_name(48)
    ('As', 'Kc')
    """
    return RANKS[card // 4] + SUITS[card % 4]


def card_names(cards: Iterable[int]) -> list[str]:
    """The two-letter name of each card, in order."""
    return [card_name(card) for card in cards]


def card_from_name(name: str) -> int:
    """The inverse of `card_name`, for clean names only.

    >>> card_from_name("As")
    3
    >>> card_from_name("Zs")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: 'Zs' is not a card
    """
    if len(name) != 2 or name[0] not in RANKS or name[1] not in SUITS:
        raise BadugiError(f"{name!r} is not a card", "not_a_card", text=name)
    return RANKS.index(name[0]) * 4 + SUITS.index(name[1])
