"""The answers that a strategy gives: advice for one hand, and a table for all."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from badugi.wording import MODEL, percent
from badugi_game.cards import HAND_SIZE, card_names
from badugi_game.errors import BadugiError, Fact
from badugi_game.notation.hands import Hand, parse_cards
from badugi_game.notation.history import STAGE_WORDS, action_words, describe
from badugi_game.notation.typed_text import count_of
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.rules import SEATS, STAGES
from badugi_game.values import N_VALUES, value_group, value_name
from badugi_solver.evaluation.analysis import Analyst

if TYPE_CHECKING:
    from badugi_solver.resolving import Resolved

#: A line that arises less often than this got little of the solve's attention.
RARE_LINE = 1e-5
#: An action is part of the mix from this probability on.
IN_THE_MIX = 0.01
#: An action outside the mix is valued with the best later play, and one in it with the strategy's. So it must show
#: this much more, in big blinds, before it counts as the better one.
_UNPLAYED_ALLOWANCE_BB = 0.1
_BY_VALUES = "the advice is the action of highest value, or the usual one if that is as good"
VALUE_NAMES = tuple(map(value_name, range(N_VALUES)))


@dataclass(frozen=True)
class Note:
    """How an answer was reached, or why to doubt it. `text` is for people; `code` and its `facts` are for programs."""

    code: str
    text: str
    facts: dict[str, Fact] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Table:
    """One decision for all 1,092 hand values, best first. The arrays are read-only.

    Figures hold in the independent-deck model. Values are in big blinds from the decision on.
    """

    history: str
    player: str  # "oop" or "ip"
    situation: str
    actions: tuple[str, ...]
    values: tuple[str, ...] = field(repr=False)  # each row's name, such as "865A"
    probabilities: NDArray[np.float64] = field(repr=False)  # (1092, actions)
    ev_bb: NDArray[np.float64] = field(repr=False)  # (1092, actions)
    equity: NDArray[np.float64] = field(repr=False)  # (1092,), with no more betting and the usual draws
    range: NDArray[np.float64] = field(repr=False)  # (1092,): the share of the player's range, summing to 1
    opponent_range: NDArray[np.float64] = field(repr=False)
    absent: NDArray[np.bool_] = field(repr=False)  # (1092,): never here, and so given an action by its values
    pot_bb: float
    to_call_bb: float
    big_blind: float  # in chips
    line_frequency: float  # how often self-play reaches this decision
    error_bb: float  # the solve's error here: actions whose values are this close are equally good
    notes: tuple[Note, ...]

    def __post_init__(self) -> None:
        for name in ("probabilities", "ev_bb", "equity", "range", "opponent_range", "absent"):
            getattr(self, name).flags.writeable = False

    @property
    def frequencies(self) -> dict[str, float]:
        """How the player's whole range splits among the actions."""
        return dict(zip(self.actions, (self.range @ self.probabilities).tolist(), strict=True))


@dataclass(frozen=True)
class ActionAdvice:
    action: str
    probability: float
    ev_bb: float
    ev_chips: float
    discard: tuple[str, ...] | None  # on draws, the cards to throw
    adjusted_ev_bb: float | None = None  # allowing for the cards seen, if discards were given


