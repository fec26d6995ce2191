"""``badugi solve``."""

from typing import Any

import click

from badugi.cli.input_warnings import shown_warnings
from badugi.cli.solve_options import solve_options, split_options
from badugi.cli.solve_run import carry_out
from badugi.solving.solves import prepare_solve


@click.command("solve", epilog="Example: badugi solve --cap 4 --preset quick -o cap4.badugi")
@solve_options("strategy.badugi")
def command(**options: Any) -> None:
    """Compute a strategy for the whole game, measure it and write it to a file.

    The solve stops at the first of --iterations, --target and --time; with none, after the preset's iterations.
    Ctrl-C leaves a usable strategy, and a checkpoint for --resume.
    """
    keywords, handling = split_options(options)
    with shown_warnings() as warnings:
        problem, settings = prepare_solve(**keywords)
    carry_out(problem, settings, handling, warnings)
