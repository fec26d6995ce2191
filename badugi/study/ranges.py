"""Both players' ranges at a point of the hand, grouped as players think."""

import os
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from badugi.advice import Note, Table, line_notes
from badugi.strategy import Strategy, checked_strategy
from badugi.wording import MODEL
from game.cards import RANKS
from game.history_notation import describe, parse_history
from game.public_state import PublicState
from game.rules import IP, OOP, SEATS
from game.values import N_VALUES, VALUE_SIZES, VALUE_TOPS, value_group
from solver.evaluation.analysis import Analyst


def _group_name(value: int) -> str:
    if VALUE_SIZES[value] == 1:
        return "one-card"
    return "K..9 two-card" if VALUE_SIZES[value] == 2 and VALUE_TOPS[value] >= RANKS.index("9") else value_group(value)


#: Each value's group. Every name reads as a range.
_GROUP_OF = np.array([_group_name(value) for value in range(N_VALUES)])
GROUP_NAMES = tuple(dict.fromkeys(_GROUP_OF.tolist()))


@dataclass(frozen=True)
class Group:
    """Hands that players name together, such as ``7 tri``. Figures are means over them, as they are in the range."""

    name: str
    share: float  # of the range
    ev_bb: float
    equity: float
    frequencies: dict[str, float]  # by action; empty for a player who is not to act
    action_ev_bb: dict[str, float]


@dataclass(frozen=True, eq=False)
class PlayerRange:
    """One player's range. The arrays, (1092,), go by hand value, best first."""

    name: str  # at the table, such as "big blind"
    groups: tuple[Group, ...]  # those that the player can hold, best first
    total: Group
    shares: NDArray[np.float64] = field(repr=False)
    ev_bb: NDArray[np.float64] = field(repr=False)
    equity: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True, eq=False)
class RangeReport:
    """Figures hold in the independent-deck model. Values are in big blinds from this point on."""

    history: str
    situation: str
    player: str | None  # "oop" or "ip"; None once the hand is over
    ranges: dict[str, PlayerRange] = field(repr=False)  # by seat, the player to act first
    pot_bb: float
    line_frequency: float
    notes: tuple[Note, ...]

    @property
    def frequencies(self) -> dict[str, float]:
        """How the player to act splits their whole range."""
        return self.ranges[self.player].total.frequencies if self.player else {}

    def plot(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a picture: PNG, SVG or PDF by the file's ending."""
        from badugi.study.plots import range_figure, save_figure

        save_figure(range_figure(self), path, force)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as ``badugi range --json`` prints it."""
        return {
            "history": self.history,
            "situation": self.situation,
            "player": self.player,
            "frequencies": self.frequencies,
            "ranges": {
                seat: {
                    "name": held.name,
                    "ev_bb": held.total.ev_bb,
                    "equity": held.total.equity,
                    "groups": [asdict(group) for group in held.groups],
                }
                for seat, held in self.ranges.items()
            },
            "pot_bb": self.pot_bb,
            "line_frequency": self.line_frequency,
            "notes": [note.text for note in self.notes],
            "game": MODEL,
        }


def range_report(
    strategy: Strategy, history: str = "", *, resolve: bool = False, progress: bool = False
) -> RangeReport:
    """What both players hold after `history`, which may be a finished hand. `resolve` is as in `Strategy.table`."""
    analyst, state = checked_strategy(strategy)._analyst, parse_history(history, strategy._policy.start)
    frequency, pot = analyst.line_frequency(state), state.pot / state.rules.big_blind
    if state.is_over and not resolve:
        ranges = {SEATS[seat]: _waiting_range(analyst, state, seat, state.seat_name(seat)) for seat in (OOP, IP)}
        return RangeReport(state.history, describe(state), None, ranges, pot, frequency, line_notes(analyst, state))
    table, within, other = strategy.table(history, resolve=resolve, progress=progress), state, 1 - state.player
    if resolve:
        resolved = strategy._resolved(state, progress)
        analyst, within = resolved.analyst, resolved.within(state)
    values = (table.probabilities * table.ev_bb).sum(axis=1)
    ranges = {
        table.player: _player_range(state.seat_name(state.player), table.range, values, table.equity, table),
        SEATS[other]: _waiting_range(analyst, within, other, state.seat_name(other)),
    }
    return RangeReport(state.history, table.situation, table.player, ranges, pot, frequency, table.notes)


def _waiting_range(analyst: Analyst, state: PublicState, seat: int, name: str) -> PlayerRange:
    shares = analyst.beliefs(state).ranges[seat].copy()
    return _player_range(name, shares, analyst.hand_values(state, seat), analyst.equity(state, seat), None)


def _player_range(
    name: str,
    shares: NDArray[np.float64],
    values: NDArray[np.float64],
    equity: NDArray[np.float64],
    table: Table | None,
) -> PlayerRange:
    def group(label: str, members: NDArray[np.float64]) -> Group:
        weights = members / members.sum()
        frequencies, action_values = {}, {}
        if table:
            frequencies = dict(zip(table.actions, (weights @ table.probabilities).tolist(), strict=True))
            action_values = dict(zip(table.actions, (weights @ table.ev_bb).tolist(), strict=True))
        return Group(
            label, float(members.sum()), float(weights @ values), float(weights @ equity), frequencies, action_values
        )

    held = dict.fromkeys(_GROUP_OF[shares > 0].tolist())
    groups = tuple(group(label, shares * (label == _GROUP_OF)) for label in held)
    return PlayerRange(name, groups, group("any", shares), shares, values, equity)
