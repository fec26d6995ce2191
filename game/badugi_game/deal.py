"""One hand played on a real deck. `PublicState` does the betting; this adds the cards.

Every card has a fixed place in the deck: four for each seat, then for each draw a burn card and four replacements
for each seat, the player out of position first. What one player draws therefore never changes the cards that anyone
gets later, and both halves of a duplicate deal see the same cards. Unused replacements stay unseen, so the odds are
those of dealing from the top.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from badugi_game.cards import HAND_SIZE, N_CARDS, card_name
from badugi_game.errors import BadugiError
from badugi_game.public_state import DRAWS, SHOWDOWN, PublicState
from badugi_game.rules import IP, N_DRAWS, OOP
from badugi_game.values import discards, value_of

_FIRST_BURN = 2 * HAND_SIZE
_CARDS_PER_DRAW = 1 + 2 * HAND_SIZE
CARDS_NEEDED = _FIRST_BURN + N_DRAWS * _CARDS_PER_DRAW

Cards = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Decision:
    """What a player knew and did at one turn."""

    state: PublicState  # before the action
    cards: Cards
    action: str
    thrown: Cards = ()
    drawn: Cards = ()
    thrown_earlier: Cards = ()

    @property
    def seat(self) -> int:
        return self.state.player


class Deal:
    """A hand in progress, from any public state. `play` changes it in place.

    >>> from badugi_game.rules import Rules
    >>> deal = Deal(PublicState.start(Rules()), range(52))
    >>> deal.play("raise").seat, deal.legal_actions
    (1, ('fold', 'call', 'raise'))
    >>> deal.play("fold").action, deal.payoffs
    ('fold', (-200.0, 200.0))
    >>> deal.play("check")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: check is not legal here; the hand is over
    """

    def __init__(self, start: PublicState, deck: Iterable[int]) -> None:
        self.deck = _different_cards(deck, "the deck")
        if len(self.deck) < CARDS_NEEDED:
            raise BadugiError(
                f"a deal needs a deck of at least {CARDS_NEEDED} cards, not {len(self.deck)}",
                "deck_too_small",
                least=CARDS_NEEDED,
                count=len(self.deck),
            )
        self.start = self.state = start
        #: The cards that each seat holds now, and all that it has thrown.
        self.hands: tuple[Cards, ...] = self.starting_hands
        self.discarded: tuple[Cards, ...] = ((), ())
        self.record: tuple[Decision, ...] = ()

    @classmethod
    def shuffled(
        cls,
        start: PublicState,
        seed: int | None = None,
        hands: Sequence[Sequence[int] | None] = (None, None),
        dead: Sequence[int] = (),
    ) -> "Deal":
        """A deal from a shuffled deck without the `dead` cards. A seat whose entry in `hands` is None gets any four."""
        if len(hands) != 2 or any(hand is not None and len(hand) != HAND_SIZE for hand in hands):
            raise BadugiError(f"give each of the two seats {HAND_SIZE} cards or None", "bad_starting_hands")
        given = [card for hand in hands if hand is not None for card in hand]
        taken = _different_cards([*given, *dead], "the hands and dead cards")
        if len(dead) > N_CARDS - CARDS_NEEDED:
            raise BadugiError(
                f"at most {N_CARDS - CARDS_NEEDED} cards may be dead, not {len(dead)}",
                "too_many_dead_cards",
                most=N_CARDS - CARDS_NEEDED,
                count=len(dead),
            )
        rest = [card for card in range(N_CARDS) if card not in taken]
        random.Random(seed).shuffle(rest)
        top: list[int] = []
        for hand in hands:
            top += [rest.pop() for _ in range(HAND_SIZE)] if hand is None else list(hand)
        return cls(start, top + rest)

    @property
    def starting_hands(self) -> tuple[Cards, Cards]:
        return self.deck[:HAND_SIZE], self.deck[HAND_SIZE:_FIRST_BURN]

    @property
    def burnt(self) -> Cards:
        """One card for each draw that has begun, counting those before the start of a spot."""
        begun = min((self.state.stage + 1) // 2, N_DRAWS)
        return self.deck[_FIRST_BURN::_CARDS_PER_DRAW][:begun]

    @property
    def player(self) -> int:
        return self.state.player

    @property
    def legal_actions(self) -> tuple[str, ...]:
        return self.state.legal_actions

    @property
    def is_over(self) -> bool:
        return self.state.is_over

    @property
    def showdown_order(self) -> tuple[int, ...]:
        """The seats in the order that they show. Empty unless the hand has reached a showdown."""
        if self.state.stage != SHOWDOWN:
            return ()
        # Turns alternate from the player out of position, and the last aggressor acted just before the closing call.
        first = len(self.state.stages[-2]) % 2
        return first, 1 - first

    @property
    def winners(self) -> tuple[int, ...]:
        """The seat that takes the pot, or both when it is split."""
        if not self.is_over:
            raise BadugiError("the hand is not over", "hand_not_over")
        if self.state.folder is not None:
            return (1 - self.state.folder,)
        values = [value_of(hand) for hand in self.hands]
        return tuple(seat for seat in (OOP, IP) if values[seat] == min(values))

    @property
    def payoffs(self) -> tuple[float, float]:
        """The chips that each seat won or lost. A spot's starting pot counts as half each, so they sum to zero."""
        winners = self.winners
        if len(winners) == 2:
            return 0.0, 0.0
        chips = self.state.stake(1 - winners[0])
        return (chips, -chips) if winners[0] == OOP else (-chips, chips)

    def play(self, action: str, discard: Iterable[int] | None = None) -> Decision:
        """Act for the player whose turn it is. A draw throws `discard`, or by default the worst cards.

        Nothing changes if the action is refused.
        """
        state, seat = self.state, self.player
        after = state.play(action)
        held = self.hands[seat]
        count = DRAWS.index(action) if state.is_draw else 0
        if discard is not None:
            thrown = _chosen_discards(discard, held, action, count)
        else:
            thrown = discards(held, count) if count else ()
        first = _FIRST_BURN + state.round * _CARDS_PER_DRAW + 1 + seat * HAND_SIZE
        decision = Decision(state, held, action, thrown, self.deck[first : first + count], self.discarded[seat])
        kept = tuple(card for card in held if card not in thrown)
        self.hands = _with_seat(self.hands, seat, kept + decision.drawn)
        self.discarded = _with_seat(self.discarded, seat, self.discarded[seat] + thrown)
        self.state = after
        self.record += (decision,)
        return decision


