"""What players, guides and Japanese writers type is read as they mean it, warned of, or refused."""

import warnings

import pytest

from badugi_game.equity import equity
from badugi_game.errors import BadugiError, BadugiWarning
from badugi_game.notation.hands import parse_hand
from badugi_game.notation.history import parse_history
from badugi_game.notation.locks import parse_lock
from badugi_game.notation.named_ranges import find_range, named_range_texts
from badugi_game.notation.ranges import understand_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules

START = PublicState.start(Rules())


def refusal(read, *arguments):
    with pytest.raises(BadugiError) as caught:
        read(*arguments)
    error = caught.value
    while error.cause:
        error = error.cause
    return error.code


def cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts]


HANDS = {
    "642x": ["2♥ 4♣ 6♠ X", "x2h4c6s", "642 tri", "6-4-2-x", "642 x"],
    "32Ax": ["32Aダイ", "32Aトライ", "tri A23", "A23x three-card", "「A23」"],
    "865A": ["865Aバドゥーギ", "865A badugi", "865A rainbow", "pat 865A", "eight six five ace", "865A。"],
    "As2h3dKd": [
        "スペードのA、ハートの2、ダイヤの3、ダイヤのK",
        "スペードエース ハート2 ダイヤ3 ダイヤのキング",
        "ace of spades, deuce of hearts, three of diamonds, king of diamonds",
        "[As 2h 3d] [Kd]",
    ],
}
NOT_HANDS = {
    "brackets_around_ranks": ["(A4)23", "A23(K)", "[K]32A", "(A2)(34)", "(A2) 34", "A(23)4"],
    "ranks_set_apart": ["23, A4", "A2-34", "A23/K", "A 2 3 / K", "A2 34", "A2;34"],
    "range_for_hand": ["7654-", "7654 -", "7654 or worse", "7654以下", "7ダイ", "64 tri", "As2h3dKd-", "A23x@50"],
    "stray_mark": ["<8765", "-8765", "8765ー", ">As2h3dKd", "8765)"],
    "idle_card_beside_x": ["2h4h6sX"],
    "hand_of_other_size": ["865A tri", "As2h3dKd badugi"],
}
RANGES = {
    "T badugi+": [
        "Ten high or better badugi",
        "ten-high badugi or better",
        "10ハイバドゥーギ+",
        "pat T+",
        "Txxx badugi+",
    ],
    "64 tri+": ["64x or better tri", "6-4-x tri+", "six four tri and better", "tri 64+"],
    "6 tri": ["three card six", "3-card 6", "6トライ", "6-tri", "6ハイのトリ"],
    "9 badugi": ["pat 9", "pat nine", "9バドゥーギー"],
    "7 tri-": ["7- tri", "7 tri -", "7 or worse tri"],
    "7654-": ["7654-", "7654 -", "7654 or worse"],
    "753A, 8542, 42Ax, 53Ax": ["753Ar 8542r\n42Ax 53Ax", "753A 8542 42A 53A", "753A, 8542, 42A, and 53A"],
    "7 tri+, A2**:0.5": ["7ダイ+ A2**:0.5", "7 tri+ or A2**@50"],
    "32Ax:0.5": ["A23x@50", "A23x @ 50%", "A23x\t0.5"],
    "not K badugi, not Q badugi": ["not K badugi and not Q badugi", "Kバドゥーギ以外、Qバドゥーギ以外"],
}
NOT_RANGES = {
    "unclear_not": [
        "not K badugi or Q badugi",
        "not K badugi and Q badugi",
        "not K badugi or not Q badugi",
        "any, not tri, or A2**",
    ],
    "unclear_and": ["badugi and A2**"],
    "ranks_set_apart": ["A2-34", "98-76 badugi", "23 A4"],
    "lone_weight": ["badugi, 15%", "badugi; 0.5", "badugi\nbadugi, 7 tri, 15%"],
    "unclear_direction": ["8 badugi or lower", "8 or higher badugi", "<8765", "≦8バドゥーギ", "9ダイ未満"],
    "unclear_weight": ["A23x@0.5"],
    "bad_weight": ["tri:1e-400", "tri@150"],
    "stray_mark": ["23+A4", "-7 tri", "badugi)", "+8765"],
    "not_ranks": ["7+6 tri", "6x4 tri"],
    "several_directions": ["7 tri+-", "7+ tri or worse"],
}
SURPRISES = {
    "direction_by_strength": ["9バドゥーギ以下, tri", "7ダイ以上, badugi"],
    "size_left_out": ["7 tri or better", "9 badugi or worse"],
    "read_as_two_card": ["85, 86 badugi", "8-7"],
    "suits_dropped": ["4s5h6dKh", "2h4c6sX", "As2h3dKd+"],
    "not_without_effect": ["not K badugi, Q badugi"],
    "not_ends_at_comma": ["badugi, not K badugi, Q badugi"],
    "read_as_weight": ["tri\nbadugi, 15%"],
    "title_skipped": ["badugi\nhand,weight\ntri,1"],
}
HISTORIES = {
    "rc": [
        "BTN raises, BB calls",
        "レイズ コール。",
        "ボタンがレイズ、BBがコール",
        "the button opens; big blind calls",
    ],
    "rrc": ["r 3b c", "r3bc", "open three-bet call", "オープン スリーベット コール"],
    "rc/21": [
        "rc 2c 1c",
        "rc2c1c",
        "rc 二枚チェンジ 一枚チェンジ",
        "rc bb takes 2, btn takes 1",
        "rc ツーチェンジ 1ch",
    ],
    "rc/23/b": ["rc23b", "rc 2 3b"],
    "rc/21/k": ["rc21check"],
    "rf": ["レイズフォールド"],
}
NOT_HISTORIES = {
    "out_of_turn": ["BB raises", "BTN raises, BTN calls"],
    "seat_without_action": ["r BB"],
    "heading_in_history": ["rc draw1: 2"],
    "illegal_step": ["r 4b", "r 2c"],
}


