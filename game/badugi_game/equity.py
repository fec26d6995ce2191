"""The share of the pot that two hands or ranges win at showdown, on one real deck, with draws to come.

With no cards to change, the answer is exact for any two ranges. With draws, every deal is enumerated if there are
few enough, and deals are sampled otherwise.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, N_CARDS, RANKS, card_name
from badugi_game.errors import BadugiError, BadugiWarning, check_whole
from badugi_game.notation.hands import looks_like_range, parse_cards, parse_hand
from badugi_game.notation.named_ranges import find_range, looks_like_file
from badugi_game.notation.ranges import Range
from badugi_game.notation.typed_text import plain, quoted
from badugi_game.rules import N_DRAWS
from badugi_game.values import N_VALUES, VALUE_RANKS, VALUE_SIZES, VALUE_TOPS, all_hands, values_of

DEFAULT_SAMPLES = 400_000
MAX_SAMPLES = 10_000_000
#: The most deals that are enumerated: about half a second's work.
MAX_ENUMERATED = 2_000_000

_BATCH = 200_000
_MAX_ATTEMPTS = 50
_BINOMIALS = np.array([[comb(card, place + 1) for card in range(N_CARDS)] for place in range(HAND_SIZE)], np.int32)

Indexes = NDArray[np.integer]
Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Equity:
    """The result on a real deck. Pairs are in the order of the players."""

    shares: tuple[float, float]  # of the pot, a tie counting half
    tie: float  # the chance of a split pot
    exact: bool
    ci95: float  # half the width of each share's 95% interval; 0 when exact
    trials: int  # deals enumerated or sampled
    sizes: tuple[tuple[float, float], tuple[float, float]]  # hands and share of all hands, before card removal
    policies: tuple[str, str]  # the drawing rules in their standard spelling
    holdings: tuple[str, str] = field(default=("", ""), compare=False)  # the hands or ranges, as they were understood
    warnings: tuple[BadugiWarning, ...] = field(default=(), compare=False)  # where that reading may surprise

    def to_dict(self) -> dict[str, Any]:
        """Plain data. ``badugi equity --json`` prints this, and says back the question."""
        return {
            "equity": list(self.shares),
            "tie": self.tie,
            "exact": self.exact,
            "ci95": self.ci95,
            "deals": self.trials,
            "policies": list(self.policies),
            "ranges": [
                {"read_as": text, "hands": hands, "share": share}
                for text, (hands, share) in zip(self.holdings, self.sizes, strict=True)
            ],
            "warnings": [warning.to_dict() for warning in self.warnings],
            "game": "real deck",
        }


@dataclass(frozen=True)
class _Player:
    hands: Indexes  # rows of the hand table, best value first
    weights: Weights


@dataclass(frozen=True)
class _HandTable:
    """Every hand, at the row that `_rows` gives it."""

    values: NDArray[np.int16]
    best_first: NDArray[np.int8]  # (n, 4): the cards in the order in which they are kept
    bits: NDArray[np.int64]


@dataclass(frozen=True)
class _Turn:
    """One player's draw. The arrays have an entry for each value."""

    seat: int
    counts: Indexes
    only_counting_kept: NDArray[np.bool_]  # at this draw and all later ones


@dataclass
class _Deals:
    hands: list[Indexes]  # for each player, (n,)
    gone: NDArray[np.int64]  # a bit for each card that has left the deck
    weights: Weights


