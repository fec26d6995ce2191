"""Alternating passes over the trunk, with the subgames left to a runner."""

from pathlib import Path

import numpy as np

from badugi_abstractions.tree import Layout
from badugi_game.rules import IP, OOP
from badugi_game.values import Vector
from badugi_solver.progress import bar
from badugi_solver.training.measuring import Keep, Measurement, finish_game
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Rounding, Step
from badugi_solver.training.shard import SubgameRunner, seed
from badugi_solver.training.state_files import TRUNK, SavedState, load_state, save_state
from badugi_solver.training.tilted_regrets import regrets_for


class Trainer:
    """Sums run in a fixed order, so the result depends neither on the threads nor on where subgames are kept."""

    def __init__(
        self,
        problem: Problem,
        layout: Layout,
        runner: SubgameRunner,
        patience: float = 0.0,
        saved: SavedState | None = None,
        iteration: int = 0,
    ) -> None:
        problem = problem.in_model(layout.buckets.model)
        self.problem, self.layout, self.runner, self.patience = problem, layout, runner, patience
        self.iteration = iteration
        self.model, self.trunk = layout.buckets.model, regrets_for(layout.buckets)(layout.trunk)
        seed(layout, {None: self.trunk}, problem.locks, 1)
        if saved:
            load_state(saved, TRUNK, self.trunk)
        self.ranges = self.model.padded(problem.ranges)
        self._links = np.zeros((layout.n_subgames, self.trunk.link_width), np.float32)
        self._gadget_regrets = np.zeros((2, self.model.n_states))  # for playing, and for taking the gadget's EVs

    def iterate(self) -> None:
        for seat in (OOP, IP):
            self._run_pass(Step.of(self.iteration + 1, seat, self.patience, self.layout.is_floored))
        self.iteration += 1

    def save(self, folder: Path) -> SavedState:
        return SavedState(folder, {TRUNK: save_state(folder, TRUNK, self.trunk.state), **self.runner.save(folder)})

    def measure(self, rounding: Rounding, keep: Keep | None = None, progress: bool = False) -> Measurement:
        """Round the average strategy and measure the result. `keep` is given each chunk of its file, if wanted."""
        trunk, links = self.trunk.rounded(self.ranges, rounding)
        subgames = self.runner.finish(links, rounding, keep is not None)
        with bar("measuring", self.layout.n_subgames, progress, subgames) as shown:
            return finish_game(self.layout, self.problem, trunk, shown, rounding.compression, keep)

    def _run_pass(self, step: Step) -> None:
        gadget, ranges = self.problem.gadget, self.ranges.copy()
        if gadget and gadget.seat != step.seat:
            ranges[gadget.seat] *= self.model.padded(self._chance_of_playing())
        evs = np.zeros(self.model.width, np.float32)
        self.runner.run_below(step, self.trunk, ranges, self._links)
        self.trunk.run_trunk(step, ranges, self._links, evs)
        if gadget and gadget.seat == step.seat:
            playing, gain = self._chance_of_playing(), self.model.unpadded(evs) - gadget.evs
            self._gadget_regrets *= np.where(self._gadget_regrets > 0, step.positive_discount, step.negative_discount)
            self._gadget_regrets += [(1 - playing) * gain, -playing * gain]

    def _chance_of_playing(self) -> Vector:
        weights = np.maximum(self._gadget_regrets, 1e-30)
        return weights[0] / weights.sum(axis=0)
