"""Grades the hands of history files, finding or solving a strategy for each pot."""

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from badugi.coaching.grading import Grade, grade
from badugi.coaching.review_files import AnyPath, Entry, Files, read_files
from badugi.coaching.review_games import Game
from badugi.coaching.review_results import (
    Review,
    ReviewedGame,
    ReviewedHand,
    ReviewProgress,
    costliest_first,
)
from badugi.coaching.solve_cache import SolveCache, solve_key
from badugi.strategy import Strategy, load, stored_strategy
from badugi.tables import Note
from badugi_abstractions.abstraction import Abstraction
from badugi_game.cards import card_name
from badugi_game.errors import BadugiError, Fact, as_whole
from badugi_game.histories import SkippedHand, TwoPlayerPot
from badugi_game.histories.records import unusual_stakes
from badugi_game.notation.named_ranges import named_range_texts
from badugi_game.notation.typed_text import count_of
from badugi_game.paths import user_path
from badugi_game.rules import SEATS
from badugi_solver.progress import bar, say
from badugi_solver.strategy.file import StrategyFile
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve

_UNGRADED = {
    "forced": "the site acted for a player who timed out or was away",
    "unknown_cards": "the record hides cards that were held or thrown",
    "unknown_cap": "the file gives no cap, so the fourth bet may have been the last allowed; a _cap field settles it",
}


def review(
    files: Files,
    *,
    strategies: Strategy | AnyPath | Iterable[Strategy | AnyPath] = (),
    hero: str | None = None,
    ranges: AnyPath | None = None,
    preset: str = "quick",
    abstraction: Abstraction | None = None,
    iterations: int | None = None,
    threads: int | None = None,
    max_solves: int | None = None,
    cache: AnyPath | None = None,
    progress: bool = False,
    callback: Callable[[ReviewProgress], bool | None] | None = None,
) -> Review:
    """Grade the hero's decisions in files of PHH or a site's text: paths, bytes, or a dict of names to bytes.

    A pot is graded by the shipped strategy if that is for its game, else by one of `strategies`, else by a solve with
    `preset`, `abstraction` and `iterations` that is kept in the folder `cache`. At most `max_solves` new ones are made.
    A pot from a fuller table starts from named ranges, which the file `ranges` can replace.
    If `callback` returns True, the hands that are left are skipped.
    """
    max_solves = as_whole(max_solves)
    if max_solves is not None and (not isinstance(max_solves, int) or max_solves < 0):
        message = f"max_solves must be a whole number from 0 up, not {max_solves!r}"
        raise BadugiError(message, "bad_max_solves", given=repr(max_solves))
    if hero is not None and not isinstance(hero, str):
        raise BadugiError(f"the hero must be a player's name, not {hero!r}", "bad_hero", given=repr(hero))
    settings = Settings(
        preset, abstraction, iterations=as_whole(iterations), threads=as_whole(threads), progress=progress
    )
    given = [strategies] if isinstance(strategies, Strategy | str | os.PathLike) else strategies
    named = [each if isinstance(each, Strategy) else load(each) for each in given]
    range_texts = named_range_texts(None if ranges is None else user_path(ranges))
    entries, warnings = read_files(files, hero)
    return _Reviewer(entries, warnings, named, settings, SolveCache.at(cache), max_solves, callback).run(range_texts)


class _Skip(Exception):
    """Ends the work on one game's hands."""

    def __init__(self, code: str, reason: str, error: BadugiError | None = None, /, **facts: Fact) -> None:
        self.code, self.cause = code, BadugiError(reason, code, **facts)
        self.cause.cause = error