@pytest.mark.parametrize(("text", "standard"), cases(HANDS))
def test_hands(text, standard):
    assert str(parse_hand(text)) == standard


@pytest.mark.parametrize(("text", "code"), cases(NOT_HANDS))
def test_refused_hands(text, code):
    assert refusal(parse_hand, text) == code


@pytest.mark.parametrize(("text", "standard"), cases(RANGES))
def test_ranges(text, standard):
    assert understand_range(text).text == standard


@pytest.mark.parametrize(("text", "code"), cases(NOT_RANGES))
def test_refused_ranges(text, code):
    assert refusal(understand_range, text) == code


@pytest.mark.parametrize(("text", "code"), cases(SURPRISES))
def test_readings_that_may_surprise(text, code):
    assert [note.code for note in understand_range(text).notes] == [code]


@pytest.mark.parametrize(("text", "standard"), cases(HISTORIES))
def test_histories(text, standard):
    assert parse_history(text, START).history == standard


@pytest.mark.parametrize(("text", "code"), cases(NOT_HISTORIES))
def test_refused_histories(text, code):
    assert refusal(parse_history, text, START) == code


def test_the_japanese_direction_keeps_its_reading_and_names_both():
    found = understand_range("9バドゥーギ以下")
    assert found.text == "9 badugi-"
    assert "'9 badugi-'" in str(found.notes[0]) and "'9 badugi+'" in str(found.notes[0])


def test_many_notes_of_a_kind_are_counted():
    notes = understand_range("87, 86, 85, 84, 83").notes
    assert [note.code for note in notes] == ["read_as_two_card"] * 3 + ["more_alike"] and notes[-1].facts["count"] == 2


@pytest.mark.parametrize(
    ("a", "b", "share", "read"),
    [
        ("8765", "7654-", 0.9606, "7654-"),
        ("8765", "7654 or worse", 0.9606, "7654-"),
        ("765x", "23, A4", 1, "32xx, 4Axx"),
        ("765x", "2,3,A,4", 0, "432A"),
    ],
)
def test_equity_reads_a_range_as_a_range(a, b, share, read):
    result = equity(a, b)
    assert result.shares[0] == pytest.approx(share, abs=5e-5)
    assert result.holdings == (a, read) and result.to_dict()["ranges"][1]["read_as"] == read


def test_suits_count_in_the_ranges_of_an_equity(tmp_path):
    hands = ["4s5h6dKh", "4h5s6dKs"]
    path = tmp_path / "combos.txt"
    path.write_text("\n".join(hands))
    both, alone = equity("As2h3dKd", path, draws=1), [equity("As2h3dKd", hand, draws=1).shares[0] for hand in hands]
    assert both.shares[0] == pytest.approx(sum(alone) / 2) == pytest.approx(0.7997, abs=5e-5)
    assert both.sizes[1][0] == 2 and not both.warnings
    sizes = [equity("K32A", text).sizes[1][0] for text in ("8765, not 8s7h6d5c", "8765, 8s7h6d5c:0.5")]
    assert sizes == [23, 23.5]


def test_a_file_may_be_one_row(tmp_path):
    path = tmp_path / "range.csv"
    path.write_text("badugi,15%")
    assert find_range(path).text == "badugi:0.15"


def test_named_ranges_of_a_user_are_read_as_strictly(tmp_path, monkeypatch):
    path = tmp_path / "ranges.txt"
    monkeypatch.setenv("BADUGI_RANGES", str(path))
    path.write_text("utg:open = 9バドゥーギ以下", encoding="utf-8")
    assert [(note.code, note.facts["line"]) for note in find_range("utg:open").notes] == [("direction_by_strength", 1)]
    with pytest.warns(BadugiWarning, match="line 1"):
        named_range_texts()
    path.write_text("utg:open = badugi, 15%")
    assert refusal(find_range, "utg:open") == "lone_weight"


def test_a_lock_says_which_size_it_leaves_out():
    for hands in ("7 tri or better", "7 tri+"):
        with pytest.warns(BadugiWarning, match="badugis are left out"):
            parse_lock(f"bb never folds with {hands}", START)
    with warnings.catch_warnings(action="error"):
        parse_lock("bb never folds with 7 tri+, badugi", START)
        parse_lock("bb never snows with 7 tri+", START)


@pytest.mark.parametrize(
    ("hands", "standard"), [("TA**", "AT**"), (",".join(["2*"] * 630), ", ".join(["2***"] * 630))], ids=["at", "long"]
)
def test_a_locks_standard_spelling_is_the_first_releases_and_reads_again(hands, standard):
    lock = parse_lock(f"bb never folds with {hands}", START)
    again = parse_lock(lock.text, START)
    assert lock.text == f"big blind never folds with {standard}"
    assert again == lock and (again.hands == lock.hands).all()
