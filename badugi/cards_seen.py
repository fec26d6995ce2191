"""Levels in a player's words, and the shortest rule that says how they change an action."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from badugi_abstractions.levels import Levels
from badugi_game.notation.history import action_words
from badugi_game.values import Vector

#: A level's slice along each direction, by name. In a rule's condition, only along those that matter.
Traits = tuple[str, ...]

#: By direction and its number of slices, in the order of the slices.
_TRAITS = {
    (0, 2): ("high", "low"),
    (0, 3): ("high", "mixed", "low"),
    (1, 2): ("middle", "ends"),
    (2, 2): ("few_nines", "nines"),
    (3, 2): ("few_eights", "eights"),
}
_HEIGHT_WORDS = {"low": "mostly low cards", "mixed": "middling cards", "high": "mostly high cards"}
_LEAN_WORDS = {
    "middle": "leaning to 6-9",
    "ends": "leaning to A-4 and J-K",
    "nines": "heavy on nines and tens",
    "few_nines": "light on nines and tens",
    "eights": "heavy on eights",
    "few_eights": "light on eights",
}
NO_SPARE_CARDS = "no other cards"
#: A rule ignores levels that are rarer than this, and an action whose probability moves by less than the second.
_LEAST_SHARE, _LEAST_SWING = 0.02, 0.2
#: An action taken less often than this under its condition is only "usually" taken.
_NEARLY_ALWAYS = 0.8


def level_traits(levels: Levels) -> list[Traits]:
    return list(product(*(_TRAITS[direction, n] for direction, n in enumerate(levels.slices.tolist()))))


def seen_words(traits: Traits) -> str:
    """
    >>> seen_words(("low",)), seen_words(("high", "ends")), seen_words(("middle",))
    ('mostly low cards', 'mostly high cards (leaning to A-4 and J-K)', 'cards leaning to 6-9')
    """
    leans = ", ".join(_LEAN_WORDS[trait] for trait in traits if trait in _LEAN_WORDS)
    if traits[0] not in _HEIGHT_WORDS:
        return f"cards {leans}"
    return _HEIGHT_WORDS[traits[0]] + (f" ({leans})" if leans else "")


@dataclass(frozen=True)
class CardRule:
    """The likeliest action, by the cards seen."""

    cases: tuple[tuple[str, Traits], ...]  # an action, and a condition for it
    otherwise: str
    mixed: tuple[str, ...]  # the actions that are only usually taken

    def __str__(self) -> str:
        parts = [
            f"{self._words(action)} if you have seen {' or '.join(seen_words(traits) for _, traits in cases)}"
            for action, cases in groupby(self.cases, lambda case: case[0])
        ]
        return f"{'; '.join(parts)}; otherwise {self._words(self.otherwise)}"

    def _words(self, action: str) -> str:
        return "usually " * (action in self.mixed) + action_words(action)


def card_rule(traits: Sequence[Traits], odds: Vector, actions: Sequence[str], chances: Vector) -> CardRule | None:
    """Given each level's `odds` and its `chances` (levels, actions). None if the cards hardly change the action.

    >>> chances = np.array([[1, 0], [0.9, 0.1], [0, 1]])
    >>> print(card_rule([("high",), ("mixed",), ("low",)], np.full(3, 1 / 3), ("fold", "call"), chances))
    call if you have seen mostly low cards; otherwise fold
    """
    levels = np.flatnonzero(odds >= _LEAST_SHARE).tolist()
    takers: dict[int, list[int]] = {}
    for level in levels:
        takers.setdefault(int(chances[level].argmax()), []).append(level)
    if len(takers) < 2 or np.ptp(chances[levels], axis=0).max() < _LEAST_SWING:
        return None
    conditions = {
        action: _conditions([traits[level] for level in own], [traits[level] for level in levels if level not in own])
        for action, own in takers.items()
    }
    # The action that would take longest to describe needs no description.
    last = max(takers, key=lambda action: (sum(map(len, conditions[action])), odds[takers[action]].sum()))
    taken = {action: np.average(chances[own, action], weights=odds[own]) for action, own in takers.items()}
    return CardRule(
        tuple((actions[action], each) for action in sorted(takers) if action != last for each in conditions[action]),
        actions[last],
        tuple(actions[action] for action in sorted(takers) if taken[action] < _NEARLY_ALWAYS),
    )


def _conditions(wanted: list[Traits], others: list[Traits]) -> list[Traits]:
    """A few short conditions that together hold for all of `wanted`, and for none of `others`."""

    def meeting(condition: Traits, levels: list[Traits]) -> list[Traits]:
        return [level for level in levels if set(condition) <= set(level)]

    parts = (tuple(filter(None, part)) for level in wanted for part in product(*((trait, "") for trait in level)))
    candidates, found = [condition for condition in parts if not meeting(condition, others)], []
    while wanted:
        found.append(max(candidates, key=lambda condition: (len(meeting(condition, wanted)), -len(condition))))
        wanted = [level for level in wanted if not meeting(found[-1], [level])]
    return found