@dataclass
class _Reviewer:
    """Takes one game at a time, so that only one solved strategy is in memory."""

    entries: list[Entry]
    warnings: list[Note]
    named: list[Strategy]
    settings: Settings
    cache: SolveCache
    solves_left: int | None
    callback: Callable[[ReviewProgress], bool | None] | None
    hands: dict[int, ReviewedHand] = field(default_factory=dict)  # by place in `entries`
    games: dict[str, ReviewedGame] = field(default_factory=dict)
    openers: dict[str, Callable[[], Strategy]] = field(default_factory=dict)
    used: list[Strategy] = field(default_factory=list)
    cancelled: bool = False

    def run(self, range_texts: Mapping[str, str]) -> Review:
        by_game = self._by_game(range_texts)
        n_hands = sum(map(len, by_game.values()))
        self.at = ReviewProgress("grading", 0, len(by_game), 0, 0, 0, n_hands)
        # The commonest games come first, so that a limit on solves costs the fewest hands.
        for game, pots in sorted(by_game.items(), key=lambda item: -len(item[1])):
            self.at, done = replace(self.at, game=self.at.game + 1, iteration=0), self.at.hands_done + len(pots)
            try:
                self._grade_game(game, pots)
            except _Skip as skip:
                for place in pots.keys() - self.hands.keys():
                    self._skip(place, skip.code, str(skip.cause), skip.cause.to_dict())
            self.at = replace(self.at, hands_done=done)
            gc.collect()  # a strategy's tables are large, and held in reference cycles
        self.warnings += [
            Note(
                "unused_strategy",
                f"{each.name} graded no hand: none has its rules and ranges, or the shipped strategy covers them",
                {"strategy": each.name},
            )
            for each in self.named
            if each not in self.used
        ]
        hands = tuple(self.hands[place] for place in range(len(self.entries)))
        self.warnings += _ungraded_warnings(hands)
        return Review(hands, tuple(self.games.values()), tuple(self.warnings), self.openers)

    def _by_game(self, range_texts: Mapping[str, str]) -> dict[Game, dict[int, TwoPlayerPot]]:
        by_game: dict[Game, dict[int, TwoPlayerPot]] = defaultdict(dict)
        for place, (_, pot) in enumerate(self.entries):
            if isinstance(pot, SkippedHand):
                self._skip(place, pot.code.value, pot.reason, pot.cause)
                continue
            try:
                by_game[Game.of(pot, range_texts)][place] = pot
            except BadugiError as error:
                skipped = unusual_stakes(error).skipped(pot.id)
                self._skip(place, skipped.code.value, skipped.reason, skipped.cause)
        return by_game

    def _skip(self, place: int, code: str, reason: str, cause: dict[str, Any] | None) -> None:
        file, hand = self.entries[place]
        self.hands[place] = ReviewedHand(hand.id, file, code, reason, cause=cause)

    def _grade_game(self, game: Game, pots: dict[int, TwoPlayerPot], use_cache: bool = True) -> None:
        self._check_cancelled()
        try:
            game_id, source, strategy = self._strategy_for(game, len(pots), use_cache)
        except (BadugiError, MemoryError) as error:
            cause = error if isinstance(error, BadugiError) else BadugiError("out of memory", "out_of_memory")
            raise _Skip("solve_failed", f"the solve of {game} failed: {cause}", cause, game=str(game)) from error
        hands_done = self.at.hands_done
        if not self._grade_pots(game, pots, game_id, source, strategy):
            del strategy  # to free its tables before the solve
            self.games.pop(game_id, None)
            for place in pots:
                self.hands.pop(place, None)
            self.at = replace(self.at, hands_done=hands_done)
            self._grade_game(game, pots, use_cache=False)

    def _grade_pots(
        self, game: Game, pots: dict[int, TwoPlayerPot], game_id: str, source: str, strategy: Strategy
    ) -> bool:
        """False if a cached strategy proves damaged. Its subgames are only unpacked when a hand reaches them."""
        # Hands with the same opening read the same part of the strategy file.
        in_order = sorted(pots.items(), key=lambda item: item[1].actions)
        with bar("grading", None, self.settings.progress, in_order, unit="hand", delay=1) as shown:
            for place, pot in shown:
                try:
                    self.hands[place] = _graded(pot, self.entries[place][0], game_id, strategy)
                except BadugiError as error:
                    if source == "cached":
                        return False
                    cause = error.within(f"the strategy for {game} cannot be used", "unusable_strategy", game=str(game))
                    self._skip(place, "solve_failed", str(cause), cause.to_dict())
                    continue
                known = self.games.get(game_id) or game.reviewed(game_id, source, strategy, 0)
                self.games[game_id] = replace(known, hands=known.hands + 1)
                self._report(phase="grading", hands_done=self.at.hands_done + 1)
                self._check_cancelled()
        return True

    def _strategy_for(self, game: Game, n_hands: int, use_cache: bool) -> tuple[str, str, Strategy]:
        """The game's id, where its strategy comes from, and the strategy."""
        if not game.ranges:
            with suppress(BadugiError):  # an installation without the shipped strategy can still solve
                if game.is_played_by(shipped := load()):
                    self.used.append(shipped)
                    self.openers["shipped"] = lambda: shipped
                    return "shipped", "shipped", shipped
        key = solve_key(game.problem, self.settings, *(name for name, _ in game.ranges))
        if named := next(filter(game.is_played_by, self.named), None):
            self.used.append(named)
            game_id = solve_key(game.problem, self.settings, key, named.name, repr(named.record))
            self.openers[game_id] = lambda: named
            return game_id, "named", named
        source, stored = "cached", self.cache.get(key) if use_cache else None
        self.openers[key] = partial(_from_cache, self.cache, key, str(game))
        if stored is None:
            if self.solves_left == 0:
                raise _Skip(
                    "not_solved", f"{game} needs a solve, and the limit on new solves is reached", game=str(game)
                )
            with self.cache.reserved(key, self._wait):
                if not use_cache or (stored := self.cache.get(key)) is None:
                    source, stored = "solved", self._solve(game, n_hands)
                    self._store(key, stored, str(game))
        return key, source, stored_strategy(stored, str(game))

    def _solve(self, game: Game, n_hands: int) -> StrategyFile:
        if self.solves_left is not None:
            self.solves_left -= 1
        say(
            f"Solving {game}, for {count_of(n_hands, 'hand')} (game {self.at.game} of {self.at.games}).",
            self.settings.progress,
        )
        self._report(phase="solving", iterations=self.settings.for_game(game.problem.start).last_iteration or 0)
        self._check_cancelled()
        stored = solve(game.problem, self.settings, lambda progress: self._tick(progress.iteration))
        if stored.record.stopped_by == "interrupt":
            raise KeyboardInterrupt  # the solver took the signal; half a solve must not be cached
        return stored

    def _store(self, key: str, stored: StrategyFile, name: str) -> None:
        try:
            self.cache.put(key, stored)
        except BadugiError as error:
            self.openers[key] = partial(stored_strategy, stored, name)
            if not any(warning.code == "cache_unwritable" for warning in self.warnings):
                unwritable = error.within("solves were not kept for next time", "cache_unwritable")
                self.warnings.append(Note.of(unwritable))

    def _tick(self, iteration: int) -> None:
        self._report(iteration=iteration)
        self._check_cancelled()

    def _wait(self) -> None:
        if self.at.phase != "waiting":
            say("Waiting for another process that is making the same solve.", self.settings.progress)
        self._report(phase="waiting")
        self._check_cancelled()

    def _report(self, **changes: str | int) -> None:
        self.at = replace(self.at, **changes)  # type: ignore[arg-type]
        if self.callback and self.callback(self.at) is True:
            self.cancelled = True

    def _check_cancelled(self) -> None:
        if self.cancelled:
            raise _Skip("cancelled", "the review was stopped before this hand")


