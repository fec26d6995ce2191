"""Turns a recorded hand into the two-player pot that a strategy can grade, or says why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isclose

from badugi_game.deal import Cards, Decision
from badugi_game.errors import BadugiError
from badugi_game.histories import records
from badugi_game.histories.records import Move, RecordedHand, SkipCode, SkippedHand, UngradableError
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.rules import IP, OOP, STAGES, Rules

#: The seats before the blinds at a six-handed table, from the button backwards. Earlier ones count as the last.
_POSITIONS = ("btn", "co", "hj", "utg")
#: A raise before the draws, by the number of bets that it makes. Later ones count as the last.
_RAISES = {2: "open", 3: "3bet", 4: "4bet"}
#: The cap after a draw in pokerkit, which writes most PHH files and does not record it.
_POKERKIT_CAP = 4


@dataclass(frozen=True, slots=True)
class TwoPlayerPot:
    """A hand from the point where two players are left. Pairs are by seat, the player out of position first.

    A player may fold when checking is free, or by leaving the table, which no `PublicState` allows. Such a fold is
    left out of `actions`, and `folder` tells of it. If the hero chose it over a check, it is still the last of
    `decisions`, with an action that is not among its state's legal ones.
    """

    id: str
    names: tuple[str, str]
    seat: int  # the hero's
    start: PublicState  # the first decision of a whole hand, or else the first draw
    positions: tuple[str, str]  # utg, hj, co, btn, sb or bb
    entries: tuple[str, str] | None  # open, 3bet, 4bet, call, limp or check; None for a whole hand
    actions: tuple[str, ...]  # from `start`
    decisions: tuple[Decision, ...]  # the hero's; both players' when no hero is named and all cards are known
    folder: int | None
    ungraded: tuple[tuple[str, str], ...] = ()  # (history, why) of the hero's other turns; see `_why_ungraded`
    stand_ins: tuple[tuple[str, int], ...] = ()  # (history, card) of the decisions with a `Move.stand_in`

    @property
    def rules(self) -> Rules:
        return self.start.rules

    @property
    def hero(self) -> str:
        return self.names[self.seat]

    @property
    def opponent(self) -> str:
        return self.names[1 - self.seat]


def two_player_pot(hand: RecordedHand | SkippedHand) -> TwoPlayerPot | SkippedHand:
    """What a grader needs of `hand`. One that is skipped already comes back as it is."""
    if isinstance(hand, SkippedHand):
        return hand
    try:
        return _two_player_pot(hand)
    except UngradableError as error:
        return error.skipped(hand.id)


def _two_player_pot(hand: RecordedHand) -> TwoPlayerPot:
    first_draw = next((index for index, move in enumerate(hand.moves) if move.action in DRAWS), len(hand.moves))
    before, after = hand.moves[:first_draw], hand.moves[first_draw:]
    blinds_play = _play_between_blinds(hand, before)
    names = _contenders(hand, before, bool(after), blinds_play is not None)
    if all_in := [name for name in names if name in hand.all_in]:
        raise UngradableError(SkipCode.ALL_IN, f"{all_in[0]} is all-in", "player_all_in", player=all_in[0])
    if blinds_play is not None:
        start, entries, moves = _whole_hand_start(hand, names), None, (*blinds_play, *after)
    else:
        pot, all_entries = _replay_table(hand, before, names)
        start, entries, moves = _spot_start(hand, names, pot), (all_entries[names[OOP]], all_entries[names[IP]]), after
    end, turns, folder = _replay_pot(hand, start, names, moves)
    decisions, ungraded = _hero_decisions(hand, names, turns)
    stand_ins = tuple((state.history, move.stand_in) for state, move in turns if move.stand_in is not None)
    positions = _position(hand, names[OOP]), _position(hand, names[IP])
    seat = min(decision.seat for decision in decisions)
    return TwoPlayerPot(
        hand.id, names, seat, start, positions, entries, end.actions, decisions, folder, ungraded, stand_ins
    )


def _play_between_blinds(hand: RecordedHand, before: Sequence[Move]) -> Sequence[Move] | None:
    """The blinds' moves before the draws, if everyone else folded first or there is no one else."""
    if hand.small_blind in (None, hand.big_blind):
        return None
    others = set(hand.players) - {hand.small_blind, hand.big_blind}
    if {move.player for move in before[: len(others)] if move.action == "fold"} != others:
        return None
    return before[len(others) :]


