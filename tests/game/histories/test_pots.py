import pytest

from badugi_game.rules import IP, OOP, Rules
from badugi_game.values import value_name, value_of

RAISE_AND_CALL = "Early: folds\nVillain: raises $1 to $2\nSmall: folds\nHero: calls $1\n"
BLINDS = "Small: posts small blind $0.50\nHero: posts big blind $1\n"


def short_hand(players, button, posts, moves):
    """A hand at 10/20 whose players sit in seats 1, 2, and so on."""
    return "\n".join(
        [
            "PokerStars Hand #1: Badugi Limit (10/20) - 2024/01/02 3:04:05 ET",
            f"Table 'Example' 8-max Seat #{button} is the button",
            *(f"Seat {seat}: {name} (500 in chips)" for seat, name in enumerate(players.split(), 1)),
            *posts.split(", "),
            "*** DEALING HANDS ***\nDealt to Hero [Ac 2d 3h 4s]",
            *moves.split(", "),
        ]
    )


def test_heads_up_is_graded_from_the_first_decision(pot_of):
    moves = "Hero: calls 5, B: checks, B: discards 1 card, Hero: stands pat on [Ac 2d 3h 4s], B: checks"
    posts = "Hero: posts small blind 5, B: posts big blind 10"
    pot = pot_of(short_hand("Hero B", 1, posts, moves + ", Hero: bets 10, B: folds"))
    assert pot.start.stage == 0
    assert (pot.rules, pot.seat, pot.positions, pot.entries) == (Rules(4, 5, 10, 10, 20), IP, ("bb", "btn"), None)
    assert [turn.state.history for turn in pot.decisions] == ["", "ck/1", "ck/10/k"]


def test_blind_against_blind_keeps_the_antes_of_those_who_folded(pot_of):
    posts = "".join(f"{name}: posts the ante 1, " for name in ("A", "Hero", "B"))
    posts += "Hero: posts small blind 4, B: posts big blind 10"
    pot = pot_of(short_hand("A Hero B", 1, posts, "A: folds, Hero: raises 10 to 20, B: folds"))
    assert pot.rules == Rules(4, 4, 10, 10, 20, ante=1.5, blind_vs_blind=True)
    assert (pot.start.pot, pot.seat, pot.positions) == (17, OOP, ("sb", "bb"))
    assert (pot.actions, pot.folder) == (("raise", "fold"), IP)


@pytest.mark.parametrize(
    ("moves", "code"),
    [
        ("A: folds, B: folds", "no_decision"),
        ("A: raises 10 to 20, B: folds, Hero: raises 10 to 30, A: folds", "no_draw"),
        ("A: raises 10 to 20, B: folds, Hero: folds", "hero_not_in_pot"),
        ("A: calls 10, B: calls 5, Hero: checks, B: stands pat", "multiway"),
        ("A: calls 10", "incomplete"),
    ],
)
def test_hands_with_nothing_to_grade(pot_of, moves, code):
    assert pot_of(short_hand("A B Hero", 1, "B: posts small blind 5, Hero: posts big blind 10", moves)).code == code


@pytest.mark.parametrize(("place", "position"), list(enumerate(["utg", "utg", "utg", "hj", "co", "btn"])))
def test_positions_count_back_from_the_button(pot_of, place, position):
    others = "CDEFGH"
    moves = ", ".join(f"{name}: {'calls 10' if name == others[place] else 'folds'}" for name in others)
    moves += f", B: folds, Hero: checks, Hero: stands pat, {others[place]}: stands pat, Hero: bets 10"
    posts = "B: posts small blind 5, Hero: posts big blind 10"
    pot = pot_of(short_hand("G H B Hero C D E F", 2, posts, f"{moves}, {others[place]}: folds"))
    assert (pot.positions, pot.entries, pot.start.pot) == (("bb", position), ("check", "limp"), 25)


@pytest.mark.parametrize(
    ("betting", "entries", "chips"),
    [
        ("Villain: raises 1 to 2, Small: folds, Hero: raises 1 to 3, Villain: calls 1", ("3bet", "open"), 6.5),
        ("Villain: calls 1, Small: folds, Hero: raises 1 to 2, Villain: calls 1", ("open", "limp"), 4.5),
        (
            "Villain: raises 1 to 2, Small: calls 1.50, Hero: raises 1 to 3, Villain: raises 1 to 4, Small: folds, "
            "Hero: calls 1",
            ("3bet", "4bet"),
            10,
        ),
    ],
)
def test_entries_and_dead_money(pot_of, betting, entries, chips):
    pot = pot_of("stars", (RAISE_AND_CALL, f"Early: folds, {betting}, ".replace(", ", "\n")))
    assert (pot.entries, pot.start.pot) == (entries, chips)


