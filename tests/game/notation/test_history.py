import pytest
from hypothesis import given, settings, strategies as st

from badugi_game.errors import BadugiError
from badugi_game.notation.history import describe, parse_history
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules

START = PublicState.start(Rules())
WORDS = {
    "fold": ["f", "fold", "フォールド"],
    "check": ["k", "x", "check", "チェック"],
    "call": ["c", "call", "コール"],
    "bet": ["b", "bet", "ベット"],
    "raise": ["r", "raise", "レイズ"],
    **{f"draw{n}": [f"{n}", f"d{n}", f"draw{n}", f"draw {n}", f"{n}チェンジ", f"{n}枚チェンジ"] for n in range(5)},
}
WORDS["draw0"] += ["pat", "stand pat", "パット", "スタンドパット"]
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.integers(1, 6), st.booleans(), st.sampled_from([0, 0, 0, *range(1, 7)]), st.randoms(use_true_random=True))
def test_every_form_reads_as_the_clean_one(cap, blind_vs_blind, stage, random):
    state = start = PublicState.start(Rules(cap=cap, blind_vs_blind=blind_vs_blind), stage, 900)
    gap, slash, text = random.choice(["", " ", ", ", "-"]), random.choice(["", "/", " / "]), ""
    while not state.is_over and random.random() < 0.95:
        action = random.choice([*state.legal_actions, *state.legal_actions[1:] * 3])
        words = list(WORDS[action])
        words += [f"{state.n_bets + 1}bet"] * (action == "raise")
        words += ["limp"] * (action == "call" and state.stage == 0 and not state.actions)
        state = state.play(action)
        text += random.choice(words) + (gap if state.stages[-1] else slash or gap)
    text = random.choice([str, str.upper, str.title])(text)
    assert parse_history(random.choice([text, text.translate(FULL_WIDTH)]), start) == state
    assert parse_history(state.history, start) == state
    assert f"pot {state.pot / 200:g} bb" in describe(state)


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("", ""),
        ("rc/", "rc"),
        ("open 3-bet 4 bet cap call", "rrrrc"),
        ("rc 2 2 bet 2bet", "rc/22/br"),
        ("rc22bet", "rc/22/b"),
        ("raises, calls; draws two, stands pat", "rc/20"),
        ("レイズコール2チェンジ1チェンジチェック", "rc/21/k"),
    ],
)
def test_examples(text, clean):
    assert parse_history(text, START).history == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("k", "step 1 .* the button may fold, call or raise"),
        ("rc/25", "step 4 .* may draw 0 to 4"),
        ("rc/21/kc", "step 6 .* may check or bet"),
        ("rrrrr", "step 5 .* fold or call .the cap is 5"),
        ("3bet", "has had 1 bet"),
        ("rc/2 3bet", "this is a draw"),
        ("r limp", "limp"),
        ("fc", "the hand is over"),
        ("r/21", "before the first betting round is over"),
        ("rc/2/kb", "before the first draw is over"),
        ("raise cheque", "cannot read 'cheque'"),
        (None, "must be text"),
    ],
)
def test_refusals_name_the_step_and_what_was_legal(text, cause):
    with pytest.raises(BadugiError, match=cause):
        parse_history(text, START)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "you are the button; pot 1.5 bb; first to act, 0.5 bb to call"),
        ("c", "facing a limp"),
        ("rrrr", "facing a 5-bet (the cap)"),
        ("rc/2", "first draw: big blind drew 2; you are the button"),
        ("rc/21/kb", "big blind drew 2, button drew 1; you are the big blind; pot 5 bb"),
        ("rc/20/kk", "button stood pat at the draw before"),
        ("rc/21/kbc/10/kbc/10/k", "last betting round: big blind drew 1, button stood pat; you are the button"),
        ("rf", "big blind folded"),
        ("ck/11/kk/11/kk/11/kk", "showdown"),
    ],
)
def test_describe(text, words):
    assert words in describe(parse_history(text, START))
