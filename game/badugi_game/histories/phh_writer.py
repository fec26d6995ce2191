"""Writes finished deals as Poker Hand History text. ``p1`` is always the player out of position."""

import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from badugi_game.cards import card_names
from badugi_game.deal import Cards, Deal
from badugi_game.errors import BadugiError
from badugi_game.histories.phh import CAP_FIELD, HERO_FIELD, VARIANT
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, N_ROUNDS, OOP, Rules


def phh_text(deal: Deal, names: Sequence[str], hand_number: int, hero: int | None = None) -> str:
    """One hand as a .phh file. `names` are by seat, and `hero` marks the seat that a review should grade."""
    rules = deal.state.rules
    if not deal.is_over:
        raise BadugiError("only a finished hand can be written as PHH", "phh_unfinished")
    if deal.start != PublicState.start(rules):
        raise BadugiError("only a hand played from its first decision can be written as PHH, not a spot", "phh_of_spot")
    if len(names) != 2:
        raise BadugiError(f"a hand needs the names of two players, not {len(names)}", "phh_names", count=len(names))
    # Deep enough that nobody is ever all-in.
    stack = _exact(rules.ante) + (rules.cap + 1) * sum(_exact(rules.bet_size(index)) for index in range(N_ROUNDS))
    fields = {
        "variant": _string(VARIANT),
        "ante_trimming_status": "true",
        "antes": _amounts([_exact(rules.ante)] * 2),
        "blinds_or_straddles": _amounts(_blinds(rules)),
        "small_bet": f"{_exact(rules.small_bet):f}",
        "big_bet": f"{_exact(rules.big_bet):f}",
        "starting_stacks": _amounts([stack, stack]),
        "actions": "[\n" + "".join(f'  "{action}",\n' for action in _actions(deal)) + "]",
        "hand": str(hand_number),
        "players": f"[{', '.join(map(_string, names))}]",
        CAP_FIELD: str(rules.cap),
    }
    if hero is not None:
        fields[HERO_FIELD] = _string(names[hero] if names[OOP] != names[IP] else f"{names[hero]} (p{hero + 1})")
    return "".join(f"{name} = {value}\n" for name, value in fields.items())


def phhs_text(hands: Iterable[str]) -> str:
    """Join the results of `phh_text` into a .phhs file."""
    return "\n".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1))


def _blinds(rules: Rules) -> list[Decimal]:
    """PHH lists two players' blinds in reverse: first the one that ``p2`` posts."""
    small, big = _exact(rules.small_blind), _exact(rules.big_blind)
    if rules.blind_vs_blind:
        return [big, small]
    # With equal blinds p1 would act first, unless p2's is marked as a plain post by its sign.
    return [small if small < big else -small, big]


def _actions(deal: Deal) -> Iterator[str]:
    for seat, hand in enumerate(deal.starting_hands):
        yield f"d dh p{seat + 1} {_cards(hand)}"
    for index, decision in enumerate(deal.record):
        state, player = decision.state, f"p{decision.seat + 1}"
        if state.is_draw:
            yield f"{player} sd {_cards(decision.thrown)}".rstrip()
            if decision.seat == IP:  # new cards come once both have thrown
                draws = deal.record[index - 1 : index + 1]
                yield from (f"d dh p{draw.seat + 1} {_cards(draw.drawn)}" for draw in draws if draw.drawn)
        elif decision.action in ("bet", "raise"):
            yield f"{player} cbr {(state.n_bets + 1) * _exact(state.rules.bet_size(state.round)):f}"
        else:
            yield f"{player} {'f' if decision.action == 'fold' else 'cc'}"
    for seat in deal.showdown_order:
        yield f"p{seat + 1} sm {_cards(deal.hands[seat])}"


def _cards(cards: Cards) -> str:
    return "".join(card_names(cards))


def _exact(chips: float) -> Decimal:
    """The amount as it was typed, so that three bets of 0.1 come to 0.3."""
    return Decimal(int(chips)) if chips == int(chips) else Decimal(str(chips))


def _amounts(amounts: Iterable[Decimal]) -> str:
    return f"[{', '.join(f'{chips:f}' for chips in amounts)}]"


def _string(text: str) -> str:
    """A TOML string. JSON's escapes are TOML's too, but JSON lets DEL and lone surrogates through."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False).replace("\x7f", "\\u007f")