def _contenders(hand: RecordedHand, before: Sequence[Move], drew: bool, whole: bool) -> tuple[str, str]:
    """The two players of the pot, of whom one is a hero."""
    folded = {move.player for move in before if move.action == "fold"}
    left = [name for name in hand.players if name not in folded]
    if not drew and len(left) > 1 and not hand.all_in:
        raise records.incomplete()
    if len(left) > 2:
        raise UngradableError(
            SkipCode.MULTIWAY, f"{len(left)} players at the first draw", "players_at_draw", count=len(left)
        )
    if not hand.heroes:
        raise UngradableError(SkipCode.NO_HERO, "no hero: no player's cards are known, or the one named is not seated")
    if whole:
        left = [name for name in hand.players if name in (hand.small_blind, hand.big_blind)]
    if not set(hand.heroes) & set(left):
        raise UngradableError(SkipCode.HERO_NOT_IN_POT, "the hero folded before the first draw")
    if len(left) < 2:
        if drew:
            raise records.impossible("there is a draw after the hand is over", "draw_after_end")
        raise UngradableError(SkipCode.NO_DRAW, "the hand ended before the first draw, and not between the blinds")
    return left[OOP], left[IP]


def _number(chips: Decimal) -> float:
    return int(chips) if chips == chips.to_integral_value() else float(chips)


def _start(hand: RecordedHand, ante: Decimal, blind_vs_blind: bool, stage: int, pot: Decimal) -> PublicState:
    small_blind = hand.blinds.get(hand.small_blind or "", hand.small_bet / 2)
    stakes = small_blind, hand.blinds.get(hand.big_blind, Decimal()), hand.small_bet, hand.big_bet, ante
    try:
        small, big, small_bet, big_bet, each = map(_number, stakes)
        rules = Rules(hand.cap, small, big, small_bet, big_bet, each, blind_vs_blind)
        return PublicState.start(rules, stage, _number(pot))
    except BadugiError as error:
        raise records.unusual_stakes(error) from error


def _whole_hand_start(hand: RecordedHand, names: tuple[str, str]) -> PublicState:
    """Chips left by the others play just as if the two blinds had each anted half of them."""
    forfeited = sum(chips for name, chips in hand.blinds.items() if name not in names)
    dead = hand.dead_blinds + sum(hand.antes.values()) + forfeited
    return _start(hand, dead / 2, names[OOP] == hand.small_blind, 0, Decimal())


def _spot_start(hand: RecordedHand, names: tuple[str, str], pot: Decimal) -> PublicState:
    ante = min(hand.antes.get(name, Decimal()) for name in names)
    return _start(hand, ante, False, STAGES.index("draw1"), pot)


def _replay_table(hand: RecordedHand, before: Sequence[Move], names: tuple[str, str]) -> tuple[Decimal, dict[str, str]]:
    """Check the whole table's first betting round. Returns the pot and how each player entered it.

    A player's entry is their last raise, or else the first chips that they put in by choice: that says most about
    their range, since in limit poker hardly anyone folds for one bet more.
    """
    bets = dict.fromkeys(hand.players, Decimal()) | hand.blinds
    if bets[hand.big_blind] != hand.small_bet:
        raise UngradableError(
            SkipCode.UNSUPPORTED_STAKES, "unusual stakes: the big blind is not one small bet", "odd_big_blind"
        )
    entries: dict[str, str] = {}
    folded: set[str] = set()
    level = 1
    for move in before:
        name = move.player
        if name in folded:
            raise _acts_after_folding(name)
        if move.action == "fold":
            folded.add(name)
            continue
        if move.action in ("bet", "raise"):
            level += 1
            entries[name] = _RAISES[min(level, max(_RAISES))]
        elif entries.get(name, "check") == "check":
            entries[name] = "check" if move.action == "check" else "limp" if level == 1 else "call"
        if level > hand.cap:
            raise _past_cap(name, hand.cap)
        _require_total(move, level * hand.small_bet)
        bets[name] = level * hand.small_bet
    for name in names:
        if name not in entries or bets[name] != level * hand.small_bet:
            message = f"the first draw begins before {name} has matched the bet or checked"
            raise records.impossible(message, "draw_too_early", player=name)
    return hand.dead_blinds + sum(bets.values()) + sum(hand.antes.values()), entries


def _acts_after_folding(player: str) -> UngradableError:
    return records.impossible(f"{player} acts after folding", "acts_after_folding", player=player)