@pytest.mark.parametrize(
    ("form", "changes", "chips"),
    [
        ("stars", [("Small: posts small blind $0.50\n", ""), ("Small: folds\n", "")], 4),
        ("stars", [(BLINDS, BLINDS + "Villain: posts small & big blinds $1.50\n")], 5),
        ("stars", [(BLINDS, BLINDS + "Early: posts big blind $1\n")], 5.5),
        ("stars", [(BLINDS, BLINDS + "Villain: posts small blind $0.50\n")], 5),
        ("tilt", [("The button", "Villain posts a dead small blind of $0.50\nVillain posts $1\nThe button")], 5),
        ("tilt", [("The button", "Early antes $0.25\nHero antes $0.25\nThe button")], 5),
        ("phh", [("antes = [0, 0, 0, 0]", "antes = [0, 1, 0, 0]")], 5.5),
        ("phh", [("[0.5, 1, 0, 0]", "[0, 1, -1, 0]")], 5),
    ],
)
def test_missing_and_extra_posts(pot_of, form, changes, chips):
    pot = pot_of(form, *changes)
    assert (pot.start.pot, pot.positions, pot.entries) == (chips, ("bb", "btn"), ("call", "open"))


def test_a_fold_when_checking_was_free(pot_of):
    pot = pot_of("stars", ("Hero: checks\nVillain: bets $2\n", ""))
    last = pot.decisions[-1]
    assert (last.action, last.state.legal_actions, pot.folder) == ("fold", ("check", "bet"), OOP)
    assert pot.start.play(*pot.actions) == last.state


def test_an_opponent_who_leaves_ends_the_hand(pot_of):
    pot = pot_of("stars", ("Villain: stands pat\nHero: checks\nVillain: bets $2\nHero: folds", "Villain: folds"))
    assert (pot.decisions[-1].action, pot.folder) == ("draw1", IP)


@pytest.mark.parametrize(
    ("form", "old", "new", "code", "words"),
    [
        ("stars", "bets $2", "bets $1.25 and is all-in", "all_in", "Villain"),
        ("stars", "Hero ($50", "Hero ($3", "all_in", "Hero"),
        ("tilt", "bets $2", "bets $2, and is all in", "all_in", "Villain"),
        ("phh", "inf]", "5]", "all_in", "Villain"),
        ("stars", "Hero: folds\n", "", "incomplete", "stops"),
        ("stars", "bets $2", "bets $3", "impossible", "call for 2"),
        ("stars", "Hero: checks\nVillain: bets $2", "Villain: bets $2", "impossible", "out of turn"),
        ("stars", "Hero: folds", "Hero: checks", "impossible", "not legal"),
        ("stars", "Hero: folds", "Hero: folds\nVillain: checks", "impossible", "is over"),
        ("stars", "Hero: folds", "Small: calls $2", "impossible", "after folding"),
        ("stars", "Hero: calls $1\n*** FIRST", "*** FIRST", "impossible", "matched"),
        ("phh", "_cap = 4", "_cap = 1", "impossible", "cap of 1"),
        ("phh", "[0.5, 1, 0, 0]", "[0.25, 0.5, 0, 0]", "unsupported_stakes", "big blind"),
        ("phh", "Ac2dKdQc", "????????", "no_hero", "no hero"),
    ],
)
def test_skips(pot_of, form, old, new, code, words):
    skipped = pot_of(form, (old, new))
    assert (skipped.id, skipped.code) == ("1001", code)
    assert words in skipped.reason


def test_a_named_hero(pot_of):
    assert pot_of("phh", hero="hero") == pot_of("phh")
    assert pot_of("phh", hero="Villain").code == "unknown_cards"
    assert pot_of("phh", hero="Early").code == "hero_not_in_pot"
    assert pot_of("phh", hero="Nobody").code == "no_hero"
    assert pot_of("stars", hero="Villain") == pot_of("stars")
    assert pot_of("stars", hero="Nobody").code == "no_hero"


@pytest.mark.parametrize(
    ("form", "fold"),
    [
        ("stars", "Hero has timed out\nHero: folds"),
        ("stars", "Hero has timed out while being disconnected\nHero: folds\nHero is sitting out"),
        ("stars", "Hero is disconnected\nHero: folds"),
        ("stars", "Hero: is sitting out\nHero: folds"),
        ("stars", "Hero: folds (disconnect)"),
        ("stars", "Hero: folds (timed out) [Ac 2d 6h Tc]"),
        ("tilt", "Hero has been disconnected\nHero has timed out\nHero folds"),
    ],
)
def test_a_forced_fold_is_no_decision(pot_of, form, fold):
    pot = pot_of(form, ("Hero: folds" if form == "stars" else "Hero folds", fold))
    assert pot.decisions == pot_of(form).decisions[:-1]
    assert (pot.ungraded, pot.folder) == ((("21/kbc/10/kb", "forced"),), OOP)


