"""Histories as people type them (``rc/21/kb``, ``raise call / 2 pat``), and said back in words."""

import re
from functools import lru_cache

from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import count_of, one_of, plain, quoted
from badugi_game.public_state import DRAWS, SHOWDOWN, PublicState

MAX_CHARACTERS = 2000

STAGE_WORDS = (
    "first betting round",
    "first draw",
    "second betting round",
    "second draw",
    "third betting round",
    "last draw",
    "last betting round",
)

_SPELLINGS = {
    "fold": "f fold folds folded フォールド フォルド ダウン",
    "check": "k x check checks checked チェック",
    "call": "c call calls called コール",
    "bet": "b bet bets ベット",
    "raise": "r raise raises raised reraise reraises re-raise re-raises レイズ リレイズ",
    "limp": "limp limps limped complete completes リンプ",
    "open": "open opens opened オープン",
    "cap": "cap caps capped キャップ",
    "draw0": "p pat pats パット スタンドパット ノーチェンジ ステイ",
    "/": "/ | \\",
}
_MEANINGS = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NUMBER_WORDS = ("zero", "one", "two", "three", "four")
_GAP = r"""\s,;:.>→・_()\[\]"'-"""
_STEP = re.compile(
    rf"""[{_GAP}]+
    | (?P<level>[2-9]|(?<=\s)1[0-2](?=bet))(?P<gap>[ -]?)(?:bets?|ベット)
    | (?:(?:draws?|drew|d|ドロー|チェンジ)[ _-]*)?(?P<count>[0-9]|{"|".join(_NUMBER_WORDS)})
      (?:[ ]*(?:枚|cards?))?(?:[ ]*(?:チェンジ|ドロー|交換)(?![ ]*[0-9](?![0-9枚]|[ ]*[チド交])))?
    | (?P<pat>(?:stands?|stood|スタンド)[ _・-]*(?:pat|パット))
    | (?P<word>{"|".join(map(re.escape, sorted(_MEANINGS, key=len, reverse=True)))})
    | (?P<unknown>.)""",
    re.VERBOSE,
)


def parse_history(text: str, start: PublicState) -> PublicState:
    """The state that the history `text` leads to from `start`. The hand may be over there.

    >>> from badugi_game.rules import Rules
    >>> start = PublicState.start(Rules())
    >>> parse_history("raise call / 2 pat / check bet", start).history
    'rc/20/kb'
    >>> parse_history("rk", start)
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: step 2 of 'rk' ('k') is not legal: after 'r' the big blind may fold, call or raise
    """
    return _parse_history(text, start) if isinstance(text, str) else _parse_history.__wrapped__(text, start)


def action_words(action: str) -> str:
    """An action as a player says it.

    >>> action_words("draw0"), action_words("draw2"), action_words("raise")
    ('stand pat', 'draw 2', 'raise')
    """
    if action == "draw0":
        return "stand pat"
    return f"draw {action[-1]}" if action in DRAWS else action


def describe(state: PublicState) -> str:
    """Where the hand stands, as told to the player to act.

    >>> from badugi_game.rules import Rules
    >>> describe(parse_history("rc/21/kb", PublicState.start(Rules())))  # doctest: +NORMALIZE_WHITESPACE
    'second betting round: big blind drew 2, button drew 1; you are the big blind; pot 5 bb;
     facing a bet, 1 bb to call'
    """
    big_blind = state.rules.big_blind
    pot = f"pot {round(state.pot / big_blind, 3):g} bb"
    if state.folder is not None:
        return f"the hand is over: {state.seat_name(state.folder)} folded; {pot}"
    latest = state.draws[-1] if state.draws else ()
    drawn = ", ".join(
        f"{state.seat_name(seat)} {f'drew {count}' if count else 'stood pat'}" for seat, count in enumerate(latest)
    )
    if drawn and state.is_draw and not state.stages[-1]:
        drawn += " at the draw before"
    if state.stage == SHOWDOWN:
        return "the hand is over: " + "; ".join(filter(None, [drawn, "showdown", pot]))
    parts = [drawn, f"you are the {state.seat_name(state.player)}", pot, _facing(state)]
    return f"{STAGE_WORDS[state.stage]}: " + "; ".join(filter(None, parts))


