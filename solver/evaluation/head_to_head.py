"""The exact result of one policy against another in the independent-deck model, whatever their abstractions."""

import numpy as np

from abstractions.draws import Vector
from game.errors import BadugiError
from game.public_state import PublicState
from game.rules import IP, OOP, STAGES
from game.values import N_VALUES, value_name
from solver.evaluation.exploitability import MBB
from solver.evaluation.memoised import is_memoisable, memoised_value_mbb
from solver.evaluation.walk import View, Walk, block_values, stake_of
from solver.strategy.policy import Policy
from solver.threads import in_order

_VIEWS = (View(OOP, reached_only=True), View(IP, reached_only=True))


def game_differences(policy_a: Policy, policy_b: Policy) -> list[str]:
    """In words, each way in which the two do not play the same game."""
    a, b = policy_a.start, policy_b.start
    found = a.rules.differences(b.rules)
    if a.stage != b.stage:
        names = [f"a spot from {STAGES[start.stage]}" if start.stage else "the whole game" for start in (a, b)]
        return [*found, " against ".join(names)]
    if a.stage and a.pot != b.pot:
        found.append(f"a pot of {a.pot / a.rules.big_blind:g} bb against {b.pot / b.rules.big_blind:g} bb")
    for seat, (first, second) in enumerate(zip(policy_a.ranges, policy_b.ranges, strict=True)):
        if not np.allclose(first, second, rtol=1e-5, atol=1e-10):
            value = int(np.abs(first - second).argmax())
            shares = f"{100 * first[value]:.3g}% against {100 * second[value]:.3g}%"
            found.append(f"the {a.seat_name(seat)}'s range ({value_name(value)} is {shares})")
    return found


def check_same_game(policy_a: Policy, policy_b: Policy, names: str = "the two strategies") -> None:
    if found := game_differences(policy_a, policy_b):
        raise BadugiError(f"{names} play different games, so they cannot be compared: {'; '.join(found)}")


def head_to_head(
    policy_a: Policy, policy_b: Policy, threads: int | None = None, progress: bool = False
) -> tuple[float, float]:
    """What `policy_a` wins in mbb/hand, out of position and in position."""
    from tqdm import tqdm

    check_same_game(policy_a, policy_b)
    if is_memoisable(policy_a) and is_memoisable(policy_b):
        oop, ip = in_order(lambda view: memoised_value_mbb(view, policy_a, policy_b), _VIEWS, threads)
        return oop, ip
    if is_memoisable(policy_a):  # only the opponent's ranges can be pooled where blocks are shared
        oop, ip = head_to_head(policy_b, policy_a, threads, progress)
        return -ip, -oop
    # Both seats' visits to a subgame are made together, so that its tables are unpacked once.
    visits: dict[PublicState, list[tuple[View, Vector, Vector]]] = {}
    totals = [_trunk_value(view, policy_a, policy_b, visits) for view in _VIEWS]

    def visit(state: PublicState) -> list[tuple[int, float]]:
        own_place, opponent_place, stake = policy_a.place(state), policy_b.place(state), stake_of(state, OOP)
        return [
            (view.seat, float(own @ block_values(view, own_place, opponent_place, stake, own, opponent)))
            for view, own, opponent in visits[state]
        ]

    results = in_order(visit, sorted(visits, key=lambda state: state.actions), threads)
    for found in tqdm(results, "exact result", len(visits), leave=False, unit="subgame", disable=not progress):
        for seat, value in found:
            totals[seat] += value
    return MBB * totals[OOP], MBB * totals[IP]


def _trunk_value(
    view: View,
    own_policy: Policy,
    opponent_policy: Policy,
    visits: dict[PublicState, list[tuple[View, Vector, Vector]]],
) -> float:
    """The part of the result that comes from hands which end in the trunk. The rest are added to `visits`."""

    def put_off(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
        if state.round == own_policy.start.round:
            return None
        if own.any():
            visits.setdefault(state, []).append((view, own, opponent))
        return np.zeros(N_VALUES)

    own, opponent = own_policy.ranges[view.seat], opponent_policy.ranges[1 - view.seat]
    return float(own @ Walk(view, own_policy, opponent_policy, put_off).values(own_policy.start, own, opponent))
