"""The game that a recorded pot is graded in: its first decision in big blinds, and a spot's starting ranges."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from badugi.coaching.review_results import ReviewedGame, StartingRange
from badugi.solving.spot_ranges import spot_weights
from badugi.strategy import Strategy, core_of
from badugi_game.histories import TwoPlayerPot
from badugi_game.notation.ranges import parse_range, range_size, understand_range
from badugi_game.public_state import PublicState
from badugi_game.root import standard_start
from badugi_solver.training.problem import Problem


@dataclass(frozen=True)
class Game:
    """Pots that compare equal here share a strategy."""

    start: PublicState
    ranges: tuple[tuple[str, str], ...] = ()  # a spot's (name, text), by seat

    @classmethod
    def of(cls, pot: TwoPlayerPot, range_texts: Mapping[str, str]) -> "Game":
        names = map(_range_name, pot.positions, pot.entries or ())
        return cls(standard_start(pot.start), tuple((name, range_texts[name]) for name in names))

    @cached_property
    def problem(self) -> Problem:
        if not self.ranges:
            return Problem.dealt(self.start)
        oop, ip = (understand_range(text) for _, text in self.ranges)
        return Problem.dealt(self.start, spot_weights(oop, ip, self.start))

    def is_played_by(self, strategy: Strategy) -> bool:
        return not self.problem.differences(core_of(strategy).root)

    def reviewed(self, game_id: str, source: str, strategy: Strategy, n_hands: int) -> ReviewedGame:
        rules, record = self.start.rules, strategy.record
        ranges = tuple(StartingRange(name, text, *range_size(parse_range(text))) for name, text in self.ranges)
        return ReviewedGame(
            id=game_id,
            kind="spot" if ranges else "whole",
            source=source,
            name=strategy.name,
            text=str(self),
            cap=rules.cap,
            blind_vs_blind=rules.blind_vs_blind,
            small_blind_bb=rules.small_blind / rules.big_blind,
            big_bet_bb=rules.big_bet / rules.big_blind,
            ante_bb=rules.ante / rules.big_blind,
            pot_bb=self.start.pot / rules.big_blind,
            ranges=ranges or None,
            exploitability_mbb=record.exploitability_mbb if record else None,
            iterations=record.iterations if record else None,
            hands=n_hands,
            model=core_of(strategy).policy.model.name,
            is_tilted=core_of(strategy).policy.is_tilted,
        )

    def __str__(self) -> str:
        rules = self.start.rules
        if self.ranges:
            parts = [" against ".join(name for name, _ in self.ranges), f"pot {self.start.pot / rules.big_blind:g} bb"]
        else:
            parts = ["blind against blind" if rules.blind_vs_blind else "heads-up"]
        for words, chips, usual in (
            ("small blind", rules.small_blind, 0.5),
            ("big bet", rules.big_bet, 2),
            ("ante", rules.ante, 0),
        ):
            if chips != usual * rules.big_blind:
                parts.append(f"{words} {chips / rules.big_blind:.3g} bb")
        return ", ".join([*parts, f"cap {rules.cap}"])


def _range_name(position: str, entry: str) -> str:
    """A player who posted to join the table may check from any seat, and holds what the big blind checks with."""
    return "bb:check" if entry == "check" or (position, entry) == ("bb", "limp") else f"{position}:{entry}"