@dataclass(frozen=True, eq=False)
class Advice:
    """What to do with one hand at one decision. `table` holds the situation, the pot and the other hands."""

    table: Table
    _hand: Hand
    discarded: tuple[str, ...] = ()
    #: If discards were given: approximate action values that allow for the cards seen.
    adjusted_ev_bb: dict[str, float] | None = None

    def __repr__(self) -> str:
        mix = ", ".join(f"{action} {percent(share)}" for action, share in self.probabilities.items() if share)
        return f"<Advice for {self.value} after {self.table.history!r}: {mix}>"

    @property
    def value(self) -> str:
        """The hand's value, such as ``32A``."""
        return VALUE_NAMES[self._hand.value]

    @property
    def player(self) -> str:
        return self.table.player

    @property
    def probabilities(self) -> dict[str, float]:
        return dict(zip(self.table.actions, self.table.probabilities[self._hand.value].tolist(), strict=True))

    @property
    def ev_bb(self) -> dict[str, float]:
        return dict(zip(self.table.actions, self.table.ev_bb[self._hand.value].tolist(), strict=True))

    @property
    def equity(self) -> float:
        return float(self.table.equity[self._hand.value])

    @property
    def hand_frequency(self) -> float:
        """This value's share of the player's range here."""
        return float(self.table.range[self._hand.value])

    @cached_property
    def actions(self) -> tuple[ActionAdvice, ...]:
        return tuple(
            ActionAdvice(
                action,
                probability,
                ev,
                ev * self.table.big_blind,
                tuple(self._hand.discard_names(DRAWS.index(action))) if action in DRAWS else None,
                self.adjusted_ev_bb[action] if self.adjusted_ev_bb else None,
            )
            for (action, probability), ev in zip(self.probabilities.items(), self.ev_bb.values(), strict=True)
        )

    @property
    def best_action(self) -> str:
        """The most valuable action in the mix, unless one outside it shows clearly more."""
        values, in_mix = self.ev_bb, self._best_in_mix
        highest = max(values, key=values.__getitem__)
        return highest if values[highest] - values[in_mix] > _UNPLAYED_ALLOWANCE_BB else in_mix

    @property
    def _best_in_mix(self) -> str:
        mix = [action for action, chance in self.probabilities.items() if chance >= IN_THE_MIX]
        return max(mix, key=self.ev_bb.__getitem__)

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = self.table.notes
        if self.table.absent[self._hand.value] and not any(note.code == "own_line" for note in notes):
            text = f"The strategy never brings this hand here, so {_BY_VALUES}."
            notes = (Note("absent_hand", text), *notes)
        notes = (*notes, *_toss_up_notes(self), *_better_action_notes(self), *_worse_action_notes(self))
        if self.discarded:
            text = (
                f"The adjusted values allow for your cards and discards ({' '.join(self.discarded)}) being out of "
                "the deck. They are approximate, and the probabilities are not adjusted."
            )
            notes = (*notes, Note("discards", text, {"cards": list(self.discarded)}))
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as ``badugi query --json`` prints it."""
        table = self.table
        return {
            "hand": str(self._hand),
            "value": self.value,
            "group": value_group(self._hand.value),
            "history": table.history,
            "player": table.player,
            "situation": table.situation,
            "actions": [
                {
                    name: list(item) if isinstance(item, tuple) else item
                    for name, item in vars(action).items()
                    if item is not None
                }
                for action in self.actions
            ],
            "best_action": self.best_action,
            "error_bb": table.error_bb,
            "equity": self.equity,
            "pot_bb": table.pot_bb,
            "pot_chips": table.pot_bb * table.big_blind,
            "to_call_bb": table.to_call_bb,
            "to_call_chips": table.to_call_bb * table.big_blind,
            "price": table.to_call_bb / (table.pot_bb + table.to_call_bb),
            "hand_frequency": self.hand_frequency,
            "line_frequency": table.line_frequency,
            "discarded": list(self.discarded),
            "notes": [note.text for note in self.notes],
            "note_codes": [note.code for note in self.notes],
            "note_facts": [note.facts for note in self.notes],
            "game": MODEL,
        }


def _toss_up_notes(advice: Advice) -> list[Note]:
    values, error = advice.ev_bb, advice.table.error_bb
    best = values[advice.best_action]
    equal = [action for action, value in values.items() if abs(value - best) <= error]
    if len(equal) < 2:
        return []
    *others, last = map(action_words, equal)
    text = (
        f"A toss-up: {', '.join(others)} and {last} are worth the same to within the solve's error here "
        f"({error:.2f} bb), so {'either' if len(equal) == 2 else 'any of them'} is fine."
    )
    return [Note("toss_up", text, {"actions": equal, "error_bb": error})]


def _better_action_notes(advice: Advice) -> list[Note]:
    values, played = advice.ev_bb, advice._best_in_mix
    highest = max(values, key=values.__getitem__)
    gain = values[highest] - values[played]
    if gain <= advice.table.error_bb:
        return []
    is_clear = highest == advice.best_action
    text = (
        f"{action_words(highest).capitalize()} shows {gain:.2f} bb more than {action_words(played)}, though the "
        "strategy seldom or never plays it. "
    )
    if is_clear:
        text += "The solve was coarse on this line, or a lock forbids it."
    else:
        text += "Such an action is valued with the best play afterwards, which can explain a gap this small."
    return [Note("better_action", text, {"action": highest, "played": played, "gain_bb": gain, "is_clear": is_clear})]


def _worse_action_notes(advice: Advice) -> list[Note]:
    values, best, notes = advice.ev_bb, advice._best_in_mix, []
    for action, chance in advice.probabilities.items():
        gap = values[best] - values[action]
        if chance >= IN_THE_MIX and gap > advice.table.error_bb:
            text = (
                f"{action_words(action).capitalize()} is played {percent(chance)} of the time, but shows {gap:.2f} bb "
                f"less than {action_words(best)}. Training has not yet removed it, or this hand shares its play with "
                "others that it suits better."
            )
            facts: dict[str, Fact] = {"action": action, "probability": chance, "best": best, "gap_bb": gap}
            notes.append(Note("worse_action", text, facts))
    return notes


def make_table(analyst: Analyst, state: PublicState) -> Table:
    seat, beliefs, big_blind = state.player, analyst.beliefs(state), state.rules.big_blind
    return Table(
        history=state.history,
        player=SEATS[seat],
        situation=describe(state),
        actions=state.legal_actions,
        values=VALUE_NAMES,
        probabilities=analyst.probabilities(state).T,
        ev_bb=analyst.action_evs(state).T,
        equity=analyst.equity(state, seat),
        range=beliefs.ranges[seat],
        opponent_range=beliefs.ranges[1 - seat],
        absent=beliefs.reach[seat] == 0,
        pot_bb=state.pot / big_blind,
        to_call_bb=state.to_call / big_blind,
        big_blind=big_blind,
        line_frequency=analyst.line_frequency(state),
        error_bb=analyst.error_bb(state),
        notes=line_notes(analyst, state),
    )


def make_resolved_table(analyst: Analyst, resolved: "Resolved", state: PublicState) -> Table:
    """The re-solve's answer, told in the terms of the whole hand. `analyst` is the strategy's own."""
    within, root = resolved.within(state), resolved.root
    error = f"{1000 * resolved.error_bb:.1f} mbb, {resolved.error_bb * root.rules.big_blind / root.pot:.2%} of the pot"
    text = (
        f"Solved afresh from the start of the {STAGE_WORDS[root.stage]}, with every hand value and draw count "
        f"({resolved.iterations:,} iterations). The solve's error: no hand of the {state.seat_name(1 - state.player)} "
        f"gains more than {error}, over its best play against the stored strategy."
    )
    facts: dict[str, Fact] = {
        "stage": STAGES[root.stage],
        "iterations": resolved.iterations,
        "seat": SEATS[1 - state.player],
        "error_bb": resolved.error_bb,
        "pot_bb": root.pot / root.rules.big_blind,
    }
    notes = [Note("resolved", text, facts), *_off_menu_notes(analyst, root)]
    for seat in (state.player, 1 - state.player):
        if resolved.analyst.beliefs(within).is_assumed(seat):
            notes.append(_line_note(state, seat))
        elif analyst.beliefs(root).is_assumed(seat):
            text = (
                f"The stored strategy never takes the {state.seat_name(seat)}'s line, so the solve starts from a "
                "range assumed from the usual advice."
            )
            notes.append(Note("assumed_range", text, {"seat": SEATS[seat]}))
    return replace(
        make_table(resolved.analyst, within),
        history=state.history,
        situation=describe(state),
        line_frequency=analyst.line_frequency(state),
        notes=tuple(notes),
    )


def parse_discards(text: str, hand: Hand, state: PublicState) -> tuple[int, ...]:
    """The cards that the player to act says they threw, checked against their hand and their draws."""
    thrown = parse_cards(text)
    if not thrown:
        return ()
    if hand.cards is None:
        raise BadugiError(
            f"discards need a hand with suits, such as As2h3dKd, not {hand}", "discards_need_suits", hand=str(hand)
        )
    if held := card_names(card for card in thrown if card in hand.cards):
        raise BadugiError(
            f"{' '.join(held)} cannot be both in the hand and among the discards", "discards_held", cards=held
        )
    # A spot does not record the draws before it.
    most = HAND_SIZE * (state.first_stage // 2)
    most += sum(counts[state.player] for counts in state.draws if len(counts) > state.player)
    if len(thrown) > most:
        raise BadugiError(
            f"the discards name {count_of(len(thrown), 'card')}, but the {state.seat_name(state.player)} "
            f"has thrown {'at most ' * (state.first_stage > 1)}{most or 'none'} so far",
            "too_many_discards",
            named=len(thrown),
            seat=SEATS[state.player],
            most=most,
            is_exact=state.first_stage <= 1,
        )
    return thrown


def advice_given_discards(advice: Advice, analyst: Analyst, state: PublicState, thrown: tuple[int, ...]) -> Advice:
    from badugi_solver.real_deck.seen_cards import action_evs_given

    values = action_evs_given(analyst, state, advice._hand.example_cards, thrown)
    adjusted = dict(zip(state.legal_actions, values.tolist(), strict=True))
    return replace(advice, discarded=tuple(card_names(thrown)), adjusted_ev_bb=adjusted)


def line_notes(analyst: Analyst, state: PublicState) -> tuple[Note, ...]:
    """What is off the beaten path about the history, whatever the hand."""
    beliefs, frequency = analyst.beliefs(state), analyst.line_frequency(state)
    notes = _off_menu_notes(analyst, state)
    notes += [_line_note(state, seat) for seat in (state.player, 1 - state.player) if beliefs.is_assumed(seat)]
    if 0 < frequency < RARE_LINE:
        how_often = f"once in {1 / frequency:,.0f} hands" if frequency > 1e-9 else "less than once in a billion hands"
        notes.append(
            Note("rare_line", f"This line arises {how_often}, so it is solved less finely.", {"frequency": frequency})
        )
    return tuple(notes)


def _off_menu_notes(analyst: Analyst, state: PublicState) -> list[Note]:
    return [
        Note(
            "off_menu",
            f"The strategy does not consider the {state.seat_name(seat)} taking {count} at draw {draw_index + 1} "
            f"on this line, and plays on as if it were {read}.",
            {"seat": SEATS[seat], "draw": draw_index + 1, "count": count, "read": read},
        )
        for draw_index, seat, count, read in analyst.policy.locate(state).read_as
    ]


def _line_note(state: PublicState, seat: int) -> Note:
    if seat == state.player and not state.is_over:
        return Note("own_line", f"The strategy never takes your line, so {_BY_VALUES}.")
    return Note(
        "opponent_line",
        f"The strategy never plays the {state.seat_name(seat)} this way, so their range and later play are assumed "
        "from the usual advice, and values are rough.",
        {"seat": SEATS[seat]},
    )
