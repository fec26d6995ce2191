"""Seats as people name them in histories and locks."""

import re

from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import quoted
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP

_SPELLINGS = {
    "oop": "oop|out[ -]of[ -]position",
    "ip": "ip|in[ -]position",
    "big blind": "bb|big[ -]blind|ビッグブラインド",
    "small blind": "sb|small[ -]blind|スモールブラインド",
    "button": "btn|button|bu|dealer|ボタン",
}
#: A pattern for plain text.
ANY_SEAT = rf"(?:the )?(?:{'|'.join(_SPELLINGS.values())})(?: player)?"


def parse_seat(typed: str, start: PublicState) -> int:
    """The seat that plain text names in the game that begins at `start`."""
    word = re.sub(r"^the | player$", "", typed)
    name = next((name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), None)
    seats = {"oop": OOP, "ip": IP}
    if start.rules.blind_vs_blind:
        seats |= {"small blind": OOP, "big blind": IP}
    elif start.first_stage:  # the big blind is left out: it has position on the small blind and on nobody else
        seats |= {"button": IP}
    else:
        seats |= {"big blind": OOP, "button": IP, "small blind": IP}
    if name not in seats:
        oop, ip = start.seat_name(OOP), start.seat_name(IP)
        message = f"{quoted(typed)} names no seat in this game; write oop for the {oop} or ip for the {ip}"
        raise BadugiError(message, "no_such_seat", text=typed, oop=oop, ip=ip)
    return seats[name]
