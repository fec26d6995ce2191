"""What a review returns. Values hold in each game's model. Names, ids and reasons may quote the files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from badugi.coaching.grading import Grade, Score
from badugi.frames import Frame, make_frame
from badugi.strategy import Strategy
from badugi.table_strategy import TableStrategy
from badugi.tables import Note
from badugi.wording import MODEL, model_names
from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import quoted
from badugi_game.rules import SEATS, STAGES

_FRAME_COLUMNS = (
    *("file", "hand_id", "hand_index", "game", "hero", "opponent", "player", "history", "stage", "hand", "value"),
    *("pot_bb", "to_call_bb", "action", "probability", "ev_bb", "best_action", "loss_bb", "verdict", "rough"),
    *("seat", "full_history"),
)


@dataclass(frozen=True)
class ReviewProgress:
    """How far a review has got, as its callback is told."""

    phase: str  # "solving", "grading", or "waiting" for another process that is making the same solve
    game: int  # from 1
    games: int
    iteration: int
    iterations: int
    hands_done: int
    hands: int  # those that can be graded, in whole or in part

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class StartingRange:
    """A range that a spot starts from: a named one, or a seat's after a solved first round."""

    name: str
    text: str
    hands: float
    share: float


@dataclass(frozen=True)
class ReviewedGame:
    """A game or spot, and the strategy that graded its hands."""

    id: str
    kind: str  # "whole", "spot", or "table" for the first round at a table
    source: str  # "shipped", "named", "solved" or "cached"
    name: str
    text: str
    cap: int
    blind_vs_blind: bool
    small_blind_bb: float
    big_bet_bb: float
    ante_bb: float
    pot_bb: float
    ranges: tuple[StartingRange, ...] | None  # a spot's, by seat
    exploitability_mbb: float | None  # None for a named strategy that did not come from a solve
    iterations: int | None
    hands: int
    model: str = MODEL  # the one that its values hold in
    is_tilted: bool = False  # if so, the exploitability is that of the tables, which approximate the tilt
    seats: int | None = None  # a table's
    line: str | None = None  # for a spot with solved ranges, the first round that leads to it, in words

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "ranges": self.ranges and dict(zip(SEATS, map(asdict, self.ranges), strict=True))}


@dataclass(frozen=True)
class ReviewedHand:
    """A hand of a file. A skipped one has only a `code`, a `reason` and its `cause`.

    One at a table may be graded in two games: its first round in `table`, and its pot in `game`.
    """

    id: str
    file: str
    code: str | None = None
    reason: str | None = None
    hero: str | None = None
    opponent: str | None = None
    player: str | None = None  # the hero's seat: oop or ip in a pot, and otherwise its name
    positions: tuple[str, str] | None = None  # by seat
    history: str | None = None
    game: str | None = None  # the id of a `ReviewedGame`: the pot's, or else the table's
    decisions: tuple[Grade, ...] = ()  # costliest first; a story's in playing order
    ungraded: tuple[tuple[str, str], ...] = ()  # (history, why) of the turns left out
    cause: dict[str, Any] | None = field(default=None, compare=False)  # the reason, as `BadugiError.to_dict` gives it
    is_story: bool = False
    table: str | None = None  # the id of the game that graded the first round at a table
    seats: int | None = None  # at that table
    line: str | None = None  # the first round there, in words
    names: dict[str, str] = field(default_factory=dict, hash=False)  # the players, by their seats' names
    #: If only the first round is graded though the hero played on, why. Its code is one that a skipped hand may have.
    partial: Note | None = None
    notes: tuple[Note, ...] = ()  # on how the hand was read, or fitted to a strategy

    @property
    def graded_through(self) -> str | None:
        """The stage of the last decision that is graded."""
        return max((each.stage for each in self.decisions), key=STAGES.index, default=None)

    @property
    def status(self) -> str:
        return "skipped" if self.code else "graded"

    @property
    def loss_bb(self) -> float | None:
        return None if self.code else sum(each.loss_bb for each in self.decisions)

    def name_of(self, decision: Grade) -> str | None:
        """Who took `decision`. All players are graded when a file names no hero and shows all cards."""
        return self.names.get(decision.seat or "")

    def opponent_of(self, decision: Grade) -> str | None:
        """Whom `decision` was taken against. In the first round at a table it is no one player."""
        if decision.player not in SEATS:
            return None
        return self.opponent if decision.player == self.player else self.hero

    def game_of(self, decision: Grade) -> str | None:
        """The id of the game whose strategy graded `decision`, and takes its `hand` and `history`."""
        return self.game if decision.player in SEATS else self.table

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "status": self.status,
            "positions": self.positions and dict(zip(SEATS, self.positions, strict=True)),
            "loss_bb": self.loss_bb,
            "decisions": [each.to_dict() for each in self.decisions],
            "ungraded": [{"history": history, "why": why} for history, why in self.ungraded],
            "players": _listed_scores(_scores([self])),
            "graded_through": self.graded_through,
            "partial": self.partial and asdict(self.partial),
            "notes": [asdict(note) for note in self.notes],
        }


