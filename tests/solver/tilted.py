"""Small trees with tilts, and solves on them, shared by the tests of every part that meets a tilt."""

from functools import cache
from unittest import mock

import numpy as np

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.card_aware import model_for
from badugi_abstractions.clustering import make_buckets
from badugi_abstractions.shaping import plan_from_shapes
from badugi_abstractions.tree import TILT_GROUP, Layout, lines_per_block
from badugi_game.notation.locks import parse_lock
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import LAST_ROUND, STAGES, Rules
from badugi_solver.features import CONSTANT, N_FEATURES
from badugi_solver.masks import lock_classes
from badugi_solver.strategy.policy import Policy
from badugi_solver.strategy.tilt import FIXED, UNTILTED, Tilts
from badugi_solver.training import planning, tilted_regrets
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Rounding
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve

FIRST_DRAW = PublicState.start(Rules(cap=1), STAGES.index("draw1"), 800)


def tilted_plan(problem, menus, quiet_share=0.3, sizes=(8, 21)):
    """Blocks get either of `sizes` of buckets, and about `quiet_share` of those after a tilted one have no tilt."""
    start, betting, rng = problem.start, betting_rounds(problem.start.rules), np.random.default_rng(0)
    buckets = make_buckets(sizes, lock_classes(problem.locks)).with_levels(model_for(3, start), (1, 3), is_tilted=True)
    layout = Layout(start, buckets, np.full((lines_per_block(betting, 0, start.is_draw), 2), menus[0], np.uint8))
    shapes = []
    for index in range(layout.n_subgames):
        is_tilted, parts = np.array([index % 3 != 1 or not quiet_share]), []
        for round_index, menu in zip(range(1, LAST_ROUND + 1), (*menus[1:], 0), strict=True):
            n_lines = lines_per_block(betting, round_index) if menu else 0
            details = (len(sizes) + 1) * is_tilted + rng.integers(0, len(sizes), len(is_tilted))
            parts += [details, np.full(2 * n_lines * len(is_tilted), menu)]
            is_tilted = is_tilted.repeat(n_lines * menu**2)
            is_tilted &= rng.random(len(is_tilted)) >= quiet_share
        shapes.append(np.concatenate(parts).astype(np.uint8))
    return plan_from_shapes(layout, shapes)


def solve_on(plan, problem, holdings, callback=None, backend=None, **options):
    settings = Settings(abstraction=Abstraction.uniform(8, 1), levels=3, tilt=True, **{"threads": 1, **options})
    rounding = Rounding(holdings=holdings)
    with mock.patch.object(planning, "make_plan", return_value=plan), mock.patch.object(Settings, "rounding", rounding):
        return solve(problem, settings, callback, backend)


def solve_tiny(callback=None, backend=None, iterations=12, **options):
    """The whole game with quiet blocks, so little trained that most buckets mix. Each lock bars another of three."""
    start = PublicState.start(Rules(cap=2))
    texts = ("oop never folds with tri", "ip never calls with two-card", "ip never raises with tri")
    problem = Problem.dealt(start, locks=tuple(parse_lock(text, start) for text in texts))
    plan = tilted_plan(problem, (2, 1, 1))
    return solve_on(plan, problem, 20_000, callback, backend, iterations=iterations, **options)


@cache
def tiny():
    return solve_tiny()


@cache
def trained():
    """A spot with a tilt in every block, trained until its slopes mean something. Also what each tree's calibration
    was asked for: the trunk's, and then the subgames'."""
    problem = Problem.dealt(FIRST_DRAW, np.array([parse_range("tri, J badugi-")] * 2))
    plan = tilted_plan(problem, (2, 2, 2), quiet_share=0, sizes=(21, 40))
    tasks, calibration = [], tilted_regrets.Calibration

    def recorded(*arguments, **keywords):
        tasks.append(task := calibration(*arguments, **keywords))
        return task

    with mock.patch.object(tilted_regrets, "Calibration", recorded):
        return solve_on(plan, problem, 200_000, iterations=80).policy, tasks


def random_tilts(n_tilts, rng):
    """Most thresholds lie among real scores. Others are fixed, extreme or not given, and so are some whole tilts."""
    tilts, shape = Tilts.blank(n_tilts), (n_tilts, TILT_GROUP)
    kinds = [rng.integers(-1000, 1000, shape), rng.integers(FIXED - 2, UNTILTED, shape), -32768, UNTILTED]
    thresholds = np.choose(rng.choice(len(kinds), shape, p=[0.7, 0.1, 0.02, 0.18]), kinds)
    thresholds[rng.random(n_tilts) < 0.2] = UNTILTED
    slopes = rng.integers(-128, 128, (n_tilts, N_FEATURES)) // rng.choice([1, 8, 32], (n_tilts, 1))
    slopes[:, CONSTANT] = 0
    records = tilts.records[1:]
    records["slopes"], records["thresholds"], records["unit_bb"] = slopes, thresholds, 10 ** rng.uniform(-8, 0, n_tilts)
    records["steepness"] = rng.integers(0, 256, n_tilts)
    return tilts


def with_tables(policy, change):
    """`change` makes each new table from the old one."""
    subgames = [change(policy.subgame(index)) for index in range(policy.layout.n_subgames)]
    return Policy(policy.root, change(policy.trunk), subgames.__getitem__)


def contents(stored):
    """Every byte of the tables, and the measurements."""
    chunks = {name: stored.container.read(name, 10**9) for name in stored.container.entries}
    return chunks, stored.record.best_response_mbb, stored.record.value_mbb