def _with_seat(pair: tuple[Cards, ...], seat: int, cards: Cards) -> tuple[Cards, Cards]:
    return (cards, pair[IP]) if seat == OOP else (pair[OOP], cards)


def _different_cards(cards: Iterable[int], where: str) -> Cards:
    checked: list[int] = []
    for card in cards:
        if isinstance(card, bool) or not isinstance(card, int | Integral) or not 0 <= card < N_CARDS:
            raise BadugiError(
                f"{card!r} in {where} is not a card; cards are numbers from 0 to {N_CARDS - 1}",
                "bad_card_number",
                given=repr(card),
                where=where,
            )
        if card in checked:
            raise BadugiError(
                f"{card_name(card)} appears twice in {where}", "card_dealt_twice", card=card_name(card), where=where
            )
        checked.append(int(card))
    return tuple(checked)


def _chosen_discards(discard: Iterable[int], held: Cards, action: str, count: int) -> Cards:
    thrown = _different_cards(discard, "the discards")
    if len(thrown) != count:
        raise BadugiError(
            f"{action} throws {count} of the player's cards, not {len(thrown)}",
            "wrong_discard_count",
            action=action,
            count=count,
            given=len(thrown),
        )
    for card in thrown:
        if card not in held:
            raise BadugiError(
                f"{card_name(card)} cannot be thrown: the player does not hold it",
                "discard_not_held",
                card=card_name(card),
            )
    return thrown
