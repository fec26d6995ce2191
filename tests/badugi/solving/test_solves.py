import numpy as np
import pytest

import badugi
from badugi.solving.solves import make_rules, prepare_solve, prepare_spot
from badugi_game.notation.ranges import parse_range

QUIET = {"progress": False, "threads": 1}


@pytest.mark.parametrize(
    ("keywords", "rules"),
    [
        ({}, badugi.Rules()),
        ({"blinds": "10/25"}, badugi.Rules(5, 10, 25, 25, 50)),
        ({"bets": "$1/$2"}, badugi.Rules(5, 0.5, 1, 1, 2)),
        ({"blinds": (1, 3), "bets": "3-9", "ante": "0.5"}, badugi.Rules(5, 1, 3, 3, 9, 0.5)),
        ({"rules": badugi.Rules(cap=3, ante=5), "blind_vs_blind": True}, badugi.Rules(3, ante=5, blind_vs_blind=True)),
        ({"cap": np.int64(4)}, badugi.Rules(cap=4)),
    ],
)
def test_rules_from_keywords(keywords, rules):
    assert make_rules(**keywords) == rules


def test_settings_from_keywords():
    _, settings = prepare_solve(preset="Quick", time="1h30m", memory="4GB", target="2%", checkpoint_every=30)
    assert (settings.preset, settings.seconds, settings.memory) == ("quick", 5400, 4 * 10**9)
    assert (settings.target_mbb, settings.checkpoint_seconds) == (30, 30)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cap": 1_000_000}, "the cap must be"),
        ({"blinds": "100"}, "two amounts"),
        ({"blinds": "100/200", "bets": "300/600"}, "must equal the big blind"),
        ({"blinds": "0,5/1"}, "number of chips"),
        ({"ante": -1}, "the ante must be"),
        ({"ante": 10**400}, "the ante must be"),
        ({"time": "soon"}, "a time such as"),
        ({"time": "1:30"}, "a time such as"),
        ({"time": 0}, "above 0"),
        ({"target": float("nan")}, "the target must be"),
        ({"memory": 4}, "give a unit"),
        ({"memory": "4,5GB"}, "a size such as"),
        ({"preset": "best"}, "no preset"),
        ({"tilt": "no"}, "True or False"),
        ({"resume": True}, "name one"),
        ({"output": 3}, "must be a path"),
        ({"locks": "bb is bad"}, "in the lock"),
        ({"callback": 3}, "must be a function"),
    ],
)
def test_bad_keywords_are_named(keywords, message):
    with pytest.raises(badugi.BadugiError, match=message):
        badugi.solve(**keywords)


def test_every_form_of_a_range_and_a_pot_gives_the_same_problem(tmp_path):
    path = tmp_path / "range.txt"
    path.write_text("badugi\n7 tri+:0.5\n")
    sources = ["badugi, 7 tri+:0.5", path, str(path), list(3 * parse_range("badugi, 7 tri+:0.5"))]
    pots = ["4.5bb", 900, "900", "４.５ BB"]
    first, *others = [prepare_spot(one, "utg:open", pot=pot)[0] for one, pot in zip(sources, pots, strict=True)]
    assert first.start.pot == 900 and not np.array_equal(*first.ranges)
    assert all(other.start == first.start and np.array_equal(other.ranges, first.ranges) for other in others)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"oop": "3 badugi"}, "the oop range: .*no badugi starts with 3"),
        ({"ip": np.zeros(1092)}, "the ip range: it holds no hands"),
        ({"ip": [1, 2]}, "each of the 1,092 values"),
        ({"ip": None}, "each of the 1,092 values"),
        ({"pot": 4.5}, "write 4.5bb"),
        ({"pot": "0bb"}, "above 0"),
        ({"start": "bet1"}, "solve does the whole game"),
    ],
)
def test_a_bad_spot_is_named(changes, message):
    with pytest.raises(badugi.BadugiError, match=message):
        badugi.spot(**{"oop": "any", "ip": "any", "pot": 800, **changes})


def test_a_spot_stops_at_a_hundredth_of_the_pot_unless_told_otherwise():
    record = badugi.spot("bb:call", "utg:open", pot="8bb", start="draw3", cap=1, **QUIET).record
    assert (record.settings["levels"], record.settings["tilt"]) == ("3", "no")
    assert record.stopped_by == "target" and record.exploitability_mbb <= 80
    assert prepare_spot("any", "any", pot="8bb")[1].target_mbb == 80
    assert prepare_spot("any", "any", pot="8bb", iterations=5)[1].target_mbb is None
    tilted = prepare_spot("any", "any", pot="8bb", tilt=True)[1]
    assert (tilted.target_mbb, tilted.last_iteration) == (None, tilted.defaults.iterations)
    assert prepare_spot("any", "any", pot="8bb", locks=["oop never snows", "ip never snows"])[1].target_mbb is None


def test_a_spot_matches_the_textbook_and_saves(tmp_path):
    """Equal numbers of winners and bluffs against a bluff-catcher: a bet of 2 into 4 is called 2 times in 3, and one
    bluff goes with every three winners."""
    spot = badugi.spot("432A, KQJT", "9 badugi", pot="4bb", start="bet4", cap=1, levels=1, iterations=500, **QUIET)
    assert spot.query("KQJT").probabilities["bet"] == pytest.approx(1 / 3, abs=0.02)
    assert spot.table("b").frequencies["call"] == pytest.approx(2 / 3, abs=0.02)
    spot.save(tmp_path / "spot.badugi")
    assert badugi.load(tmp_path / "spot.badugi").record == spot.record


def test_a_callback_sees_each_iteration_and_can_stop_the_solve(capsys):
    seen = []

    def watch(progress):
        seen.append(progress.iteration)
        return np.int64(progress.iteration) == 3

    strategy = badugi.solve(cap=1, abstraction=badugi.Abstraction.uniform(8, 1), callback=watch, **QUIET)
    assert seen == [1, 2, 3] and strategy.record.stopped_by == "interrupt" and strategy.rules.cap == 1
    assert capsys.readouterr() == ("", "")
