"""Actions that a hand may not take: folding or breaking the best hand, and whatever node locks forbid."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from abstractions.betting import PADDED_VALUES, betting_rounds
from abstractions.buckets import Buckets
from abstractions.tree import Layout
from game.history_notation import parse_history
from game.locks import Lock, suits_best_hand
from game.public_state import PublicState
from game.rules import N_DRAWS
from game.values import BEST_VALUE, N_VALUES


def forbidden_bits(state: PublicState, locks: Sequence[Lock]) -> NDArray[np.uint8]:
    """(1092,): a bit for each of `state.legal_actions` that the value may not take."""
    bits = np.zeros(N_VALUES, np.uint8)
    for position, action in enumerate(state.legal_actions):
        if not suits_best_hand(action):
            bits[BEST_VALUE] |= 1 << position
        for lock in locks:
            if action in lock.forbidden(state):
                bits[lock.hands] |= 1 << position
    return bits


def forbidden_table(layout: Layout, locks: Sequence[Lock]) -> NDArray[np.uint8]:
    """(decisions, 1096), for the locks that hold on every history."""
    general = [lock for lock in locks if lock.history is None]
    table = np.zeros((len(layout.betting.states), PADDED_VALUES), np.uint8)
    table[:, :N_VALUES] = [forbidden_bits(state, general) for state in layout.betting.states]
    return table


def bucket_members(buckets: Buckets) -> NDArray[np.int32]:
    """(maps, 2, 1096): each bucket's best value, whose mask it takes, and its middle one. Padding gets the worst."""
    members = np.full((len(buckets.flat), 2, PADDED_VALUES), N_VALUES - 1, np.int32)
    for index, mapping in enumerate(buckets.flat[:, :N_VALUES]):
        order = np.argsort(mapping, kind="stable")
        used, first, size = np.unique(mapping[order], return_index=True, return_counts=True)
        members[index, 0, used], members[index, 1, used] = order[first], order[first + size // 2]
    return members


def lock_classes(locks: Sequence[Lock]) -> NDArray[np.int64] | None:
    """Labels that keep values apart when a lock binds one and not the other."""
    if not locks:
        return None
    bound = np.array([*(lock.hands for lock in locks), np.arange(N_VALUES) == BEST_VALUE])
    return np.unique(bound, axis=1, return_inverse=True)[1].ravel()


def pinned_decisions(start: PublicState, locks: Sequence[Lock]) -> list[tuple[PublicState, NDArray[np.uint8]]]:
    """Each decision that a lock names by its history, with all that is forbidden there."""
    states = [parse_history(lock.history, start) for lock in locks if lock.history is not None]
    return [(state, forbidden_bits(state, locks)) for state in states]


def smallest_menus(start: PublicState, locks: Sequence[Lock]) -> tuple[int, ...]:
    """By draw, the menu that leaves every hand a count and holds every history that a lock names."""
    sizes = [1] * N_DRAWS
    general = [lock for lock in locks if lock.history is None]
    anywhere = [(state, forbidden_bits(state, general)) for state in betting_rounds(start.rules).states]
    pinned = pinned_decisions(start, locks)
    for state, _ in pinned:
        for draw_index, counts in enumerate(state.draws, start.round):
            sizes[draw_index] = max(sizes[draw_index], max(counts) + 1)
    for state, bits in [*anywhere, *pinned]:
        if state.is_draw:
            lowest_allowed = int(np.bitwise_count(bits & ~(bits + 1)).max())
            sizes[state.round] = max(sizes[state.round], lowest_allowed + 1)
    return tuple(sizes)
