"""Follows the chips and cards of one hand while a reader feeds it events, so that all formats are checked alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from badugi_game.cards import HAND_SIZE, N_CARDS, card_from_name, card_name
from badugi_game.deal import Cards
from badugi_game.histories.records import Move, RecordedHand, impossible, unreadable
from badugi_game.public_state import DRAWS
from badugi_game.rules import N_DRAWS

MAX_PLAYERS = 12
MAX_MOVES = 1000

#: Cards as a history gives them, with None for each one that is hidden.
SeenCards = Sequence[int | None]

_CARD = re.compile(r"(10|[2-9TJQKA?])([CDHS?])")


def parse_seen_cards(text: str) -> list[int | None]:
    """Cards with or without spaces between them.

    >>> parse_seen_cards("As 10c??")
    [3, 36, None]
    """
    letters = "".join(text.upper().split())
    if _CARD.sub("", letters):
        raise unreadable(f"{text[:40]!r} is not a list of cards")
    names = (rank.replace("10", "T") + suit.lower() for rank, suit in _CARD.findall(letters))
    return [None if "?" in name else card_from_name(name) for name in names]


class Recorder:
    """Collects one hand. Its methods raise `UngradableError` at the first thing that cannot have happened."""

    def __init__(self, stacks: dict[str, Decimal]) -> None:
        self.stacks = dict(stacks)  # chips still in front of each player
        self.bets: dict[str, Decimal] = defaultdict(Decimal)  # chips put in during this round
        self.small_blind: str | None = None
        self.big_blind: str | None = None
        self.blinds: dict[str, Decimal] = defaultdict(Decimal)
        self.all_in: set[str] = set()
        self._antes: dict[str, Decimal] = defaultdict(Decimal)
        self._dead_blinds = Decimal()
        self._moves: list[Move] = []
        self._held: dict[str, list[int | None]] = {}
        self._owed: dict[str, int] = {}  # the draw, as an index of `_moves`, whose new cards a player awaits
        self._face_up: set[str] = set()  # players whose first four cards are known
        self._seen: set[int] = set()
        self._n_drawn = 0

    @property
    def participants(self) -> set[str]:
        """Everyone who has posted or acted. Sites also list seats that are not dealt in."""
        return {*self.blinds, *self._antes, *(move.player for move in self._moves)}

    def ante(self, player: str, chips: Decimal) -> None:
        self._antes[player] += self._pay(player, chips)

    def dead_blind(self, player: str, chips: Decimal) -> None:
        """A missed blind, which goes into the pot without counting as a bet."""
        self._dead_blinds += self._pay(player, chips)

    def blind(self, player: str, chips: Decimal) -> None:
        self.blinds[player] += self._pay(player, chips)
        self.bets[player] += chips

    def act(self, player: str, action: str, chips: Decimal = Decimal()) -> None:
        """A betting action that adds `chips` to the player's bet."""
        self._await_no_cards(player)
        self.bets[player] += self._pay(player, chips)
        self._add(Move(player, action, self.bets[player], _known(self._hand(player))))

    def draw(self, player: str, count: int, thrown: SeenCards | None = None) -> None:
        """Throw `count` cards, which the history may name."""
        self._await_no_cards(player)
        held = self._hand(player)
        thrown = [None] * count if thrown is None else thrown
        if count > HAND_SIZE:
            raise impossible(f"{player} throws {count} cards")
        if len(thrown) != count:
            raise impossible(f"{player} throws {count} of their cards, but the record names {len(thrown)}")
        self._add(Move(player, DRAWS[count], Decimal(), _known(held), _known(thrown), None if count else ()))
        self._held[player] = self._without(player, held, thrown)
        self.bets.clear()
        self._n_drawn += count
        if count:
            self._owed[player] = len(self._moves) - 1

    def deal(self, player: str, cards: SeenCards, kept: SeenCards | None = None) -> None:
        """Give a player their first cards, or new ones after a draw. Sites repeat the cards `kept`."""
        if kept is not None:
            self._confirm_kept(player, kept)
        held = self._held.setdefault(player, [])
        if len(held) + len(cards) > HAND_SIZE:
            raise impossible(f"{player} holds {len(held) + len(cards)} cards")
        for card in cards:
            self._take_from_deck(card)
            held.append(card)
        if player not in self._owed:
            if _known(held):
                self._face_up.add(player)
        elif len(held) == HAND_SIZE:
            index = self._owed.pop(player)
            count = DRAWS.index(self._moves[index].action)
            self._moves[index] = replace(self._moves[index], drawn=_known(held[-count:]))

    def show(self, player: str, cards: SeenCards) -> None:
        """Check cards turned over against those known so far."""
        self._await_no_cards(player)
        held = self._hand(player)
        self._without(player, held, cards)
        for card in cards:
            if card is not None and card not in held:
                held[held.index(None)] = card

    def finish(
        self,
        hand_id: str,
        source: str,
        bet_sizes: tuple[Decimal, Decimal],
        cap: int,
        players: Sequence[str],
        marked_hero: str | None,
        named_hero: str | None,
    ) -> RecordedHand:
        """The hand so far. The history may mark a hero, and the user may name one."""
        if self.big_blind is None:
            raise unreadable("nobody posts the big blind")
        return RecordedHand(
            hand_id,
            source,
            *bet_sizes,
            cap,
            tuple(players),
            self._heroes(players, marked_hero, named_hero),
            self.small_blind,
            self.big_blind,
            dict(self.blinds),
            dict(self._antes),
            self._dead_blinds,
            frozenset(self.all_in),
            tuple(self._moves),
        )

    def _heroes(self, players: Sequence[str], marked: str | None, named: str | None) -> tuple[str, ...]:
        chosen = _find_player(players, named)
        if chosen not in self._face_up:
            chosen = _find_player(players, marked) or chosen
        if chosen is not None:
            return (chosen,)
        return () if named else tuple(player for player in players if player in self._face_up)

    def _add(self, move: Move) -> None:
        if len(self._moves) == MAX_MOVES:
            raise impossible(f"it has more than {MAX_MOVES:,} actions")
        self._moves.append(move)

    def _pay(self, player: str, chips: Decimal) -> Decimal:
        self.stacks[player] -= chips
        if chips and self.stacks[player] <= 0:
            self.all_in.add(player)
        return chips

    def _hand(self, player: str) -> list[int | None]:
        held = self._held.setdefault(player, [None] * HAND_SIZE)
        if len(held) != HAND_SIZE:
            raise impossible(f"{player} holds {len(held)} cards")
        return held

    def _await_no_cards(self, player: str) -> None:
        """Sites say nothing of the cards that opponents draw, so fill up the hand with hidden ones."""
        if player in self._owed:
            count = DRAWS.index(self._moves[self._owed[player]].action)
            if len(self._held[player]) + count == HAND_SIZE:
                self.deal(player, [None] * count)

    def _without(self, player: str, held: SeenCards, cards: SeenCards) -> list[int | None]:
        """What is left of `held` once `cards` are taken out. A card not seen before must be one of the hidden ones."""
        left = list(held)
        named = [card for card in cards if card is not None]
        for card in named:
            if named.count(card) > 1:
                raise impossible(f"{card_name(card)} appears twice")
            if card in left:
                left.remove(card)
            elif None in left:
                self._take_from_deck(card)
                left.remove(None)
            else:
                raise impossible(f"{player} does not hold {card_name(card)}")
        # After a hidden discard there is no telling which cards are left.
        return left if len(named) == len(cards) else [None] * (len(held) - len(cards))

    def _confirm_kept(self, player: str, kept: SeenCards) -> None:
        if player not in self._owed:
            raise impossible(f"{player} is dealt new cards without throwing any")
        index = self._owed[player]
        draw = self._moves[index]
        if len(kept) != len(self._held[player]):
            raise impossible(f"{player} keeps {len(self._held[player])} cards, but the record names {len(kept)}")
        if draw.thrown is None and draw.cards is not None:
            self._moves[index] = replace(draw, thrown=_known(self._without(player, draw.cards, kept)))
        else:
            self._without(player, self._held[player], kept)
        self._held[player] = list(kept)

    def _take_from_deck(self, card: int | None) -> None:
        if card is None:
            return
        # A full table can empty the deck, and then discards come back.
        reshuffled = HAND_SIZE * len(self.stacks) + self._n_drawn + N_DRAWS >= N_CARDS
        if card in self._seen and (not reshuffled or any(card in self._held[name] for name in self._still_in())):
            raise impossible(f"{card_name(card)} appears twice")
        self._seen.add(card)

    def _still_in(self) -> set[str]:
        return self._held.keys() - {move.player for move in self._moves if move.action == "fold"}


def _known(cards: SeenCards) -> Cards | None:
    known = tuple(card for card in cards if card is not None)
    return known if len(known) == len(cards) else None


def _find_player(players: Sequence[str], name: str | None) -> str | None:
    """The player of that name, or failing that the only one whose name differs just in case or Unicode form."""
    if name is None or name in players:
        return name
    folded = [unicodedata.normalize("NFKC", text).strip().casefold() for text in (name, *players)]
    alike = [player for player, text in zip(players, folded[1:], strict=True) if text == folded[0]]
    return alike[0] if len(alike) == 1 else None
