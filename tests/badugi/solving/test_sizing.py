import json
import tracemalloc

import pytest

import badugi
from badugi import Abstraction, BadugiError
from badugi.solving import sizing

LOSSLESS = Abstraction.lossless()


def test_the_cells_are_those_of_the_solve(rough):
    planned = badugi.plan(cap=2, abstraction=Abstraction.uniform(16, (2, 1, 1)))
    assert (planned.cells, planned.extrapolated) == (rough.record.cells, False)
    assert (planned.workers, planned.coordinator_memory, planned.fits) == (None, None, True)


def test_the_lossless_game_is_sized_in_little_memory():
    tracemalloc.start()
    try:
        planned = badugi.plan(abstraction=LOSSLESS, workers=45, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6
    assert planned.subgames == 9 * 25 and 600e9 < planned.cells < 630e9
    assert 1 < planned.memory_per_worker / (8 * planned.cells / 45) < 1.2
    assert planned.coordinator_memory < planned.memory_per_worker / 10
    assert planned.fits is None


def test_time_falls_with_workers_until_the_largest_subgame_limits_it():
    few, many, too_many = (badugi.plan(abstraction=LOSSLESS, workers=n, threads=1) for n in (25, 225, 5000))
    assert few.seconds == pytest.approx(9 * many.seconds, rel=0.01)
    assert many.seconds == pytest.approx(many.iterations * many.cells / 225 / many.cells_per_thread_second, rel=0.01)
    assert (too_many.seconds, too_many.workers) == (many.seconds, 225)
    assert "largest subgame limits" in str(too_many) and "largest subgame limits" not in str(few)


def test_a_solve_too_large_for_this_machine_is_still_planned():
    planned = badugi.plan(abstraction=LOSSLESS)
    assert planned.fits is False and "would be refused" in str(planned)
    assert "is an estimate" in str(planned) and f"{planned.cells:,}" in str(planned)
    assert json.loads(json.dumps(planned.to_dict(), allow_nan=False)) == planned.to_dict()


@pytest.mark.parametrize(("levels", "largest_shaped"), [(1, 50_000_000), (3, 35_000_000)])
def test_a_scaled_up_tree_is_close_to_the_shaped_one(monkeypatch, levels, largest_shaped):
    options = {"cap": 2, "abstraction": Abstraction.adaptive(150e6), "levels": levels, "workers": 4, "threads": 1}
    shaped = badugi.plan(**options)
    assert (shaped.levels, shaped.tilt, "and a tilt" in str(shaped)) == (levels, levels > 1, levels > 1)
    monkeypatch.setattr(sizing, "_LARGEST_SHAPED", largest_shaped)
    scaled = badugi.plan(**options)
    assert scaled.extrapolated and not shaped.extrapolated
    for figure in ("cells", "memory_per_worker", "seconds"):
        assert getattr(scaled, figure) == pytest.approx(getattr(shaped, figure), rel=0.1)


def test_a_huge_budget_stops_at_the_lossless_game(monkeypatch):
    monkeypatch.setattr(sizing, "_LARGEST_SHAPED", 50_000_000)
    huge = badugi.plan(cap=2, abstraction=Abstraction.adaptive(1e13), levels=1)
    assert huge.extrapolated and 1e9 < huge.cells <= badugi.plan(cap=2, abstraction=LOSSLESS).cells


def test_a_memory_limit_holds_for_each_worker():
    one, three = (badugi.plan(cap=2, memory=800_000_000, levels=1, workers=n, threads=1) for n in (1, 3))
    assert 0.95 * 800e6 < three.memory_per_worker <= 800e6 and three.fits
    assert three.cells == pytest.approx(3 * one.cells, rel=0.15)
    assert badugi.plan(cap=2, memory=10_000_000).fits is False


def test_a_time_limit_cuts_the_iterations():
    planned = badugi.plan(abstraction=LOSSLESS, workers=225, time="1m", iterations=10_000)
    assert 60 <= planned.seconds < 60 + planned.seconds / planned.iterations


@pytest.mark.parametrize("workers", [0, -1, 2.5, "3", True, 10**9])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(BadugiError, match="workers must be"):
        badugi.plan(workers=workers)
