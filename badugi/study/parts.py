"""What range reports and charts are made of, and their pictures drawn from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import RANKS
from badugi_game.values import N_VALUES, VALUE_SIZES, VALUE_TOPS, value_group


def _group_name(value: int) -> str:
    if VALUE_SIZES[value] == 1:
        return "one-card"
    return "K..9 two-card" if VALUE_SIZES[value] == 2 and VALUE_TOPS[value] >= RANKS.index("9") else value_group(value)


#: Each value's group. Every name reads as a range.
GROUP_OF = np.array([_group_name(value) for value in range(N_VALUES)])
GROUP_NAMES = tuple(dict.fromkeys(GROUP_OF.tolist()))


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
class Grid:
    """How often hands take each action, in rows and columns. A cell that never arises has all zeros."""

    section: str  # shared by the grids that belong side by side
    title: str
    row_title: str
    column_title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    actions: tuple[str, ...]
    focus: str | None  # the action that the grid is about, if just one
    frequencies: NDArray[np.float64] = field(repr=False)  # (rows, columns, actions)
    weights: NDArray[np.float64] = field(repr=False)  # (rows, columns): how often the cell arises, per hand dealt
    remarks: tuple[str, ...] = ()  # one for each row, or none
    share_of: str = ""  # the hands that a cell's frequencies are shares of