@pytest.mark.parametrize(
    "news",
    [
        "Hero is disconnected\nHero is connected",
        "Hero is sitting out\nHero has returned",
        "Villain has timed out",
        'Villain said, "Hero has timed out"',
    ],
)
def test_a_player_who_is_there_decides(pot_of, news):
    assert pot_of("stars", ("Hero: folds", f"{news}\nHero: folds")) == pot_of("stars")


def test_a_time_out_forces_one_action(pot_of):
    pot = pot_of("stars", ("pat\nHero: checks", "pat\nHero has timed out\nHero: checks"))
    assert (pot.ungraded, pot.decisions[-1].action) == ((("21/kbc/10", "forced"),), "fold")


def test_a_player_who_sits_out_has_no_decision(pot_of):
    text = short_hand("Hero B", 1, "Hero: posts small blind 5, B: posts big blind 10", "Hero: folds")
    skipped = pot_of(text, ("Hero (500 in chips)", "Hero (500 in chips) is sitting out"))
    assert (skipped.code, skipped.cause["code"]) == ("no_decision", "forced")


def test_hidden_draws_leave_the_first_round_to_grade(pot_of):
    moves = (
        "Hero: calls 5, B: checks, B: stands pat, Hero: discards 1 card, Hero: draws 1 card, B: bets 10, Hero: folds"
    )
    text = short_hand("Hero B", 1, "Hero: posts small blind 5, B: posts big blind 10", moves)
    pot = pot_of(text, ("PokerStars Hand #1", "Phenom Poker Hand #c0ffee"))
    assert (pot.id, [turn.action for turn in pot.decisions]) == ("c0ffee", ["call"])
    assert pot.ungraded == (("ck/0", "unknown_cards"), ("ck/01/b", "unknown_cards"))


@pytest.mark.parametrize(("old", "new", "n_graded"), [("dh p2 Tc", "dh p2 ??", 4), ("sd Jh", "sd ??", 3)])
def test_decisions_before_a_hidden_card_are_graded(pot_of, old, new, n_graded):
    pot = pot_of("phh", (old, new))
    assert pot.decisions[: n_graded - 1] == pot_of("phh").decisions[: n_graded - 1]
    assert (len(pot.decisions), len(pot.ungraded)) == (n_graded, 6 - n_graded)


def test_one_hidden_card_that_is_thrown(pot_of):
    named_later = pot_of("phh", ("Ac2dKdQc", "Ac2dKd??"))
    assert named_later == pot_of("phh")
    never_named = pot_of("phh", ("Jh", "??"))
    assert [value_name(value_of(turn.cards)) for turn in never_named.decisions] == ["2A", *["62A"] * 5]
    assert [history for history, _ in never_named.stand_ins] == ["21", "21/kb", "21/kbc"]


@pytest.mark.parametrize(
    ("cap", "ending", "ungraded"),
    [
        ("", "'p2 cc', 'p2 sd', 'p4 sd', 'p2 cbr 2', 'p4 f'", (("21/kbc/10/brrr", "unknown_cap"),)),
        ("", "'p2 cbr 10', 'p4 f'", ()),
        ("_cap = 5", "'p2 f'", ()),
    ],
)
def test_a_fourth_bet_may_be_the_cap_if_none_is_given(pot_of, cap, ending, ungraded):
    raises = f"'p2 cbr 2', 'p4 cbr 4', 'p2 cbr 6', 'p4 cbr 8', {ending}"
    assert pot_of("phh", ("_cap = 4", cap), ("'p2 cc', 'p4 cbr 2', 'p2 f'", raises)).ungraded == ungraded


@pytest.mark.parametrize(("first", "second", "blind_vs_blind"), [("p2", "p1", False), ("p1", "p2", True)])
def test_with_equal_blinds_the_first_to_act_has_the_small_one(pot_of, first, second, blind_vs_blind):
    text = (
        "variant = 'FB'\nantes = [0, 0]\nblinds_or_straddles = [2, 2]\nsmall_bet = 2\nbig_bet = 4\n"
        f"starting_stacks = [90, 90]\nactions = ['d dh p1 2c3c4c5c', '{first} cbr 4', '{second} f']"
    )
    pot = pot_of(text)
    assert (pot.actions, pot.rules.blind_vs_blind) == (("raise", "fold"), blind_vs_blind)
