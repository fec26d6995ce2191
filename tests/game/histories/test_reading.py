import random
from dataclasses import replace

import pytest

from badugi_game.cards import card_names
from badugi_game.errors import BadugiError
from badugi_game.histories import MAX_HISTORY_BYTES, SkippedHand, TwoPlayerPot, read_histories, reading, two_player_pot
from badugi_game.rules import OOP, Rules

FORMATS = ("stars", "tilt", "phh")


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_pot(pot_of, form):
    pot = pot_of(form)
    assert (pot.id, pot.hero, pot.seat, pot.opponent) == ("1001", "Hero", OOP, "Villain")
    assert pot.rules == Rules(4, 0.5, 1, 1, 2)
    assert (pot.start.stage, pot.start.pot, pot.positions, pot.entries) == (1, 4.5, ("bb", "btn"), ("call", "open"))
    assert pot.start.play(*pot.actions).history == "21/kbc/10/kbf"
    assert [
        (turn.state.history, turn.action, *("".join(card_names(part)) for part in (turn.cards, turn.thrown_earlier)))
        for turn in pot.decisions
    ] == [
        ("", "draw2", "Ac2dKdQc", ""),
        ("21", "check", "Ac2d6hJh", "KdQc"),
        ("21/kb", "call", "Ac2d6hJh", "KdQc"),
        ("21/kbc", "draw1", "Ac2d6hJh", "KdQc"),
        ("21/kbc/10", "check", "Ac2d6hTc", "KdQcJh"),
        ("21/kbc/10/kb", "fold", "Ac2d6hTc", "KdQcJh"),
    ]
    assert (card_names(pot.decisions[0].thrown), card_names(pot.decisions[0].drawn)) == (["Kd", "Qc"], ["6h", "Jh"])


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "プレイヤーé") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        ("cp1252", "Héros"),
        ("cp932", "プレイヤー表"),
    ],
)
def test_encodings_and_line_ends(examples, pot_of, form, line_end, encoding, name):
    (hand,) = read_histories(examples[form].replace("Hero", name).replace("\n", line_end).encode(encoding))
    assert two_player_pot(hand) == replace(pot_of(form), names=(name, "Villain"))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "name",
    ["Player 2", "a: b", "Villain: folds", "Villain folds", "Villain bets", "x [Ac]", "(1) $", "<b>.*", "Seat 1"],
)
def test_awkward_names(pot_of, form, name):
    assert pot_of(form, ("Hero", name)) == replace(pot_of(form), names=(name, "Villain"))


@pytest.mark.parametrize(
    ("form", "noise"),
    [
        ("stars", 'Early said, "Hero: folds"'),
        ("stars", 'Hero said, "Dealt to Hero [As 2s 3s 4s]"'),
        ("stars", 'Watcher [observer] said, "PokerStars Hand #5: Badugi Limit (1/2)"'),
        ("stars", 'Villain said, "*** SUMMARY ***"'),
        ("stars", "Villain has timed out\nAbsent: sits out\nNewcomer joins the table at seat #1"),
        ("tilt", "Villain: folds"),
        ("tilt", "Early: Hero raises to $2"),
        ("tilt", "Hero folds (Observer): Full Tilt Poker Game #5: hello"),
        ("tilt", "Villain has 15 seconds left to act\nAbsent adds $10"),
    ],
)
def test_chat_and_table_news_change_nothing(examples, pot_of, form, noise):
    assert pot_of(examples[form].replace("\n", f"\n{noise}\n")) == pot_of(form)


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("stars", "PokerStars Hand", "PokerStars Game"),
        ("stars", "PokerStars Hand", "PokerStars Zoom Hand"),
        ("stars", "Hand #1001: ", "Home Game Hand #1001: {Badugi Pot Limit (5/10)}"),
        ("stars", "Badugi Limit ($1/$2 USD)", "Mixed (Badugi Limit, $1/$2)"),
        ("stars", "Badugi Limit ($1/$2 USD)", "Tournament #7, $5+$1 USD Badugi Limit - Level II (1/2)"),
        ("stars", "PokerStars Hand #1001:  Badugi Limit", "POKERSTARS GAME #1001:  BADUGI LIMIT"),
        ("stars", "PokerStars Hand", "Full Tilt Hand"),
        ("stars", "PokerStars Hand", "Phenom Poker Hand"),
        ("stars", "Badugi Limit", "Fixed Limit Badugi"),
        ("stars", "\n", "\n\n"),
        *(("stars", "$", sign) for sign in ("€", "₹", "Rs. ", "Rs.", "HK$", "R$ ", "kr ")),
        ("stars", "$0.50", "0,50 €"),
        ("tilt", "Limit Badugi", "LIMIT BADUGI"),
        ("tilt", "$1,050.25", "$1.05K"),
        ("phh", "_cap = 4", "_note = '''\n[Hero]\nvariant = 1\nPokerStars Hand #5: Razz\n'''\n_cap = 4"),
        ("phh", "hand = 1001", '_note = """a \\""" b\n[2]\n"""\nhand = 1001'),
        ("phh", "hand = 1001", "_pairs = [\n[1]\n]\nhand = 1001"),
        ("stars", "Hero: folds", "Hero: folds [Ac 2d 6h Tc]"),
        ("stars", "2 cards [Kd Qc]", "2 cards"),
        ("tilt", "$1/$2 - Limit Badugi", "FL Badugi - $1/$2"),
        ("tilt", "Table Example (6 max) - $1/$2", "$5 + $1 PL Badugi (77), Table 3 - 0.50/1"),
        ("tilt", " - ", " – "),
        ("tilt", " ", "\N{NO-BREAK SPACE}"),
        ("phh", "_cap = 4", "_cap = 4\n```"),
        ("phh", "'p3 f'", "'', '# a comment', 'p3  f'"),
        ("phh", "cbr 1'", "cbr 1.0000000000000002'"),
        ("phh", "_cap = 4", "_cap = 4\n[_notes]\nmood = 'calm'"),
    ],
)
def test_other_spellings(pot_of, form, old, new):
    assert pot_of(form, (old, new)) == pot_of(form)


