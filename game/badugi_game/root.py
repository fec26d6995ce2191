"""The root of a game, and the one definition of "the same game"."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_game.values import N_VALUES, Vector, deal_probabilities, value_name


@dataclass(frozen=True, eq=False)
class Root:
    """Where the whole game, a spot or a subgame begins."""

    start: PublicState
    ranges: Vector  # (2, private states): each seat's chance of being here with each

    @classmethod
    def dealt(cls, start: PublicState, weights: Vector | None = None, **fields: Any) -> Self:
        """Hands dealt at their true frequencies, times `weights` (2, 1092) if given."""
        ranges = deal_probabilities() * (np.ones((2, N_VALUES)) if weights is None else weights)
        return cls(start, ranges / np.maximum(ranges.sum(axis=1, keepdims=True), 1e-300), **fields)

    @property
    def value_ranges(self) -> Vector:
        """(2, 1092): the ranges by hand value alone."""
        return self.ranges.reshape(2, -1, N_VALUES).sum(axis=1)

    def differences(self, other: "Root") -> list[str]:
        """In words, each way in which the games differ when counted in big blinds."""
        a, b = standard_start(self.start), standard_start(other.start)
        if a.stage != b.stage:
            names = [f"a spot from {STAGES[start.stage]}" if start.stage else "the whole game" for start in (a, b)]
            return [" against ".join(names)]
        found = a.rules.differences(b.rules)
        if a.stage and a.pot != b.pot:
            found.append(f"a pot of {a.pot / a.rules.big_blind:g} bb against {b.pot / b.rules.big_blind:g} bb")
        for seat, (first, second) in enumerate(zip(self.value_ranges, other.value_ranges, strict=True)):
            if not np.allclose(first, second, rtol=1e-5, atol=1e-10):
                value = int(np.abs(first - second).argmax())
                shares = f"{100 * first[value]:.3g}% against {100 * second[value]:.3g}%"
                found.append(f"the {a.seat_name(seat)}'s range ({value_name(value)} is {shares})")
        return found

    def check_same(self, other: "Root", refusal: str = "the two strategies play different games") -> None:
        if found := self.differences(other):
            raise BadugiError(f"{refusal}: {'; '.join(found)}", "different_games", differences=found)


def standard_start(state: PublicState) -> PublicState:
    """The first decision of `state`'s game at a big blind of 200, so that games which play alike compare equal."""
    rules = state.rules

    def scaled(chips: float) -> float:
        standard = round(float(chips) * Rules.big_blind / rules.big_blind, 6)
        return int(standard) if standard.is_integer() else standard

    if state.first_stage == 0:
        stakes = {name: scaled(getattr(rules, name)) for name in ("small_blind", "big_bet", "ante")}
        return PublicState.start(Rules(rules.cap, **stakes, blind_vs_blind=rules.blind_vs_blind))
    # In a spot the blinds and antes are already in the pot.
    unit_pot = PublicState.start(rules, state.first_stage, rules.big_blind)
    first_pot = state.pot - unit_pot.play(*state.actions).pot + unit_pot.pot
    return PublicState.start(Rules(rules.cap, big_bet=scaled(rules.big_bet)), state.first_stage, scaled(first_pot))
