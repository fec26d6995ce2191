"""The CFR kernel against a plain NumPy twin.

Regret matching turns a rounding error at a tie into another strategy, so the two would drift apart. The twin therefore
starts each pass from the kernel's state, and all of the state is compared after every pass.
"""

import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import FIRST_LINE
from badugi_abstractions.clustering import typical_range
from badugi_abstractions.independent_deck import draw_model
from badugi_game.notation.locks import parse_lock
from badugi_game.rules import IP, OOP
from badugi_game.values import BEST_VALUE, N_VALUES
from badugi_solver.masks import lock_classes
from badugi_solver.simd import simd_path
from badugi_solver.strategy.policy import Policy, decision_at, locate
from badugi_solver.training.regrets import Rounding, Step

NO_MASS, LEAST_REGRET = 1e-12, 1e-33


class State:
    """A double-precision copy of one tree's training state."""

    def __init__(self, part):
        self.tree = part.tree
        self.regrets, self.averages = part.regrets.astype(float), part.averages.astype(float)
        self.piles, self.clocks = part.piles.astype(float), part.clocks.astype(float).reshape(-1, 2, 4)


class Twin:
    """One pass, walking the rules' own states. Ranges and values are by bucket."""

    def __init__(self, trainer, step):
        self.layout, self.step, self.n_put_off = trainer.layout, step, 0
        self.states = {key: State(part) for key, part in parts_of(trainer).items()}

    def locate(self, state):
        position = locate(self.layout, lambda index: self.states[index].tree, state)
        return position, self.states[position.subgame]

    def values(self, state, reach):
        seat = self.step.seat
        if state.folder is not None:
            lost = state.stake(state.folder) / state.rules.big_blind * reach.sum()
            return np.full(len(reach), -lost if state.folder == seat else lost)
        if state.is_over:
            order = np.arange(len(reach))
            return state.stake(seat) / state.rules.big_blind * np.sign(order - order[:, None]) @ reach
        if state.is_draw and state.player == OOP and state.round > self.layout.start.round:
            return self.lazily(state, reach)
        return self.decide(state, reach)

    def decide(self, state, reach):
        position, held = self.locate(state)
        decision, step = decision_at(held.tree, position), self.step
        cells = slice(decision.offset, decision.offset + decision.n_actions * decision.width)
        regrets = held.regrets[cells].reshape(decision.n_actions, -1)
        weights = np.where(regrets == -np.inf, 0, np.maximum(regrets, LEAST_REGRET))
        strategy, actions = weights / weights.sum(axis=0), state.legal_actions[: decision.n_actions]
        if state.player != step.seat:
            held.averages[cells] += step.average_weight * (strategy * reach).ravel()
            taken = zip(actions, strategy * reach, strict=True)
            return sum((self.after(state, a, share) for a, share in taken if share.sum() > NO_MASS), 0 * reach)
        values = np.array([self.after(state, action, reach) for action in actions])
        mean = (strategy * values).sum(axis=0)
        regrets[:] = regrets * np.where(regrets > 0, step.positive_discount, step.negative_discount) + values - mean
        return mean

    def after(self, state, action, reach):
        following = state.play(action)
        if not state.is_draw or following.is_draw:
            return self.values(following, reach)
        own, theirs = (self.transition(state, following, seat) for seat in (self.step.seat, 1 - self.step.seat))
        return own @ self.values(following, reach @ theirs)

    def transition(self, before, after, seat):
        """(buckets before, buckets after), from the draw model and each bucket's typical contents."""
        blocks = [held.tree.blocks[position.block] for position, held in map(self.locate, (before, after))]
        key = (*(int(block["map"][seat]) for block in blocks), after.last_draw(seat))
        if (self.layout.buckets, key) not in MATRICES:
            old, new = (np.eye(b["width"])[self.layout.buckets.flat[b["map"][seat], :N_VALUES]] for b in blocks)
            contents = old.T * typical_range(before.round, self.layout.buckets.describe_map(key[0])[2])
            contents /= np.maximum(contents.sum(axis=1, keepdims=True), 1e-300)
            moved = draw_model(before.round, key[2]).matrix() @ new if key[2] else new
            MATRICES[self.layout.buckets, key] = contents @ moved
        return MATRICES[self.layout.buckets, key]

    def lazily(self, state, reach):
        step, seat, width = self.step, self.step.seat, len(reach)
        if step.patience[state.round] == 0:
            return self.decide(state, reach)
        position, held = self.locate(state)
        line = held.tree.blocks["first_line"][position.block] + FIRST_LINE - position.node
        slot = 4 * held.tree.lines["slot"][line]
        pile, last_evs = held.piles[slot : slot + 4 * width].reshape(2, 2, width)[seat]
        pile += reach
        held.clocks[line, seat, 0] += reach.sum()
        piled, _, visited_at, _ = held.clocks[line, seat]
        other_piled, other_visited, _, other_visited_before = held.clocks[line, 1 - seat]
        own_reach = (other_piled + other_visited) / (step.iteration - other_visited_before) + step.least_reach
        at_stake = (step.iteration - visited_at) * piled * own_reach * state.stake(seat) / state.rules.big_blind
        if visited_at and at_stake < step.patience[state.round]:
            self.n_put_off += 1
        else:
            last_evs[:] = self.decide(state, pile.copy()) / piled
            pile[:], held.clocks[line, seat] = 0, (0, piled, step.iteration, visited_at)
        return last_evs * reach.sum()


