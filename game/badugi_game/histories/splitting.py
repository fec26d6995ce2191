"""Cuts a file into the hands of known sites, the hands of other sites, and the text that is neither.

Another site's hand is known by its shape: a list of seats that follows a title, or that is followed by the blinds.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from badugi_game.histories.phh import without_long_strings
from badugi_game.histories.records import SkipCode, SkippedHand, UngradableError
from badugi_game.histories.site_text import MAX_LINE, SUMMARY, Site, SiteHand

#: A seat and a stack in any language, as "Seat 3: Ann ($5)" or "Platz 3: Ann (5 €)", but no move of a "Player 3".
_SEAT = re.compile(
    r"\W{0,4}(?:Seat #?\d{1,2}\b|[^\W\d]{2,12} \d{1,2} ?:)"
    r"(?!:? (?:posts|calls|bets|raises|shows|discards|folds|stands|collected|wins) ).*[($€£][^\d()]{0,5}\d",
    re.I,
)
_SUMMARY_SEAT = re.compile(r"Seat \d+: ")
_TITLE = re.compile(
    r'(?!Table )[^:"]{0,60}?\b(?:hand|game|stage|pokerstars)[^"\d]{0,30}?(?P<id>\b[a-z]{0,3}\d[\w-]{2,39})', re.I
)
_OPENING = re.compile(
    r"\bposts (?:the |a )?(?:small|big|ante)|\b(?:small|big) blind \W{0,2}\d|^Dealt to |^\*+ ?(?:HOLE|DEALING)", re.I
)
_PHH_OR_XML = re.compile(r"""[a-z_]{4,} ?= ?["'\[\d]|\[\d+\]$|<(?:description|game|session) """)


@dataclass
class _Piece:
    """The lines from one hand's start to the next one's."""

    start: int  # an index of the file's lines
    known: tuple[Site, re.Match[str]] | None = None
    foreign: SkippedHand | None = None
    seated: bool = True  # whether its own seats have begun
    opened: bool = True  # whether its play has begun
    ended: bool = True  # whether it may be over: it is not a known hand, or has come to its summary or a blank line
    title: int | None = None  # a later line that may be the first of another hand
    later_seats: list[int] = field(default_factory=list)

    @property
    def is_hand(self) -> bool:
        return bool(self.known or self.foreign)

    def next_hand(self, index: int, line: str) -> int | None:
        """Take in a line. If it shows that another hand has begun, return the index where."""
        if _SEAT.match(line):
            self.seated = True
            if self.ended or self.title is not None:
                self.later_seats.append(index)
            return self.title if len(self.later_seats) > 1 else None
        if SUMMARY.fullmatch(line):
            self.ended, self.title, self.later_seats = self.opened, None, []
        elif ' said, "' not in line and _OPENING.search(line):
            if len(self.later_seats) > 1:
                return self.later_seats[0]
            self.opened, self.ended, self.title, self.later_seats = True, not self.known, None, []
        elif self.seated and _TITLE.match(line):
            self.title, self.later_seats = index, []
        return None


def split(text: str, sites: Sequence[Site]) -> Iterator[SiteHand | SkippedHand | str]:
    """The parts of `text` in order: a hand of one of `sites`, another site's hand, or text that may be PHH or XML."""
    raw_lines = text.split("\n")
    lines = [line if len(line) <= MAX_LINE else "" for line in map(str.strip, without_long_strings(text).split("\n"))]
    for piece, end in _pieces(lines, sites):
        if piece.known:
            yield SiteHand(*piece.known, [line for line in lines[piece.start + 1 : end] if line])
        else:
            yield piece.foreign or "\n".join(raw_lines[piece.start : end])


def _pieces(lines: list[str], sites: Sequence[Site]) -> Iterator[tuple[_Piece, int]]:
    """Each piece, and the index of the line after it."""
    piece = _Piece(0)
    paragraph = 0
    for index, line in enumerate(lines):
        if not line or line.startswith("# "):  # a comment in PHH may quote a site's hand
            continue
        if not lines[index - 1]:
            paragraph, piece.ended = index, piece.opened
        if known := _header(line, sites):
            following = _Piece(index, known, seated=False, opened=False, ended=False)
        elif piece.is_hand and _PHH_OR_XML.match(line):
            following = _Piece(index)
        elif (start := piece.next_hand(index, line)) is not None:
            untitled = piece.title is None
            if untitled and piece.start < paragraph < piece.later_seats[-1]:
                start = paragraph
            following = _Piece(start, foreign=_foreign(lines[start], start + 1), opened=untitled, ended=untitled)
        else:
            continue
        yield piece, following.start
        piece = following
    yield piece, len(lines)


def _header(line: str, sites: Sequence[Site]) -> tuple[Site, re.Match[str]] | None:
    if "#" not in line:
        return None
    # Where files were joined, a header can follow the last line of a summary without a line break.
    find = re.Pattern.search if _SUMMARY_SEAT.match(line) else re.Pattern.match
    return next(((site, header) for site in sites if (header := find(site.header, line))), None)


def _foreign(first_line: str, number: int) -> SkippedHand:
    title, text = _TITLE.match(first_line), first_line[:80]
    reason = f"line {number} begins a hand whose site, language or header is not read: {text!r}"
    error = UngradableError(SkipCode.UNSUPPORTED_FORMAT, reason, "unknown_site", line=number, text=text)
    return error.skipped(title["id"] if title else f"line {number}", first_line if title else "")
