import json
import warnings

import numpy as np
import pytest
from click.testing import CliRunner

import badugi
from badugi.cli import main
from badugi.solving.solves import prepare_spot
from badugi.solving.spot_ranges import spot_range
from badugi_game.notation.ranges import parse_range

SMALL = {"pot": "6bb", "start": "draw3", "cap": 2, "abstraction": badugi.Abstraction.uniform(16), "progress": False}


@pytest.mark.parametrize(("oop", "ip"), [("Kxxx", "Kxxx"), ("Kxxx", "K badugi")])
def test_ranges_that_one_deck_cannot_deal_are_refused(oop, ip):
    with pytest.raises(badugi.BadugiError, match="one deck"):
        prepare_spot(oop, ip, **SMALL)
    prepare_spot(oop, f"{ip}, 8765", **SMALL)


@pytest.mark.parametrize("weight", ["1e-38", "1e-300"])
def test_hands_of_a_tiny_weight_are_still_trained(weight):
    with pytest.warns(badugi.BadugiWarning, match="too small"):
        strategy = badugi.spot(f"any:{weight}, 865A", f"any:{weight}, A23", threads=1, **SMALL)
    assert strategy.query("432A", "1").probabilities["draw0"] > 0.99
    assert strategy.ranges_read == (f"any:{weight}, 865A", f"any:{weight}, 32Ax")


def test_only_the_ratios_of_weights_matter():
    tiny, plain = (prepare_spot(text, "tri", **SMALL)[0] for text in ("badugi:1e-310", "badugi"))
    assert np.array_equal(tiny.ranges, plain.ranges)


def test_weights_are_said_back_as_terms():
    weights = parse_range("8 badugi, A2**:0.25")
    assert np.array_equal(parse_range(spot_range(weights, 0).text), weights)


def test_named_ranges_are_warned_of_after_the_first_draw():
    with pytest.warns(badugi.BadugiWarning, match="bb:call holds hands before any draw"):
        prepare_spot("bb:call", "tri", pot="6bb", start="bet2")
    with warnings.catch_warnings(action="error"):
        prepare_spot("bb:call", "utg:open", pot="6bb")


def test_the_commands_say_back_and_warn():
    spot = ["spot", "--oop", "bb:call", "--ip", "pat nine", "--pot", "6bb", "--from", "bet4", "--plan"]
    lock = ["--lock", "oop never folds with 7 tri or better"]
    result = CliRunner().invoke(main, [*spot, *lock, "--json"])
    data = json.loads(result.stdout)
    assert [warning["code"] for warning in data["warnings"]] == ["range_before_draws", "size_left_out"]
    assert data["ranges"]["ip"]["read_as"] == "9 badugi"
    assert all(f"Warning: {note}" in result.stderr for note in data["notes"][-2:])
    assert "Read as: 9 badugi" in CliRunner().invoke(main, spot).stdout
    result = CliRunner().invoke(main, ["equity", "8765", "9バドゥーギ以下"])
    assert "9 badugi-" in result.stdout and "'9 badugi+'" in result.stderr


def test_whole_numbers_of_any_type_are_accepted():
    rules = badugi.Rules(cap=np.int64(4), ante=np.int32(25))
    assert json.dumps([rules.cap, rules.ante]) == "[4, 25]"
    given = {"rules": badugi.Rules(cap=1.0), "exact": False, "aivat": False, "threads": 1.0}
    matches = [badugi.compare("random", "random", hands=n, seed=np.uint8(3), **given) for n in (2e3, 2000)]
    assert json.dumps(matches[0].real_deck.hands) == "2000" and matches[0].real_deck == matches[1].real_deck
    for cap in (4.5, float("nan"), float("inf"), True, "4"):
        with pytest.raises(badugi.BadugiError, match="whole number"):
            badugi.Rules(cap=cap)
