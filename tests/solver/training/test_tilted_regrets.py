"""A solve with tilts gives the same file however it is run."""

from functools import cache

import pytest

from badugi_game.errors import BadugiError
from badugi_solver.features import CONSTANT
from badugi_solver.simd import simd_path
from badugi_solver.strategy.tilt import UNTILTED
from badugi_solver.training import sampled_deck, tilted_entries, tilted_regrets
from badugi_solver.training.state_files import TRUNK, SavedState, load_state, save_state
from tests.solver.tilted import contents, solve_tiny, tilted_plan, tiny


def test_the_solve_has_tilts_in_its_trunk_and_its_subgames():
    policy = tiny().policy
    tables = [policy.trunk, *map(policy.subgame, range(policy.layout.n_subgames))]
    is_tilted = [(table.tilts.records["thresholds"] != UNTILTED).any() for table in tables]
    assert is_tilted[0] and 2 < sum(is_tilted) < len(tables)


def test_any_thread_count_gives_the_same_file():
    assert contents(solve_tiny(threads=5)) == contents(tiny())


def test_avx2_and_portable_give_the_same_file(monkeypatch):
    if simd_path() != "avx2":
        pytest.skip("the AVX2 kernels are not in use")
    expected = contents(tiny())
    monkeypatch.setenv("BADUGI_SIMD", "portable")
    # The draws are counted by a kernel too, so each is made afresh.
    for module in (sampled_deck, tilted_entries, tilted_regrets):
        for name, function in vars(module).items():
            if hasattr(function, "cache_clear"):
                monkeypatch.setattr(module, name, cache(function.__wrapped__))
    assert contents(solve_tiny()) == expected


def test_a_resumed_solve_gives_the_same_file(tmp_path):
    seen, options = [], {"output": tmp_path / "out.badugi", "resume": True}
    stopped = solve_tiny(lambda progress: progress.iteration == 2, **options)
    assert (stopped.record.iterations, stopped.record.stopped_by) == (2, "interrupt")
    resumed = solve_tiny(lambda progress: seen.append(progress.iteration), threads=2, **options)
    assert seen == list(range(3, 13))
    assert contents(resumed) == contents(tiny())


@pytest.mark.parametrize("sums", ["slopes", "shifts"])
def test_a_saved_state_with_a_negative_mass_or_square_is_refused(make_spot, make_trainer, tmp_path, sums):
    problem = make_spot("draw1", cap=1)
    trainer = make_trainer(problem, tilted_plan(problem, (1, 1, 1)))
    trainer.iterate()

    def reload():
        load_state(
            SavedState(tmp_path, {TRUNK: save_state(tmp_path, TRUNK, trainer.trunk.state)}), TRUNK, trainer.trunk
        )

    reload()
    getattr(trainer.trunk, sums)[CONSTANT] = -1
    with pytest.raises(BadugiError, match="numbers that training never makes"):
        reload()
