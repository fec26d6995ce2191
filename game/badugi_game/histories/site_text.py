"""The layout that the poker sites' text histories share. A `Site` holds the wording of one of them.

A line counts as an action only if it is a seated player's exact name, the site's separator and a whole known phrase.
That is what keeps chat, and names that hold spaces, colons or verbs, from being misread.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from badugi_game.cards import HAND_SIZE
from badugi_game.histories.recorder import Recorder, check_table_size, parse_seen_cards, wrong_card_count
from badugi_game.histories.records import (
    RecordedHand,
    SkipCode,
    SkippedHand,
    UngradableError,
    impossible,
    incomplete,
    straddled,
    unreadable,
)

#: Longer lines are chat or damage, and are passed over.
MAX_LINE = 1000

SUMMARY = re.compile(r"\W*SUMMARY\W*", re.I)

_MULTIPLES = {"K": 10**3, "M": 10**6, "B": 10**9}
_DECIMAL_COMMA = re.compile(r",(?=\d{1,2}$)")
_NUMBER = r"(?:(?:\d{1,3}(?:,\d{2,3}){0,4},\d{3}|\d{1,15})(?:\.\d{1,4})?|\d{1,15},\d{1,2})[KMBkmb]?"
_SIGN = r"[^\w\s(/\[.,-]{1,2}"
#: As "$", "HK$", "Rs. " or "USD ". No letter follows a number directly, so that "5K" is never five of something.
_BEFORE = rf"(?:[A-Z]{{0,2}}{_SIGN} ?|(?:Rs|kr)\.? ?|[A-Z]{{3}} )?"
_AFTER = rf"(?: ?{_SIGN}| ?(?:kr|円))?(?: (?-i:[A-Z]{{3}}))?"
#: Pieces for the sites' patterns.
AMOUNT = f"{_BEFORE}{_NUMBER}{_AFTER}"
CHIPS = f"{_BEFORE}(?P<chips>{_NUMBER}){_AFTER}"
STAKES = f"{_BEFORE}(?P<small>{_NUMBER}){_AFTER} ?/ ?{_BEFORE}(?P<big>{_NUMBER}){_AFTER}"
CARDS = r"\[(?P<cards>[^\[\]]*)\]"

_COMMON_PHRASES = {
    "fold": f"folds(?: {CARDS})?",
    "check": "checks",
    "call": f"calls {CHIPS}",
    "bet": f"bets {CHIPS}",
    "draw": rf"discards (?P<count>\d{{1,2}}) cards?(?: {CARDS})?",
    "pat": f"stands pat(?: on {CARDS})?",
    "show": rf"shows {CARDS}.*",
    "straddle": f"(?:posts (?:a |the )?straddle(?: of)?|straddles) {CHIPS}",
}
_ACTION_VERB = re.compile(r"(?:folds|checks|calls|bets|raises|discards|stands pat|posts|antes)\b", re.I)
_DEALT_TO = "dealt to "
_DEALT = re.compile(rf"(?:\[(?P<kept>[^\[\]]*)\] )?{CARDS}")
_CHAT = re.compile(': | said, "')
_DASH = re.compile("[–—]")  # as forums and word processors print a hyphen
_CANCELLED = re.compile(r"Hand (?:#\w+ )?(?:has been |was |is )?cancell?ed\.?", re.I)
#: Written after an action that the site took for the player.
_FORCED = re.compile(r" [(\[](?:disconnect(?:ed)?|time[d -]{0,2}out|auto(?:matic|[ -]?fold)?|sitting out)[)\]]", re.I)
#: News of a player. A time-out forces their next action, and being away forces all until they are back.
_PRESENCE = re.compile(
    r"(?P<timed_out>(?:has )?timed out(?: while [a-z ]+)?|(?:has )?r[au]n out of time)\.?"
    r"|(?P<away>(?:is|has been|was|has) disconnected|is sitting out|sits out|leaves the table|stands up)\.?"
    r"|(?P<back>(?:is|has) (?:re)?connected|has returned|is back)\.?",
    re.I,
)


def phrases(all_in: str, **own: str) -> dict[str, re.Pattern[str]]:
    """The patterns of what may follow a player's name: those that all sites use, and a site's `own`."""
    texts = _COMMON_PHRASES | own
    return {kind: re.compile(f"{text}(?P<all_in>{all_in})?", re.I) for kind, text in texts.items()}


@dataclass(frozen=True)
class Site:
    """One site's wording."""

    name: str
    cap: int
    header: re.Pattern[str]  # the start of a hand's first line; group `id`
    stakes: Callable[[str], re.Match[str] | None]  # finds `STAKES` in the rest of that line; refuses other games
    seat: re.Pattern[str]  # groups `seat`, `name`, `chips`, and `state` for what follows
    button: re.Pattern[str]  # group `seat`
    separator: str  # between a name and its action
    phrases: dict[str, re.Pattern[str]]


