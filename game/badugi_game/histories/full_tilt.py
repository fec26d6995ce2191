"""The wording of Full Tilt's hand histories, with the older header or the newer."""

import re

from badugi_game.histories.records import other_game, require_fixed_limit
from badugi_game.histories.site_text import AMOUNT, CHIPS, STAKES, Site, phrases

_GAME = re.compile(r"\b(?P<limit>(?:Pot |No )?Limit|FL|PL|NL) Badugi\)? - ", re.I)
_STAKES = re.compile(rf" - {STAKES}(?: Ante {AMOUNT})? - ", re.I)


def _stakes(header: str) -> re.Match[str] | None:
    # The name of the table or tournament comes first, and may mention any game.
    game = _GAME.search(header.partition(" - ")[2])
    if game is None:
        raise other_game()
    require_fixed_limit(game["limit"])
    return _STAKES.search(header)


FULL_TILT = Site(
    name="Full Tilt",
    cap=4,
    header=re.compile(r"Full ?Tilt ?Poker Game #(?P<id>\d{1,30}):", re.I),
    stakes=_stakes,
    seat=re.compile(rf"Seat (?P<seat>\d{{1,2}}): (?P<name>.+) \({CHIPS}\)(?P<state>, is sitting out)?", re.I),
    button=re.compile(r"The button is in seat #(?P<seat>\d{1,2})", re.I),
    separator=" ",
    phrases=phrases(
        all_in=", and is all in",
        raise_to=f"raises to {CHIPS}",
        ante=f"antes {CHIPS}",
        small_blind=f"posts the small blind of {CHIPS}",
        big_blind=f"posts the big blind of {CHIPS}",
        dead_blind=f"posts a dead (?:small|big) blind of {CHIPS}",
        entry=f"posts {CHIPS}",
    ),
)
