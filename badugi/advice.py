"""The answers that a strategy gives: advice for one hand, and a table for all."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from game.hand_notation import Hand
from game.history_notation import describe
from game.public_state import DRAWS, PublicState
from game.rules import SEATS
from game.values import N_VALUES, value_group, value_name
from solver.evaluation.analysis import Analyst

#: A line that arises less often than this got little of the solve's attention.
RARE_LINE = 1e-5
VALUE_NAMES = tuple(map(value_name, range(N_VALUES)))


@dataclass(frozen=True)
class Note:
    """How an answer was reached, or why to doubt it. `code` is stable; `text` is for people."""

    code: str
    text: str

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
    pot_bb: float
    to_call_bb: float
    big_blind: float  # in chips
    line_frequency: float  # how often self-play reaches this decision
    notes: tuple[Note, ...]

    def __post_init__(self) -> None:
        for name in ("probabilities", "ev_bb", "equity", "range", "opponent_range"):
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


@dataclass(frozen=True, eq=False)
class Advice:
    """What to do with one hand at one decision. `table` holds the situation, the pot and the other hands."""

    table: Table
    _hand: Hand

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
            )
            for (action, probability), ev in zip(self.probabilities.items(), self.ev_bb.values(), strict=True)
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.hand_frequency > 0 or any(note.code == "own_line" for note in self.table.notes):
            return self.table.notes
        text = "The strategy never brings this hand here, so the advice is its action of highest value."
        return (Note("absent_hand", text), *self.table.notes)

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
            "equity": self.equity,
            "pot_bb": table.pot_bb,
            "pot_chips": table.pot_bb * table.big_blind,
            "to_call_bb": table.to_call_bb,
            "to_call_chips": table.to_call_bb * table.big_blind,
            "price": table.to_call_bb / (table.pot_bb + table.to_call_bb),
            "hand_frequency": self.hand_frequency,
            "line_frequency": table.line_frequency,
            "notes": [note.text for note in self.notes],
            "game": "independent-deck model",
        }


def make_table(analyst: Analyst, state: PublicState) -> Table:
    seat, beliefs, big_blind = state.player, analyst.beliefs(state), state.rules.big_blind
    misread = analyst.policy.position(state).read_as
    frequency = 0.0 if misread else float(beliefs.reach.sum(axis=1).prod())
    return Table(
        history=state.history,
        player=SEATS[seat],
        situation=describe(state),
        actions=state.legal_actions,
        values=VALUE_NAMES,
        probabilities=analyst.probabilities(state).T,
        ev_bb=analyst.action_values(state).T,
        equity=analyst.equity(state, seat),
        range=beliefs.ranges[seat],
        opponent_range=beliefs.ranges[1 - seat],
        pot_bb=state.pot / big_blind,
        to_call_bb=state.to_call / big_blind,
        big_blind=big_blind,
        line_frequency=frequency,
        notes=_notes(analyst, state, frequency),
    )


def _notes(analyst: Analyst, state: PublicState, frequency: float) -> tuple[Note, ...]:
    beliefs, opponent = analyst.beliefs(state), state.seat_name(1 - state.player)
    notes = [
        Note(
            "off_menu",
            f"The strategy does not consider the {state.seat_name(seat)} taking {count} at draw {draw_index + 1} "
            f"on this line, and reads it as {read}.",
        )
        for draw_index, seat, count, read in analyst.policy.position(state).read_as
    ]
    if beliefs.is_assumed(state.player):
        notes.append(
            Note("own_line", "The strategy never takes your line, so the advice is the action of highest value.")
        )
    if beliefs.is_assumed(1 - state.player):
        text = f"The strategy never plays the {opponent} this way, so their range and later play are assumed from the usual advice, and values are rough."
        notes.append(Note("opponent_line", text))
    if 0 < frequency < RARE_LINE:
        notes.append(
            Note("rare_line", f"This line arises once in {1 / frequency:,.0f} hands, so it is solved less finely.")
        )
    return tuple(notes)
