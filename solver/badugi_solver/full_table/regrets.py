"""The training state of a first round, and rounding its average strategy to bytes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from badugi_game.first_round import FirstRound
from badugi_game.values import Vector
from badugi_solver.full_table.policy import Arrival, TablePolicy, decoded
from badugi_solver.full_table.pot_values import Floats, PotValues
from badugi_solver.full_table.tree import CALL, N_ACTIONS, ROW_OF, BettingTree
from badugi_solver.full_table.walker import Walker
from badugi_solver.simd.arena import aligned_zeros

#: Iteration t counts t to this power: in the regrets, and in the averages.
_REGRET_POWER, _AVERAGE_POWER = 1, 3
#: The cells, with room to save and round them.
BYTES_PER_DECISION = 100_000
#: Probabilities below this are trembles or noise. They are kept only for an action that has nothing else.
_CUT = 0.01
#: A decision that comes up at least so often has its probabilities rounded to so many steps. Each divides 255.
_STEPS = ((1e-2, 85), (1e-4, 15), (0.0, 5))


class FirstRoundRegrets:
    def __init__(self, tree: BettingTree, values: PotValues, ranges: Vector) -> None:
        self.tree, self.root, self.iteration = tree, Arrival(tree.start, ranges), 0
        self.walker = Walker(tree, values)
        #: By decision: regrets, the latest differences and averages, each with a row for each action.
        self.cells = aligned_zeros((len(tree), 3, N_ACTIONS, values.width))
        self.totals = np.zeros((len(tree), 3))
        #: The average chance of each action at its decision.
        self.chances = np.zeros(tree.children.shape)

    def revalue(self, values: PotValues) -> None:
        self.walker = Walker(self.tree, values)

    @property
    def next_share(self) -> float:
        """The next iteration's part in a mean that is weighted as the average strategy is."""
        return 1 - (self.iteration / (self.iteration + 1)) ** (_AVERAGE_POWER + 1)

    def iterate(self) -> None:
        share = self.next_share
        self.iteration += 1
        kept = (self.iteration - 1) / self.iteration
        trip = self.walker.trip(0, self.root.state, self.root.ranges)
        self.walker.kernel.train(self.cells, self.totals, (kept**_REGRET_POWER, kept**_AVERAGE_POWER), trip)
        self.chances += share * (self.walker.chances - self.chances)

    def current_arrivals(self, ends: Sequence[FirstRound]) -> list[Arrival]:
        """What the next iteration's strategy brings to each of `ends`."""
        known: dict[tuple[str, ...], Arrival] = {(): self.root}
        n_hands = self.walker.values.n_hands
        rows = aligned_zeros((N_ACTIONS, self.walker.values.width))
        for end in ends:
            actions = end.actions
            for n_before, (node, action) in enumerate(zip(self.tree.path(actions), actions, strict=False)):
                if actions[: n_before + 1] not in known:
                    before = known[actions[:n_before]]
                    self.walker.kernel.current(self.cells, self.totals, node, before.state.legal_actions, rows)
                    known[actions[: n_before + 1]] = before.after(action, rows[ROW_OF[action], :n_hands])
        return [known[end.actions] for end in ends]

    def rounded(self, values: PotValues, is_compact: bool = True) -> TablePolicy:
        """The average strategy. If `is_compact`, rarer decisions are rounded more coarsely."""
        columns = np.zeros((len(self.tree), 2, values.width), np.uint8)
        scales = np.zeros((len(self.tree), 2), np.float32)
        waiting = [(0, self.root, 1.0)]
        while waiting:
            node, arrival, frequency = waiting.pop()
            state, stored = arrival.state, columns[node, :, : values.n_hands]
            n_steps = next(steps for least, steps in _STEPS if frequency >= least or not is_compact)
            averages = self.cells[node, -1, :, : values.n_hands]
            stored[:], scales[node] = _rounded(averages, arrival.ranges[state.player], n_steps)
            probabilities = decoded(stored, scales[node], state.legal_actions)
            for action, row in zip(state.legal_actions, probabilities, strict=True):
                if (child := self.tree.children[node, ROW_OF[action]]) >= 0:
                    after = arrival.after(action, row)
                    waiting.append((child, after, frequency * after.chances[-1]))
        return TablePolicy(self.tree, values, columns, scales)


def _rounded(averages: Floats, hands: Vector, n_steps: int) -> tuple[NDArray[np.float64], Vector]:
    """One decision's columns and scales. A hand that is not in the range `hands` gets zeros, which take no room."""
    exact = averages / np.maximum(averages.sum(axis=0, dtype=np.float64), 1e-300) * (hands > 0)
    kept = np.where(exact >= _CUT, exact, 0)
    # Rounding the running total keeps a hand that never folds from folding.
    totals = np.rint(n_steps * kept.cumsum(axis=0) / np.maximum(kept.sum(axis=0), 1e-300))
    steps, scales = np.diff(totals, axis=0), np.full(2, 1 / 255)
    for column, wanted in enumerate(exact[CALL:]):
        if steps[column] @ hands < n_steps * (wanted @ hands) / 2:
            most = min(wanted.max(), _CUT)
            steps[column], scales[column] = np.rint(n_steps * np.minimum(wanted / most, 1)), most / 255
    return steps * (255 // n_steps), scales
