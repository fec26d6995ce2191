"""Reads Poker Hand History files: one hand in TOML (.phh), or a table for each of many (.phhs).

Each hand is parsed alone, so that one damaged hand does not take the file with it. Two user fields are understood:
``_cap``, the most bets in a round, and ``_hero``, the name of the player to grade.
"""

import hashlib
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from badugi_game.histories.recorder import Recorder, check_table_size, parse_seen_cards
from badugi_game.histories.records import RecordedHand, SkippedHand, UngradableError, other_game, straddled, unreadable
from badugi_game.rules import MAX_CAP, MAX_CHIPS, Rules

VARIANT = "FB"
CAP_FIELD = "_cap"
HERO_FIELD = "_hero"
MAX_HAND_CHARACTERS = 20_000

_LEAST_CHIPS = Decimal("1e-12")
_MOST_CHIPS = MAX_CHIPS * MAX_CAP
_MOST_DIGITS = 100
_MOST_KEY_PARTS = 32
_NAME = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
#: A line of the same look inside a list is followed by a comma or the list's end.
_TABLE = re.compile(rf"^[ \t]*\[[ \t]*({_NAME})[ \t]*(\.[^\]\n]*)?\][ \t]*(?:#.*)?$(?!\s*[\],])", re.M)
_KEY = re.compile(r"""^[ \t]*["']?(\w+)["']?[ \t]*=""", re.M)
#: tomllib takes time and memory that grow with the square of a key's parts.
_LONG_KEY = re.compile(rf"(?:\.[ \t]*{_NAME}[ \t]*){{{_MOST_KEY_PARTS}}}")
_LONG_STRING = re.compile(rf"""^[ \t]*{_NAME}[ \t]*=[ \t\[]*("{{3}}|'{{3}})""", re.M)
_LONG_STRING_ENDS = {'"' * 3: re.compile(r'(?<!\\)(?:\\\\)*"{3}'), "'" * 3: re.compile("'{3}")}
_NOT_LINE_END = re.compile(".")
_CODE_FENCE = re.compile("^```.*", re.M)
_VARIANT_CODE = re.compile("[A-Z0-9/]+")
_VARIANT = re.compile(r"""^[ \t]*["']?variant["']?[ \t]*=""", re.M)
_ACTIONS = re.compile(r"""^[ \t]*["']?actions["']?[ \t]*=""", re.M)


def read_hands(text: str, hero: str | None) -> Iterator[RecordedHand | SkippedHand]:
    """Every hand in the text; none if it is not PHH. A hand's id is its ``hand`` field, table name or position."""
    if not (_VARIANT.search(text) or (_ACTIONS.search(text) and "starting_stacks" in text)):
        return
    labels: dict[str, dict[str, int]] = defaultdict(dict)  # by digest
    for position, (label, body) in enumerate(_split_hands(_CODE_FENCE.sub("", text)), 1):
        hand_id, identity = label or str(position), ""
        try:
            fields = _parse_toml(body)
            digest = hashlib.sha256(repr(sorted(fields.items())).encode()).hexdigest()[:32]
            if type(fields.get("hand")) in (int, str):
                hand_id, identity = str(fields["hand"]), digest
            else:
                # Table names only count within a file, where two hands may by chance be played alike.
                identity = f"{digest} {labels[digest].setdefault(label, len(labels[digest]))}"
            yield replace(_read_hand(hand_id, fields, hero), identity=identity)
        except UngradableError as error:
            yield error.skipped(hand_id, identity)


def without_long_strings(text: str) -> str:
    """`text` with spaces for what its multi-line strings hold, which may look like tables, fields or a site's hand."""
    parts, done, searched = [], 0, 0
    while opening := _LONG_STRING.search(text, searched):
        searched = start = opening.end()
        closing = _LONG_STRING_ENDS[opening[1]].search(text, start, start + MAX_HAND_CHARACTERS)
        if closing is None:
            continue
        # A string that a damaged hand leaves open must not run on to where a later hand opens one.
        reopening = _LONG_STRING.match(text, max(start, text.rfind("\n", start, closing.end()) + 1))
        if not (reopening and reopening.end() == closing.end()):
            parts += [text[done:start], _NOT_LINE_END.sub(" ", text[start : closing.start()])]
            done, searched = closing.start(), closing.end()
    return "".join([*parts, text[done:]])


