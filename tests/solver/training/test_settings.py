import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_solver.training.settings import Settings
from badugi_solver.training.stopping import measures_at

WHOLE = PublicState.start(Rules())
DRAW1, BET2 = (PublicState.start(Rules(), STAGES.index(stage), 900) for stage in ("draw1", "bet2"))
UNIFORM = Abstraction.uniform(8, 1)


@pytest.mark.parametrize(
    ("start", "options", "levels", "tilt"),
    [
        (WHOLE, {}, 3, True),
        (WHOLE, {"preset": "quick", "seconds": 60}, 3, True),
        (WHOLE, {"abstraction": Abstraction.adaptive(1e6)}, 3, True),
        (WHOLE, {"memory": 4 * 10**9}, 3, True),
        (WHOLE, {"levels": 7}, 6, True),
        (WHOLE, {"levels": 1}, 1, False),
        (WHOLE, {"tilt": False}, 3, False),
        (WHOLE, {"target_mbb": 20}, 3, False),
        (WHOLE, {"abstraction": UNIFORM}, 1, False),
        (WHOLE, {"abstraction": Abstraction.lossless(), "memory": 4 * 10**9}, 1, False),
        (WHOLE, {"abstraction": UNIFORM, "levels": 6}, 6, False),
        (WHOLE, {"abstraction": UNIFORM, "tilt": True}, 3, True),
        (DRAW1, {}, 3, False),
        (DRAW1, {"tilt": True}, 3, True),
        (BET2, {}, 3, False),
    ],
)
def test_the_levels_and_the_tilt_by_default(start, options, levels, tilt):
    settings = Settings(**options).for_game(start)
    assert (settings.levels, settings.tilt) == (levels, tilt)
    assert settings.for_game(start) == settings


@pytest.mark.parametrize(
    ("start", "options", "code", "facts"),
    [
        (WHOLE, {"levels": 1}, "tilt_without_levels", {"levels": 1}),
        (WHOLE, {"target_mbb": 20}, "tilt_with_target", {"target_mbb": 20}),
        (BET2, {}, "tilt_after_first_draw", {"stage": "bet2"}),
    ],
)
def test_a_tilt_is_refused_where_it_cannot_work(start, options, code, facts):
    with pytest.raises(BadugiError) as raised:
        Settings(tilt=True, **options).for_game(start)
    assert (raised.value.code, raised.value.facts) == (code, facts)


@pytest.mark.parametrize(
    ("preset", "cells", "iterations"), [("quick", 125e6, 300), ("standard", 290e6, 600), ("reference", 1150e6, 1200)]
)
def test_a_solve_begun_with_a_released_preset_ends_with_its_sizes(preset, cells, iterations):
    today = Settings(preset, levels=1).for_game(WHOLE)
    settings = today.as_begun(WHOLE, str(Abstraction.adaptive(cells)))
    assert (settings.abstraction or settings.defaults.abstraction(WHOLE)).cells == cells
    assert settings.last_iteration == iterations
    assert today.as_begun(WHOLE, str(Abstraction.adaptive(cells + 1))) == today


@pytest.mark.parametrize(
    ("options", "on_one_machine", "on_a_cluster"),
    [
        ({"preset": "reference"}, True, False),
        ({"preset": "reference", "compact": True}, True, False),
        ({"preset": "reference", "fit_tables": False}, False, False),
        ({"preset": "reference", "tilt": False}, False, False),
        ({"preset": "reference", "seconds": 60}, False, False),
        ({"preset": "reference", "memory": 4 * 10**9}, False, False),
        ({}, False, False),
        ({"fit_tables": True}, True, True),
    ],
)
def test_only_the_unchanged_reference_fits_its_tables_untold(options, on_one_machine, on_a_cluster):
    settings = Settings(**options).for_game(WHOLE)
    assert (settings.fits_tables(False), settings.fits_tables(True)) == (on_one_machine, on_a_cluster)


@pytest.mark.parametrize(
    ("start", "options", "code"),
    [
        (WHOLE, {"fit_tables": True, "levels": 1}, "fit_without_tilt"),
        (DRAW1, {"fit_tables": True}, "fit_without_tilt"),
        (WHOLE, {"fit_tables": "no"}, "bad_fit_tables"),
    ],
)
def test_a_fit_is_refused_where_it_has_no_meaning(start, options, code):
    with pytest.raises(BadugiError) as raised:
        Settings(**options).for_game(start)
    assert raised.value.code == code


def test_levels_are_kept_as_a_plain_integer():
    assert type(Settings(levels=np.int64(6)).levels) is int


@pytest.mark.parametrize(("levels", "measured"), [(1, [50, 71, 100, 141, 200]), (3, [140])])
def test_a_target_is_measured_less_often_with_levels(levels, measured):
    assert [at for at in range(250) if measures_at(at, Settings(levels=levels, target_mbb=20))] == measured
