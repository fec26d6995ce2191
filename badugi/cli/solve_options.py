"""The options that ``solve`` and ``spot`` share, and the keywords of `badugi.solve` that they stand for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import click

from badugi.amounts import parse_count
from badugi.cli.common import force_option, json_option
from badugi.cli.settings_file import settings_option
from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.values import N_VALUES
from badugi_solver.training.settings import DEFAULT_LEVELS, DEFAULT_PRESET, PRESETS

Command = Callable[..., None]


@dataclass(frozen=True)
class Handling:
    """The options that say what to do with a solve, rather than what it is."""

    scheduler: str | None
    plan: bool
    workers: int | None
    baseline: str | None
    no_report: bool
    as_json: bool


def solve_options(default_output: str) -> Callable[[Command], Command]:
    """Numbers arrive as text, so that they read alike here, in a settings file and in Python."""
    option = click.option
    options = [
        option("-o", "--output", metavar="FILE", default=default_output, show_default=True, help="The strategy file."),
        force_option,
        option("--cap", metavar="N", help="The most bets in a round.  [default: 5]"),
        option("--blinds", metavar="100/200", help="The blinds. Without --bets, the bets follow them."),
        option("--bets", metavar="200/400", help="The small and big bet. Without --blinds, the blinds follow them."),
        option("--ante", metavar="N", help="Each player's ante, in chips."),
        option("--blind-vs-blind", is_flag=True, help="The small blind acts first throughout, as at a full table."),
        option("--preset", metavar="NAME", help=f"{', '.join(PRESETS)}.  [default: {DEFAULT_PRESET}]"),
        option("--memory", metavar="4GB", help="Use the finest abstraction that fits in this much memory."),
        option("--cells", metavar="300M", help="Use an adaptive abstraction of this size."),
        option("--buckets", metavar="N[/N/N]", help="Use this many buckets on every line, after each draw."),
        option("--lossless", is_flag=True, help="Use a bucket for every hand value, and every draw count."),
        option("--max-draws", metavar="N[/N/N]", help="With --buckets or --lossless: the most cards at each draw."),
        option(
            "--levels",
            metavar="N",
            help="The most levels of cards seen, on the busiest lines. 1 ignores them.  "
            f"[default: {DEFAULT_LEVELS}; 1 with --buckets or --lossless]",
        ),
        option(
            "--tilt/--no-tilt",
            default=None,
            help="Play busy decisions by the very cards seen.  "
            "[default: on; off in a spot and with --target, --levels 1, --buckets or --lossless]",
        ),
        option(
            "--fit-tables/--no-fit-tables",
            default=None,
            help="After a tilt's training, fit the tables to their model. Real cards are played alike.  "
            "[default: on for --preset reference with its own tree and iterations, on one machine]",
        ),
        option("--iterations", metavar="N", help="Stop after this many iterations."),
        option("--target", metavar="MBB", help="Stop at this exploitability: mbb/hand, or a share of the pot (0.5%)."),
        option("--time", metavar="10m", help="Stop after this much training."),
        option("--measure-every", metavar="N", help="Measure the exploitability every N iterations, and list it."),
        option("--resume", is_flag=True, help="Go on from the output's checkpoint."),
        option("--checkpoint-every", metavar="5m", help="The time between checkpoints."),
        option("--keep-checkpoint", is_flag=True, help="Keep the last checkpoint, to train further with --resume."),
        option("--compact", is_flag=True, help="Round more coarsely: a smaller file, a little more exploitable."),
        option("--lock", "locks", metavar="RULE", multiple=True, help='Fix some play: "oop never snows". Repeatable.'),
        option("--baseline", metavar="FILE", help="With --lock: the strategy without locks to compare with."),
        option("--no-report", is_flag=True, help="With --lock: skip the comparison, and any solve that it needs."),
        option("--threads", metavar="N", help="Threads to use.  [default: every core]"),
        option("--scheduler", metavar="ADDRESS", help="Solve on this Dask cluster."),
        option("--plan", is_flag=True, help="Say what the solve would need, and stop."),
        option("--workers", metavar="N", help="With --plan: size the solve for this many machines."),
        settings_option,
        json_option,
    ]

    def decorate(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return decorate


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], Handling]:
    """The keywords for `prepare_solve` or `prepare_spot`, and the rest."""
    keywords = dict(options)
    for name in ("cap", "iterations", "threads", "workers", "cells", "levels", "measure_every"):
        if keywords[name] is not None:
            keywords[name] = parse_count(keywords[name], f"--{name.replace('_', '-')}")
    handling = Handling(**{field.name: keywords.pop(field.name) for field in fields(Handling)})
    if handling.workers is not None and not handling.plan:
        raise BadugiError(
            "--workers goes with --plan; to solve on a cluster, give its --scheduler", "workers_without_plan"
        )
    if handling.baseline is not None and not keywords["locks"]:
        raise BadugiError(
            "--baseline is what a solve with --lock is compared with, so it needs a lock", "baseline_without_lock"
        )
    keywords["abstraction"] = _abstraction(*map(keywords.pop, ("cells", "buckets", "lossless", "max_draws")))
    return keywords, handling


def _abstraction(cells: int | None, buckets: str | None, lossless: bool, max_draws: str | None) -> Abstraction | None:
    if (cells is not None) + (buckets is not None) + lossless > 1:
        raise BadugiError("choose one of --cells, --buckets and --lossless", "several_abstractions")
    if max_draws is not None:
        if buckets is None and not lossless:
            raise BadugiError("--max-draws goes with --buckets or --lossless", "max_draws_without_buckets")
        counts = N_VALUES if buckets is None else _by_draw(buckets, "--buckets")
        return Abstraction.uniform(counts, _by_draw(max_draws, "--max-draws"))
    if buckets is not None:
        return Abstraction.uniform(_by_draw(buckets, "--buckets"))
    if cells is not None:
        return Abstraction.adaptive(cells)
    return Abstraction.lossless() if lossless else None


def _by_draw(typed: str, what: str) -> int | tuple[int, int, int]:
    numbers = [parse_count(part, what) for part in re.split(r"[/,;\s]+", typed.strip().replace("1,092", "1092"))]
    if len(numbers) not in (1, 3):
        raise BadugiError(
            f"{what} takes one number, or three for the three draws, not {len(numbers)}",
            "numbers_by_draw",
            what=what,
            count=len(numbers),
        )
    return numbers[0] if len(numbers) == 1 else (numbers[0], numbers[1], numbers[2])
