"""The layout that the poker sites' text histories share. A `Site` holds the wording of one of them.

A line counts as an action only if it is a seated player's exact name, the site's separator and a whole known phrase.
That is what keeps chat, and names that hold spaces, colons or verbs, from being misread.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from badugi_game.cards import HAND_SIZE
from badugi_game.histories.recorder import MAX_PLAYERS, Recorder, parse_seen_cards
from badugi_game.histories.records import RecordedHand, SkippedHand, UngradableError, impossible, incomplete, unreadable

#: Longer lines are chat or damage, and are passed over.
MAX_LINE = 1000

_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,4})?"
_CURRENCY = r"[^\w\s(/\[.,-]{0,2}"
#: Pieces for the sites' patterns.
CHIPS = rf"{_CURRENCY}(?P<chips>{_NUMBER}){_CURRENCY}"
STAKES = rf"{_CURRENCY}(?P<small>{_NUMBER}){_CURRENCY}/{_CURRENCY}(?P<big>{_NUMBER}){_CURRENCY}"
CARDS = r"\[(?P<cards>[^\[\]]*)\]"

_COMMON_PHRASES = {
    "fold": rf"folds(?: {CARDS})?",
    "check": "checks",
    "call": f"calls {CHIPS}",
    "bet": f"bets {CHIPS}",
    "draw": rf"discards (?P<count>\d{{1,2}}) cards?(?: {CARDS})?",
    "pat": rf"stands pat(?: on {CARDS})?",
    "show": rf"shows {CARDS}.*",
}
_ACTION_VERB = re.compile(r"(?:folds|checks|calls|bets|raises|discards|stands pat|posts|antes)\b")
_DEALT = re.compile(rf"(?:\[(?P<kept>[^\[\]]*)\] )?{CARDS}")
_CHAT = re.compile(': | said, "')
_DASH = re.compile("[–—]")  # as forums and word processors print a hyphen
_SEAT_START = re.compile(r"Seat \d+: ")


def phrases(all_in: str, **own: str) -> dict[str, re.Pattern[str]]:
    """The patterns of what may follow a player's name: those that all sites use, and a site's `own`."""
    return {kind: re.compile(f"{text}(?P<all_in>{all_in})?") for kind, text in (_COMMON_PHRASES | own).items()}


@dataclass(frozen=True)
class Site:
    """One site's wording."""

    name: str
    cap: int
    header: re.Pattern[str]  # the start of a hand's first line; group `id`
    stakes: Callable[[str], re.Match[str] | None]  # finds `STAKES` in the rest of that line; refuses other games
    seat: re.Pattern[str]  # groups `seat`, `name` and `chips`
    button: re.Pattern[str]  # group `seat`
    separator: str  # between a name and its action
    phrases: dict[str, re.Pattern[str]]


def read_hands(text: str, sites: Sequence[Site], hero: str | None) -> Iterator[RecordedHand | SkippedHand]:
    """Every hand that starts with the header of one of `sites`."""
    for site, header, lines in _split_hands(text, sites):
        try:
            yield _HandReader(site, header, lines).read(hero)
        except UngradableError as error:
            yield error.skipped(header["id"])


def _split_hands(text: str, sites: Sequence[Site]) -> list[tuple[Site, re.Match[str], list[str]]]:
    hands: list[tuple[Site, re.Match[str], list[str]]] = []
    for raw_line in text.split("\n"):
        line = raw_line.strip()
        if not line or len(line) > MAX_LINE:
            continue
        # Where files were joined, a header can follow the last line of a summary without a line break.
        find = re.Pattern.search if _SEAT_START.match(line) else re.Pattern.match
        for site in sites:
            if header := find(site.header, line):
                hands.append((site, header, []))
                break
        else:
            if hands:
                hands[-1][2].append(line)
    return hands


def _chips(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


class _HandReader:
    def __init__(self, site: Site, header: re.Match[str], lines: list[str]) -> None:
        stakes = site.stakes(_DASH.sub("-", header.string[header.end() :]))
        if stakes is None:
            raise unreadable("its first line gives no stakes")
        self.site, self.id = site, header["id"]
        self.small_bet, self.big_bet = _chips(stakes["small"]), _chips(stakes["big"])
        self.lines = lines[: lines.index("*** SUMMARY ***")] if "*** SUMMARY ***" in lines else lines
        self.seats: dict[str, int] = {}
        self.button: int | None = None
        self.dealt_to: str | None = None
        self.recorder = Recorder(self._read_table())

    def read(self, hero: str | None) -> RecordedHand:
        for line in self.lines:
            self._read_line(line)
        if not self.recorder.participants:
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
                    raise impossible(f"{seat['name']} has two seats")
                self.seats[seat["name"]], stacks[seat["name"]] = int(seat["seat"]), _chips(seat["chips"])
            elif button := self.site.button.fullmatch(line):
                self.button = int(button["seat"])
        if not 2 <= len(stacks) <= MAX_PLAYERS:
            raise unreadable(f"a table has 2 to {MAX_PLAYERS} players, but it lists {len(stacks)}")
        return stacks

    def _read_line(self, line: str) -> None:
        for name, rest in self._after_names(line, "Dealt to ", " ").items():
            if dealt := _DEALT.fullmatch(rest):
                self._deal(name, dealt)
                return
        rests = self._after_names(line, "", self.site.separator)
        for name, rest in rests.items():
            for kind, pattern in self.site.phrases.items():
                if phrase := pattern.fullmatch(rest):
                    self._record(name, kind, phrase.groupdict())
                    return
        if rests:
            longest = max((name for name in self.seats if line.startswith(name)), key=len)
            rest = rests.get(longest, "")
            if _ACTION_VERB.match(rest) and not _CHAT.search(rest):
                raise unreadable(f"the line {line[:80]!r} is not understood")

    def _after_names(self, line: str, before: str, after: str) -> dict[str, str]:
        """The rest of the line for each player who could be its subject, the longest name first."""
        starts = {name: before + name + after for name in sorted(self.seats, key=len, reverse=True)}
        return {name: line[len(start) :] for name, start in starts.items() if line.startswith(start)}

    def _deal(self, name: str, dealt: re.Match[str]) -> None:
        cards = parse_seen_cards(dealt["cards"])
        kept = None if dealt["kept"] is None else parse_seen_cards(dealt["kept"])
        if len(kept or ()) + len(cards) != HAND_SIZE:
            raise impossible(f"{name} holds {len(kept or ()) + len(cards)} cards")
        self.recorder.deal(name, cards, kept)
        self.dealt_to = self.dealt_to or name

    def _record(self, name: str, kind: str, parts: dict[str, str | None]) -> None:
        recorder = self.recorder
        chips = _chips(parts.get("chips") or "0")
        listed = parts.get("cards")
        cards = None if listed is None else parse_seen_cards(listed)
        if kind in ("fold", "check", "call", "bet"):
            recorder.act(name, kind, chips)
        elif kind == "raise_to":
            recorder.act(name, "raise", chips - recorder.bets[name])
        elif kind == "draw":
            recorder.draw(name, int(parts["count"] or 0), cards)
        elif kind == "pat":
            recorder.draw(name, 0)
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