def _facing(state: PublicState) -> str:
    if state.is_draw:
        return "your draw"
    price = f"{round(state.to_call / state.rules.big_blind, 3):g} bb to call"
    if not state.stages[-1]:
        return f"first to act, {price}" if state.to_call else "first to act"
    if not state.to_call:
        return "checked to you" if state.stage else "facing a limp"
    wager = {1: "bet", 2: "raise"}.get(state.n_bets, f"{state.n_bets}-bet")
    return f"facing a {wager}{' (the cap)' if state.n_bets == state.rules.cap else ''}, {price}"


@lru_cache(maxsize=4096)
def _parse_history(text: str, start: PublicState) -> PublicState:
    typed = plain(text, "a history", MAX_CHARACTERS)
    steps = [step for step in _STEP.finditer(typed) if step.lastgroup]
    if unknown := next((step for step in steps if step["unknown"]), None):
        word = next(word for word in re.finditer(f"[^/{_GAP}]+", typed) if word.end() > unknown.start())
        raise BadugiError(
            f"cannot read {quoted(word[0])} in the history {quoted(text)}; write f (fold), k (check), c (call), "
            "b (bet), r (raise) and a digit for each draw, as in rc/21/kb"
        )
    state = start
    for step in steps:
        if _MEANINGS.get(step[0]) == "/":
            if state.stages[-1] and not state.is_over:
                raise BadugiError(
                    f"a slash in {quoted(text)} comes before the {STAGE_WORDS[state.stage]} is over: {_options(state)}"
                )
            continue
        for action in _actions(step, state):
            if action not in state.legal_actions:
                number = len(state.actions) - len(start.actions) + 1
                reason = "" if action in _SPELLINGS or action.startswith("draw") or state.is_over else f"{action}; "
                raise BadugiError(
                    f"step {number} of {quoted(text)} ({step[0]!r}) is not legal: {reason}{_options(state)}"
                )
            state = state.play(action)
    return state


def _actions(step: re.Match[str], state: PublicState) -> tuple[str, ...]:
    """The actions that a step stands for at `state`; or, for a word that is out of place, the reason."""
    if step["pat"]:
        return ("draw0",)
    if count := step["count"]:
        return (f"draw{count if count.isdigit() else _NUMBER_WORDS.index(count)}",)
    so_far = f"this round has had {count_of(state.n_bets, 'bet')}"
    if level := step["level"]:
        # In "rc 22bet" and "rc 2 2 bet" the digit is the second player's draw.
        if state.is_draw and (step["gap"] or step.string[step.start() - 1].isalnum()) and state.stages[-1]:
            return (f"draw{level}", "bet")
        if state.is_draw:
            return ("this is a draw",)
        return ("raise",) if int(level) == state.n_bets + 1 else (so_far,)
    meaning = _MEANINGS[step["word"]]
    unopened = state.stage == 0 and state.n_bets == 1
    if meaning == "limp":
        return ("call",) if unopened and not state.stages[-1] else ("only a hand's first action can be a limp",)
    if meaning == "open":
        return ("raise",) if unopened else ("only the first raise before the draws opens",)
    if meaning == "cap":
        if state.n_bets + 1 != state.rules.cap:
            return (f"the cap is {count_of(state.rules.cap, 'bet')} and {so_far}",)
        return ("raise" if state.n_bets else "bet",)
    return (meaning,)


def _options(state: PublicState) -> str:
    where = f"after {state.history!r}" if state.history else "at the start"
    if state.first_stage and not state.history:
        where = f"this spot's history begins with the {STAGE_WORDS[state.stage]}, where"
    if state.is_over:
        return f"{where} the hand is over"
    choices = "draw 0 to 4 cards" if state.is_draw else one_of(state.legal_actions)
    capped = f" (the cap is {count_of(state.rules.cap, 'bet')})" if state.n_bets == state.rules.cap else ""
    return f"{where} the {state.seat_name(state.player)} may {choices}{capped}"
