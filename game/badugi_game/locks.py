"""A node lock as data: it forbids actions to a set of hand values.

Unless it is tied to one history, what it forbids depends only on the stage, the player and the bets of the current
round, so a solver can share one mask among many nodes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import BadugiError
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.rules import SEATS
from badugi_game.values import BEST_VALUE


class Verb(NamedTuple):
    actions: tuple[str, ...]
    n_bets: int | None = None  # already made in the round
    after: tuple[str, ...] | None = None  # the round's actions so far
    stage: int | None = None

    def applies(self, state: PublicState) -> bool:
        here = (state.n_bets, state.stages[-1], state.stage)
        return all(wanted in (None, found) for wanted, found in zip(self[1:], here, strict=True))


#: Strategy files name these, so an entry may be added but never changed.
VERBS = {
    **{f"{action}s": Verb((action,)) for action in ("fold", "check", "call", "bet", "raise")},
    "limps": Verb(("call",), after=(), stage=0),
    "opens": Verb(("raise",), n_bets=1, stage=0),
    "check-raises": Verb(("raise",), after=("check", "bet")),
    **{f"{n}-bets": Verb(("raise",), n_bets=n - 1) for n in (3, 4, 5)},
    "bluffs": Verb(("bet", "raise")),
    "stands pat": Verb(DRAWS[:1]),
    **{f"draws {count}": Verb((DRAWS[count],)) for count in (1, 2, 3, 4)},
    "draws": Verb(DRAWS[1:]),
    "snows": Verb(DRAWS[:1]),
    "breaks": Verb(DRAWS[1:]),
}


@dataclass(frozen=True)
class Lock:
    """One rule about how a seat plays."""

    text: str  # the standard spelling
    seat: int
    hands: NDArray[np.bool_] = field(compare=False, repr=False)  # (1092,): the values that it binds
    history: str | None  # set when it holds at that one decision
    always: bool
    verbs: tuple[str, ...]
    stage: int | None = None
    facing: int | None = None  # the bets made in the round, or 0 for any number of them

    def forbidden(self, state: PublicState) -> tuple[str, ...]:
        """The legal actions that `hands` may not take at `state`; none where the lock does not apply."""
        if state.player != self.seat or self.stage not in (None, state.stage):
            return ()
        if self.history is not None and self.history != state.history:
            return ()
        if self.facing is not None and not (state.to_call > 0 and self.facing in (0, state.n_bets)):
            return ()
        verbs = [VERBS[verb] for verb in self.verbs]
        legal = state.legal_actions
        named = {action for verb in verbs if verb.applies(state) for action in verb.actions if action in legal}
        return tuple(action for action in legal if (action in named) != self.always) if named else ()


def fitted(lock: Lock, start: PublicState) -> Lock:
    """`lock`, checked to have an effect, and without the best hand if that would have to fold or break."""
    decisions = kinds_of_decision(start) if lock.history is None else [start.follow(lock.history)]
    bound = [(state, forbidden) for state in decisions if (forbidden := lock.forbidden(state))]
    if not bound:
        where = "in this game" if lock.history is None else "there"
        raise BadugiError(
            f"the {start.seat_name(lock.seat)} never has that choice {where}",
            "lock_never_applies",
            seat=SEATS[lock.seat],
            history=lock.history,
        )
    hands = lock.hands.copy()
    for state, forbidden in bound:
        if not any(suits_best_hand(action) for action in state.legal_actions if action not in forbidden):
            hands[BEST_VALUE] = False
    if not hands.any():
        raise BadugiError("the best hand never folds or breaks", "lock_binds_only_best_hand")
    hands.flags.writeable = False
    return replace(lock, hands=hands)


def suits_best_hand(action: str) -> bool:
    """The best hand never folds or breaks."""
    return action != "fold" and action not in DRAWS[1:]


def kinds_of_decision(start: PublicState) -> Iterator[PublicState]:
    """Every decision of each stage, along one line of play: all that a lock without a history can tell apart."""
    root = start
    while not root.is_over:
        stage, states = root.stage, [root]
        for state in states:
            yield state
            for child in map(state.play, state.legal_actions):
                if child.stage == stage and not child.is_over:
                    states.append(child)
                elif child.stage > root.stage:
                    root = child
