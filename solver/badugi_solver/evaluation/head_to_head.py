"""The exact result of one policy against another in the finer of their card models, whatever their buckets."""

import numpy as np

from badugi_abstractions.card_model import CardModel
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP
from badugi_game.values import Vector
from badugi_solver.evaluation.exploitability import MBB
from badugi_solver.evaluation.walk import View, Walk, kernel_shortcut
from badugi_solver.progress import bar
from badugi_solver.strategy.policy import Policy
from badugi_solver.threads import in_order

_VIEWS = (View(OOP, reached_only=True), View(IP, reached_only=True))


def shared_model(policy_a: Policy, policy_b: Policy) -> CardModel | None:
    """The model in which both can be played exactly. There is none if their levels cut across each other."""
    a, b = policy_a.model, policy_b.model
    return a if a.includes(b) else b if b.includes(a) else None


def head_to_head(
    policy_a: Policy, policy_b: Policy, threads: int | None = None, progress: bool = False
) -> tuple[float, float]:
    """What `policy_a` wins in mbb/hand, out of position and in position."""
    policy_a.root.check_same(policy_b.root)
    model = shared_model(policy_a, policy_b)
    assert model is not None
    policy_a, policy_b = policy_a.in_model(model), policy_b.in_model(model)
    if policy_a.shares_blocks > policy_b.shares_blocks:  # only the opponent's ranges can be pooled in shared blocks
        oop, ip = head_to_head(policy_b, policy_a, threads, progress)
        return -ip, -oop
    walks = [Walk(view, policy_a, policy_b, kernel_shortcut(view, policy_a, policy_b)) for view in _VIEWS]
    # Both seats' visits to a subgame are made together, so that its tables are unpacked once.
    visits: dict[PublicState, list[tuple[View, Vector, Vector]]] = {}

    def in_trunk(view: View) -> float:
        """The part of the result that comes from hands which end in the trunk. The rest are added to `visits`."""

        def put_off(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
            if state.round > policy_a.start.round and own.any():
                visits.setdefault(state, []).append((view, own, opponent))
            return np.zeros_like(own) if state.round > policy_a.start.round else None

        own, opponent = policy_a.ranges[view.seat], policy_b.ranges[1 - view.seat]
        return float(own @ Walk(view, policy_a, policy_b, put_off).evs(policy_a.start, own, opponent))

    def visit(state: PublicState) -> list[tuple[int, float]]:
        return [(view.seat, float(own @ walks[view.seat].evs(state, own, other))) for view, own, other in visits[state]]

    totals = list(map(in_trunk, _VIEWS))
    results = in_order(visit, sorted(visits, key=lambda state: state.actions), threads)
    for found in bar("exact result", len(visits), progress, results, unit="subgame"):
        for seat, result in found:
            totals[seat] += result
    unit = MBB / policy_a.model.frequency(policy_a.start, policy_a.ranges)
    return unit * totals[OOP], unit * totals[IP]