@dataclass(frozen=True, eq=False)
class Review:
    """Every hand of the files, in order, graded or skipped."""

    hands: tuple[ReviewedHand, ...] = field(repr=False)
    games: tuple[ReviewedGame, ...]
    warnings: tuple[Note, ...]
    _openers: Mapping[str, Callable[[], Strategy | TableStrategy]] = field(repr=False)

    @property
    def decisions(self) -> list[tuple[ReviewedHand, Grade]]:
        """The decisions of all hands, costliest first. Those of stories follow, in playing order."""
        return [(self.hands[index], each) for index, each in self._ranked()]

    @property
    def score(self) -> Score:
        return Score.of(each for hand in self.hands for each in hand.decisions)

    @property
    def scores(self) -> dict[str, Score]:
        """Each graded player's own score, by name. `score` is their total."""
        return _scores(self.hands)

    @property
    def game(self) -> str:
        """The card model, or models, that the values hold in."""
        return model_names(game.model for game in self.games)

    @property
    def counts(self) -> dict[str, Any]:
        by_code = Counter(hand.code for hand in self.hands if hand.code)
        in_part = Counter(hand.partial.code for hand in self.hands if hand.partial)
        return {
            "hands": len(self.hands),
            "graded": len(self.hands) - by_code.total(),
            "skipped": by_code.total(),
            "skipped_by_code": dict(by_code.most_common()),
            "partial": in_part.total(),  # among those graded
            "partial_by_code": dict(in_part.most_common()),
        }

    def strategy(self, game_id: str) -> Strategy | TableStrategy:
        """The strategy behind a hand's `game` or `table`. A cached one is read anew at each call."""
        if game_id not in self._openers:
            raise BadugiError(f"this review has no game {quoted(str(game_id))}", "no_such_game", game=str(game_id))
        return self._openers[game_id]()

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as ``badugi review --json`` prints it."""
        return {
            "counts": self.counts,
            "score": self.score.to_dict(),
            "players": _listed_scores(self.scores),
            "hands": [hand.to_dict() for hand in self.hands],
            "decisions": [self._placed(index, each) for index, each in self._ranked()],
            "games": [game.to_dict() for game in self.games],
            "warnings": [asdict(warning) for warning in self.warnings],
            "game": self.game,
        }

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each of `decisions`."""
        return make_frame((self._placed(index, each) for index, each in self._ranked()), _FRAME_COLUMNS, self.game)

    def _ranked(self) -> list[tuple[int, Grade]]:
        placed = [(index, each) for index, hand in enumerate(self.hands) for each in hand.decisions]
        recorded = [entry for entry in placed if not self.hands[entry[0]].is_story]
        told = [entry for entry in placed if self.hands[entry[0]].is_story]
        return sorted(recorded, key=lambda entry: costliest_first(entry[1])) + told

    def _placed(self, index: int, decision: Grade) -> dict[str, Any]:
        hand = self.hands[index]
        place = {"hand_id": hand.id, "hand_index": index, "file": hand.file, "game": hand.game_of(decision)}
        place["seats"] = hand.seats
        return {**decision.to_dict(), **place, "hero": hand.name_of(decision), "opponent": hand.opponent_of(decision)}


def _scores(hands: Iterable[ReviewedHand]) -> dict[str, Score]:
    grades = defaultdict(list)
    for hand in hands:
        for decision in hand.decisions:
            grades[hand.name_of(decision) or ""].append(decision)
    return {name: Score.of(grades[name]) for name in sorted(grades, key=lambda name: (-len(grades[name]), name))}


def _listed_scores(scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    return [{"name": name, "score": score.to_dict()} for name, score in scores.items()]


def costliest_first(decision: Grade) -> tuple[float, bool]:
    """A sort key. Among decisions that lose nothing, those outside the mix come first."""
    return -decision.loss_bb, decision.verdict == "right"
