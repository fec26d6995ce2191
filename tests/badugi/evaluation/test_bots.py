from itertools import pairwise

import pytest

import badugi
from badugi.evaluation.bots import load_bot

CAP_TWO = badugi.Rules(cap=2)


class Caller(badugi.Bot):
    def act(self, turn):
        if turn.is_draw:
            return f"draw{4 - turn.size}"
        return "call" if turn.to_call_bb else "check"


def test_a_bot_plays_the_same_match_as_its_table():
    def caller(situation):
        if situation.is_draw:
            return {f"draw{count}": situation.sizes == 4 - count for count in range(4)}
        return "call" if situation.to_call_bb else "check"

    table = badugi.compare(badugi.from_function(caller, rules=CAP_TWO), "random", hands=400, exact=False, aivat=False)
    bot = badugi.compare(Caller, "random", hands=400, rules=CAP_TWO)
    assert (bot.real_deck, bot.statistics) == (table.real_deck, table.statistics)
    assert (bot.names, bot.model_mbb, bot.differences) == (("Caller", "random"), None, ())


def test_a_bot_sees_its_cards_and_may_choose_its_discards():
    turns = []

    class Perverse(Caller):
        def act(self, turn):
            turns.append(turn)
            return turn.cards[:1] if turn.is_draw else super().act(turn)

    badugi.compare(Perverse(), Caller(), hands=100, rules=CAP_TWO)
    for turn, after in pairwise(turns):
        assert "".join(card[0] for card in reversed(turn.cards[: turn.size])) == turn.value
        assert turn.holds("badugi") == (turn.size == 4) and 0 < turn.random < 1
        if turn.is_draw:
            assert after.discarded == (*turn.discarded, turn.cards[0]) and after.own_draw == 1
            assert set(turn.cards) & set(after.cards) == set(turn.cards[1:])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (
            lambda turn: "check",
            "made an illegal move in hand 3, .* after ck: check is not legal here; the big blind may",
        ),
        (lambda turn: None, "illegal move in hand 3.*it returned None"),
        (lambda turn: ["Zz"], "illegal move in hand 3.*'Zz' is not a card"),
        (lambda turn: turn.cards[:1] * 2, "illegal move in hand 3.*appears twice"),
        (lambda turn: turn.cards * 2, "illegal move in hand 3.*threw 8 cards"),
        (lambda turn: 1 / 0, r"failed in hand 3, as the big blind with \w{8} after ck: Zero.*test_bots.py, line \d+"),
    ],
)
def test_a_wrong_move_is_reported_with_its_hand(answer, message):
    class Faulty(Caller):
        first_draws = 0

        def act(self, turn):
            self.first_draws += turn.stage == "draw1"
            return answer(turn) if self.first_draws == 3 else super().act(turn)

    with pytest.raises(badugi.BadugiError, match=message):
        badugi.compare(Faulty, Caller, hands=100)


BOT = "import badugi\nclass One(badugi.Bot):\n    def act(self, turn): return turn.actions[0]\n"


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (BOT, "Two", "has no bot 'Two'; choose .*bot.py:One"),
        (BOT + "class Two(One): pass\n", "", "has several bots"),
        ("x = 1\n", "", "defines no subclass"),
        ("def (\n", "", "SyntaxError"),
        ("\nraise SystemExit(1)\n", "", r"SystemExit: 1 \(bot.py, line 2\)"),
        ("import badugi\nclass Idle(badugi.Bot): pass\n", "", "cannot make the bot Idle.*abstract"),
        (None, "", "no such Python file"),
    ],
)
def test_a_bad_bot_file_is_refused(tmp_path, monkeypatch, source, name, message):
    monkeypatch.syspath_prepend(tmp_path)
    if source:
        (tmp_path / "bot.py").write_text(source)
    with pytest.raises(badugi.BadugiError, match=message):
        load_bot(tmp_path / "bot.py", name)
