import random
from dataclasses import replace

import pokerkit
import pytest

from badugi_game.deal import Deal
from badugi_game.errors import BadugiError
from badugi_game.histories import phh_text, phhs_text, read_histories, two_player_pot
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, Rules

NAMES = ("Player A", "Player B")
RULES = [
    Rules(),
    Rules(cap=4, ante=25),
    Rules(blind_vs_blind=True, ante=10),
    Rules(small_blind=200),
    Rules(small_blind=200, blind_vs_blind=True),
    Rules(small_blind=0.05, big_blind=0.1, small_bet=0.1, big_bet=0.2, ante=0.01),
]


def random_deals(rules, count):
    rng = random.Random(repr(rules))
    for seed in range(count):
        deal = Deal.shuffled(PublicState.start(rules), seed)
        while legal := deal.legal_actions:
            deal.play(rng.choices(legal, [{"fold": 0.2, "raise": 2}.get(action, 1) for action in legal])[0])
        yield deal


def file_of(deals):
    return phhs_text(phh_text(deal, NAMES, number) for number, deal in enumerate(deals, 1))


def history_type(cap):
    """pokerkit's own limit is four raises in every round."""

    class Capped(pokerkit.FixedLimitBadugi):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self.streets = tuple(
                replace(street, max_completion_betting_or_raising_count=cap - (index == 0))
                for index, street in enumerate(self.streets)
            )

    return type("CappedHistory", (pokerkit.HandHistory,), {"game_types": {"FB": Capped}})


@pytest.mark.parametrize("rules", RULES)
def test_pokerkit_replays_to_the_same_payoffs(rules):
    deals = list(random_deals(rules, 25))
    assert any(turn.state.stage > 0 and turn.state.n_bets == rules.cap for deal in deals for turn in deal.record)
    for deal, history in zip(deals, history_type(rules.cap).loads_all(file_of(deals)), strict=True):
        assert history.user_defined_fields == {"_cap": rules.cap}
        *_, state = history
        assert not state.status
        assert [float(chips) for chips in state.payoffs] == pytest.approx(deal.payoffs)
        # pokerkit fills gaps with checks and folds of its own, which would hide a wrong order of play.
        bets = (pokerkit.Folding, pokerkit.CheckingOrCalling, pokerkit.CompletionBettingOrRaisingTo)
        actors = [operation.player_index for operation in state.operations if isinstance(operation, bets)]
        assert actors == [turn.seat for turn in deal.record if not turn.state.is_draw]


@pytest.mark.parametrize("rules", RULES)
def test_our_reader_gets_back_every_decision(rules):
    deals = list(random_deals(rules, 40))
    for number, (deal, hand) in enumerate(zip(deals, read_histories(file_of(deals).encode()), strict=True), 1):
        pot = two_player_pot(hand)
        assert (pot.id, pot.names, pot.start) == (str(number), NAMES, deal.start)
        assert (pot.actions, pot.decisions, pot.folder) == (deal.state.actions, deal.record, deal.state.folder)


@pytest.mark.parametrize("names", [NAMES, ("same", "same"), ('"\\\n[1]\x7f', "プレイヤー🂡")])
def test_the_hero_can_be_marked_or_named(names):
    deal = next(deal for deal in random_deals(Rules(), 9) if deal.showdown_order)
    data = phh_text(deal, names, 1, hero=IP).encode()
    assert pokerkit.HandHistory.loads(data.decode()).players == list(names)
    marked = two_player_pot(read_histories(data)[0])
    named = two_player_pot(read_histories(data, marked.opponent)[0])
    for pot, seat in ((marked, IP), (named, OOP)):
        assert (pot.seat, pot.decisions) == (seat, tuple(turn for turn in deal.record if turn.seat == seat))


def test_unfinished_hands_and_spots_are_refused():
    with pytest.raises(BadugiError, match="finished"):
        phh_text(Deal.shuffled(PublicState.start(Rules()), 1), NAMES, 1)
    spot = Deal.shuffled(PublicState.start(Rules(), 6, 900), 1)
    spot.play("check")
    spot.play("check")
    with pytest.raises(BadugiError, match="not a spot"):
        phh_text(spot, NAMES, 1)
