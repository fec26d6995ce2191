"""Exact values against a tabulated policy, which forgets most of the history.

From the start of a round, our values depend only on the opponent's block, the pot and the opponent's range, and on our
own block and which of our hands have reach. Each such case is worked out once.
"""

from hashlib import blake2b

import numpy as np

from abstractions.draws import Vector
from game.public_state import PublicState
from game.rules import LAST_ROUND, OOP
from game.values import N_VALUES
from solver.evaluation.analysis import Analyst
from solver.evaluation.exploitability import BEST_RESPONSES, MBB, SELF_PLAY, Exploitability
from solver.evaluation.tabulated import TabulatedPolicy, block_identity
from solver.evaluation.walk import Shortcut, View, Walk, block_values, stake_of
from solver.strategy.policy import Place, Policy
from solver.threads import in_order

#: About 9 kB each.
_MAX_REMEMBERED = 10_000


def is_memoisable(policy: Policy) -> bool:
    """Whether the policy shares its blocks between histories, as the built-in opponents do."""
    return isinstance(policy, TabulatedPolicy)


def memoised_exploitability(policy: Policy, threads: int | None = None) -> Exploitability:
    """The exact best response to a policy that `is_memoisable`."""
    oop, ip = in_order(lambda view: memoised_value_mbb(view, policy, policy), BEST_RESPONSES, threads)
    return Exploitability((oop, ip))


def memoised_value_mbb(view: View, own_policy: Policy, opponent_policy: Policy) -> float:
    """The expected result of `view`'s seat."""
    own, opponent = own_policy.ranges[view.seat], opponent_policy.ranges[1 - view.seat]
    walk = Walk(view, own_policy, opponent_policy, memoised_shortcut(view, own_policy, opponent_policy))
    return MBB * float(own @ walk.values(own_policy.start, own, opponent))


def memoised_shortcut(view: View, own_policy: Policy, opponent_policy: Policy) -> Shortcut:
    """`kernel_shortcut` with a memory, for two policies that are memoisable."""
    known: dict[object, Vector] = {}

    def shortcut(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
        if state.is_draw or state.round == opponent_policy.start.round:
            return None
        mass, stake = opponent.sum(), stake_of(state, OOP)
        shares = opponent / mass
        own_place, place = own_policy.place(state) if own.any() else None, opponent_policy.place(state)
        ranges = blake2b(shares.astype(np.float32).tobytes() + (own > 0).tobytes(), digest_size=16).digest()
        key = (block_identity(place), own_place and block_identity(own_place), stake, ranges)
        if (values := known.get(key)) is None:
            if state.round < LAST_ROUND - 1 and _bets_without_looking(place):
                # The range comes out of every line unchanged, so the next round repeats itself often enough to
                # pay for a slow walk through this one.
                def later(at: PublicState, own: Vector, opponent: Vector) -> Vector | None:
                    return None if at is state else shortcut(at, own, opponent)

                values = Walk(view, own_policy, opponent_policy, later).values(state, own, shares)
            else:
                values = block_values(view, own_place, place, stake, own, shares)
            if len(known) >= _MAX_REMEMBERED:
                known.clear()
            known[key] = values
        return values * mass

    return shortcut


def _bets_without_looking(place: Place) -> bool:
    block = place.table.tree.blocks[place.block]
    n_cells = place.table.layout.betting.n_rows[block["round"]] * int(block["width"])
    rows = place.table.cells[block["offset"] : block["offset"] + n_cells].reshape(-1, block["width"])
    return bool((rows[:, :N_VALUES] == rows[:, :1]).all())


class MemoisedAnalyst(Analyst):
    """An `Analyst` for a memoisable policy, which has no stored values to lean on."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._walks = [Walk(view, policy, policy, memoised_shortcut(view, policy, policy)) for view in SELF_PLAY]

    def walk_from(self, state: PublicState, seat: int) -> tuple[Walk, Vector, Vector]:
        beliefs = self.beliefs(state)
        return self._walks[seat], beliefs.reach[seat], beliefs.ranges[1 - seat]
