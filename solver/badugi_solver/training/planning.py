"""From settings to the tree that a solve will train."""

from collections.abc import Callable
from functools import partial

from badugi_abstractions.abstraction import MAX_CELLS, Abstraction
from badugi_abstractions.card_aware import model_for
from badugi_abstractions.shaping import Plan, adaptive_plan, uniform_plan
from badugi_abstractions.traffic import Traffic
from badugi_game.errors import BadugiError
from badugi_game.rules import LAST_ROUND
from badugi_solver.masks import lock_classes, smallest_menus
from badugi_solver.training.backends import Backend, LocalBackend
from badugi_solver.training.memory import TILT_BYTES, base_bytes, cells_within, gigabytes, memory_to_fit
from badugi_solver.training.pilot import run_pilot
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings

PILOT_ITERATIONS = 70
_PILOT_PATIENCE = 3e-4
#: The pilot's tree is this many times the game's smallest, which buys the draw counts that matter most.
_PILOT_SIZE = 1.8
#: A tree this many times the pilot's has enough to spend for a pilot to pay.
_ROOM_FOR_PILOT = 1.3


def recipe_of(problem: Problem, settings: Settings) -> dict[str, str]:
    """The settings that decide the tree and the course of training."""
    settings = settings.for_game(problem.start)
    by_memory = settings.memory and not settings.abstraction
    return {
        "preset": settings.preset,
        "abstraction": f"adaptive, within {settings.memory:,} bytes"
        if by_memory
        else str(abstraction_of(problem, settings)),
        "locks": "; ".join(sorted(lock.text for lock in problem.locks)) or "none",
        "levels": str(settings.n_levels),
        "tilt": "yes" if settings.tilt else "no",
    }


def make_plan(problem: Problem, settings: Settings, backend: Backend, traffic: list[Traffic] | None = None) -> Plan:
    """Without `traffic` an adaptive tree is shaped by guesswork, which gives nearly the same size at once."""
    settings = settings.for_game(problem.start)
    classes, menus = lock_classes(problem.locks), smallest_menus(problem.start, problem.locks)
    abstraction, model = abstraction_of(problem, settings), model_for(settings.n_levels, problem.start)
    if abstraction.max_draws is not None:
        for draw_index in range(problem.start.round, LAST_ROUND):
            if menus[draw_index] > abstraction.max_draws[draw_index] + 1:
                raise BadugiError(
                    f"a lock needs more cards at draw {draw_index + 1} than the abstraction allows",
                    "lock_exceeds_max_draws",
                    draw=draw_index + 1,
                )
        plan = uniform_plan(problem.start, abstraction, classes, model, bool(settings.tilt))
    else:
        plan_for = partial(
            adaptive_plan,
            problem.start,
            traffic=traffic,
            classes=classes,
            smallest_menus=menus,
            model=model,
            is_tilted=bool(settings.tilt),
        )
        budget = None if settings.abstraction else settings.memory
        plan = _finest_within(budget, settings, backend, plan_for) if budget else plan_for(abstraction.cells or 1)
    if settings.memory and (needed := backend.peak_bytes(plan)) > settings.memory:
        what = "this abstraction" if settings.abstraction else "the smallest tree of this game"
        hint = f"; --no-tilt saves about {gigabytes(TILT_BYTES)}" if settings.tilt else ""
        raise BadugiError(
            f"{what} needs {gigabytes(needed)}, more than the {gigabytes(settings.memory)} allowed{hint}",
            "over_memory_limit",
            is_smallest_tree=not settings.abstraction,
            needed_bytes=int(needed),
            allowed_bytes=int(settings.memory),
        )
    return plan


def pilot_plan(problem: Problem, settings: Settings, guessed: Plan) -> Plan | None:
    """The tree for a pilot solve, if one would help."""
    if abstraction_of(problem, settings).cells is None or problem.start.round >= LAST_ROUND - 1:
        return None
    classes, menus = lock_classes(problem.locks), smallest_menus(problem.start, problem.locks)
    plan_for = partial(adaptive_plan, problem.start, classes=classes, smallest_menus=menus)
    smallest, cells = int(plan_for(1).cells.sum()), int(guessed.cells.sum())
    if cells > _ROOM_FOR_PILOT * int(_PILOT_SIZE * smallest):
        return plan_for(int(_PILOT_SIZE * smallest))
    if guessed.layout.buckets.is_tilted and cells > smallest:  # with less room, it must still know which lines are busy
        return plan_for(smallest)
    return None


def refine_plan(
    problem: Problem, settings: Settings, backend: Backend, pilot: Plan, tick: Callable[[], object]
) -> Plan:
    """Run the pilot on this machine, and shape the tree by what it finds."""
    LocalBackend(settings.threads).check(pilot, None)
    traffic = run_pilot(problem, pilot, PILOT_ITERATIONS, _PILOT_PATIENCE, settings.threads, tick)
    return make_plan(problem, settings, backend, traffic)


def abstraction_of(problem: Problem, settings: Settings) -> Abstraction:
    """The one asked for, or else the preset's."""
    return settings.abstraction or settings.for_game(problem.start).defaults.abstraction(problem.start)


def _finest_within(memory: int, settings: Settings, backend: Backend, plan_for: Callable[[int], Plan]) -> Plan:
    """Scale the budget of cells until the need is just under `memory`, or the tree can change no further."""
    base, cells, best = base_bytes(settings.tilt), max(1, int(cells_within(memory, settings.tilt))), None
    for _ in range(6):
        plan = plan_for(min(cells, MAX_CELLS))
        needed, size = backend.peak_bytes(plan), int(plan.budget_cells.sum())
        if settings.fit_tables:
            needed = max(needed, memory_to_fit(plan.total_cells))
        if needed <= memory:
            best = plan
        if size > cells or (needed <= memory and (needed > 0.95 * memory or size < cells / 2)):
            break
        cells = max(1, int(0.98 * size * (memory - base) / max(needed - base, 1)))
    return best or plan_for(1)
