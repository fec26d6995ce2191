"""One decision for every hand value, with notes on how the line was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from badugi.frames import Frame, action_columns, values_frame
from badugi.wording import MODEL
from badugi_abstractions.card_model import CardModel
from badugi_game.errors import BadugiError, BadugiWarning, Fact
from badugi_game.notation.history import STAGE_WORDS, describe
from badugi_game.public_state import PublicState
from badugi_game.rules import SEATS, STAGES
from badugi_game.values import N_VALUES, Vector, value_name
from badugi_solver.evaluation.analysis import Analyst

if TYPE_CHECKING:
    from badugi_solver.resolving import Resolved

#: A line that arises less often than this got little of the solve's attention.
RARE_LINE = 1e-5
BY_VALUES = "the advice is the action of highest value, or the usual one if that is as good"
VALUE_NAMES = tuple(map(value_name, range(N_VALUES)))
#: With levels a table is that many times as large, so that many times fewer are kept.
_CACHED_TABLES = 512


@dataclass(frozen=True)
class Note:
    """How an answer was reached, or why to doubt it. `text` is for people; `code` and its `facts` are for programs."""

    code: str
    text: str
    facts: dict[str, Fact] = field(default_factory=dict, hash=False)
    cause: dict[str, Any] | None = field(default=None, hash=False)  # an error behind it, as its `to_dict` gives it

    @classmethod
    def of(cls, error: BadugiError) -> "Note":
        """An error that did not stop the work."""
        return cls(error.code, str(error), error.facts, error.to_dict()["cause"])

    @classmethod
    def of_warning(cls, warning: BadugiWarning) -> "Note":
        """A warning, as a sentence."""
        text = str(warning)
        return cls(warning.code, f"{text[0].upper()}{text[1:]}.", warning.facts)

    def __str__(self) -> str:
        return self.text


def note_entries(notes: Sequence[Note]) -> dict[str, list[Any]]:
    """As an answer's JSON holds them."""
    return {
        "notes": [note.text for note in notes],
        "note_codes": [note.code for note in notes],
        "note_facts": [note.facts for note in notes],
    }


TILT_AVERAGED = Note(
    "tilt_averaged", "Averaged over the cards seen: a hand with suits and every discard has a play of its own."
)


@dataclass(frozen=True, eq=False)
class ByLevel:
    """The figures that a table averages, for a strategy with levels. Each array is (1092, levels, ...)."""

    model: CardModel
    seen: int  # how many cards the player has been given
    shares: Vector  # of each value's part of the range
    probabilities: Vector
    ev_bb: Vector
    equity: Vector
    absent: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Table:
    """One decision for all 1,092 hand values, best first. The arrays are read-only.

    Figures hold in the model that `game` names. Values are in big blinds from the decision on. For a strategy with
    levels, each row is the average over the other cards that the player may have seen here.
    """

    history: str
    player: str  # "oop" or "ip"; in the first round at a full table, the seat's name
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
    game: str = MODEL
    by_level: ByLevel | None = field(default=None, repr=False)
    #: At a full table: the names of the player's seat, and of the seat that holds `opponent_range`.
    seat: str | None = None
    opponent: str | None = None

    def __post_init__(self) -> None:
        for name in ("probabilities", "ev_bb", "equity", "range", "opponent_range", "absent"):
            getattr(self, name).flags.writeable = False

    @property
    def frequencies(self) -> dict[str, float]:
        """How the player's whole range splits among the actions."""
        return dict(zip(self.actions, (self.range @ self.probabilities).tolist(), strict=True))

    @property
    def seat_entries(self) -> dict[str, str | None]:
        """What an answer's JSON gains at a full table."""
        return {"seat": self.seat, "opponent": self.opponent} if self.seat else {}

    @property
    def value_bb(self) -> NDArray[np.float64]:
        """(1092,): what each hand is worth as it is played. With levels, that includes choosing by the cards seen."""
        if (levels := self.by_level) is None:
            return (self.probabilities * self.ev_bb).sum(axis=1)
        return np.einsum("vl,vla,vla->v", levels.shares, levels.probabilities, levels.ev_bb)

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each hand value, best first."""
        figures = {name: getattr(self, name) for name in ("range", "opponent_range", "equity", "value_bb", "absent")}
        figures |= zip(action_columns(self.actions, "p", "ev"), [*self.probabilities.T, *self.ev_bb.T], strict=True)
        return values_frame(self.history, self.player, figures, self.game)


def cached_tables(analyst: Analyst) -> Callable[[PublicState], Table]:
    """`make_table` for `analyst`, which keeps the latest ones."""
    return lru_cache(_CACHED_TABLES // analyst.model.n_levels)(partial(make_table, analyst))


def make_table(analyst: Analyst, state: PublicState) -> Table:
    seat, model, big_blind = state.player, analyst.model, state.rules.big_blind
    chances, evs, equity = analyst.probabilities(state), analyst.action_evs(state), analyst.equity(state, seat)
    reach, shares = analyst.beliefs(state).reach[seat], analyst.level_shares(state, seat).ravel()

    def split(figures: NDArray[Any]) -> NDArray[Any]:
        return figures.reshape(*figures.shape[:-1], model.n_levels, N_VALUES).T

    by_level = ByLevel(model, state.seen[seat], *map(split, (shares, chances, evs, equity, reach == 0)))
    return Table(
        history=state.history,
        player=SEATS[seat],
        situation=describe(state),
        actions=state.legal_actions,
        values=VALUE_NAMES,
        probabilities=analyst.mean_by_value(state, seat, chances).clip(0, 1).T,
        ev_bb=analyst.mean_by_value(state, seat, evs).T,
        equity=analyst.mean_by_value(state, seat, equity),
        range=model.by_value(analyst.shares(state, seat)),
        opponent_range=model.by_value(analyst.shares(state, 1 - seat)),
        absent=model.by_value(reach) == 0,
        pot_bb=state.pot / big_blind,
        to_call_bb=state.to_call / big_blind,
        big_blind=big_blind,
        line_frequency=analyst.line_frequency(state),
        error_bb=analyst.error_bb(state),
        notes=line_notes(analyst, state),
        game=model.name,
        by_level=by_level if model.n_levels > 1 else None,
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
    if analyst.policy.is_tilted:
        notes.append(Note("tilt_resolved", "The solve starts from the stored tables, which approximate the tilt."))
    return replace(
        make_table(resolved.analyst, within),
        history=state.history,
        situation=describe(state),
        line_frequency=analyst.line_frequency(state),
        notes=tuple(notes),
    )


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
    if analyst.plays_tilt and not state.is_over and analyst.policy.has_tilt_at(state):
        notes.append(TILT_AVERAGED)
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
        return Note("own_line", f"The strategy never takes your line, so {BY_VALUES}.")
    return Note(
        "opponent_line",
        f"The strategy never plays the {state.seat_name(seat)} this way, so their range and later play are assumed "
        "from the usual advice, and values are rough.",
        {"seat": SEATS[seat]},
    )
