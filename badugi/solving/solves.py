"""Solving the whole game or a spot, from keywords as users give them."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from badugi.amounts import parse_bytes, parse_chips, parse_pot, parse_seconds, parse_stakes, parse_target
from badugi.arguments import check_callback, checked_rules
from badugi.solving.spot_ranges import RangeSource, spot_range, spot_weights
from badugi.strategy import Strategy, stored_strategy
from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError, as_whole
from badugi_game.locks import Lock
from badugi_game.notation.locks import parse_lock
from badugi_game.notation.typed_text import one_of, plain, quoted
from badugi_game.paths import user_path
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, SEATS, STAGES, Rules
from badugi_solver.progress import warn
from badugi_solver.strategy.container import Container
from badugi_solver.training import solve as training
from badugi_solver.training.backends import Backend
from badugi_solver.training.checkpoint import SolveProgress as SolveProgress
from badugi_solver.training.interrupts import StopRequest, passing_signals_on
from badugi_solver.training.output import write_to_temporary_folder
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import DEFAULT_PRESET, Settings

Stakes = str | Sequence[float]

#: Where a spot stops if it is given no limit.
SPOT_TARGET = "1%"
RULE_KEYWORDS = ("rules", "cap", "blinds", "bets", "ante", "blind_vs_blind")


def solve(
    *,
    rules: Rules | None = None,
    cap: int | None = None,
    blinds: Stakes | None = None,
    bets: Stakes | None = None,
    ante: float | str | None = None,
    blind_vs_blind: bool | None = None,
    locks: str | Iterable[str] = (),
    preset: str | None = None,
    abstraction: Abstraction | None = None,
    memory: str | int | None = None,
    levels: int | None = None,
    tilt: bool | None = None,
    iterations: int | None = None,
    target: float | str | None = None,
    time: str | float | None = None,
    measure_every: int | None = None,
    threads: int | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    resume: bool = False,
    checkpoint_every: str | float | None = None,
    keep_checkpoint: bool = False,
    compact: bool = False,
    fit_tables: bool | None = None,
    progress: bool = True,
    callback: training.Callback | None = None,
    client: Any = None,
) -> Strategy:
    """Solve the whole game, and return the strategy with its measurements in `Strategy.record`.

    The game: `rules`, changed by `cap`, `blinds` (``"100/200"`` or a pair), `bets`, `ante` and `blind_vs_blind`.
    Given only one of `blinds` and `bets`, the other follows. `locks` are rules such as ``"bb never snows"``.

    The detail: a `preset`, whose tree is replaced by `abstraction`, or by the finest within `memory` (``"4GB"``).
    `levels` is the most levels of cards seen, on the busiest lines: 3 unless given, or on a uniform tree 1, which
    is the independent-deck model. With `tilt`, busy decisions go by the very cards seen. It is on for an adaptive
    tree with levels, and cannot go with a `target`. With `fit_tables`, a tilted solve ends by fitting its tables to
    their model, which changes no play of real cards. It is on for ``"reference"``, unchanged and on one machine.

    The end: the first of `iterations`, `target` (mbb/hand, or ``"1%"`` of the pot) and `time` (``"10m"`` or seconds).
    With none of them, the preset's iterations. Ctrl-C also ends the solve, and returns the strategy so far.
    SIGTERM ends the program, or runs its handler, once the strategy is saved.
    `measure_every` measures the exploitability at every multiple of that many iterations, for `record.convergence`.

    With `output` the strategy is written there, and a checkpoint beside it every `checkpoint_every`, for `resume`.
    `compact` rounds more coarsely, for a much smaller file that is a little more exploitable.
    `callback` is given `iteration`, `seconds` and the latest `exploitability_mbb` in one object after each iteration,
    and may return True to stop. `client` is a Dask client or a scheduler's address.
    """
    options = dict(locals())
    del options["callback"], options["client"]
    return run(*prepare_solve(**options), callback=callback, client=client)


def spot(
    oop: RangeSource,
    ip: RangeSource,
    *,
    pot: str | float,
    start: str = "draw1",
    callback: training.Callback | None = None,
    client: Any = None,
    **options: Any,
) -> Strategy:
    """Solve a two-player pot from `start` (``draw1``, ``bet2`` and so on to ``bet4``), with the options of `solve`.

    A range is text (``"badugi, 7 tri+"``), a file, a name (``"bb:call"``), or 1,092 weights, which like typed weights
    are multiplied by how often each value is dealt. `pot` is in chips or big blinds (``"4.5bb"``), dead money
    included. With no other limit the solve stops at an exploitability of 1% of the pot. `tilt` is off unless given;
    it needs a start at ``draw1``, and the preset's iterations then take the place of that target.
    """
    ranges = spot_range(oop, OOP), spot_range(ip, IP)
    strategy = run(*prepare_spot(*ranges, pot=pot, start=start, **options), callback=callback, client=client)
    strategy.ranges_read = ranges[OOP].text, ranges[IP].text
    return strategy


def prepare_solve(*, locks: str | Iterable[str] = (), **options: Any) -> tuple[Problem, Settings]:
    """What `solve` would run, given its keywords but for `callback` and `client`."""
    first = PublicState.start(take_rules(options))
    problem = Problem.dealt(first, locks=_locks(locks, first))
    return problem, training.settled(problem, make_settings(first, **options))


def prepare_spot(
    oop: RangeSource,
    ip: RangeSource,
    *,
    pot: str | float,
    start: str = "draw1",
    locks: str | Iterable[str] = (),
    **options: Any,
) -> tuple[Problem, Settings]:
    """What `spot` would run, given its arguments but for `callback` and `client`."""
    rules = take_rules(options)
    first = PublicState.start(rules, _stage(start), parse_pot(pot, rules.big_blind))
    weights = spot_weights(spot_range(oop, OOP), spot_range(ip, IP), first)
    problem = Problem.dealt(first, weights, locks=_locks(locks, first))
    settings = training.settled(problem, make_settings(first, **options))
    # With a tilt, or with both seats locked, there is no measure for a target to apply to.
    if not settings.has_limit and not settings.tilt and len({lock.seat for lock in problem.locks}) < len(SEATS):
        settings = replace(settings, target_mbb=parse_target(SPOT_TARGET, first.pot / rules.big_blind))
    return problem, settings


def run(
    problem: Problem,
    settings: Settings,
    *,
    callback: training.Callback | None = None,
    client: Any = None,
    stop: StopRequest | None = None,
) -> Strategy:
    """Solve a prepared problem, on this machine or on `client`'s cluster."""
    check_callback(callback)
    name = settings.output.name if settings.output else "spot" if problem.start.first_stage else "solve"
    with passing_signals_on(stop) as request, _backend(client) as backend:
        stored = training.solve(problem, settings, callback, backend, request)
        if stop is None and request.ends_program and not settings.output:
            keep_unsaved(stored.container, name)
    return stored_strategy(stored, name)


