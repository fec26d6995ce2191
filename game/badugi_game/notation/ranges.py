"""Ranges as players say them (``badugi, 7 tri+, A2**, A3**:0.5``): a weight from 0 to 1 for each hand value.

Where terms overlap, a term that lies wholly inside another overrides it (``any, K badugi:0.5``), and otherwise the
higher weight holds. ``not TERM`` takes hands out. The order of the terms never matters.
"""

import csv
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, RANKS
from badugi_game.errors import BadugiError
from badugi_game.notation.hands import Hand, parse_hand
from badugi_game.notation.typed_text import plain, quoted
from badugi_game.values import N_HANDS, N_VALUES, SIZE_NAMES, VALUE_RANKS, VALUE_SIZES, value_counts

MAX_BYTES = 200_000
MAX_TERMS = 2500
MAX_TERM_CHARACTERS = 100

_SIZE_WORDS = {
    4: r"badugis?|バドゥー?ギー?|バドーギ|バヅーギ|バドギ|(?:four|4)[ -]?cards?(?: hands?)?",
    3: r"tris?|トリ|ダイ|(?:three|3)[ -]?cards?(?: hands?)?",
    2: r"(?:two|2)[ -]?cards?(?: hands?)?",
    1: r"(?:one|1)[ -]?cards?(?: hands?)?",
}
_COMMENT = re.compile(r"(?:#|//).*")
_SEPARATOR = re.compile(r"[,;|\t]|\s(?:and|or)\s(?!\s*(?:better|worse))")
_WEIGHT = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*(%?)")
# No hand looks like these, so a spreadsheet's second column can hold the weights.
_LONE_WEIGHT = re.compile(r"[01]|\d*\.\d+|[\d.]+e[-+]?\d+|[\d.]+\s*%")
_DECIMAL_COMMA = re.compile(r"(?<![\w.])0,\d+(?=[ \"]*(?:[,;|\t]|$))")
_TERM_HEADINGS = ("hand", "hands", "range", "term", "value", "ハンド")
_WEIGHT_HEADINGS = ("weight", "weights", "frequency", "頻度")


@dataclass(frozen=True)
class _Term:
    text: str  # the clean form, without a weight
    members: NDArray[np.bool_]
    weight: float = 1.0
    excludes: bool = False


def parse_range(text: str) -> NDArray[np.float64]:
    """The weight of each value, (1092,), not multiplied by how often it is dealt.

    >>> describe_range(parse_range("badugi, 7 tri+"))
    '43,620 hands (16.1% of all)'
    >>> parse_range("3 badugi")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: in the range term '3 badugi': no badugi starts with 3
    """
    terms = _terms(text)
    added = [term for term in terms if not term.excludes]
    weights = _combine(added) if added else np.ones(N_VALUES)
    for term in terms:
        if term.excludes:
            weights[term.members] = 0
    if not weights.any():
        raise BadugiError(f"the range {quoted(text)} holds no hands")
    return weights


def clean_range_text(text: str) -> str:
    """The same terms in their standard spelling.

    >>> clean_range_text("７ダイ+; a2** : 50%")
    '7 tri+, A2**:0.5'
    """
    return ", ".join(
        "not " * term.excludes + term.text + f":{term.weight!r}" * (term.weight != 1) for term in _terms(text)
    )


def range_size(weights: NDArray[np.float64]) -> tuple[float, float]:
    """The number of real hands in a range, each counted at its weight, and their share of all hands."""
    hands = float(weights @ value_counts())
    return hands, hands / N_HANDS


def describe_range(weights: NDArray[np.float64]) -> str:
    """The range's size in words."""
    hands, share = range_size(weights)
    number = f"{hands:,.1f}".removesuffix(".0")
    return f"{number} hand{'s' * (number != '1')} ({100 * share:.3g}% of all)"


def without_comments(text: str) -> list[str]:
    """The lines of a range text, in plain form and with comments removed."""
    plain(text, "a range", MAX_BYTES)
    return [_COMMENT.sub("", plain(line, "a range", MAX_BYTES)).strip() for line in text.splitlines()]