MATRICES = {}


def parts_of(trainer):
    return {None: trainer.trunk, **trainer.runner.subgames}


def bits_of(trainer):
    return b"".join(part.state.tobytes() for part in parts_of(trainer).values())


def run_beside_the_twin(trainer, iterations):
    """Returns how many visits were put off."""
    n_put_off = 0
    for iteration in range(1, iterations + 1):
        for seat in (OOP, IP):
            step = Step.of(iteration, seat, trainer.patience)
            twin = Twin(trainer, step)
            twin.values(trainer.layout.start, np.pad(trainer.problem.ranges[1 - seat], (0, 4)))
            trainer._run_pass(step)
            n_put_off += twin.n_put_off
            for key, part in parts_of(trainer).items():
                ours, theirs = State(part), twin.states[key]
                for name, scale in (
                    ("regrets", 1),
                    ("averages", step.average_weight / 100),
                    ("piles", 1),
                    ("clocks", 0.01),
                ):
                    where = f"{name} of tree {key} at iteration {iteration}, seat {seat}"
                    np.testing.assert_allclose(
                        getattr(ours, name), getattr(theirs, name), rtol=1e-4, atol=1e-5 * scale, err_msg=where
                    )
    return n_put_off


@pytest.mark.parametrize(
    ("stage", "cap", "abstraction", "iterations"),
    [
        pytest.param("bet4", 5, Abstraction.lossless(), 3, id="the last round"),
        pytest.param("bet3", 2, Abstraction.uniform(21, 2), 5, id="one draw"),
        pytest.param("draw2", 1, Abstraction.uniform((8, 27, 13), (1, 1, 3)), 3, id="two draws"),
    ],
)
def test_every_pass_matches_the_twin(make_spot, make_trainer, stage, cap, abstraction, iterations):
    assert run_beside_the_twin(make_trainer(make_spot(stage, cap=cap), abstraction), iterations) == 0


def test_lazy_updates_match_the_twin(make_spot, make_trainer):
    trainer = make_trainer(make_spot("draw1", cap=1), Abstraction.uniform((24, 16, 8), (1, 1, 0)), patience=0.03)
    assert run_beside_the_twin(trainer, 6) > 50


def test_masks_survive_training_and_rounding(make_spot, make_trainer):
    locks = (parse_lock("oop never bets with 8 badugi", make_spot("bet3").start),)
    problem = make_spot("bet3", locks=locks)
    trainer = make_trainer(problem, Abstraction.uniform(16, 1), classes=lock_classes(locks))
    run_beside_the_twin(trainer, 2)
    for _ in range(30):
        trainer.iterate()
    trunk, links = trainer.trunk.rounded(trainer.ranges, Rounding())
    subgames = [part.rounded(links[index], Rounding())[0] for index, part in trainer.runner.subgames.items()]
    policy = Policy(problem, trunk, subgames.__getitem__)
    for actions in ([], ["check", "check", "draw0", "draw1"], ["check", "bet", "call", "draw0", "draw0"]):
        bets = policy.probabilities(problem.start.play(*actions))[1]
        assert not bets[locks[0].hands].any()
        assert bets.any()
    assert policy.probabilities(problem.start.play("bet"))[0, BEST_VALUE] == 0
    assert policy.probabilities(problem.start.play("check", "check"))[0, BEST_VALUE] == 1


def trained_bits(make_spot, make_trainer, threads):
    trainer = make_trainer(make_spot("bet2"), Abstraction.uniform(20, 2), patience=1e-3, threads=threads)
    for _ in range(12):
        trainer.iterate()
    return bits_of(trainer), trainer.measure(Rounding(tolerance=1e-4))


def test_any_thread_count_gives_the_same_bits(make_spot, make_trainer):
    one, two, seven = (trained_bits(make_spot, make_trainer, threads) for threads in (1, 2, 7))
    assert one == two == seven


def test_avx2_and_portable_give_the_same_bits(make_spot, make_trainer, monkeypatch):
    if simd_path() != "avx2":
        pytest.skip("the AVX2 kernels are not in use")
    with_avx2 = trained_bits(make_spot, make_trainer, 1)
    monkeypatch.setenv("BADUGI_SIMD", "portable")
    assert trained_bits(make_spot, make_trainer, 1) == with_avx2