def _past_cap(player: str, cap: int) -> UngradableError:
    return records.impossible(f"{player} raises past the cap of {cap} bets", "raise_past_cap", player=player, cap=cap)


def _require_total(move: Move, expected: Decimal) -> None:
    if not isclose(move.total, expected):  # some programs write amounts that they summed as floats
        total, due = f"{move.total:f}", f"{expected:f}"
        message = f"{move.player}'s {move.action} makes {total} where the stakes call for {due}"
        raise records.impossible(message, "wrong_amount", player=move.player, action=move.action, total=total, due=due)


def _replay_pot(
    hand: RecordedHand, state: PublicState, names: tuple[str, str], moves: Sequence[Move]
) -> tuple[PublicState, list[tuple[PublicState, Move]], int | None]:
    """Check the two players' moves. Returns the last state, each turn with its state, and the seat that folded."""
    turns = []
    folder = None
    for move in moves:
        if folder is not None or state.is_over:
            raise records.impossible(f"{move.player} acts after the hand is over", "acts_after_end", player=move.player)
        if move.player not in names:
            raise _acts_after_folding(move.player)
        in_turn = move.player == names[state.player]
        if move.action == "fold":
            folder = names.index(move.player)
            if not in_turn or state.is_draw:
                continue  # the player left the table, which is no decision about the cards
        elif not in_turn:
            raise records.impossible(f"{move.player} acts out of turn", "acts_out_of_turn", player=move.player)
        turns.append((state, move))
        if folder is None or "fold" in state.legal_actions:
            state = _play(hand, state, move)
    if folder is None and not state.is_over:
        raise records.incomplete()
    return state, turns, folder


def _play(hand: RecordedHand, state: PublicState, move: Move) -> PublicState:
    raising = move.action in ("bet", "raise")
    if raising and state.n_bets == hand.cap:
        raise _past_cap(move.player, hand.cap)
    try:
        after = state.play(move.action)
    except BadugiError as error:
        raise records.impossible(str(error), "illegal_move").because_of(error) from error
    if raising or move.action == "call":
        small = state.rules.bet_size(state.round) == state.rules.small_bet
        _require_total(move, (state.n_bets + raising) * (hand.small_bet if small else hand.big_bet))
    return after


def _hero_decisions(
    hand: RecordedHand, names: tuple[str, str], turns: Sequence[tuple[PublicState, Move]]
) -> tuple[tuple[Decision, ...], tuple[tuple[str, str], ...]]:
    """The hero's turns that can be graded, and the history and reason of each of the others."""
    cap_in_doubt = hand.cap_assumed and not any(state.round and state.n_bets > _POKERKIT_CAP for state, _ in turns)
    thrown: dict[str, Cards] = dict.fromkeys(names, ())
    decisions, ungraded = [], []
    for state, move in turns:
        if move.player not in hand.heroes:
            continue
        discards = move.thrown or ()
        if why := _why_ungraded(state, move, cap_in_doubt):
            ungraded.append((state.history, why))
        else:
            assert move.cards is not None
            decisions.append(Decision(state, move.cards, move.action, discards, move.drawn or (), thrown[move.player]))
        thrown[move.player] += tuple(card for card in discards if card != move.stand_in)
    if decisions:
        return tuple(decisions), tuple(ungraded)
    if any(why == "unknown_cards" for _, why in ungraded):
        raise UngradableError(SkipCode.UNKNOWN_CARDS, "the record hides some of the hero's cards")
    if ungraded:
        raise UngradableError(SkipCode.NO_DECISION, "the site acted for the hero, who timed out or was away", "forced")
    raise UngradableError(SkipCode.NO_DECISION, "the hand ended before the hero had a decision")


def _why_ungraded(state: PublicState, move: Move, cap_in_doubt: bool) -> str | None:
    if move.forced:
        return "forced"
    if move.cards is None or move.thrown is None:
        return "unknown_cards"
    if cap_in_doubt and state.round and state.n_bets == _POKERKIT_CAP:
        return "unknown_cap"  # a raise may not have been allowed
    return None


def _position(hand: RecordedHand, name: str) -> str:
    if name == hand.big_blind:
        return "bb"
    if name == hand.small_blind:
        return "btn" if name == hand.players[-1] else "sb"
    from_button = len(hand.players) - 1 - hand.players.index(name)
    return _POSITIONS[min(from_button, len(_POSITIONS) - 1)]
