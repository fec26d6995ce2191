"""Follows the chips and cards of one hand while a reader feeds it events, so that all formats are checked alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from badugi_game.cards import HAND_SIZE, N_CARDS, card_from_name, card_name
from badugi_game.deal import Cards
from badugi_game.histories.records import Move, RecordedHand, UngradableError, impossible, unreadable
from badugi_game.public_state import DRAWS
from badugi_game.rules import N_DRAWS
from badugi_game.values import value_of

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
    letters = "".join(text.upper().split()).replace("XX", "??")
    if _CARD.sub("", letters):
        raise unreadable(f"{text[:40]!r} is not a list of cards", "not_cards", text=text[:40])
    names = (rank.replace("10", "T") + suit.lower() for rank, suit in _CARD.findall(letters))
    return [None if "?" in name else card_from_name(name) for name in names]


def check_table_size(n_players: int) -> None:
    """Refuse a table that cannot play a hand."""
    if not 2 <= n_players <= MAX_PLAYERS:
        message = f"a table has 2 to {MAX_PLAYERS} players, but it lists {n_players}"
        raise unreadable(message, "table_size", most=MAX_PLAYERS, count=n_players)


def wrong_card_count(player: str, count: int) -> UngradableError:
    """The error for a hand of more or fewer than four cards."""
    return impossible(f"{player} holds {count} cards", "cards_held", player=player, count=count)


def _dealt_twice(card: int) -> UngradableError:
    return impossible(f"{card_name(card)} appears twice", "card_appears_twice", card=card_name(card))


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
        self._face_up: set[str] = set()  # players whose first cards are known, or all but one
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

    def act(self, player: str, action: str, chips: Decimal = Decimal(), forced: bool = False) -> None:
        """A betting action that adds `chips` to the player's bet."""
        self._await_no_cards(player)
        self.bets[player] += self._pay(player, chips)
        self._add(Move(player, action, self.bets[player], _known(self._hand(player)), forced=forced))

    def draw(self, player: str, count: int, thrown: SeenCards | None = None, forced: bool = False) -> None:
        """Throw `count` cards, which the history may name."""
        self._await_no_cards(player)
        held = self._hand(player)
        if count > HAND_SIZE:
            raise impossible(f"{player} throws {count} cards", "cards_thrown", player=player, count=count)
        if thrown is None:
            thrown = [None] * count
        elif len(thrown) != count:
            message = f"{player} throws {count} of their cards, but the record names {len(thrown)}"
            raise impossible(message, "discards_named", player=player, count=count, named=len(thrown))
        left = self._without(player, held, thrown)
        move = Move(player, DRAWS[count], Decimal(), _known(held), _known(thrown), None if count else (), forced)
        # Exactly one card is hidden, and it is the one discard that is not among the known cards.
        strangers = [card for card in thrown if card is None or card not in held]
        if held.count(None) == len(strangers) == 1:
            left = [card for card in held if card is not None and card not in thrown]
            move = self._fill_in(move, held, thrown, strangers[0])
        self._add(move)
        self._held[player] = left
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
            raise wrong_card_count(player, len(held) + len(cards))
        for card in cards:
            self._take_from_deck(card)
            held.append(card)
        if player not in self._owed:
            if len(held) == HAND_SIZE and held.count(None) <= 1:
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
            raise unreadable("nobody posts the big blind", "no_big_blind")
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
        chosen = find_player(players, named)
        if named and chosen not in players:
            return ()
        if chosen not in self._face_up:
            chosen = find_player(players, marked) or chosen
        if chosen is not None:
            return (chosen,)
        return tuple(player for player in players if player in self._face_up)

    def _fill_in(self, draw: Move, held: SeenCards, thrown: SeenCards, card: int | None) -> Move:
        """`draw` with `card` for its one hidden card, which the player's moves since their last new cards get too.

        People leave out a card that plays no part. So if it is thrown unnamed, one that does not count stands in.
        """
        known = tuple(each for each in held if each is not None)
        stand_in = None
        if card is None:
            others = (each for each in reversed(range(N_CARDS)) if each not in known)
            card = stand_in = next(each for each in others if value_of((*known, each)) == value_of(known))
        cards = (*known, card)
        for index, move in reversed(list(enumerate(self._moves))):
            if move.player == draw.player:
                if move.action in DRAWS[1:]:
                    break
                self._moves[index] = replace(move, cards=cards, stand_in=stand_in)
        discards = tuple(card if each is None else each for each in thrown)
        return replace(draw, cards=cards, thrown=discards, stand_in=stand_in)

    def _add(self, move: Move) -> None:
        if len(self._moves) == MAX_MOVES:
            raise impossible(f"it has more than {MAX_MOVES:,} actions", "too_many_actions", most=MAX_MOVES)
        self._moves.append(move)

    def _pay(self, player: str, chips: Decimal) -> Decimal:
        self.stacks[player] -= chips
        if chips and self.stacks[player] <= 0:
            self.all_in.add(player)
        return chips

    def _hand(self, player: str) -> list[int | None]:
        held = self._held.setdefault(player, [None] * HAND_SIZE)
        if len(held) != HAND_SIZE:
            raise wrong_card_count(player, len(held))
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
                raise _dealt_twice(card)
            if card in left:
                left.remove(card)
            elif None in left:
                self._take_from_deck(card)
                left.remove(None)
            else:
                name = card_name(card)
                raise impossible(f"{player} does not hold {name}", "card_not_held", player=player, card=name)
        # After a hidden discard there is no telling which cards are left.
        return left if len(named) == len(cards) else [None] * (len(held) - len(cards))

    def _confirm_kept(self, player: str, kept: SeenCards) -> None:
        if player not in self._owed:
            raise impossible(f"{player} is dealt new cards without throwing any", "dealt_without_draw", player=player)
        index = self._owed[player]
        draw = self._moves[index]
        if len(kept) != (count := len(self._held[player])):
            message = f"{player} keeps {count} cards, but the record names {len(kept)}"
            raise impossible(message, "keeps_named", player=player, count=count, named=len(kept))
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
            raise _dealt_twice(card)
        self._seen.add(card)

    def _still_in(self) -> set[str]:
        return self._held.keys() - {move.player for move in self._moves if move.action == "fold"}


def _known(cards: SeenCards) -> Cards | None:
    known = tuple(card for card in cards if card is not None)
    return known if len(known) == len(cards) else None


def find_player(players: Sequence[str], name: str | None) -> str | None:
    """The player of that name, or failing that the only one whose name differs just in case or Unicode form."""
    if name is None or name in players:
        return name
    folded = [unicodedata.normalize("NFKC", text).strip().casefold() for text in (name, *players)]
    alike = [player for player, text in zip(players, folded[1:], strict=True) if text == folded[0]]
    return alike[0] if len(alike) == 1 else None