def _combine(terms: list[_Term]) -> NDArray[np.float64]:
    members = np.array([term.members for term in terms])
    weights = np.array([term.weight for term in terms])
    if np.ptp(weights) > 0 and members.sum(axis=0).max() > 1:
        cover = members.astype(np.float32)
        sizes = cover.sum(axis=1)
        contains = (cover @ cover.T == sizes) & (sizes[:, None] > sizes)
        members &= contains.astype(np.float32) @ cover == 0
    return (members * weights[:, None]).max(axis=0)


def _terms(text: str) -> list[_Term]:
    lines = _columns_joined(without_comments(text))
    terms: list[_Term] = []
    for number, line in enumerate(lines, 1):
        where = f"line {number}: " if len(lines) > 1 else ""
        if comma := _DECIMAL_COMMA.search(line):
            raise BadugiError(
                f"{where}{comma[0]!r} could be one weight or two terms; write {comma[0].replace(',', '.')} "
                "for a weight, or put a space after the comma"
            )
        for typed in _fields(line):
            if len(terms) == MAX_TERMS:
                raise BadugiError(f"a range may have at most {MAX_TERMS:,} terms")
            try:
                terms.append(_weighted_term(typed))
            except BadugiError as error:
                raise BadugiError(f"{where}in the range term {quoted(typed)}: {error}") from None
    if not terms:
        raise BadugiError("the range is empty; write terms such as: badugi, 7 tri+, A2**")
    return terms


