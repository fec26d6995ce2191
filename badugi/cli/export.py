"""``badugi export``."""

import click

from badugi.cli.common import force_option, note, strategy_option
from badugi.strategy import Strategy
from badugi.study.exporting import FORMATS, MAX_DECISIONS, export


@click.command(
    "export",
    help=f"""Write the decision after HISTORY, or a subtree below it, as CSV or JSON.

    There is a row for each of the 1,092 hand values at each decision, and at most {MAX_DECISIONS} decisions.
    """,
    epilog="Example: badugi export rc/21 --depth 3 -o second-round.csv",
)
@click.argument("history", nargs=-1)
@click.option("-o", "--output", metavar="FILE", help="Where to write. Without it, standard output.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="By default json for a file ending in .json, and otherwise csv.",
)
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Also write the decisions up to N actions later.")
@click.option("--subtree", is_flag=True, help="Also write every later decision, to the end of the hand.")
@click.option("--all-lines", is_flag=True, help="Follow actions that the strategy never takes, too.")
@strategy_option
@force_option
def command(
    history: tuple[str, ...],
    output: str | None,
    file_format: str | None,
    depth: int | None,
    subtree: bool,
    all_lines: bool,
    strategy: Strategy,
    force: bool,
) -> None:
    if subtree and depth is not None:
        raise click.UsageError("give --depth or --subtree, not both")
    text = export(
        strategy,
        " ".join(history),
        depth=None if subtree else depth or 0,
        all_lines=all_lines,
        format=file_format,
        output=None if output == "-" else output,
        force=force,
        progress=True,
    )
    if text is None:
        note(f"Wrote {output}.")
    else:
        click.echo(text, nl=False)
