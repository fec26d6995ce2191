import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_solver.training import memory
from badugi_solver.training.backends import LocalBackend
from badugi_solver.training.planning import make_plan
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings


def room(tmp_path, membership, files):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return list(memory._container_room(tmp_path, tmp_path / "membership"))


def test_a_limit_on_a_parent_group_counts_and_cached_files_give_way(tmp_path):
    files = {
        "pod/memory.max": "1000\n",
        "pod/memory.current": "700\n",
        "pod/memory.stat": "anon 500\nactive_file 150\ninactive_file 50\n",
        "pod/app/memory.max": "max\n",
        "pod/app/memory.current": "600\n",
        "pod/app/memory.stat": "anon 600\n",
    }
    assert room(tmp_path, "0::/pod/app\n", files) == [500]


def test_a_first_version_group_counts_where_it_is_mounted_as_the_root(tmp_path):
    files = {
        "memory/memory.limit_in_bytes": "2000\n",
        "memory/memory.usage_in_bytes": "500\n",
        "memory/memory.stat": "total_inactive_file 100\n",
    }
    assert room(tmp_path, "5:cpu:/docker/a\n4:memory:/docker/a\n", files) == [1600]


def test_a_system_without_groups_has_no_limit(tmp_path):
    assert list(memory._container_room(tmp_path, tmp_path / "absent")) == []


def test_a_container_limit_refuses_a_solve_that_the_machine_could_hold(monkeypatch):
    problem = Problem.dealt(PublicState.start(Rules(cap=2), STAGES.index("bet4"), 800))
    backend = LocalBackend(1)
    plan = make_plan(problem, Settings(abstraction=Abstraction.lossless()), backend)
    assert "GB of memory" in backend.check(plan, None)
    monkeypatch.setattr(memory, "_container_room", lambda *_: [-memory.BASE_BYTES // 2])
    with pytest.raises(BadugiError, match="set --memory"):
        backend.check(plan, None)


def test_a_huge_budget_is_no_obstacle_to_a_small_game():
    memory.check_budget(PublicState.start(Rules(), STAGES.index("draw3"), 800), 1e13)
    with pytest.raises(BadugiError, match="needs over"):
        memory.check_budget(PublicState.start(Rules(cap=12)), 1e13)


def test_a_tilted_tree_fills_its_memory_with_the_tables_of_the_tilt_counted():
    problem, backend = Problem.dealt(PublicState.start(Rules(cap=2))), LocalBackend(2)
    base = memory.BASE_BYTES + memory.TILT_BYTES
    plan = make_plan(problem, Settings(memory=base + 100_000_000), backend)
    assert plan.layout.buckets.is_tilted and 50e6 < backend.peak_bytes(plan) - base <= 100e6
    with pytest.raises(BadugiError, match="--no-tilt saves"):
        make_plan(problem, Settings(memory=base), backend)


@pytest.mark.parametrize("levels", [2, 3, 6])
def test_a_tilted_cell_counts_three_times_whatever_its_levels(levels):
    problem, tree = Problem.dealt(PublicState.start(Rules(cap=1))), Abstraction.uniform(16, 1)
    blind, tilted = (
        make_plan(problem, Settings(abstraction=tree, **options), LocalBackend(1))
        for options in ({}, {"levels": levels, "tilt": True})
    )
    assert tilted.budget_cells.tolist() == (3 * blind.budget_cells).tolist()


def test_more_memory_buys_a_finer_tree_that_still_fits():
    problem, backend = Problem.dealt(PublicState.start(Rules(cap=3), STAGES.index("draw1"), 900)), LocalBackend(2)
    budgets = [memory.BASE_BYTES + extra for extra in (100_000_000, 400_000_000)]
    needs = [backend.peak_bytes(make_plan(problem, Settings(memory=budget, levels=1), backend)) for budget in budgets]
    assert 0.8 * budgets[0] < needs[0] <= budgets[0] and 0.8 * budgets[1] < needs[1] <= budgets[1]
    with pytest.raises(BadugiError, match="the smallest tree of this game needs"):
        make_plan(problem, Settings(memory=memory.BASE_BYTES // 2), backend)
