"""``badugi hand``."""

import click

from badugi.cli.common import json_option, print_json, show_table
from badugi.cli.input_warnings import show_warnings
from badugi.hands import rank_hands
from badugi.wording import percent


@click.command("hand", epilog='Example: badugi hand As2h3dKd 865A "7c 5d 3h 3s"')
@click.argument("hands", metavar="HAND...", nargs=-1, required=True)
@json_option
def command(hands: tuple[str, ...], as_json: bool) -> None:
    """Name and rank hands, and say which wins."""
    ranking = rank_hands(hands)
    shown = show_warnings(ranking.warnings)
    if as_json:
        print_json(ranking.to_dict() | shown)
        return
    verdict = "" if len(hands) == 1 else "wins" if len(ranking.winners) == 1 else "ties"
    rows = [["hand", "value", "name", "cards that count", "rank of 1,092", "hands it beats", ""]]
    for index, hand in enumerate(ranking.hands):
        names = [hand.hand, hand.value, hand.group, " ".join(hand.counting or ())]
        rows.append([*names, f"{hand.rank:,}", percent(hand.beats), verdict * (index in ranking.winners)])
    show_table(rows[0], rows[1:], "<<<<>><")