def _columns_joined(lines: list[str]) -> list[str]:
    """A spreadsheet's rows as one term each, with its header and any title blanked. Other text is unchanged."""
    top_rows = [[cell.strip(' "') for cell in re.split(r"[,;|\t]", line)] for line in lines[:10]]
    at = next((at for at, cells in enumerate(top_rows) if set(cells) & set(_TERM_HEADINGS)), None)
    if at is None:
        return lines
    headings = top_rows[at]
    columns = [
        next((place for place, heading in enumerate(headings) if heading in names), None)
        for names in (_TERM_HEADINGS, _WEIGHT_HEADINGS)
    ]
    if columns[1] is None and len(headings) == 1:
        return [*lines[:at], "", *lines[at + 1 :]]
    if columns[1] is None:
        raise BadugiError(f"line {at + 1}: the header has no column called weight")
    delimiter = next(mark for mark in "\t;|," if mark in lines[at])
    joined = [""] * (at + 1)
    for number, row in enumerate(lines[at + 1 :], at + 2):
        cells = next(csv.reader([row[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
        if any(cells[len(headings) :]):
            raise BadugiError(f"line {number} has more columns than the header; weights take a decimal point")
        term, weight = ("".join(cells[place : place + 1]).strip() for place in columns if place is not None)
        if weight and (not term or _SEPARATOR.search(term)):
            raise BadugiError(f"line {number}: a row with a weight needs exactly one term")
        joined.append(f"{term}:{weight.replace(',', '.')}" if weight else term)
    return joined


def _fields(line: str) -> list[str]:
    fields: list[str] = []
    for cell in _SEPARATOR.split(line):
        field = " ".join(cell.strip(" \"'[](){}").split())
        if fields and len(field) < MAX_TERM_CHARACTERS and _LONE_WEIGHT.fullmatch(field) and ":" not in fields[-1]:
            fields[-1] += f":{field}"
        elif field:
            fields.append(field)
    return fields


def _weighted_term(typed: str) -> _Term:
    if len(typed) > MAX_TERM_CHARACTERS:
        raise BadugiError("it is too long; join terms with commas")
    body, colon, weight = (part.strip() for part in typed.partition(":"))
    body, excludes = re.subn(r"^(?:not |except |! ?)", "", body)
    if excludes and colon:
        raise BadugiError("a term with 'not' takes no weight")
    term = _term(body)
    return _Term(term.text, term.members, _weight(weight) if colon else 1.0, bool(excludes))


def _weight(typed: str) -> float:
    if number := _WEIGHT.fullmatch(typed):
        weight = float(number[1] + (number[2] or "")) / (100 if number[3] else 1)
        if weight <= 1:
            return weight
    raise BadugiError(f"a weight is a number from 0 to 1 or a percentage (0.5, 50%), not {quoted(typed)}")


def _term(body: str) -> _Term:
    if re.fullmatch(r"(?:any|all|every)(?: ?(?:hands?|thing))?|random|\*+|全て|すべて", body):
        return _Term("any", np.ones(N_VALUES, bool))
    body = re.sub(r"^(?:any|all|every) ", "", body)
    if "*" in body:
        return _lowest_cards_term(body)
    body, better = re.subn(r"\+|or better|以上", "", body)
    body, worse = re.subn(r"(?<=[^ ])-$|or worse|以下", "", body)
    ends = [_split_size(end) for end in re.split(r"\.{2,3}|~| to ", body)]
    if better + worse + len(ends) > 2:
        raise BadugiError("use only one of +, - and ..")
    size = next((size for _, size in reversed(ends) if size), None)
    if size and ends == [("", size)]:
        if better or worse:
            raise BadugiError(f"+ and - stay within one size and need a rank, as in K {SIZE_NAMES[size]}+")
        return _Term(SIZE_NAMES[size], np.equal(VALUE_SIZES, size))
    names, spans = zip(*(_span(ranks, own_size or size) for ranks, own_size in ends), strict=True)
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)
    if VALUE_SIZES[first] != VALUE_SIZES[last]:
        raise BadugiError("both ends of an interval must be of one size; write a term for each size")
    values = np.arange(N_VALUES)
    members = (
        (VALUE_SIZES[first] == VALUE_SIZES) & ((values >= first) | (better > 0)) & ((values <= last) | (worse > 0))
    )
    return _Term("..".join(names) + (f" {SIZE_NAMES[size]}" if size else "") + "+" * better + "-" * worse, members)


def _split_size(typed: str) -> tuple[str, int | None]:
    for size, words in _SIZE_WORDS.items():
        if found := re.fullmatch(rf"(.*?)(?:[ -]*(?:high|ハイ))?[ -]*(?:{words})", typed.strip()):
            return found[1].strip(), size
    return typed.strip(), None


def _span(typed: str, size: int | None) -> tuple[str, tuple[int, int]]:
    """The clean name of one value or of the values that start so, with the first and last of them."""
    if size is None:
        if re.fullmatch(r"[a2-9tjqk]|10", typed):
            raise BadugiError(f"a lone rank needs a size, as in {typed.upper()} badugi or {typed.upper()} tri")
        if re.search(r"[a-z]{3}", typed) and re.search(r"[^\W\datjqkcdhsxr]", typed):
            raise BadugiError("this is not a term; write terms such as 865A, 8 badugi, 7 tri+, A2** or any")
        value = parse_hand(typed).value
        return str(Hand(value)), (value, value)
    if re.fullmatch(r"(?:\w|10) ?- ?(?:\w|10)", typed):
        high, low = (end.strip().upper() for end in typed.split("-"))
        raise BadugiError(f"write {high}..{low} for an interval, or {high}{low} for the top two cards")
    ranks = _ranks(typed)
    top_first = tuple(sorted(ranks, reverse=True))
    name = "".join(RANKS[rank] for rank in top_first)
    if len(ranks) < size and ranks != top_first:
        raise BadugiError(f"name the top card first, as in {name} {SIZE_NAMES[size]}")
    values = [
        value for value, low in enumerate(VALUE_RANKS) if len(low) == size and low[::-1][: len(ranks)] == top_first
    ]
    if not values:
        raise BadugiError(f"no {SIZE_NAMES[size]}{' hand' * (size < 3)} starts with {name}")
    return name, (values[0], values[-1])


def _lowest_cards_term(body: str) -> _Term:
    lowest = tuple(sorted(_ranks(body.replace("*", ""))))
    if len(lowest) + body.count("*") > HAND_SIZE:
        raise BadugiError("a hand has four cards, stars included, as in A2**")
    members = np.array([ranks[: len(lowest)] == lowest for ranks in VALUE_RANKS])
    return _Term("".join(RANKS[rank] for rank in lowest).ljust(HAND_SIZE, "*"), members)


def _ranks(typed: str) -> tuple[int, ...]:
    names = re.sub(r" |-(?=.)", "", typed.replace("10", "t")).upper()
    if not names or set(names) - set(RANKS):
        raise BadugiError(f"expected ranks (A, 2 to 9, T, J, Q, K), not {quoted(typed)}; join terms with commas")
    if len(set(names)) < len(names):
        raise BadugiError("the cards that count never repeat a rank")
    return tuple(map(RANKS.index, names))