def _split_hands(text: str) -> Iterator[tuple[str, str]]:
    """Each hand's table name, if it has one, and its text."""
    outline = without_long_strings(text)
    for label, is_subtable, start, end in _tables(outline):
        keys = [(key[1], key.start()) for key in _KEY.finditer(outline[start:end])]
        names = [name for name, _ in keys]
        n_hands, has_actions = names.count("variant"), "actions" in names
        if not (n_hands and has_actions if is_subtable else n_hands or has_actions or label.isdigit()):
            continue  # comments, or a table of user fields
        # Single-hand files that were simply joined have no table names. Those of one program begin alike.
        first = names[0] if n_hands > 1 and names.count(names[0]) == n_hands else "variant"
        cuts = [start + offset for name, offset in keys if name == first][1:]
        for left, right in zip([start, *cuts], [*cuts, end], strict=True):
            yield label if left == start and not is_subtable else "", text[left:right]


def _tables(outline: str) -> Iterator[tuple[str, bool, int, int]]:
    """Each table's name, whether it lies within another, and the span of its fields. First comes what is in none."""
    label, is_subtable, start = "", False, 0
    for table in _TABLE.finditer(outline):
        yield label, is_subtable, start, table.start()
        label, is_subtable, start = table[1].strip("\"'"), bool(table[2]), table.end()
    yield label, is_subtable, start, len(outline)


def _parse_toml(body: str) -> dict[str, Any]:
    if len(body) > MAX_HAND_CHARACTERS:
        message = f"it is longer than {MAX_HAND_CHARACTERS:,} characters"
        raise unreadable(message, "hand_too_long", most=MAX_HAND_CHARACTERS)
    if _LONG_KEY.search(body):
        raise _too_deep()
    try:
        fields = tomllib.loads(body, parse_float=Decimal)
    except (ValueError, RecursionError, InvalidOperation) as error:
        raise unreadable(f"it is not valid TOML ({error})", "not_toml", detail=str(error)) from error
    _check_printable(fields, 0)
    return fields


def _check_printable(value: object, depth: int) -> None:
    """TOML can hold numbers and nests that Python refuses to turn into text."""
    if depth > _MOST_KEY_PARTS:
        raise _too_deep()
    if isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS:
        raise unreadable(f"it has a number of over {_MOST_DIGITS} digits", "number_too_long", most=_MOST_DIGITS)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_printable(inner, depth + 1)


def _too_deep() -> UngradableError:
    return unreadable(f"its fields are nested over {_MOST_KEY_PARTS} deep", "nested_too_deep", most=_MOST_KEY_PARTS)


def _read_hand(hand_id: str, fields: dict[str, Any], hero: str | None) -> RecordedHand:
    variant = _field(fields, "variant", str).strip().upper()
    if not _VARIANT_CODE.fullmatch(variant):
        message = f"the variant {variant[:20]!r} is not a PHH code; Badugi is {VARIANT!r}"
        raise unreadable(message, "not_a_variant", text=variant[:20])
    if variant != VARIANT:
        raise other_game()
    stacks = _field(fields, "starting_stacks", list)
    check_table_size(len(stacks))
    names = _names(fields, len(stacks))
    bet_sizes = _chips(fields.get("small_bet"), "small_bet"), _chips(fields.get("big_bet"), "big_bet")
    cap = fields.get(CAP_FIELD, Rules().cap)
    if type(cap) is not int or not 1 <= cap <= MAX_CAP:
        raise unreadable(f"{CAP_FIELD} must be a whole number from 1 to {MAX_CAP}", "bad_cap_field", most=MAX_CAP)
    recorder = Recorder({name: _stack(stack) for name, stack in zip(names, stacks, strict=True)})
    _post(recorder, names, fields)
    players = {f"p{number}": name for number, name in enumerate(names, 1)}
    for action in _field(fields, "actions", list):
        _replay(recorder, players, action)
    marked = fields.get(HERO_FIELD)
    marked = marked if isinstance(marked, str) else None
    hand = recorder.finish(hand_id, "PHH", bet_sizes, cap, names, marked, hero)
    return _with_button_first(replace(hand, cap_assumed=CAP_FIELD not in fields))


