"""``badugi spot``."""

from typing import Any

import click

from badugi.cli.common import note, say
from badugi.cli.input_warnings import shown_warnings
from badugi.cli.solve_options import solve_options, split_options
from badugi.cli.solve_run import carry_out
from badugi.solving.solves import prepare_spot
from badugi.solving.spot_ranges import spot_range
from badugi_game.notation.ranges import describe_range, shortened
from badugi_game.rules import SEATS


@click.command("spot", epilog="Example: badugi spot --oop bb:call --ip utg:open --pot 4.5bb --from draw1")
@click.option("--oop", required=True, metavar="RANGE", help="The range of the player who acts first.")
@click.option("--ip", required=True, metavar="RANGE", help="The range of the player who acts last.")
@click.option("--pot", required=True, metavar="4.5bb", help="The pot in big blinds or chips, dead money included.")
@click.option(
    "--from", "start", default="draw1", show_default=True, metavar="STAGE", help="draw1 to draw3, or bet2 to bet4."
)
@solve_options("spot.badugi")
def command(oop: str, ip: str, pot: str, start: str, **options: Any) -> None:
    """Solve a two-player pot from any round, and write a strategy file that every other command takes.

    A RANGE is terms ("badugi, 7 tri+, A2**:0.5"), a file of them, or a name for a six-handed table (bb:call,
    utg:open). Named ranges are assumptions, not solutions.

    With no --iterations, --target or --time, the solve stops at an exploitability of 1% of the pot.
    """
    keywords, handling = split_options(options)
    understood = [spot_range(source, seat) for seat, source in enumerate((oop, ip))]
    with shown_warnings() as warnings:
        problem, settings = prepare_spot(*understood, pot=pot, start=start, **keywords)
    if problem.start.rules.ante or problem.start.rules.blind_vs_blind:
        note("A spot begins after the blinds and antes, so they change nothing: --pot must already include them.")
    ranges = {}
    for seat, source, held in zip(SEATS, (oop, ip), understood, strict=True):
        assumed, (hands, share) = held.name is not None, held.size
        caveat = f"; {source} is an assumption, not a solution" if assumed else ""
        echo = note if handling.as_json else say
        echo(f"{seat}: {describe_range(held.weights)}{caveat}.")
        echo(f"  Read as: {shortened(held.text)}")
        ranges[seat] = {"range": source, "read_as": held.text, "hands": hands, "share": share, "assumed": assumed}
    carry_out(problem, settings, handling, {"ranges": ranges, **warnings})