def _graded(pot: TwoPlayerPot, file: str, game_id: str, strategy: Strategy) -> ReviewedHand:
    return ReviewedHand(
        id=pot.id,
        file=file,
        hero=pot.hero,
        opponent=pot.opponent,
        player=SEATS[pot.seat],
        positions=pot.positions,
        history=pot.start.play(*pot.actions).history,
        game=game_id,
        decisions=tuple(sorted(_grades(pot, strategy), key=costliest_first)),
        ungraded=pot.ungraded,
    )


def _grades(pot: TwoPlayerPot, strategy: Strategy) -> Iterator[Grade]:
    stand_ins = dict(pot.stand_ins)
    for decision in pot.decisions:
        card = stand_ins.get(decision.state.history)
        graded = grade(strategy, decision, has_stand_in=card is not None)
        if card is not None:
            text = f"The record hides a card that was thrown. It is taken not to count, and shown as {card_name(card)}."
            note = Note("stand_in", text, {"card": card_name(card)})
            graded = replace(graded, notes=(*graded.notes, note))
        yield graded


def _ungraded_warnings(hands: Iterable[ReviewedHand]) -> Iterator[Note]:
    for why, count in Counter(why for hand in hands for _, why in hand.ungraded).items():
        text = f"{count_of(count, 'action')} left ungraded: {_UNGRADED[why]}"
        yield Note(f"ungraded_{why}", text, {"count": count})


def _from_cache(cache: SolveCache, key: str, name: str) -> Strategy:
    if (stored := cache.get(key)) is None:
        message = f"the strategy for {name} is no longer in the cache; review the file again"
        raise BadugiError(message, "left_the_cache", game=name)
    return stored_strategy(stored, name)