def equity(
    a: str | Path,
    b: str | Path,
    *,
    draws: int = 0,
    policies: str | Sequence[str] = ("draw", "draw"),
    dead: str | Iterable[int] = (),
    seed: int = 0,
    samples: int = DEFAULT_SAMPLES,
) -> Equity:
    """`a` against `b`, each a hand or anything that `find_range` takes, averaged over the suits not given.

    `policies` holds each player's drawing rule (see `drawing_rule`); one rule serves both players.
    `seed` and `samples` matter only when the deals are too many to enumerate.

    >>> result = equity("As2h3dKd", "KsQhJdTc", draws=1, policies="draw,pat")
    >>> round(result.shares[0] * 44, 6), result.exact  # the clubs from the 4 up, less the ten
    (9.0, True)
    >>> equity("As2h3dKd", "As4h5d6c")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: As is in both hands
    """
    draws = check_whole("the number of draws", draws, 0, N_DRAWS)
    samples = check_whole("the number of samples", samples, 100, MAX_SAMPLES)
    seed = check_whole("the seed", seed, 0, 2**64 - 1)
    names, rules = zip(*(drawing_rule(policy, draws) for policy in _two_policies(policies)), strict=True)
    dead_cards = _dead_cards(dead)
    first, second = _holding(a), _holding(b)
    players = _players([first, second], dead_cards)
    gone = sum(1 << card for card in dead_cards)
    turns = _turns(rules)

    exact = True
    if not turns:
        outcomes, trials = _showdown_of_ranges(*players)
    elif deals := _enumerate(players, turns, gone):
        outcomes, trials = _outcomes(deals), len(deals.weights)
    else:
        outcomes, exact = _sample(players, turns, gone, samples, np.random.default_rng(seed)), False
        trials = int(outcomes.sum())
    if trials == 0:
        raise _no_deal()
    win, tie, _ = (float(chance) for chance in outcomes / outcomes.sum())
    share = win + tie / 2
    # The floor is the rule of three, for an outcome too rare to have been seen.
    ci95 = 0.0 if exact else max(1.96 * (max(win + tie / 4 - share**2, 0) / trials) ** 0.5, 3 / trials)
    sizes, holdings, notes = (first.size, second.size), (first.text, second.text), (*first.notes, *second.notes)
    return Equity((share, 1 - share), tie, exact, ci95, trials, sizes, names, holdings, notes)


def can_be_dealt(a: Weights, b: Weights) -> bool:
    """Whether one deck holds a hand of each range at once, given the weight of each value, (1092,)."""
    values, bits = values_of(all_hands()), _bits(all_hands())
    fewer, more = sorted((bits[weights[values] > 0] for weights in (a, b)), key=len)
    return any((more & hand == 0).any() for hand in fewer)


def drawing_rule(text: str, draws: int) -> tuple[str, NDArray[np.int64]]:
    """A drawing rule's standard spelling, and the count it takes with each value at each draw, (draws, 1092).

    ``pat`` never draws; ``draw`` throws the cards that do not count; ``break J`` also breaks a jack badugi or worse;
    ``keep 8`` also throws every card above the 8; ``draw 2`` always takes two. Slashes give a rule for each draw.

    >>> name, counts = drawing_rule("Keep 8 / pat", 2)
    >>> name, counts[:, 714].tolist()  # with KQJT
    ('keep 8/pat', [4, 0])
    """
    names, counts = zip(*map(_one_rule, plain(text, "a drawing rule", 100).split("/")), strict=True)
    if len(names) not in (1, draws):
        raise BadugiError(
            f"the drawing rule {quoted(text)} covers {len(names)} draws, but {draws} are to come",
            "rule_covers_other_draws",
            text=text,
            covers=len(names),
            draws=draws,
        )
    return "/".join(names), np.broadcast_to(counts, (draws, N_VALUES))


def _one_rule(typed: str) -> tuple[str, NDArray[np.int64]]:
    word = re.sub(r"(?<=[a-z])(?:[_-]| *[:=])(?= *\w)|\s", "", typed).replace("10", "t")
    idle = HAND_SIZE - VALUE_SIZES
    if word in ("pat", "standpat", "パット", "スタンドパット"):
        word = "0"
    if word in ("draw", "auto", "ドロー", "チェンジ"):
        return "draw", idle
    if fixed := re.fullmatch(r"(?:draw|d)?([0-4])(?:チェンジ)?", word):
        return "pat" if fixed[1] == "0" else f"draw {fixed[1]}", np.full(N_VALUES, int(fixed[1]))
    if limit := re.fullmatch(r"(break|keep)([a2-9tjqk])", word):
        name, top = f"{limit[1]} {limit[2].upper()}", RANKS.index(limit[2].upper())
        if limit[1] == "break":
            return name, idle + ((idle == 0) & (top <= VALUE_TOPS))
        return name, idle + np.array([sum(rank > top for rank in ranks) for ranks in VALUE_RANKS])
    raise BadugiError(
        f"{quoted(typed)} is not a drawing rule; write pat, draw, break J, keep 8 or draw 2",
        "not_a_drawing_rule",
        text=typed,
    )


