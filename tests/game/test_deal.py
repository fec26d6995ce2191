import random
from dataclasses import replace

import pokerkit
import pytest

from badugi_game.cards import card_from_name, card_names
from badugi_game.deal import Deal
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, Rules

START = PublicState.start(Rules())
CHECKED_DOWN = ["call", "check"] + ["draw0", "draw0", "check", "check"] * 3


def cards(text):
    return [card_from_name(name) for name in text.split()]


def text(some_cards):
    return "".join(card_names(some_cards))


def played(deal, actions):
    for action in actions:
        deal.play(action)
    return deal


def pokerkit_game(rules):
    automatic = "ANTE_POSTING BET_COLLECTION BLIND_OR_STRADDLE_POSTING HAND_KILLING CHIPS_PUSHING CHIPS_PULLING"
    game = pokerkit.FixedLimitBadugi(
        tuple(pokerkit.Automation[name] for name in automatic.split()),
        True,
        rules.ante,
        (rules.big_blind, rules.small_blind) if rules.blind_vs_blind else (rules.small_blind, rules.big_blind),
        rules.small_bet,
        rules.big_bet,
    )
    # pokerkit does not count the big blind as a bet.
    game.streets = tuple(
        replace(street, max_completion_betting_or_raising_count=rules.cap - (index == 0))
        for index, street in enumerate(game.streets)
    )
    return game


def pokerkit_actions(state):
    if state.can_stand_pat_or_discard():
        return state.stand_patter_or_discarder_index, tuple(f"draw{count}" for count in range(5))
    actions = ("fold",) * state.can_fold() + ("call" if state.checking_or_calling_amount else "check",)
    if state.can_complete_bet_or_raise_to():
        actions += ("raise" if any(state.bets) else "bet",)
    return state.actor_index, actions


def follow_in_pokerkit(state, deal):
    decision = deal.record[-1]
    if decision.state.is_draw:
        state.stand_pat_or_discard(text(decision.thrown))
        if decision.seat == IP:
            state.burn_card(text(deal.burnt[-1:]))
            for draw in deal.record[-2:]:
                if draw.drawn:
                    state.deal_hole(text(draw.drawn), draw.seat)
    elif decision.action == "fold":
        state.fold()
    elif decision.action in ("bet", "raise"):
        state.complete_bet_or_raise_to()
    else:
        state.check_or_call()


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(cap=4),
        Rules(blind_vs_blind=True),
        Rules(ante=25),
        Rules(cap=2, small_blind=2, big_blind=5, small_bet=5, big_bet=15, ante=1, blind_vs_blind=True),
    ],
)
def test_random_hands_agree_with_pokerkit(rules):
    game, rng = pokerkit_game(rules), random.Random(repr(rules))
    orders, highest_level = set(), 0
    for _ in range(400):
        deal, state = Deal.shuffled(PublicState.start(rules), rng.getrandbits(32)), game(10**6, 2)
        for seat in (OOP, IP):
            state.deal_hole(text(deal.hands[seat]), seat)
        while not deal.is_over:
            legal = deal.legal_actions
            assert (deal.player, legal) == pokerkit_actions(state)
            assert deal.state.pot == state.total_pot_amount
            action = rng.choices(legal, [0.2 if action == "fold" else 1 for action in legal])[0]
            any_cards = deal.state.is_draw and rng.random() < 0.3
            deal.play(action, rng.sample(deal.hands[deal.player], int(action[-1])) if any_cards else None)
            follow_in_pokerkit(state, deal)
            highest_level = max(highest_level, deal.state.n_bets)
        assert deal.showdown_order == tuple(state.showdown_indices)
        for seat in deal.showdown_order:
            assert sorted(card_names(deal.hands[seat])) == sorted(map(repr, state.hole_cards[seat]))
            state.show_or_muck_hole_cards(True)
        assert not state.status
        assert deal.payoffs == tuple(state.payoffs)
        orders.add(deal.showdown_order)
    assert orders == {(), (OOP, IP), (IP, OOP)}
    assert highest_level == rules.cap


def test_a_tie_splits_the_pot():
    deal = played(Deal.shuffled(START, 1, (cards("As 2h 3d Kd"), cards("Ac 2d 3h 3s"))), CHECKED_DOWN)
    assert (deal.winners, deal.payoffs) == ((OOP, IP), (0, 0))


def test_replacements_do_not_depend_on_earlier_draws():
    one = played(Deal.shuffled(START, 7), ["call", "check", "draw4", "draw1", "check", "check", "draw2", "draw2"])
    other = played(Deal.shuffled(START, 7), ["raise", "call", "draw0", "draw3", "bet", "call", "draw2", "draw2"])
    assert one.record[3].drawn == other.record[3].drawn[:1]
    assert [draw.drawn for draw in one.record[-2:]] == [draw.drawn for draw in other.record[-2:]]
    assert one.burnt == other.burnt
    assert Deal.shuffled(START, 8).deck != one.deck


def test_no_card_is_used_twice_even_when_both_draw_four():
    deal = played(Deal.shuffled(START, 3), ["call", "check"] + ["draw4", "draw4", "check", "check"] * 3)
    used = [*deal.burnt, *deal.hands[OOP], *deal.hands[IP], *deal.discarded[OOP], *deal.discarded[IP]]
    assert len(set(used)) == len(used) == 35


def test_the_worst_cards_go_unless_others_are_named():
    deal = played(Deal.shuffled(START, 1, (cards("Kd As 2h 3d"), cards("4c 5d 6h 7s"))), ["call", "check", "draw1"])
    deal.play("draw1", cards("4c"))
    assert [card_names(thrown) for thrown in deal.discarded] == [["Kd"], ["4c"]]
    assert card_names(deal.play("check").thrown_earlier) == ["Kd"]


@pytest.mark.parametrize(
    ("action", "discard", "message"),
    [
        ("check", None, "not legal"),
        ("draw2", [0], "throws 2"),
        ("draw0", [0], "throws 0"),
        ("draw2", [0, 0], "twice"),
        ("draw1", [4], "does not hold"),
        ("draw1", ["Ac"], "not a card"),
    ],
)
def test_a_refused_action_changes_nothing(action, discard, message):
    deal = played(Deal(START, range(52)), ["call", "check"])
    before = dict(vars(deal))
    with pytest.raises(BadugiError, match=message):
        deal.play(action, discard)
    assert vars(deal) == before


def test_a_spot_starts_with_given_cards_and_pays_half_its_pot():
    dead = cards("Qs Qh")
    deal = Deal.shuffled(PublicState.start(Rules(), 5, 900), 2, (None, cards("As 2h 3d 4c")), dead)
    assert len(deal.burnt) == 3
    assert not set(dead) & set(deal.deck)
    with pytest.raises(BadugiError, match="not over"):
        _ = deal.payoffs
    assert played(deal, ["draw1", "draw0", "check", "bet", "call"]).payoffs == (-850, 850)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Deal(START, range(34)), "at least 35"),
        (lambda: Deal(START, [*range(51), 0]), "Ac appears twice"),
        (lambda: Deal(START, range(1, 53)), "not a card"),
        (lambda: Deal.shuffled(START, hands=([0, 1, 2], None)), "4 cards"),
        (lambda: Deal.shuffled(START, hands=([0, 1, 2, 3], [3, 4, 5, 6])), "As appears twice"),
        (lambda: Deal.shuffled(START, dead=range(18)), "at most 17"),
    ],
)
def test_impossible_decks_are_refused(make, message):
    with pytest.raises(BadugiError, match=message):
        make()
