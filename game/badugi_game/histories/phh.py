"""Reads Poker Hand History files: one hand in TOML (.phh), or a table for each of many (.phhs).

Each hand is parsed alone, so that one damaged hand does not take the file with it. Two user fields are understood:
``_cap``, the most bets in a round, and ``_hero``, the name of the player to grade.
"""

import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from badugi_game.histories.recorder import MAX_PLAYERS, Recorder, parse_seen_cards
from badugi_game.histories.records import RecordedHand, SkipCode, SkippedHand, UngradableError, other_game, unreadable
from badugi_game.rules import MAX_CAP, MAX_CHIPS, Rules

VARIANT = "FB"
CAP_FIELD = "_cap"
HERO_FIELD = "_hero"
MAX_HAND_CHARACTERS = 20_000

_LEAST_CHIPS = Decimal("1e-12")
_MOST_CHIPS = MAX_CHIPS * MAX_CAP
_TABLE = re.compile(r"""^[ \t]*\[[ \t]*([\w-]+|"[^"\n]*"|'[^'\n]*')(\.[^\]\n]*)?[ \t]*\][ \t]*(?:#.*)?$""", re.M)
_CODE_FENCE = re.compile("^```.*", re.M)
_VARIANT_CODE = re.compile("[A-Z0-9/]+")
_VARIANT = re.compile(r"""^[ \t]*["']?variant["']?[ \t]*=""", re.M)
_ACTIONS = re.compile(r"""^[ \t]*["']?actions["']?[ \t]*=""", re.M)


def read_hands(text: str, hero: str | None) -> Iterator[RecordedHand | SkippedHand]:
    """Every hand in the text; none if it is not PHH. A hand's id is its ``hand`` field, table name or position."""
    if not (_VARIANT.search(text) or (_ACTIONS.search(text) and "starting_stacks" in text)):
        return
    for position, (label, body) in enumerate(_split_hands(_CODE_FENCE.sub("", text)), 1):
        hand_id = label or str(position)
        try:
            fields = _parse_toml(body)
            if type(fields.get("hand")) in (int, str):
                hand_id = str(fields["hand"])
            yield _read_hand(hand_id, fields, hero)
        except UngradableError as error:
            yield error.skipped(hand_id)


def _split_hands(text: str) -> Iterator[tuple[str, str]]:
    """Each hand's table name, if it has one, and its text."""
    parts = ["", None, *_TABLE.split(text)]
    for label, subtable, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        assert label is not None and body is not None
        starts = [found.start() for found in _VARIANT.finditer(body)]
        if subtable or not (starts or _ACTIONS.search(body) or label.isdigit()):
            continue  # comments, or a table of user fields
        # Single-hand files that were simply joined have no table names.
        for start, end in zip([0, *starts[1:]], [*starts[1:], len(body)], strict=True):
            yield label.strip("\"'") if start == 0 else "", body[start:end]


def _parse_toml(body: str) -> dict[str, Any]:
    if len(body) > MAX_HAND_CHARACTERS:
        raise unreadable(f"it is longer than {MAX_HAND_CHARACTERS:,} characters")
    try:
        return tomllib.loads(body, parse_float=Decimal)
    except (ValueError, RecursionError, InvalidOperation) as error:
        raise unreadable(f"it is not valid TOML ({error})") from error


def _read_hand(hand_id: str, fields: dict[str, Any], hero: str | None) -> RecordedHand:
    variant = _field(fields, "variant", str).strip().upper()
    if not _VARIANT_CODE.fullmatch(variant):
        raise unreadable(f"the variant {variant[:20]!r} is not a PHH code; Badugi is {VARIANT!r}")
    if variant != VARIANT:
        raise other_game()
    stacks = _field(fields, "starting_stacks", list)
    if not 2 <= len(stacks) <= MAX_PLAYERS:
        raise unreadable(f"a table has 2 to {MAX_PLAYERS} players, but it lists {len(stacks)}")
    names = _names(fields, len(stacks))
    bet_sizes = _chips(fields.get("small_bet"), "small_bet"), _chips(fields.get("big_bet"), "big_bet")
    cap = fields.get(CAP_FIELD, Rules().cap)
    if type(cap) is not int or not 1 <= cap <= MAX_CAP:
        raise unreadable(f"{CAP_FIELD} must be a whole number from 1 to {MAX_CAP}")
    recorder = Recorder({name: _stack(stack) for name, stack in zip(names, stacks, strict=True)})
    _post(recorder, names, fields)
    players = {f"p{number}": name for number, name in enumerate(names, 1)}
    for action in _field(fields, "actions", list):
        _replay(recorder, players, action)
    marked = fields.get(HERO_FIELD)
    marked = marked if isinstance(marked, str) else None
    return recorder.finish(hand_id, "PHH", bet_sizes, cap, names, marked, hero)


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if not isinstance(fields.get(name), kind):
        raise unreadable(f"{name} is missing or is not {'a list' if kind is list else 'text'}")
    return fields[name]


def _names(fields: dict[str, Any], n_players: int) -> list[str]:
    given = fields.get("players", [""] * n_players)
    if not isinstance(given, list) or len(given) != n_players:
        raise unreadable(f"players must list {n_players} names")
    names = [str(name) or f"p{number}" for number, name in enumerate(given, 1)]
    # A strategy that plays itself has the same name twice.
    return [name if names.count(name) == 1 else f"{name} (p{number})" for number, name in enumerate(names, 1)]


def _chips(value: object, where: str, signed: bool = False) -> Decimal:
    try:
        chips = Decimal(str(value))
        if (signed or chips >= 0) and (chips == 0 or _LEAST_CHIPS <= chips.copy_abs() <= _MOST_CHIPS):
            return chips
    except InvalidOperation:
        pass
    raise unreadable(f"{where} is missing or is not an amount of chips")


def _stack(value: object) -> Decimal:
    """PHH writes a stack that nobody noted as ``inf``."""
    if isinstance(value, int | Decimal) and not Decimal(value).is_nan() and value > _MOST_CHIPS:
        return Decimal("inf")
    return _chips(value, "a starting stack")


def _forced_bets(fields: dict[str, Any], name: str, n_players: int, signed: bool = False) -> list[Decimal]:
    """A list of antes or blinds, by player. With two players PHH gives them in reverse."""
    amounts = [_chips(value, f"an entry of {name}", signed) for value in _field(fields, name, list)]
    if len(amounts) > n_players:
        raise unreadable(f"{name} has more entries than there are players")
    amounts += [Decimal()] * (n_players - len(amounts))
    return amounts[::-1] if n_players == 2 else amounts


def _post(recorder: Recorder, names: list[str], fields: dict[str, Any]) -> None:
    antes = _forced_bets(fields, "antes", len(names))
    # A negative blind is a post that does not change who acts first.
    blinds = _forced_bets(fields, "blinds_or_straddles", len(names), signed=True)
    if any(blind > 0 for blind in blinds[2:]):
        raise UngradableError(SkipCode.UNSUPPORTED_STAKES, "the hand has a straddle")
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
            added = _chips(total, "the size of a bet") - recorder.bets[players[player]]
            recorder.act(players[player], "raise" if highest else "bet", added)
        case [player, "sd", *cards] if player in players:
            thrown = parse_seen_cards("".join(cards))
            recorder.draw(players[player], len(thrown), thrown)
        case [player, "sm", *cards] if player in players:
            if cards != ["-"]:
                recorder.show(players[player], parse_seen_cards("".join(cards)))
        case _:
            raise unreadable(f"the action {str(action)[:80]!r} is not understood")
