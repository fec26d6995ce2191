"""Ranges as players say them (``badugi, 7 tri+, A2**, A3**:0.5``): a weight from 0 to 1 for each hand value.

Where terms overlap, a term that lies wholly inside another overrides it (``any, K badugi:0.5``), and otherwise the
higher weight holds. ``not TERM`` takes hands out. The order of the terms never matters.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE
from badugi_game.errors import BadugiError, BadugiWarning
from badugi_game.notation.range_lines import read_terms
from badugi_game.notation.range_terms import Term
from badugi_game.notation.typed_text import count_of, quoted
from badugi_game.values import N_HANDS, N_VALUES, SIZE_NAMES, VALUE_SIZES, value_counts, value_of


@dataclass(frozen=True, eq=False)
class Range:
    """A range as it was understood."""

    text: str  # the standard spelling, which reads as the same range
    weights: NDArray[np.float64]  # (1092,), not multiplied by how often each value is dealt
    notes: tuple[BadugiWarning, ...] = ()  # where the reading may surprise
    #: Real hands, in ascending cards, whose weight replaces that of their value. Empty unless suits were kept.
    suited: dict[tuple[int, ...], float] = field(default_factory=dict)
    name: str | None = None  # of a named range

    @property
    def size(self) -> tuple[float, float]:
        """As `range_size`, with the hands that have suits."""
        extra = sum(weight - float(self.weights[value_of(cards)]) for cards, weight in self.suited.items())
        hands = range_size(self.weights)[0] + extra
        return hands, hands / N_HANDS


def understand_range(text: str, *, in_file: bool = False, keep_suits: bool = False, note_signs: bool = False) -> Range:
    """Read a range, with notes on what may surprise.

    "Or better" and "or worse" get a note if the range leaves out the next size; with `note_signs`, + and - do too.

    >>> found = understand_range("Ten high or better badugi, 64x or better tri")
    >>> found.text, found.notes
    ('T badugi+, 64 tri+', ())
    """
    terms, notes = read_terms(text, in_file=in_file, keep_suits=keep_suits)
    added = [term for term in terms if not term.excludes]
    of_values = [term for term in added if not term.cards]
    weights = _combine(of_values) if of_values else np.full(N_VALUES, float(not added))
    suited: dict[tuple[int, ...], float] = {}
    held = weights > 0
    for term in added:
        if term.cards:
            cards = tuple(sorted(term.cards))
            suited[cards] = max(term.weight, suited.get(cards, 0))
            held |= term.members
    taken_out = np.zeros(N_VALUES, bool)
    for term in (term for term in terms if term.excludes):
        if term.cards:
            suited[tuple(sorted(term.cards))] = 0
        else:
            taken_out |= term.members
        if not (held & term.members).any():
            message = f"'{term}' takes nothing out of the other terms; each term to take out needs its own 'not'"
            notes.append(BadugiWarning(message, "not_without_effect", term=term.text))
    weights[taken_out] = 0
    suited = {cards: weight for cards, weight in suited.items() if not taken_out[value_of(cards)]}
    sizes_named = {int(size) for term in terms for size in np.unique(VALUE_SIZES[term.members])}
    notes += _sizes_left_out([term for term in added if term.in_words or note_signs], sizes_named)
    notes += _beyond_not(terms)
    found = Range(", ".join(map(str, terms)), weights, _merged(notes), suited)
    if not found.size[0] > 0:
        raise BadugiError(f"the range {quoted(text)} holds no hands", "range_holds_no_hands", text=text)
    return found


def parse_range(text: str) -> NDArray[np.float64]:
    """The weight of each value, (1092,), not multiplied by how often it is dealt.

    >>> describe_range(parse_range("badugi, 7 tri+"))
    '43,620 hands (16.1% of all)'
    >>> parse_range("3 badugi")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: in the range term '3 badugi': no badugi starts with 3
    """
    return understand_range(text).weights


def range_size(weights: NDArray[np.float64]) -> tuple[float, float]:
    """The number of real hands in a range, each counted at its weight, and their share of all hands."""
    hands = float(weights @ value_counts())
    return hands, hands / N_HANDS


def describe_range(weights: NDArray[np.float64]) -> str:
    """The range's size in words."""
    hands, share = range_size(weights)
    number = f"{hands:,.1f}".removesuffix(".0")
    return f"{number} hand{'s' * (number != '1')} ({100 * share:.3g}% of all)"


def shortened(text: str, most_terms: int = 20) -> str:
    """A range's standard spelling, cut to be shown.

    >>> shortened("432A, 532A, 542A", 2)
    '432A, 532A and 1 more term'
    """
    terms = text.split(", ")
    more = len(terms) - most_terms
    return f"{', '.join(terms[:most_terms])} and {count_of(more, 'more term')}" if more > 0 else text


def _combine(terms: list[Term]) -> NDArray[np.float64]:
    members = np.array([term.members for term in terms])
    weights = np.array([term.weight for term in terms])
    if np.ptp(weights) > 0 and members.sum(axis=0).max() > 1:
        cover = members.astype(np.float32)
        sizes = cover.sum(axis=1)
        contains = (cover @ cover.T == sizes) & (sizes[:, None] > sizes)
        members &= contains.astype(np.float32) @ cover == 0
    return (members * weights[:, None]).max(axis=0)


def _beyond_not(terms: list[Term]) -> list[BadugiWarning]:
    """A term that follows a `not` term and adds nothing was probably meant to be taken out too."""
    notes, listed = [], np.zeros(N_VALUES, bool)
    for before, term in pairwise(terms):
        if not before.excludes and before.weight == 1 and not before.cards:
            listed |= before.members
        if before.excludes and not term.excludes and term.weight == 1 and listed[term.members].all():
            message = f"'not' ends at the comma, so {term.text} stays in; write 'not {term.text}' to take it out"
            notes.append(BadugiWarning(message, "not_ends_at_comma", term=term.text))
    return notes


def _sizes_left_out(terms: list[Term], sizes_named: set[int]) -> list[BadugiWarning]:
    notes = []
    for term in (term for term in terms if term.direction):
        beyond = int(VALUE_SIZES[term.members][0]) + (1 if term.direction == "+" else -1)
        if 1 <= beyond <= HAND_SIZE and beyond not in sizes_named:
            name = SIZE_NAMES[beyond]
            plural = f"{name}s" if beyond > 2 else f"{name} hands"
            message = f"'{term.text}' stays within its size, so {plural} are left out; add '{name}' to include them"
            notes.append(BadugiWarning(message, "size_left_out", term=term.text, size=beyond))
    return notes


def _merged(notes: list[BadugiWarning]) -> tuple[BadugiWarning, ...]:
    """At most three notes of a kind, and a count of the rest, so that a long file does not bury the answer."""
    by_code: dict[str, list[BadugiWarning]] = {}
    for note in {str(note): note for note in notes}.values():
        by_code.setdefault(note.code, []).append(note)
    merged = []
    for code, alike in by_code.items():
        merged += alike[:3]
        if more := len(alike[3:]):
            message = f"the same holds for {more:,} more of the range's terms"
            merged.append(BadugiWarning(message, "more_alike", count=more, of=code))
    return tuple(merged)
