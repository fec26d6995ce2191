"""Where two policies part, and what each difference costs, in the independent-deck model.

One policy is the *reference* and the other its *rival*. By the performance difference lemma (Kakade and Langford,
2002), what the rival loses to the reference is a sum over the rival's decisions:

    the chance of getting there with a hand  *  sum over actions of (reference's chance - rival's) * the action's value

where the values are those of the reference's self-play. So the costs of all decisions add up to the exact result.
There are millions of them, and only the most frequent are examined.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby, islice

import numpy as np

from abstractions.draws import Vector
from game.public_state import PublicState
from game.rules import IP, OOP
from game.values import N_VALUES, VALUE_SIZES, VALUE_TOPS
from solver.evaluation.analysis import Analyst
from solver.evaluation.exploitability import MBB
from solver.evaluation.walk import advance_both
from solver.strategy.policy import Policy
from solver.threads import in_order

#: Where each run of values with one size and one top card begins.
_GROUP_STARTS = np.flatnonzero(np.diff(VALUE_SIZES * 13 + VALUE_TOPS, prepend=-1))
_GROUP_ENDS = np.append(_GROUP_STARTS[1:], N_VALUES)
#: Hands whose actions differ by less than this share are not worth a sentence.
_MIN_SHIFT = 0.005


@dataclass(frozen=True, eq=False)
class Gap:
    """A run of hands that the two play differently at one decision. Frequency and cost are means over both seats."""

    state: PublicState
    values: range
    frequency: float
    reference: Vector  # each one's share of every legal action, over the hands that the rival brings here
    rival: Vector
    cost_mbb: float  # to the rival


@dataclass(frozen=True, eq=False)
class Gaps:
    gaps: list[Gap]  # the largest first
    n_decisions: int
    cost_by_stage_mbb: dict[int, float]  # of the decisions examined


@dataclass(frozen=True, eq=False)
class _Visit:
    state: PublicState
    weights: Vector  # (1092,): the chance that the rival is here with each value
    rival: Vector  # (actions, 1092)


def find_gaps(
    reference: Analyst, rival: Policy, n_decisions: int, threads: int | None = None, progress: bool = False
) -> Gaps:
    """Examine the rival's `n_decisions` most frequent decisions against the reference."""
    from tqdm import tqdm

    # In order of history, so that each subgame is unpacked once.
    visits = sorted(islice(_busiest(reference.policy, rival), n_decisions), key=lambda visit: visit.state.actions)
    gaps: list[Gap] = []
    by_stage: dict[int, float] = {}
    results = in_order(lambda visit: _examine(reference, visit), visits, threads)
    shown = tqdm(results, "differences", len(visits), leave=False, unit="decision", disable=not progress)
    for visit, (cost, found) in zip(visits, shown, strict=True):
        by_stage[visit.state.stage] = by_stage.get(visit.state.stage, 0.0) + cost
        gaps += found
    return Gaps(sorted(gaps, key=lambda gap: -abs(gap.cost_mbb)), len(visits), dict(sorted(by_stage.items())))


def _busiest(reference: Policy, rival: Policy) -> Iterator[_Visit]:
    """The rival's decisions in both seats, the most frequent first."""
    order = count()
    queue = [(-1.0, next(order), seat, rival.start, rival.ranges) for seat in (OOP, IP)]
    while queue:
        _, _, seat, state, reach = heapq.heappop(queue)
        chances = (rival if state.player == seat else reference).probabilities(state)
        if state.player == seat:
            yield _Visit(state, reach[seat] * reach[1 - seat].sum() / 2, chances)
        for index, action in enumerate(state.legal_actions):
            after, later = advance_both(state, index, reach, chances), state.play(action)
            if (frequency := after.sum(axis=1).prod()) > 0 and not later.is_over:
                heapq.heappush(queue, (-frequency, next(order), seat, later, after))


def _examine(reference: Analyst, visit: _Visit) -> tuple[float, list[Gap]]:
    state = visit.state
    ours, theirs = reference.probabilities(state) * visit.weights, visit.rival * visit.weights
    if np.array_equal(ours, theirs):
        return 0.0, []
    costs = MBB * np.add.reduceat(((ours - theirs) * reference.action_values(state)).sum(axis=0), _GROUP_STARTS)
    ours, theirs = (np.add.reduceat(mass, _GROUP_STARTS, axis=1) for mass in (ours, theirs))

    def story(group: int) -> tuple[int, int, int, bool] | None:
        """Neighbouring groups with the same story are told as one."""
        shift = ours[:, group] - theirs[:, group]
        if shift.max() <= _MIN_SHIFT * ours[:, group].sum():
            return None
        return int(VALUE_SIZES[_GROUP_STARTS[group]]), int(shift.argmax()), int(shift.argmin()), costs[group] > 0

    gaps = []
    for told, run in groupby(range(len(_GROUP_STARTS)), story):
        groups = list(run)
        if told:
            mine, yours = ours[:, groups].sum(axis=1), theirs[:, groups].sum(axis=1)
            values, frequency = range(_GROUP_STARTS[groups[0]], _GROUP_ENDS[groups[-1]]), float(mine.sum())
            gaps.append(Gap(state, values, frequency, mine / frequency, yours / frequency, float(costs[groups].sum())))
    return float(costs.sum()), gaps
