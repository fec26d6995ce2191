import numpy as np
import pytest

from badugi_game.errors import BadugiError
from badugi_game.notation.named_ranges import TABLE_SEATS, find_range, named_range
from badugi_game.notation.ranges import parse_range, range_size


@pytest.fixture(autouse=True)
def built_in_ranges(monkeypatch):
    monkeypatch.delenv("BADUGI_RANGES", raising=False)


def share(seat, action):
    return range_size(named_range(seat, action))[1]


@pytest.mark.parametrize("seat", TABLE_SEATS)
def test_every_seat_has_every_range_and_reraises_are_tighter(seat):
    assert 0 < share(seat, "4bet") < share(seat, "3bet") < share(seat, "open")
    assert share(seat, "call") > 0 and share(seat, "limp") > 0


def test_later_seats_open_more():
    shares = [share(seat, "open") for seat in TABLE_SEATS[:-1]]
    assert shares == sorted(shares)


def test_names():
    assert np.array_equal(find_range("Big Blind: Call").weights, named_range("bb", "call"))
    assert np.array_equal(find_range("BUTTON:3-bet").weights, named_range("btn", "3bet"))
    for name, cause in [("utg2:open", "not a seat"), ("bb:cal", "not an action"), ("co:check", "only the big blind")]:
        with pytest.raises(BadugiError, match=cause):
            find_range(name)


@pytest.mark.parametrize(
    "text",
    [
        "utg:open = badugi, 5 tri+:0.5",
        "# mine\r\n\r\nUTG OPEN: BADUGI\r\n   5ダイ+:50%\r\n",
        "[utg:open]\nbadugi\n5 tri+:0.5",
        'seat,action,range\nutg,open,"badugi, 5 tri+:0.5"',
        "utg\traise\tbadugi;5 tri+:0.5",
    ],
)
def test_a_users_file_replaces_only_the_ranges_it_names(tmp_path, monkeypatch, text):
    path = tmp_path / "mine.txt"
    path.write_bytes(text.encode("utf-16"))
    mine, built_in_call = parse_range("badugi, 5 tri+:0.5"), named_range("bb", "call")
    assert np.array_equal(named_range("utg", "open", path), mine)
    monkeypatch.setenv("BADUGI_RANGES", str(path))
    assert np.array_equal(find_range("utg:open").weights, mine)
    assert np.array_equal(find_range("bb:call").weights, built_in_call)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("utg:open = tri\nutg:open = badugi", "line 2: utg:open is given twice"),
        ("utg:open = tri\nutg2:open = badugi", "line 2: .* does not start with a seat"),
        ("co:opne = tri", "line 1: 'opne' is not an action"),
        ("co:open = 2 tri", "line 1: .*no tri starts with 2"),
        ("co:open =", "no terms"),
        ("", "no named range"),
    ],
)
def test_mistakes_in_a_users_file_are_named(tmp_path, text, cause):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(BadugiError, match=cause):
        named_range("bb", "call", tmp_path / "mine.txt")