@pytest.mark.parametrize(
    ("form", "old", "new", "code", "words"),
    [
        ("stars", "Badugi Limit", "{Badugi Limit} Razz Limit", "other_game", "not Badugi"),
        ("stars", "Badugi Limit", "Badugi Pot Limit", "pot_limit", "pot-limit"),
        ("stars", "($1/$2 USD)", "", "unreadable", "no stakes"),
        ("stars", "bets $2", "bets two", "unreadable", "bets two"),
        ("stars", "[Tc]", "[Zc]", "unreadable", "Zc"),
        ("stars", "1 card [Jh]", "1 card []", "impossible", "names 0"),
        ("stars", "1 card [Jh]", "1 card [9h]", "impossible", "does not hold 9h"),
        ("stars", "[Tc]", "[Kd]", "impossible", "Kd appears twice"),
        ("stars", "[Ac 2d Kd Qc]", "[Ac Ac Kd Qc]", "impossible", "Ac appears twice"),
        ("stars", "[Ac 2d 6h] [Tc]", "[Ac 2d 7h] [Tc]", "impossible", "does not hold 7h"),
        ("stars", "[Tc]", "[Tc 9c]", "impossible", "5 cards"),
        ("stars", "Hero: folds", "Villain: shows [Ac 3h 4s 5d]", "impossible", "Ac appears twice"),
        ("stars", "Badugi Limit", "BADUGI POT LIMIT", "pot_limit", "pot-limit"),
        ("stars", "Badugi Limit", "Badugi", "unreadable", "fixed-limit"),
        ("stars", "Early: folds", "Early: posts straddle $2", "unsupported_stakes", "straddle"),
        ("stars", "Early: folds", "Hand cancelled", "incomplete", "cancelled"),
        ("tilt", "Early folds", "Hand #1001 has been canceled", "incomplete", "cancelled"),
        ("phh", "1001", "0x" + "f" * 5000, "unreadable", "digits"),
        ("phh", "'Small'", "0o" + "7" * 6000, "unreadable", "digits"),
        ("phh", "_cap = 4", "a" + ".a" * 5000 + " = 1", "unreadable", "nested"),
        ("phh", "_cap = 4", "_note = '''", "unreadable", "TOML"),
        ("tilt", "Limit Badugi", "Limit 2-7 Triple Draw", "other_game", "not Badugi"),
        ("tilt", "Limit Badugi", "Pot Limit Badugi", "pot_limit", "pot-limit"),
        ("tilt", "Limit Badugi", "NL Badugi", "no_limit", "no-limit"),
        ("tilt", "discards 1 card\n", "discards 5 cards\n", "impossible", "5 cards"),
        ("phh", "'FB'", "'F2L3D'", "other_game", "not Badugi"),
        ("phh", "'FB'", "''", "unreadable", "variant"),
        ("phh", "variant = 'FB'", "", "unreadable", "variant is missing"),
        ("phh", "big_bet = 2", "big_bet = nan", "unreadable", "big_bet"),
        ("phh", "big_bet = 2", "big_bet = ", "unreadable", "TOML"),
        ("phh", "_cap = 4", "_cap = 99", "unreadable", "_cap"),
        ("phh", "_cap = 4", "#" * 20_000, "unreadable", "longer"),
        ("phh", "p3 f", "p9 f", "unreadable", "p9 f"),
        ("phh", "[0.5, 1, 0, 0]", "[0.5, 1, 2, 0]", "unsupported_stakes", "straddle"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_hand_is_skipped_and_the_file_goes_on(examples, form, old, new, code, words):
    good = examples[form]
    assert old in good
    hands = [good, good.replace(old, new), good]
    text = "\n".join(f"[{number}]\n{hand}" if form == "phh" else hand for number, hand in enumerate(hands, 1))
    first, skipped, last = read_histories(text.encode())
    assert first == last == read_histories(good.encode())[0]
    assert skipped.code == code
    assert words in skipped.reason
    assert skipped.cause["message"] == skipped.reason


def test_a_reason_carries_its_facts(pot_of):
    cause = pot_of("stars", ("1 card [Jh]", "1 card [9h]")).cause
    assert (cause["code"], cause["facts"]) == ("card_not_held", {"player": "Hero", "card": "9h"})


@pytest.mark.parametrize(("stakes", "chips"), [("500/1K", 500), ("1.5M/3M Ante 10K", 1_500_000), ("1B/2B", 10**9)])
def test_abbreviated_stakes(examples, stakes, chips):
    (hand,) = read_histories(examples["tilt"].replace("$1/$2", stakes).encode())
    assert (hand.small_bet, hand.big_bet) == (chips, 2 * chips)


def test_a_hand_cut_anywhere_is_incomplete(examples, pot_of):
    text = examples["stars"]
    cuts = range(text.index("\n"), text.index("Hero: folds") + len("Hero: fold"))
    assert {pot_of(text[:cut]).code for cut in cuts} == {"incomplete"}


def test_a_string_left_open_does_not_swallow_the_next_hand(examples):
    text = f'[1]\n{examples["phh"]}_note = """\n[2]\n{examples["phh"]}_note = """\n[Hero]\n"""\n'
    assert [isinstance(hand, SkippedHand) for hand in read_histories(text.encode())] == [True, False]


def test_files_that_were_joined(examples):
    sites = "".join(examples[form].rstrip() for form in ("tilt", "stars", "tilt"))
    assert [hand.source for hand in read_histories(sites.encode())] == ["Full Tilt", "PokerStars", "Full Tilt"]
    unnumbered = examples["phh"].replace("hand = 1001\n", "")
    assert [hand.id for hand in read_histories(2 * unnumbered.encode("utf-8-sig"))] == ["1", "2"]


def test_joined_phh_files_may_begin_with_any_field(examples):
    bare = examples["phh"].replace("hand = 1001\n", "")
    assert [hand.id for hand in read_histories(f"hand = 7\n{bare}hand = 8\n{bare}".encode())] == ["7", "8"]


def test_merge_hands_are_counted_and_skipped():
    tables = [("Badugi", "Pot Limit (1/2)"), ("Badugi", "Limit (1/2)"), ("Holdem", "Limit (1/2)")]
    text = "".join(
        f'<description type="{game}" stakes="{stakes}"/><game id="7-{number}"></game>'
        for number, (game, stakes) in enumerate(tables)
    )
    assert [(hand.id, hand.code) for hand in read_histories(text.encode())] == [
        ("7-0", "pot_limit"),
        ("7-1", "unsupported_format"),
        ("7-2", "other_game"),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"a,b\n1,2\n", "no hand history"),
        (b"[1]\nx = 1", "no hand history"),
        (bytes(range(99)), "text"),
    ],
)
def test_other_files_are_refused(data, message):
    with pytest.raises(BadugiError, match=message):
        read_histories(data)


def test_the_size_limits(monkeypatch):
    monkeypatch.setattr(reading, "MAX_HANDS", 2)
    with pytest.raises(BadugiError, match="at most 2 hands"):
        read_histories(b"variant = 'NT'\n" * 3)
    with pytest.raises(BadugiError, match="at most 20 MB"):
        read_histories(bytes(MAX_HISTORY_BYTES + 1))


@pytest.mark.parametrize("form", FORMATS)
def test_damage_never_escapes_a_hand(examples, form):
    rng = random.Random(form)
    header, *body = examples[form].splitlines()
    words = [*" ".join(body).split(), "0", "-1", "1e999", "[]", "??", "true"]
    kinds = set()
    for _ in range(500):
        lines = [line.split(" ") for line in body]
        for _ in range(rng.randint(1, 2)):
            line = lines.pop(at := rng.randrange(len(lines)))
            if rng.random() < 0.5:
                line[rng.randrange(len(line))] = rng.choice(words)
            for _ in range(rng.choice([0, 1, 1, 2])):
                lines.insert(rng.choice([at, rng.randrange(len(lines))]), line)
        (hand,) = read_histories("\n".join([header, *map(" ".join, lines)]).encode())
        kinds.add(type(two_player_pot(hand)))
    assert kinds == {TwoPlayerPot, SkippedHand}