def _turns(rules: Sequence[Indexes]) -> list[_Turn]:
    """The draws at which cards can change hands, in order of play."""
    turns = []
    for draw in range(len(rules[0])):
        for seat, rule in enumerate(rules):
            if rule[draw].any():
                idle, later = HAND_SIZE - VALUE_SIZES, rule[draw + 1 :]
                turns.append(
                    _Turn(seat, rule[draw], (rule[draw] == idle) & ((later >= idle) | (later == 0)).all(axis=0))
                )
    return turns


def _two_policies(policies: str | Sequence[str]) -> list[str]:
    listed = (
        re.split("[,;]", plain(policies, "the drawing rules", 200)) if isinstance(policies, str) else list(policies)
    )
    if len(listed) not in (1, 2):
        raise BadugiError(
            f"give a drawing rule for each of the two players, as in pat,draw; not {len(listed)} rules",
            "not_two_drawing_rules",
            count=len(listed),
        )
    return [listed[0], listed[-1]]


def _dead_cards(dead: str | Iterable[int]) -> tuple[int, ...]:
    if isinstance(dead, str):
        return parse_cards(dead)
    cards = [check_whole("a dead card that is not given as text", card, 0, N_CARDS - 1) for card in dead]
    return parse_cards("".join(map(card_name, cards)))


def _holding(source: str | Path) -> Range:
    """A hand or a range. The hand reader refuses any text that would mean something else as a range."""
    if not isinstance(source, str):
        return find_range(source, keep_suits=True)
    try:
        hand = parse_hand(source)
    except BadugiError as not_a_hand:
        try:
            return find_range(source, keep_suits=True)
        except BadugiError:
            if looks_like_range(source) or looks_like_file(source) or re.search(r"[,;\n][^,;]{3}", source):
                raise
            raise not_a_hand from None
    if hand.cards:
        return Range(str(hand), np.zeros(N_VALUES), suited={tuple(sorted(hand.cards)): 1.0})
    return Range(str(hand), (np.arange(N_VALUES) == hand.value).astype(np.float64), hand.notes)


def _known_cards(holding: Range) -> set[int]:
    """The cards of a holding that is one real hand."""
    return set(*holding.suited) if len(holding.suited) == 1 and not holding.weights.any() else set()


def _players(holdings: list[Range], dead: tuple[int, ...]) -> list[_Player]:
    known = [_known_cards(holding) for holding in holdings]
    if shared := known[0] & known[1]:
        raise BadugiError(
            f"{card_name(min(shared))} is in both hands", "card_in_both_hands", card=card_name(min(shared))
        )
    table, players = _hand_table(), []
    for holding, cards, other_cards in zip(holdings, known, known[::-1], strict=True):
        if shared := cards & set(dead):
            raise BadugiError(
                f"{card_name(min(shared))} is both in a hand and dead",
                "card_held_and_dead",
                card=card_name(min(shared)),
            )
        weights = holding.weights[table.values]
        if holding.suited:
            weights[_rows(np.array(list(holding.suited)))] = list(holding.suited.values())
        taken = sum(1 << card for card in {*dead, *other_cards})
        hands = np.flatnonzero((weights > 0) & (table.bits & taken == 0))
        if not hands.size:
            raise BadugiError(
                f"no hand of {quoted(holding.text)} can be dealt from the cards that are left",
                "no_hand_left",
                text=holding.text,
            )
        hands = hands[np.argsort(table.values[hands], kind="stable")]
        players.append(_Player(hands, weights[hands] / weights[hands].max()))
    return players


def _no_deal() -> BadugiError:
    return BadugiError("these hands cannot be dealt together: they need the same cards, or dead ones", "no_deal")


def _rows(ascending: Indexes) -> NDArray[np.int32]:
    """Number sets of cards, (n, size) in ascending order, without gaps."""
    rows = np.zeros(len(ascending), np.int32)
    for place, cards in enumerate(ascending.T):
        rows += _BINOMIALS[place][cards]
    return rows


