"""One term of a range, such as ``7 tri+``, ``A2**:0.5`` or ``not badugi``."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, RANKS
from badugi_game.errors import BadugiError, BadugiWarning
from badugi_game.notation.card_words import ANY_SIZE, MARKS, as_letters, joined_ranks, split_size, stray_mark
from badugi_game.notation.hands import Hand, parse_hand, suits_dropped
from badugi_game.notation.typed_text import quoted
from badugi_game.values import N_VALUES, SIZE_NAMES, VALUE_RANKS, VALUE_SIZES

MAX_TERM_CHARACTERS = 100

_WEIGHT = re.compile(r"(\d+(?:\.\d*)?|\.\d+)(e[-+]?\d+)?\s*(%?)")
_BETTER = r"\+|(?:or|and) (?:better|stronger)|以上"
_WORSE = r"(?:or|and) (?:worse|weaker)|以下"
# After the ranks or after the size. A hyphen that joins them (7-tri) is no minus.
_DIRECTION = re.compile(
    rf"(?<=.)(?:(?P<better>{_BETTER})|{_WORSE}|-$|(?<! )-(?= ))(?= ?(?:{ANY_SIZE})?(?: ?(?:{_BETTER}|{_WORSE}|-))?$)"
)
#: Of a low hand these may speak of its ranks or of its strength.
UNCLEAR_DIRECTIONS = "lower|higher|less|more|under|over|below|above|up|down"


@dataclass(frozen=True)
class Term:
    text: str  # the standard spelling, without a weight or `not`
    members: NDArray[np.bool_]  # (1092,)
    weight: float = 1.0
    excludes: bool = False
    cards: tuple[int, ...] | None = None  # set when the term is one real hand
    direction: str = ""  # + or -
    in_words: bool = False  # whether the direction was typed as words
    notes: tuple[BadugiWarning, ...] = ()

    def __str__(self) -> str:
        return "not " * self.excludes + self.text + f":{self.weight!r}" * (self.weight != 1)


def parse_term(typed: str, keep_suits: bool) -> Term:
    """Read plain text. Unless `keep_suits`, a hand with suits stands for its value, and a note says so."""
    if len(typed) > MAX_TERM_CHARACTERS:
        raise BadugiError("it is too long; join terms with commas", "term_too_long", limit=MAX_TERM_CHARACTERS)
    body, *weighted = (part.strip() for part in re.split("([:@])", typed, maxsplit=1))
    if negated := re.fullmatch(r"(?:not |except |! ?)(.*)|(.*)以外", body):
        body = (negated[1] or negated[2] or "").strip()
        if weighted:
            raise BadugiError("a term with 'not' takes no weight", "weight_on_not")
    term = replace(_term(body, keep_suits), excludes=bool(negated))
    return replace(term, weight=_weight(*weighted)) if weighted else term


def _weight(sign: str, typed: str) -> float:
    if number := _WEIGHT.fullmatch(typed):
        figure = float(number[1] + (number[2] or ""))
        if sign == "@" and not number[3] and 0 < figure <= 1:
            message = f"@{typed} could be a share or a percentage; write :{typed} or @{typed}%"
            raise BadugiError(message, "unclear_weight", text=typed)
        weight = figure / (100 if number[3] or sign == "@" else 1)
        if weight <= 1 and (weight > 0 or float(number[1]) == 0):
            return weight
    message = f"a weight is a number from 0 to 1 or a percentage (0.5, 50%), not {quoted(typed)}"
    raise BadugiError(message, "bad_weight", text=typed)


def _term(body: str, keep_suits: bool) -> Term:
    if re.fullmatch(r"(?:any|all|every)(?: ?(?:hands?|thing))?|random|\*+|全て|すべて", body):
        return Term("any", np.ones(N_VALUES, bool))
    body = re.sub(r"^(?:any|all|every) ", "", body)
    if "*" in body:
        return _lowest_cards_term(body)
    if unclear := re.search(rf"\b(?:or|and) (?:{UNCLEAR_DIRECTIONS})\b|^[<>](?!.*>)|[≤≥≦≧]|未満", body):
        message = f"{unclear[0]!r} could speak of rank or of strength; write + for better hands or - for worse"
        raise BadugiError(message, "unclear_direction", text=unclear[0])
    directions = list(_DIRECTION.finditer(body))
    ends = [split_size(end) for end in re.split(r"\.{2,3}|~| to ", " ".join(_DIRECTION.sub(" ", body).split()))]
    if len(directions) + len(ends) > 2:
        raise BadugiError("use only one of +, - and ..", "several_directions")
    size = next((size for _, size in reversed(ends) if size), None)
    if size and ends == [("", size)]:
        if directions:
            message = f"+ and - stay within one size and need a rank, as in K {SIZE_NAMES[size]}+"
            raise BadugiError(message, "direction_without_rank", size=size)
        return Term(SIZE_NAMES[size], np.equal(VALUE_SIZES, size))
    if size:
        return _spread([_top_cards(ranks, own or size) for ranks, own in ends], size, directions)
    is_one_hand = len(ends) == 1 and not directions
    return _spread([_value(ranks, keep_suits and is_one_hand) for ranks, _ in ends], None, directions)


def _spread(ends: list[Term], size: int | None, directions: list[re.Match[str]]) -> Term:
    """The values from one end to the other, or from one end in a direction."""
    named = np.flatnonzero(np.any([end.members for end in ends], axis=0))
    first, last = named[0], named[-1]
    if VALUE_SIZES[first] != VALUE_SIZES[last]:
        raise BadugiError("both ends of an interval must be of one size; write a term for each size", "mixed_interval")
    direction = "" if not directions else "+" if directions[0]["better"] else "-"
    word = directions[0][0] if directions else ""
    values = np.arange(N_VALUES)
    members = VALUE_SIZES[first] == VALUE_SIZES
    members &= ((values >= first) | (direction == "+")) & ((values <= last) | (direction == "-"))
    name = "..".join(end.text for end in ends) + (f" {SIZE_NAMES[size]}" if size else "")
    notes = [note for end in ends for note in end.notes]
    if word in ("以上", "以下"):
        notes.append(_japanese_direction(name, word, direction))
    in_words = word != direction
    return Term(name + direction, members, cards=ends[0].cards, direction=direction, in_words=in_words, notes=(*notes,))


def _japanese_direction(name: str, word: str, direction: str) -> BadugiWarning:
    better, worse = f"{name}+", f"{name}-"
    read, other = (better, worse) if direction == "+" else (worse, better)
    meanings = {better: "that or better, with lower cards", worse: "that or worse, with higher cards"}
    return BadugiWarning(
        f"{word} is read as {meanings[read]}, though many writers mean {meanings[other]}; "
        f"write '{read}' for the first or '{other}' for the second",
        "direction_by_strength",
        word=word,
        read=read,
        other=other,
    )


def _value(typed: str, keep_suits: bool) -> Term:
    """One value, typed as a hand."""
    letters = as_letters(typed)
    if re.fullmatch(r"[a2-9tjqk]", letters):
        rank = letters.upper()
        message = f"a lone rank needs a size, as in {rank} badugi or {rank} tri"
        raise BadugiError(message, "rank_without_size", rank=rank)
    if re.search(r"[a-z]{3}", letters) and re.search(r"[^\W\datjqkcdhsxr]", letters):
        raise BadugiError("this is not a term; write terms such as 865A, 8 badugi, 7 tri+, A2** or any", "not_a_term")
    if sign := re.search(r"\+|-$|以[上下]", typed):
        raise stray_mark(sign[0], typed)
    hand = parse_hand(typed)
    members = np.arange(N_VALUES) == hand.value
    if hand.cards and keep_suits:
        return Term(str(hand), members, cards=hand.cards)
    name, notes = str(Hand(hand.value)), hand.notes
    if hand.cards:
        notes = (suits_dropped(str(hand), name),)
    elif len(re.sub(f"[{MARKS}]", "", letters)) == 2 and "A" not in name and name != "32xx":
        message = (
            f"{quoted(typed)} is read as the two-card hand {name}; for the hands with those top cards, "
            f"add a size, as in '{name[:2]} tri', and put a colon before a weight"
        )
        notes = (BadugiWarning(message, "read_as_two_card", text=typed, read=name),)
    return Term(name, members, notes=notes)


def _top_cards(typed: str, size: int) -> Term:
    """The values of `size` that start with these ranks."""
    letters = as_letters(typed)
    if re.fullmatch(r"\w ?- ?\w", letters):
        high, low = (end.strip().upper() for end in letters.split("-"))
        message = f"write {high}..{low} for an interval, or {high}{low} for the top two cards"
        raise BadugiError(message, "interval_or_top_cards", high=high, low=low)
    names = _rank_names(letters, "x", typed)
    # An x stands for the rest of the cards, as in "64x tri".
    ranks = _ranks(names.rstrip("X") if len(names) in (size, HAND_SIZE) else names, typed)
    top_first = tuple(sorted(ranks, reverse=True))
    name = "".join(RANKS[rank] for rank in top_first)
    if len(ranks) < size and ranks != top_first:
        message = f"name the top card first, as in {name} {SIZE_NAMES[size]}"
        raise BadugiError(message, "top_card_first", ranks=name, size=size)
    members = np.array([len(low) == size and low[::-1][: len(ranks)] == top_first for low in VALUE_RANKS])
    if not members.any():
        message = f"no {SIZE_NAMES[size]}{' hand' * (size < 3)} starts with {name}"
        raise BadugiError(message, "no_such_top_cards", ranks=name, size=size)
    return Term(name, members)


def _lowest_cards_term(body: str) -> Term:
    names = _rank_names(as_letters(body), "*", body)
    lowest = tuple(sorted(_ranks(names.replace("*", ""), body)))
    if len(names) > HAND_SIZE:
        raise BadugiError("a hand has four cards, stars included, as in A2**", "too_many_stars")
    members = np.array([ranks[: len(lowest)] == lowest for ranks in VALUE_RANKS])
    return Term("".join(RANKS[rank] for rank in lowest).ljust(HAND_SIZE, "*"), members)


def _rank_names(letters: str, filler: str, typed: str) -> str:
    if not re.fullmatch(f"[{filler}a2-9tjqk -]+", letters):
        raise _not_ranks(typed)
    return joined_ranks(letters, typed).upper()


def _ranks(names: str, typed: str) -> tuple[int, ...]:
    if not names or set(names) - set(RANKS):
        raise _not_ranks(typed)
    if len(set(names)) < len(names):
        raise BadugiError("the cards that count never repeat a rank", "rank_repeats_in_term")
    return tuple(map(RANKS.index, names))


def _not_ranks(typed: str) -> BadugiError:
    message = f"expected ranks (A, 2 to 9, T, J, Q, K), not {quoted(typed)}; join terms with commas"
    return BadugiError(message, "not_ranks", text=typed)
