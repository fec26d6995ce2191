import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.evaluation.head_to_head import head_to_head, shared_model
from badugi_solver.evaluation.walk import View, Walk
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve


def solve_spot(folder, abstraction, stage=3, pot=800, ip="any", cap=1):
    weights = np.array([parse_range("any"), parse_range(ip)])
    settings = Settings(abstraction=abstraction, iterations=6, output=folder / f"{len(list(folder.iterdir()))}.badugi")
    solve(Problem.dealt(PublicState.start(Rules(cap=cap), stage, pot), weights), settings)
    return badugi.load(settings.output)


def plain_result(a, b):
    unit = 1000 / a.model.frequency(a.start, a.ranges)
    return [unit * a.ranges[s] @ Walk(View(s), a, b).evs(a.start, a.ranges[s], b.ranges[1 - s]) for s in (0, 1)]


def test_the_kernel_agrees_with_the_plain_walk_across_abstractions(tmp_path):
    wide = solve_spot(tmp_path, Abstraction.uniform(24, 2))
    narrow = solve_spot(tmp_path, Abstraction.uniform(8, (1, 1, 0)))
    for a, b in ((wide, narrow), (narrow, wide), (narrow, badugi.opponent("rule-based", like=wide))):
        assert head_to_head(core_of(a).policy, core_of(b).policy) == pytest.approx(
            plain_result(core_of(a).policy, core_of(b).policy), abs=0.01
        )


def test_files_with_different_levels_meet_in_the_finer_model(make_spot, solve_mixed, tmp_path):
    problem, loaded = make_spot("draw3", "K32A 32A 654 2A", "T42A 42A 873", cap=1), {}
    for choices in ((1,), (1, 2), (1, 3), (1, 3, 6)):
        solve_mixed(problem, choices, (3,), iterations=2 + choices[-1], output=tmp_path / str(choices[-1]))
        loaded[choices[-1]] = badugi.load(tmp_path / str(choices[-1]))
    one, two, three, six = (core_of(strategy).policy for strategy in loaded.values())
    for a, b in ((one, six), (six, three)):
        oop, ip = head_to_head(a, b)
        assert (oop, ip) == pytest.approx(plain_result(a.in_model(six.model), b.in_model(six.model)), abs=0.01)
        assert head_to_head(b, a) == pytest.approx((-ip, -oop), abs=0.01)
    assert head_to_head(six, six) == pytest.approx(loaded[6].record.value_mbb, abs=0.01)
    assert shared_model(two, three) is shared_model(six, two) is None


def test_self_play_gives_the_games_value_and_sums_to_zero(rough):
    oop, ip = head_to_head(core_of(rough).policy, core_of(rough).policy)
    assert oop + ip == pytest.approx(0, abs=0.01)
    assert (oop, ip) == pytest.approx(rough.record.value_mbb, abs=0.01)


def test_swapping_flips_the_sign(small, rough):
    oop, ip = head_to_head(core_of(small).policy, core_of(rough).policy)
    assert oop + ip > 100
    assert head_to_head(core_of(rough).policy, core_of(small).policy, threads=1) == pytest.approx((-ip, -oop), abs=0.01)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"cap": 2}, "cap 1 against 2"),
        ({"stage": 5}, "a spot from bet4 against a spot from draw3"),
        ({"pot": 900}, "a pot of 4 bb against 4.5 bb"),
        ({"ip": "badugi"}, "the in-position player's range"),
    ],
)
def test_other_games_are_refused_with_the_difference_named(tmp_path, change, named):
    a, b = (solve_spot(tmp_path, Abstraction.uniform(4, 1), **{"stage": 6, **given}) for given in ({}, change))
    with pytest.raises(BadugiError, match=named):
        head_to_head(core_of(a).policy, core_of(b).policy)