def _bits(cards: Indexes) -> NDArray[np.int64]:
    return (np.int64(1) << cards.astype(np.int64)).sum(axis=1)


@cache
def _hand_table() -> _HandTable:
    hands = np.empty_like(all_hands())
    hands[_rows(all_hands())] = all_hands()
    values = values_of(hands)
    # The order of `values.best_first`: the first subset that makes the value, then the rest. Earlier subsets win.
    best_first = hands.copy()
    for size in range(1, HAND_SIZE):
        rows = np.flatnonzero(VALUE_SIZES[values] == size)
        for places in reversed(list(combinations(range(HAND_SIZE), size))):
            makes = rows[values_of(hands[rows][:, places]) == values[rows]]
            best_first[makes] = hands[makes][:, [*places, *sorted(set(range(HAND_SIZE)) - set(places))]]
    return _HandTable(values, best_first, _bits(hands))


def _showdown_of_ranges(a: _Player, b: _Player) -> tuple[Weights, int]:
    """The weight of wins, ties and losses over all pairs of hands that share no card, and the number of pairs.

    By inclusion and exclusion: all pairs, less those that share a given card, plus those that share two, and so on.
    """
    outcomes, n_pairs = np.zeros(3), 0
    ascending = [np.sort(_hand_table().best_first[player.hands], axis=1) for player in (a, b)]
    for size in range(HAND_SIZE + 1):
        keys, weights = _by_subset(a, ascending[0], size)
        other_keys, other_weights = _by_subset(b, ascending[1], size)
        running = np.concatenate([[0], np.cumsum(other_weights)])
        group = keys - keys % N_VALUES
        edges = [np.searchsorted(other_keys, key) for key in (group + N_VALUES, keys + 1, keys, group)]
        outcomes += (-1) ** size * (-np.diff(running[np.array(edges)], axis=0) @ weights)
        n_pairs += (-1) ** size * int((edges[0] - edges[3]).sum())
    return outcomes.clip(0), n_pairs


def _by_subset(player: _Player, ascending: Indexes, size: int) -> tuple[NDArray[np.int32], Weights]:
    """For each `size` cards of each hand, a key of those cards and the hand's value, in order; and the weights."""
    subsets = np.column_stack([_rows(ascending[:, places]) for places in combinations(range(HAND_SIZE), size)])
    # Hands are in order of value already, and a stable sort of 16-bit numbers takes linear time.
    order = np.argsort(subsets.ravel().astype(np.int16 if size < HAND_SIZE else np.int32), kind="stable")
    hands = order // subsets.shape[1]
    return subsets.ravel()[order] * N_VALUES + _hand_table().values[player.hands][hands], player.weights[hands]


def _outcomes(deals: _Deals) -> Weights:
    a, b = (_hand_table().values[hands] for hands in deals.hands)
    return np.bincount(np.sign(a - b) + 1, deals.weights, 3).astype(np.float64)


def _deal(players: list[_Player], picks: Sequence[Indexes], gone: int) -> tuple[_Deals, NDArray[np.bool_]]:
    """The deals of the picked hands that share no card, with a weight of 1, and which picks those are."""
    hands = [player.hands[pick] for player, pick in zip(players, picks, strict=True)]
    a, b = (_hand_table().bits[rows] for rows in hands)
    apart = a & b == 0
    return _Deals([rows[apart] for rows in hands], (a | b)[apart] | gone, np.ones(apart.sum())), apart


def _all_deals(players: list[_Player], gone: int) -> _Deals | None:
    a, b = players
    if len(a.hands) * len(b.hands) > MAX_ENUMERATED:
        return None
    picks = np.divmod(np.arange(len(a.hands) * len(b.hands)), len(b.hands))
    deals, apart = _deal(players, picks, gone)
    if not apart.any():
        raise _no_deal()
    deals.weights = a.weights[picks[0][apart]] * b.weights[picks[1][apart]]
    return deals


