"""The wording of PokerStars' hand histories, in English."""

import re

from badugi_game.histories.records import other_game, require_fixed_limit
from badugi_game.histories.site_text import CHIPS, STAKES, Site, phrases

_CLUB_NAME = re.compile(r"\{.*\}")
_GAME = re.compile(r"\bBadugi (?P<limit>(?:Pot |No |Fixed )?Limit)\b")
_STAKES = re.compile(rf"(?:\(|, ){STAKES}(?: [A-Z]{{3}})?\)")


def _stakes(header: str) -> re.Match[str] | None:
    header = _CLUB_NAME.sub("", header)
    game = _GAME.search(header)
    if game is None:
        raise other_game()
    require_fixed_limit(game["limit"])
    return _STAKES.search(header, game.end())


POKERSTARS = Site(
    name="PokerStars",
    cap=4,
    header=re.compile(r"PokerStars (?:\w+ ){0,3}(?:Hand|Game) #(?P<id>\d{1,30}):"),
    stakes=_stakes,
    seat=re.compile(rf"Seat (?P<seat>\d{{1,2}}): (?P<name>.+) \({CHIPS} in chips(?:, [^()]*)?\).*"),
    button=re.compile(r"Table .* Seat #(?P<seat>\d{1,2}) is the button"),
    separator=": ",
    phrases=phrases(
        all_in=" and is all-in",
        raise_to=rf"raises \S+ to {CHIPS}",
        ante=f"posts the ante {CHIPS}",
        small_blind=f"posts small blind {CHIPS}",
        big_blind=f"posts big blind {CHIPS}",
        entry=f"posts small & big blinds {CHIPS}",
    ),
)
