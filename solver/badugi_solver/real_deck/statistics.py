"""Playing statistics of a duplicate match, from a short record of each hand."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from badugi_game.deal import Deal
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.rules import IP, N_DRAWS, OOP
from badugi_game.values import VALUE_SIZES, value_of
from badugi_solver.real_deck.estimate import Z_95

#: Mirrors `Record` in _match.pyx. `opening` holds the first actions before the draws, as indexes into the legal ones,
#: and `draws` the counts by (draw, seat). Each is stored plus one, so that 0 means "did not happen".
N_OPENING = 3
RECORD = np.dtype([("opening", "u1", N_OPENING), ("draws", "u1", (N_DRAWS, 2)), ("ending", "u1")])
SNOW = 6  # in `draws`: stood pat without a badugi
BY_FOLD, BY_SHOWDOWN = 1, 2

Flags = NDArray[np.bool_]
#: Name, label, the actions before, and the action counted.
_OPENING = (
    ("open", "opens with a raise", (), "raise"),
    ("limp", "limps", (), "call"),
    ("open_fold", "folds first in", (), "fold"),
    ("raise_limp", "raises a limp", ("call",), "raise"),
    ("three_bet", "three-bets a raise", ("raise",), "raise"),
    ("fold_to_raise", "folds to a raise", ("raise",), "fold"),
    ("four_bet", "four-bets a three-bet", ("raise", "raise"), "raise"),
)
_COUNTS = (("pat", "stands pat"), ("one", "takes one"), ("two", "takes two"), ("more", "takes three or four"))


@dataclass(frozen=True)
class Share:
    """How often a player did something, of the `chances` that they had. The 95% interval is ``share ± ci95``."""

    share: float
    ci95: float
    chances: int

    def __str__(self) -> str:
        return f"{100 * self.share:.1f}% ± {100 * self.ci95:.1f}"


@dataclass(frozen=True)
class Statistic:
    """One habit of both players. A player who never had the chance has None."""

    name: str
    label: str
    a: Share | None
    b: Share | None

    def to_dict(self) -> dict[str, Any]:
        shares = {side: share and dict(vars(share)) for side, share in (("a", self.a), ("b", self.b))}
        return {"name": self.name, "label": self.label, **shares}


def record_of(deal: Deal) -> NDArray[np.void]:
    """A finished hand as the kernel would record it."""
    record = np.zeros((), RECORD)
    for turn, decision in enumerate(deal.record):
        state = decision.state
        if state.is_draw:
            snows = decision.action == DRAWS[0] and VALUE_SIZES[value_of(decision.cards)] < len(decision.cards)
            record["draws"][state.round, state.player] = SNOW if snows else DRAWS.index(decision.action) + 1
        elif state.stage == 0 and turn < N_OPENING:
            record["opening"][turn] = state.legal_actions.index(decision.action) + 1
    record["ending"] = BY_SHOWDOWN if deal.state.folder is None else BY_FOLD
    return record


def playing_statistics(
    start: PublicState, records: NDArray[np.void], results: NDArray[np.floating]
) -> tuple[Statistic, ...]:
    """From `records` and the `results` out of position, both (deals, the first player's seat)."""
    shares: dict[tuple[str, str], list[Share | None]] = {}
    for player in (0, 1):
        by_seat = [_events(start, seat, records[:, seat ^ player], results[:, seat ^ player]) for seat in (OOP, IP)]
        for (name, label, *first), (_, _, *second) in zip(*by_seat, strict=True):
            did, could = (np.add(one, other, dtype=np.uint8) for one, other in zip(first, second, strict=True))
            shares.setdefault((name, label), []).append(_share(did, could))
    return tuple(Statistic(name, label, a, b) for (name, label), (a, b) in shares.items() if a or b)


def _events(
    start: PublicState, seat: int, records: NDArray[np.void], results: NDArray[np.floating]
) -> Iterator[tuple[str, str, Flags, Flags]]:
    """For each statistic, the hands in which `seat` did it, and those in which they could have."""
    opening, draws = records["opening"].T.copy(), records["draws"][:, :, seat].T.copy()
    for name, label, before, action in _OPENING if start.stage == 0 else ():
        state, could = start, np.ones(len(records), bool)
        for turn, step in enumerate((*before, action)):
            if step not in state.legal_actions:
                break
            did = could & (opening[turn] == state.legal_actions.index(step) + 1)
            if turn == len(before):
                yield name, label, did & (state.player == seat), could & (state.player == seat)
            state, could = state.play(step), did
    for index, taken in enumerate(draws):
        counts = np.where(taken == SNOW, 1, np.minimum(taken, len(_COUNTS)))
        for count, (name, label) in enumerate(_COUNTS):
            yield f"draw{index + 1}_{name}", f"draw {index + 1}: {label}", counts == count + 1, taken > 0
    yield "snow", "snows, of hands with a draw", draws.max(axis=0) == SNOW, draws.max(axis=0) > 0
    shown = records["ending"] == BY_SHOWDOWN
    yield "showdown", "reaches a showdown", shown, np.ones(len(records), bool)
    yield "showdown_won", "wins the showdown", shown & (results > 0 if seat == OOP else results < 0), shown


def _share(did: NDArray[np.uint8], could: NDArray[np.uint8]) -> Share | None:
    """A ratio of sums over deals. The two hands of a deal are not independent, so the deal is the sample."""
    deals = np.bincount(3 * did + could, minlength=9)
    made, chances = np.divmod(np.arange(9), 3)
    n = int(deals @ chances)
    if n == 0:
        return None
    share = float(deals @ made) / n
    # The added term keeps the interval honest for something that was seldom or never seen.
    half_width = Z_95 * math.sqrt(deals @ (made - share * chances) ** 2 + Z_95**2) / n
    return Share(share, min(half_width, max(share, 1 - share)), n)
