"""The wording of PokerStars' hand histories, in English, which other sites have taken over."""

import re
from dataclasses import replace

from badugi_game.histories.records import other_game, require_fixed_limit, unreadable
from badugi_game.histories.site_text import AMOUNT, CHIPS, STAKES, Site, phrases

_BADUGI = re.compile(r"\bBadugi\b", re.I)
_LIMIT = re.compile(r"\b(?:(?:Pot|No)[ -]?)?Limit\b|\b(?:FL|PL|NL)\b", re.I)
_STAKES = re.compile(rf"(?:\(|, ){STAKES}\)")


def _stakes(header: str) -> re.Match[str] | None:
    header = header.rpartition("}")[2]  # after a club's name, which may mention any game
    game = _BADUGI.search(header)
    if game is None:
        raise other_game()
    limit = _LIMIT.search(header, game.end()) or _LIMIT.search(header)
    if limit is None:
        raise unreadable("its first line does not say whether the game is fixed-limit", "no_limit_named")
    require_fixed_limit(limit[0])
    return _STAKES.search(header, game.end())


def _header(site: str) -> re.Pattern[str]:
    """Words such as "Zoom" or "Home Game" may follow the site's name, and trackers write it all in capitals."""
    return re.compile(rf"{site} (?:\w{{1,20}} ){{0,3}}(?:Hand|Game) ?#(?P<id>\w[\w-]{{0,39}}) ?:", re.I)


POKERSTARS = Site(
    name="PokerStars",
    cap=4,
    header=_header(r"Poker ?Stars(?:\.\w{2,3})?"),
    stakes=_stakes,
    seat=re.compile(rf"Seat (?P<seat>\d{{1,2}}): (?P<name>.+) \({CHIPS} in chips(?:, [^()]*)?\)(?P<state>.*)", re.I),
    button=re.compile(r"Table .* Seat #(?P<seat>\d{1,2}) is the button", re.I),
    separator=": ",
    phrases=phrases(
        all_in=" and is all-in",
        raise_to=f"raises (?:{AMOUNT} )?to {CHIPS}",
        ante=f"posts (?:the )?ante {CHIPS}",
        small_blind=f"posts (?:the )?small blind {CHIPS}",
        big_blind=f"posts (?:the )?big blind {CHIPS}",
        entry=f"posts small & big blinds {CHIPS}",
    ),
)
#: From 2016 on, Full Tilt ran on PokerStars' software.
LATER_FULL_TILT = replace(POKERSTARS, name="Full Tilt", header=_header("Full ?Tilt"))
PHENOM = replace(POKERSTARS, name="Phenom", header=_header("Phenom"))