def _counts_and_deck(deals: _Deals, turn: _Turn) -> tuple[Indexes, Indexes]:
    """For each deal, how many cards are drawn, and how many the deck holds."""
    counts = turn.counts[_hand_table().values[deals.hands[turn.seat]]]
    in_deck = N_CARDS - np.bitwise_count(deals.gone).astype(np.int64)
    if (counts > in_deck).any():
        raise BadugiError("the deck runs out before the last draw; name fewer dead cards", "deck_runs_out")
    return counts, in_deck


def _replace(hands: Indexes, new_cards: Indexes, turn: _Turn) -> Indexes:
    table = _hand_table()
    kept = table.best_first[hands, : HAND_SIZE - new_cards.shape[1]]
    after = _rows(np.sort(np.column_stack([kept, new_cards]).astype(np.int32), axis=1))
    # A player who misses holds on to the same cards. Trading one for its equal in another suit could give up outs.
    values = table.values[hands]
    return np.where((table.values[after] == values) & turn.only_counting_kept[values], hands, after)


def _enumerate(players: list[_Player], turns: list[_Turn], gone: int) -> _Deals | None:
    """Every way that the cards can fall, or None if there are too many."""
    deals = _all_deals(players, gone)
    if deals is None:
        return None
    ways = np.array([[comb(n_cards, count) for count in range(HAND_SIZE + 1)] for n_cards in range(N_CARDS + 1)])
    live = [card for card in range(N_CARDS) if not gone >> card & 1]
    for turn in turns:
        counts, in_deck = _counts_and_deck(deals, turn)
        n_ways = ways[in_deck, counts]
        if n_ways.sum() > MAX_ENUMERATED:
            return None
        parents, hands, drawn = [], [], []
        for count in np.unique(counts):
            rows = np.flatnonzero(counts == count)
            choices = np.array(list(combinations(live, count)), np.int8)
            choice_bits = _bits(choices)
            parent, choice = np.nonzero(deals.gone[rows, None] & choice_bits == 0)
            parents.append(rows[parent])
            hands.append(_replace(deals.hands[turn.seat][parents[-1]], choices[choice], turn))
            drawn.append(choice_bits[choice])
        parent = np.concatenate(parents)
        both = [deals.hands[1 - turn.seat][parent]]
        both.insert(turn.seat, np.concatenate(hands))
        deals = _Deals(both, deals.gone[parent] | np.concatenate(drawn), (deals.weights / n_ways)[parent])
    return deals


def _sample(players: list[_Player], turns: list[_Turn], gone: int, samples: int, rng: np.random.Generator) -> Weights:
    """The number of wins, ties and losses in `samples` deals; in fewer, if the ranges nearly always collide."""
    outcomes = np.zeros(3)
    for _ in range(_MAX_ATTEMPTS * -(-samples // _BATCH)):
        wanted = samples - int(outcomes.sum())
        if wanted == 0:
            break
        size = min(_BATCH, max(2 * wanted, _BATCH // 10))
        picks = [rng.multinomial(size, player.weights / player.weights.sum()) for player in players]
        deals, _ = _deal(players, [rng.permutation(np.repeat(np.arange(len(pick)), pick)) for pick in picks], gone)
        deals = _Deals([hands[:wanted] for hands in deals.hands], deals.gone[:wanted], deals.weights[:wanted])
        for turn in turns:
            counts, _ = _counts_and_deck(deals, turn)
            for count in range(1, HAND_SIZE + 1):
                rows = np.flatnonzero(counts == count)
                new_cards = np.column_stack([_next_card(deals.gone, rows, rng) for _ in range(count)])
                deals.hands[turn.seat][rows] = _replace(deals.hands[turn.seat][rows], new_cards, turn)
        outcomes += _outcomes(deals)
    return outcomes


def _next_card(gone: NDArray[np.int64], rows: Indexes, rng: np.random.Generator) -> Indexes:
    """A random card from the deck of each of `rows`, which is then marked in `gone`."""
    cards = np.empty(len(rows), np.int64)
    waiting = np.arange(len(rows))
    while waiting.size:
        cards[waiting] = rng.integers(N_CARDS, size=waiting.size)
        waiting = waiting[gone[rows[waiting]] >> cards[waiting] & 1 == 1]
    gone[rows] |= 1 << cards
    return cards