def _with_button_first(hand: RecordedHand) -> RecordedHand:
    """Equal blinds do not say which of two players has the small one. It is the one who acts first."""
    equal = len(hand.players) == len(hand.blinds) == 2 and len(set(hand.blinds.values())) == 1
    if equal and hand.small_blind and hand.moves and hand.moves[0].player == hand.big_blind:
        return replace(hand, small_blind=hand.big_blind, big_blind=hand.small_blind)
    return hand


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if not isinstance(fields.get(name), kind):
        if kind is list:
            raise unreadable(f"{name} is missing or is not a list", "field_not_list", field=name)
        raise unreadable(f"{name} is missing or is not text", "field_not_text", field=name)
    return fields[name]


def _names(fields: dict[str, Any], n_players: int) -> list[str]:
    given = fields.get("players", [""] * n_players)
    if not isinstance(given, list) or len(given) != n_players:
        raise unreadable(f"players must list {n_players} names", "player_names", count=n_players)
    names = [str(name) or f"p{number}" for number, name in enumerate(given, 1)]
    # A strategy that plays itself has the same name twice.
    distinct = [name if names.count(name) == 1 else f"{name} (p{number})" for number, name in enumerate(names, 1)]
    if len(set(distinct)) < n_players:
        return [f"{name} (p{number})" for number, name in enumerate(names, 1)]
    return distinct


def _chips(value: object, field: str, signed: bool = False) -> Decimal:
    try:
        chips = Decimal(str(value))
        if (signed or chips >= 0) and (chips == 0 or _LEAST_CHIPS <= chips.copy_abs() <= _MOST_CHIPS):
            return chips or Decimal()  # a zero may be written with any exponent
    except InvalidOperation:
        pass
    raise unreadable(f"an amount of chips is missing or makes no sense in {field}", "not_chips", field=field)


def _stack(value: object) -> Decimal:
    """PHH writes a stack that nobody noted as ``inf``."""
    if isinstance(value, int | Decimal) and not Decimal(value).is_nan() and value > _MOST_CHIPS:
        return Decimal("inf")
    return _chips(value, "starting_stacks")


def _forced_bets(fields: dict[str, Any], name: str, n_players: int, signed: bool = False) -> list[Decimal]:
    """A list of antes or blinds, by player. With two players PHH gives them in reverse."""
    amounts = [_chips(value, name, signed) for value in _field(fields, name, list)]
    if len(amounts) > n_players:
        raise unreadable(f"{name} has more entries than there are players", "too_many_entries", field=name)
    amounts += [Decimal()] * (n_players - len(amounts))
    return amounts[::-1] if n_players == 2 else amounts


def _post(recorder: Recorder, names: list[str], fields: dict[str, Any]) -> None:
    antes = _forced_bets(fields, "antes", len(names))
    # A negative blind is a post that does not change who acts first.
    blinds = _forced_bets(fields, "blinds_or_straddles", len(names), signed=True)
    if any(blind > 0 for blind in blinds[2:]):
        raise straddled()
    small, big = (1, 0) if blinds[0] > blinds[1] else (0, 1)
    recorder.small_blind = names[small] if blinds[small] else None
    recorder.big_blind = names[big] if blinds[big] else None
    for name, ante, blind in zip(names, antes, blinds, strict=True):
        if ante:
            recorder.ante(name, min(ante, recorder.stacks[name]))
        if blind:
            recorder.blind(name, min(abs(blind), recorder.stacks[name]))


def _replay(recorder: Recorder, players: dict[str, str], action: object) -> None:
    highest = max(recorder.bets.values(), default=Decimal())
    match str(action).partition("#")[0].lower().split():
        case []:
            pass
        case ["d", "dh", player, *cards] if player in players:
            recorder.deal(players[player], parse_seen_cards("".join(cards)))
        case [player, "f"] if player in players:
            recorder.act(players[player], "fold")
        case [player, "cc"] if player in players:
            name = players[player]
            owed = min(highest - recorder.bets[name], recorder.stacks[name])
            recorder.act(name, "call" if owed else "check", owed)
        case [player, "cbr", total] if player in players:
            added = _chips(total, "actions") - recorder.bets[players[player]]
            recorder.act(players[player], "raise" if highest else "bet", added)
        case [player, "sd", *cards] if player in players:
            thrown = parse_seen_cards("".join(cards))
            recorder.draw(players[player], len(thrown), thrown)
        case [player, "sm", *cards] if player in players:
            if cards != ["-"]:
                recorder.show(players[player], parse_seen_cards("".join(cards)))
        case _:
            text = str(action)[:80]
            raise unreadable(f"the action {text!r} is not understood", "unknown_phh_action", text=text)
