import pytest

from badugi_game.errors import BadugiError
from badugi_game.rules import IP, OOP, Rules


def test_default_stakes():
    rules = Rules()
    assert (rules.cap, rules.small_blind, rules.big_blind, rules.ante) == (5, 100, 200, 0)
    assert [rules.bet_size(index) for index in range(4)] == [200, 200, 400, 400]


def test_who_posts_the_small_blind():
    assert (Rules().small_blind_seat, Rules(blind_vs_blind=True).small_blind_seat) == (IP, OOP)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        *[({"cap": cap}, "cap") for cap in (0, 1_000_000, 4.5, True, "4")],
        *[({"ante": ante}, "ante") for ante in (-1, float("nan"), float("inf"), 10**9)],
        ({"small_blind": 0}, "small blind"),
        ({"small_blind": 300}, "above the big blind"),
        ({"small_bet": 100}, "must equal"),
        ({"big_bet": 100}, "below the small bet"),
        ({"blind_vs_blind": 1}, "True or False"),
    ],
)
def test_impossible_rules_are_refused(settings, cause):
    with pytest.raises(BadugiError, match=cause):
        Rules(**settings)


def test_differences_are_named():
    assert Rules().differences(Rules(big_blind=200.0)) == []
    assert Rules().differences(Rules(cap=4, ante=25)) == ["cap 5 against 4", "ante 0 against 25"]
