"""From the bytes of a file in any of the known formats to its hands."""

from badugi_game.errors import BadugiError
from badugi_game.histories import merge, phh, site_text
from badugi_game.histories.full_tilt import FULL_TILT
from badugi_game.histories.pokerstars import POKERSTARS
from badugi_game.histories.records import RecordedHand, SkippedHand
from badugi_game.notation.text_files import decode_text

MAX_HISTORY_BYTES = 20_000_000


def read_histories(data: bytes, hero: str | None = None) -> list[RecordedHand | SkippedHand]:
    """One entry for each hand in a PHH, PokerStars or Full Tilt file, in order. `hero` names the player to grade.

    >>> read_histories(b"variant = 'NT'")[0].reason
    'another game, not Badugi'
    >>> read_histories(b"")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: the file is empty
    """
    if len(data) > MAX_HISTORY_BYTES:
        raise BadugiError(f"a hand history may be at most {MAX_HISTORY_BYTES // 10**6} MB; split the file")
    text = decode_text(data).replace("\N{NO-BREAK SPACE}", " ")  # from a web page or an e-mail
    if not text.strip():
        raise BadugiError("the file is empty")
    for reader in (
        site_text.read_hands(text, (POKERSTARS, FULL_TILT), hero),
        phh.read_hands(text, hero),
        merge.read_hands(text),
    ):
        if hands := list(reader):
            return hands
    raise BadugiError("the file holds no hand history; PHH is read, and PokerStars and Full Tilt text in English")