@dataclass(frozen=True)
class SiteHand:
    """The text of one hand."""

    site: Site
    header: re.Match[str]
    lines: list[str]  # after the header; stripped, and none empty


def read_hand(hand: SiteHand, hero: str | None) -> RecordedHand | SkippedHand:
    """The hand, or why it cannot be read."""
    identity = f"{hand.site.name} {hand.header['id']}"
    try:
        return replace(_HandReader(hand.site, hand.header, hand.lines).read(hero), identity=identity)
    except UngradableError as error:
        return error.skipped(hand.header["id"], identity)


def _chips(number: str) -> Decimal:
    """
    >>> [str(_chips(number)) for number in ("1,050.25", "0,50", "1,00,000", "2.5K")]
    ['1050.25', '0.50', '100000', '2500.0']
    """
    digits = _DECIMAL_COMMA.sub(".", number.rstrip("KMBkmb")).replace(",", "")
    return Decimal(digits) * _MULTIPLES.get(number[-1].upper(), 1)


class _HandReader:
    def __init__(self, site: Site, header: re.Match[str], lines: list[str]) -> None:
        if not lines and "/" not in header.string:
            raise incomplete()  # cut before the stakes, and perhaps within the name of the game
        stakes = site.stakes(_DASH.sub("-", header.string[header.end() :]))
        if any(map(_CANCELLED.fullmatch, lines)):
            raise UngradableError(SkipCode.INCOMPLETE, "the hand was cancelled", "hand_cancelled")
        if stakes is None:
            raise unreadable("its first line gives no stakes", "no_stakes")
        self.site, self.id = site, header["id"]
        self.small_bet, self.big_bet = _chips(stakes["small"]), _chips(stakes["big"])
        summary = next((index for index, line in enumerate(lines) if SUMMARY.fullmatch(line)), None)
        self.lines, self.has_summary = lines[:summary], summary is not None
        self.seats: dict[str, int] = {}
        self.button: int | None = None
        self.dealt_to: str | None = None
        self.timed_out: set[str] = set()
        self.away: set[str] = set()
        self.recorder = Recorder(self._read_table())
        self.longest_first = sorted(self.seats, key=len, reverse=True)

    def read(self, hero: str | None) -> RecordedHand:
        for number, line in enumerate(self.lines, 1):
            try:
                self._read_line(line)
            except UngradableError as error:
                cut = number == len(self.lines) and not self.has_summary
                if cut and (error.code == SkipCode.UNREADABLE or error.cause.code == "cards_held"):
                    raise incomplete() from error  # cut in the middle of a line
                raise
        if len(self.recorder.participants) < 2:
            raise incomplete()
        bet_sizes = self.small_bet, self.big_bet
        if self.recorder.blinds.get(self.recorder.big_blind or "") == self.big_bet > self.small_bet:
            bet_sizes = self.big_bet, 2 * self.big_bet  # this header gave the blinds
        return self.recorder.finish(
            self.id, self.site.name, bet_sizes, self.site.cap, self._drawing_order(), self.dealt_to, hero
        )

    def _read_table(self) -> dict[str, Decimal]:
        """Note the seats and the button, and return the stacks."""
        stacks = {}
        for line in self.lines:
            if line.startswith("*** ") and line.endswith(" ***"):
                break
            if seat := self.site.seat.fullmatch(line):
                if seat["name"] in stacks:
                    raise impossible(f"{seat['name']} has two seats", "two_seats", player=seat["name"])
                self.seats[seat["name"]], stacks[seat["name"]] = int(seat["seat"]), _chips(seat["chips"])
                if "sitting out" in (seat["state"] or "").lower():
                    self.away.add(seat["name"])
            elif button := self.site.button.fullmatch(line):
                self.button = int(button["seat"])
        if len(stacks) < 2 and not self.has_summary:
            raise incomplete()
        check_table_size(len(stacks))
        return stacks

    def _read_line(self, line: str) -> None:
        if line[: len(_DEALT_TO)].lower() == _DEALT_TO:
            for name, rest in self._after_names(line[len(_DEALT_TO) :], " ").items():
                if dealt := _DEALT.fullmatch(rest):
                    self._deal(name, dealt)
                    return
        rests = self._after_names(line, self.site.separator)
        for name, rest in rests.items():
            action, marked = _FORCED.subn("", rest)
            for kind, pattern in self.site.phrases.items():
                if phrase := pattern.fullmatch(action):
                    self._record(name, kind, phrase.groupdict(), bool(marked))
                    return
        for name, rest in (self._after_names(line, " ") | rests).items():
            if news := _PRESENCE.fullmatch(rest):
                self._note_presence(name, news)
                return
        if rests:
            longest = next(name for name in self.longest_first if line.startswith(name))
            rest = rests.get(longest, "")
            if _ACTION_VERB.match(rest) and not _CHAT.search(rest):
                raise unreadable(f"the line {line[:80]!r} is not understood", "unknown_line", text=line[:80])

    def _after_names(self, line: str, separator: str) -> dict[str, str]:
        """The rest of the line for each player who could be its subject, the longest name first."""
        subjects = (name for name in self.longest_first if line.startswith(name + separator))
        return {name: line[len(name + separator) :] for name in subjects}

    def _note_presence(self, name: str, news: re.Match[str]) -> None:
        if news["timed_out"]:
            self.timed_out.add(name)
        elif news["away"]:
            self.away.add(name)
        else:
            self.away.discard(name)

    def _is_forced(self, name: str, kind: str, marked: bool) -> bool:
        """A site only folds, checks or stands pat for a player, so any other move shows that they are there."""
        if kind not in ("fold", "check", "pat"):
            self.away.discard(name)
            self.timed_out.discard(name)
        forced = marked or name in self.away or name in self.timed_out
        self.timed_out.discard(name)
        return forced

    def _deal(self, name: str, dealt: re.Match[str]) -> None:
        cards = parse_seen_cards(dealt["cards"])
        kept = None if dealt["kept"] is None else parse_seen_cards(dealt["kept"])
        if len(kept or ()) + len(cards) != HAND_SIZE:
            raise wrong_card_count(name, len(kept or ()) + len(cards))
        self.recorder.deal(name, cards, kept)
        self.dealt_to = self.dealt_to or name

    def _record(self, name: str, kind: str, parts: dict[str, str | None], marked: bool) -> None:
        recorder = self.recorder
        chips = _chips(parts.get("chips") or "0")
        listed = parts.get("cards")
        cards = None if listed is None else parse_seen_cards(listed)
        if kind in ("fold", "check", "call", "bet"):
            recorder.act(name, kind, chips, self._is_forced(name, kind, marked))
        elif kind == "raise_to":
            recorder.act(name, "raise", chips - recorder.bets[name], self._is_forced(name, kind, marked))
        elif kind == "draw":
            recorder.draw(name, int(parts["count"] or 0), cards, self._is_forced(name, kind, marked))
        elif kind == "pat":
            recorder.draw(name, 0, None, self._is_forced(name, kind, marked))
        elif kind == "straddle":
            raise straddled()
        elif kind != "show":
            self._post(name, kind, chips)
        if cards and kind != "draw":
            recorder.show(name, cards)
        if parts["all_in"]:
            recorder.all_in.add(name)

    def _post(self, name: str, kind: str, chips: Decimal) -> None:
        """The table's two blinds are posted first. Later posts come from players who join or who missed theirs."""
        recorder = self.recorder
        if kind == "ante":
            recorder.ante(name, chips)
        elif kind == "small_blind" and recorder.small_blind is None and recorder.big_blind is None:
            recorder.small_blind = name
            recorder.blind(name, chips)
        elif kind in ("small_blind", "dead_blind"):
            recorder.dead_blind(name, chips)
        elif kind == "big_blind" and recorder.big_blind is None:
            recorder.big_blind = name
            recorder.blind(name, chips)
        else:
            recorder.blind(name, min(chips, self.small_bet))
            recorder.dead_blind(name, max(chips - self.small_bet, Decimal()))

    def _drawing_order(self) -> list[str]:
        recorder = self.recorder
        players = sorted(recorder.participants, key=self.seats.__getitem__)
        first = recorder.small_blind or recorder.big_blind
        if len(players) == 2 and first is not None and self.button in (None, self.seats[first]):
            first = recorder.big_blind  # heads-up, the small blind has the button
        start = 0 if first is None else players.index(first)
        return players[start:] + players[:start]