def keep_unsaved(result: Container, name: str) -> None:
    """For a solve without an output, when a signal is about to end the program."""
    kept = write_to_temporary_folder(f"{name}.badugi", lambda stream: stream.write(result.data))
    warn(f"the solve has no output, so its strategy is {f'kept in {kept}' if kept else 'lost'}")


def make_rules(
    *,
    rules: Rules | None = None,
    cap: int | None = None,
    blinds: Stakes | None = None,
    bets: Stakes | None = None,
    ante: float | str | None = None,
    blind_vs_blind: bool | None = None,
) -> Rules:
    """`rules`, or the default ones, with the given changes.

    >>> rules = make_rules(blinds="10/25")
    >>> rules.small_bet, rules.big_bet, make_rules(bets=(4, 8)).small_blind
    (25, 50, 2)
    """
    rules = checked_rules(rules)
    changes: dict[str, Any] = {"cap": as_whole(cap), "blind_vs_blind": blind_vs_blind}
    if blinds is not None:
        small, big = parse_stakes(blinds, "the blinds")
        changes |= {"small_blind": small, "big_blind": big, "small_bet": big, "big_bet": 2 * big}
    if bets is not None:
        small, big = parse_stakes(bets, "the bets")
        changes = {"small_blind": parse_chips(small / 2, "a blind"), "big_blind": small, **changes}
        changes |= {"small_bet": small, "big_bet": big}
    if ante is not None:
        changes["ante"] = parse_chips(ante, "the ante")
    return replace(rules, **{name: change for name, change in changes.items() if change is not None})


def make_settings(
    first: PublicState,
    *,
    preset: str | None = None,
    abstraction: Abstraction | None = None,
    memory: str | int | None = None,
    levels: int | None = None,
    tilt: bool | None = None,
    iterations: int | None = None,
    target: float | str | None = None,
    time: str | float | None = None,
    measure_every: int | None = None,
    threads: int | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    resume: bool = False,
    checkpoint_every: str | float | None = None,
    keep_checkpoint: bool = False,
    compact: bool = False,
    fit_tables: bool | None = None,
    progress: bool = True,
) -> Settings:
    """The settings for a solve that begins at `first`, whose pot gives a target such as ``"1%"`` its meaning."""
    if output is not None and not isinstance(output, str | os.PathLike):
        raise BadugiError(f"the output must be a path, not {output!r}", "output_not_a_path", given=repr(output))
    settings = Settings(
        preset=DEFAULT_PRESET if preset is None else plain(preset, "the preset", 50),
        abstraction=abstraction,
        memory=None if memory is None else parse_bytes(memory),
        levels=as_whole(levels),
        tilt=tilt,
        iterations=as_whole(iterations),
        seconds=None if time is None else parse_seconds(time),
        target_mbb=None if target is None else parse_target(target, first.pot / first.rules.big_blind),
        measure_every=measure_every,
        threads=as_whole(threads),
        output=None if output is None else user_path(output),
        force=force,
        resume=resume,
        keep_checkpoint=keep_checkpoint,
        compact=compact,
        fit_tables=fit_tables,
        progress=progress,
    )
    if checkpoint_every is None:
        return settings
    return replace(settings, checkpoint_seconds=parse_seconds(checkpoint_every, "the checkpoint interval"))


def take_rules(options: dict[str, Any]) -> Rules:
    """The rules that `options` ask for. Their keywords are removed."""
    return make_rules(**{name: options.pop(name) for name in RULE_KEYWORDS if name in options})


def _locks(texts: str | Iterable[str], first: PublicState) -> tuple[Lock, ...]:
    listed = [texts] if isinstance(texts, str) else texts or ()
    return tuple(dict.fromkeys(parse_lock(text, first) for text in listed))


def _stage(name: str) -> int:
    typed = re.sub(r"[\s_-]", "", plain(name, "the starting point", 50)).replace("round", "bet")
    if typed not in STAGES[1:]:
        hint = "; solve does the whole game" if typed == STAGES[0] else ""
        raise BadugiError(
            f"a spot starts from {one_of(STAGES[1:])}, not {quoted(name)}{hint}",
            "bad_spot_start",
            text=name,
            choices=list(STAGES[1:]),
            is_whole_game=bool(hint),
        )
    return STAGES.index(typed)


def _backend(client: Any) -> AbstractContextManager[Backend | None]:
    if client is None:
        return nullcontext()
    from badugi_solver.cluster.backend import connect  # Dask is optional, and slow to import

    return connect(client)
