"""The charts that players ask for first. After the first round they sum over lines, by how often each arises."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from badugi.evaluation.opponents import assumption_notes
from badugi.frames import Frame
from badugi.strategy import Strategy, core_of
from badugi.study import blockers
from badugi.study.grids import (
    HAND_COLUMN_TITLE,
    Labelled,
    by_top_card,
    grids_frame,
    hand_columns,
    plain_fields,
    ratio,
    situation_grid,
    top_two_grid,
)
from badugi.study.handout_words import check_english
from badugi.study.parts import Grid
from badugi.study.plots import chart_figure, save_figure
from badugi.study.table_charts import TableChart, check_chart_cap, table_chart
from badugi.table_strategy import TableStrategy, check_no_seat
from badugi.tables import VALUE_NAMES
from badugi.wording import MODEL, game_words, model_note, seat_names
from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import one_of, plain, quoted
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, LAST_ROUND, N_DRAWS, OOP, SEATS
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector, value_group
from badugi_solver.evaluation.census import BETTING, LAST_ROUND_DECISIONS, Census, DrawKey, LastRoundKey, take_census
from badugi_solver.evaluation.decisions import Reached

CHARTS = {
    "open": "What to open",
    "defend": "How to defend the big blind",
    "three-bet": "What to three-bet, and how to answer one",
    "break": "When to break a badugi",
    "snow": "When to snow",
    "last-round": "Betting and calling in the last round",
    "blockers": "Where the cards seen matter most",
}
#: Lines rarer than this are left out of the sums, unless the caller asks otherwise.
MIN_FREQUENCY = 1e-5
_LEAST_MIN_FREQUENCY = 1e-9
_OTHER_NAMES = {
    "3-bet": "three-bet",
    "3bet": "three-bet",
    "threebet": "three-bet",
    "thresholds": "last-round",
    "blocker": "blockers",
}
_KINDS = ("pat", "1", "2+")
_DRAW_NAMES = ("First draw", "Second draw", "Third draw")
_AFTER = dict(zip(BETTING, ("checking", "calling", "betting", "raising"), strict=True))
#: A way of betting gets a row in the snow chart if some kind of hand snows this often after it.
_LEAST_SNOW = 0.005
_AT_THE_DRAW, _BEFORE_THE_DRAW = "such hands that reach the draw", "such hands that reach the draw or fold just before"


@dataclass(frozen=True)
class Threshold:
    """A last-round decision as a rule of thumb: bet, or call or raise, with `hand` or better.

    `hand` is the cut that agrees with the strategy most often, or None if "never" agrees better than any.
    """

    draws: tuple[str, ...]  # at the last draw, out of position first: "pat", "1" or "2+"
    player: str
    action: str  # "bet" or "call"
    hand: str | None
    group: str | None
    stronger_share: float  # of the range, at or above the cut
    frequency: float  # of the action, in the whole range
    weaker_frequency: float  # among the hands below the cut: bluffs and thin bets, or light calls
    weight: float  # how often the decision arises, per hand dealt

    @property
    def cut(self) -> str:
        """The weakest hand that does it, in words."""
        if self.group is None:
            return "none"
        return "any hand" if self.stronger_share > 0.995 else f"{self.hand} {self.group.split()[1]}"


@dataclass(frozen=True, eq=False)
class Chart:
    """Figures hold in the model that `game` names."""

    name: str
    title: str
    seat_names: dict[str, str]
    grids: tuple[Grid, ...] = field(repr=False)
    thresholds: tuple[Threshold, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()
    left_out: float = 0.0  # the share of hands that enter a line too rare to be counted
    scope: str = ""  # the game that the chart is for
    game: str = MODEL

    def plot(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a picture: PNG, SVG or PDF by the file's ending."""
        save_figure(chart_figure(self.title, self.scope, self.grids, (*self.notes, model_note(self.game))), path, force)

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each cell that arises, in all the grids."""
        return grids_frame(self.grids, self.game)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as ``badugi range --chart NAME --json`` prints it."""
        return {
            "chart": self.name,
            "title": self.title,
            "scope": self.scope,
            "seat_names": self.seat_names,
            "grids": [plain_fields(grid) for grid in self.grids],
            "thresholds": [plain_fields(threshold) for threshold in self.thresholds],
            "notes": list(self.notes),
            "left_out": self.left_out,
            "game": self.game,
        }


@overload
def chart(
    strategy: Strategy,
    name: str,
    *,
    min_frequency: float = ...,
    progress: bool = ...,
    stop: Callable[[], bool] | None = ...,
) -> Chart: ...
@overload
def chart(strategy: TableStrategy, name: str, *, seat: str | None = ..., lang: str = ...) -> TableChart: ...
@overload
def chart(strategy: Strategy | TableStrategy, name: str, **options: Any) -> Chart | TableChart: ...
def chart(  # type: ignore[misc]
    strategy: Strategy | TableStrategy,
    name: str,
    *,
    min_frequency: float = MIN_FREQUENCY,
    progress: bool = False,
    stop: Callable[[], bool] | None = None,
    seat: str | None = None,
    lang: str = "en",
) -> Chart | TableChart:
    """One of ``open``, ``defend``, ``three-bet``, ``break``, ``snow``, ``last-round`` and ``blockers``.

    The last four sum over the lines that arise at least `min_frequency` of the time. A full table has the first three,
    for every seat or one `seat`, in English or with `lang` ``ja`` in Japanese.
    `stop` is asked throughout a sum, and ends it with an error by returning True.
    """
    typed = "-".join(plain(name, "a chart's name", 100).replace("_", " ").split())
    key = _OTHER_NAMES.get(typed, typed)
    if key not in CHARTS:
        raise BadugiError(
            f"there is no chart {quoted(name)}; choose {one_of(CHARTS)}",
            "unknown_chart",
            text=name,
            choices=list(CHARTS),
        )
    if isinstance(strategy, TableStrategy):
        return table_chart(strategy, key, seat, lang)
    check_no_seat(seat)
    check_english(lang)
    core = core_of(strategy)
    start = core.start
    blank = Chart(key, CHARTS[key], seat_names(start), (), scope=_scope(strategy), game=core.policy.model.name)
    if key == "blockers":
        return _blockers_chart(blank, strategy, min_frequency, progress, stop)
    if key in ("open", "defend", "three-bet"):
        rare = "The answer is for hands that raised. The weakest seldom do, so their cells count for little."
        grids = tuple(_first_round_grids(strategy, key))
        return replace(blank, grids=grids, notes=(rare,) if key == "three-bet" else ())
    if key != "last-round" and start.round == LAST_ROUND:
        raise BadugiError(
            f"{strategy.name} begins after the last draw, so it has no {key} chart",
            "chart_needs_draw",
            strategy=strategy.name,
            chart=key,
        )
    census = _census(strategy, min_frequency, key == "last-round", progress, stop)
    notes = [_counting_note(census, min_frequency)]
    if key == "last-round":
        notes.insert(0, "The hand named is the cut that fits the strategy best: bet, or call, with it or better.")
        order = sorted(census.last_round, key=lambda line: (line.kinds, LAST_ROUND_DECISIONS.index(line.actions)))
        thresholds = tuple(_threshold(line, census.last_round[line]) for line in order)
        grids = tuple(_last_round_grids(census, start))
        return replace(blank, grids=grids, thresholds=thresholds, notes=tuple(notes), left_out=census.left_out)
    notes.append('"v 1" means that the opponent\'s latest draw was one card.')
    if census.draws_by_betting:
        notes.append(
            'Where folds count, "v 1" is the draw before that betting, and hands whose opponent folds are left out.'
        )
    if key == "snow":
        notes.append("Only new snows count: hands that stood pat at the draw before are left out.")
        if census.draws_by_betting:
            notes.append(
                f"The betting is the player's strongest action in the round. Rows under {_LEAST_SNOW:.1%} are left out."
            )
    grids = tuple(_break_grids(census, start) if key == "break" else _snow_grids(census, start))
    return replace(blank, grids=grids, notes=tuple(notes), left_out=census.left_out)


def _blockers_chart(
    blank: Chart, strategy: Strategy, min_frequency: float, progress: bool, stop: Callable[[], bool] | None
) -> Chart:
    if (levels := core_of(strategy).policy.model.levels) is None:
        raise BadugiError(
            f"{strategy.name} was solved without levels, so the cards seen never change its play and it has no "
            "blockers chart; solve one with --levels 6",
            "chart_needs_levels",
            strategy=strategy.name,
        )
    tally = blockers.BlockerTally(levels)
    census = _census(strategy, min_frequency, True, progress, stop, tally.visit)
    notes: tuple[str, ...] = (*blockers.NOTES, _counting_note(census, min_frequency))
    if core_of(strategy).policy.is_tilted:
        notes += ("This is for the tables, which approximate the tilt over each level. Real cards change more.",)
    return replace(blank, grids=tuple(tally.grids()), notes=notes, left_out=census.left_out)


def _counting_note(census: Census, min_frequency: float) -> str:
    rare = f" Lines rarer than 1 in {1 / min_frequency:,.0f} are left out ({census.left_out:.1%} of hands enter one)."
    return "Each line counts as often as it arises when the strategy plays itself." + (rare if census.left_out else "")


def _scope(strategy: Strategy) -> str:
    start = core_of(strategy).start
    if start.first_stage:
        text = f"For one heads-up pot ({game_words(start)}), between the two ranges that it was solved for."
    else:
        text = f"For heads-up play ({game_words(start)}). It does not hold with more players in the hand."
    locks = strategy.record.locks if strategy.record else ()
    return " ".join([text, *assumption_notes(strategy)]) + (f" Locked: {'; '.join(locks)}." if locks else "")


def _census(
    strategy: Strategy,
    min_frequency: float,
    last_round: bool,
    progress: bool,
    stop: Callable[[], bool] | None,
    visit: Callable[[Reached], None] | None = None,
) -> Census:
    if not isinstance(min_frequency, float) or not _LEAST_MIN_FREQUENCY <= min_frequency < 1:
        raise BadugiError(
            f"the least frequency must be from {_LEAST_MIN_FREQUENCY:g} to below 1, not {min_frequency!r}",
            "bad_min_frequency",
            least=_LEAST_MIN_FREQUENCY,
            given=repr(min_frequency),
        )

    def watch(point: Reached) -> None:
        if stop and stop():
            raise BadugiError("the chart was stopped", "chart_stopped")
        if visit:
            visit(point)

    return take_census(core_of(strategy).policy, min_frequency, last_round, progress, watch)


def _first_round_grids(strategy: Strategy, name: str) -> Iterator[Grid]:
    start = core_of(strategy).start
    if start.first_stage:
        raise BadugiError(
            f"{strategy.name} is a spot that begins after the first round, so it has no {name} chart",
            "chart_needs_first_round",
            strategy=strategy.name,
            chart=name,
        )
    check_chart_cap(name, start.rules.cap)
    decisions: dict[str, list[tuple[str, str, str | None]]] = {
        "open": [("", "first to act", None)],
        "defend": [("r", "facing a raise", None), ("c", "facing a limp", None)],
        "three-bet": [("r", "facing a raise", "raise"), ("rr", "facing a three-bet", None)],
    }
    for history, situation, focus in decisions[name]:
        table, state = strategy.table(history), core_of(strategy).decision(history)
        if history and table.line_frequency == 0:
            situation += " (never, when the strategy plays itself)"
        split = ", ".join(f"{action} {share:.0%}" for action, share in table.frequencies.items())
        section = f"The {state.seat_name(state.player)}, {situation}: {split}"
        counted = table.probabilities.T * table.range
        for size, title in ((4, "badugis"), (3, "tris"), (2, "two-card hands (x: one-card)")):
            grid = top_two_grid(section, title, size, counted, table.actions, focus, table.line_frequency)
            yield replace(grid, share_of="such hands that raised" if history == "rr" else "such hands dealt")


def _break_grids(census: Census, start: PublicState) -> Iterator[Grid]:
    actions, columns = ("break", "pat"), by_top_card(4)
    for draw_index in range(start.round, N_DRAWS):
        section = f"{_DRAW_NAMES[draw_index]}: % of badugis broken"
        rows = _draw_rows(census, start, draw_index, lambda key: True)
        rows = {label: counted[::-1] for label, counted in rows.items()}
        grid = situation_grid(section, "by situation", "player", "top card", rows, columns, actions, "break")
        yield replace(grid, share_of=_AT_THE_DRAW)
        if against_pat := _draw_rows(census, start, draw_index, lambda key: key.opponent_kind == 0):
            counted = np.sum(list(against_pat.values()), axis=0)[::-1]
            grid = top_two_grid(section, "against a pat hand", 4, counted, actions, "break")
            yield replace(grid, share_of=_AT_THE_DRAW)
        if rows := _round_rows(census, start, draw_index, lambda key: True):
            fates = ("pat", "break", "fold")
            grid = situation_grid(section, "folded before the draw", "player", "top card", rows, columns, fates, "fold")
            yield replace(grid, share_of=_BEFORE_THE_DRAW)


def _snow_grids(census: Census, start: PublicState) -> Iterator[Grid]:
    for draw_index in range(start.round, N_DRAWS):
        rows = _round_rows(census, start, draw_index, lambda key: not key.was_pat)
        if not rows:  # a spot that begins at this draw
            rows = _draw_rows(census, start, draw_index, lambda key: not key.was_pat)
            yield _snow_grid(draw_index, "by situation", rows, ("snow", "draw"), _AT_THE_DRAW)
            continue
        yield _snow_grid(draw_index, "by situation", rows, ("snow", "draw", "fold"), _BEFORE_THE_DRAW)
        by_betting = _snows_by_betting(census, start, draw_index, rows)
        yield _snow_grid(draw_index, "by the betting before", by_betting, ("snow", "other"), _BEFORE_THE_DRAW)
        # Only the player in position sees the other's draw first, and by then the folds are past.
        rows = _draw_rows(census, start, draw_index, lambda key: key.seat == IP and not key.was_pat)
        yield _snow_grid(draw_index, "once the opponent has drawn", rows, ("snow", "draw"), _AT_THE_DRAW)


def _snow_grid(draw_index: int, title: str, rows: dict[str, Vector], actions: tuple[str, ...], share_of: str) -> Grid:
    section, heading = f"{_DRAW_NAMES[draw_index]}: % of hands that snow", "top card of a tri (xx: worse hands)"
    grid = situation_grid(section, title, "player", heading, rows, _snow_columns(), actions, "snow")
    return replace(grid, share_of=share_of)


def _snow_columns() -> Labelled:
    return {**by_top_card(3), "xx": VALUE_SIZES < 3}


def _snows_by_betting(
    census: Census, start: PublicState, draw_index: int, round_rows: dict[str, Vector]
) -> dict[str, Vector]:
    """Each of `round_rows` by the player's betting, (2, 1092): how often a value snows after it, and all the rest."""
    snows = {
        (_row_label(start, key), betting): counted[0]
        for (key, betting), counted in census.draws_by_betting.items()
        if key.draw_index == draw_index and not key.was_pat
    }
    rows, columns = {}, np.array(list(_snow_columns().values()))
    for label, counted in round_rows.items():
        held = counted.sum(axis=0)
        for betting in BETTING:
            snowing = snows.get((label, betting), np.zeros(N_VALUES))
            if ratio(columns @ snowing, columns @ held).max() >= _LEAST_SNOW:
                rows[f"{label}, {_AFTER[betting]}"] = np.array([snowing, (held - snowing).clip(0)])
    return rows


def _draw_rows(
    census: Census, start: PublicState, draw_index: int, wanted: Callable[[DrawKey], bool]
) -> dict[str, Vector]:
    """By situation at the draw, (2, 1092): how often each value stands pat, and how often it draws."""
    counts = [(key, np.array([counted[0], counted[1:].sum(axis=0)])) for key, counted in census.draws.items()]
    return _summed_rows(counts, start, draw_index, wanted)


def _round_rows(
    census: Census, start: PublicState, draw_index: int, wanted: Callable[[DrawKey], bool]
) -> dict[str, Vector]:
    """By situation in the betting before the draw, (3, 1092): how often each value stands pat, draws, and folds."""
    never = np.zeros(N_VALUES)
    counts = [(key, np.array([never, never, folds])) for key, folds in census.folds.items()]
    for (key, _), counted in census.draws_by_betting.items():
        counts.append((key, np.array([counted[0], counted[1:].sum(axis=0), never])))
    return _summed_rows(counts, start, draw_index, wanted)


def _summed_rows(
    counts: list[tuple[DrawKey, Vector]], start: PublicState, draw_index: int, wanted: Callable[[DrawKey], bool]
) -> dict[str, Vector]:
    rows: dict[str, Vector] = {}
    for key, counted in sorted(counts, key=lambda item: (item[0].seat, item[0].opponent_kind or 0)):
        if key.draw_index == draw_index and wanted(key):
            label = _row_label(start, key)
            rows[label] = rows.get(label, 0) + counted
    return rows


def _row_label(start: PublicState, key: DrawKey) -> str:
    return _short_name(start, key.seat) + ("" if key.opponent_kind is None else f" v {_KINDS[key.opponent_kind]}")


def _last_round_grids(census: Census, start: PublicState) -> Iterator[Grid]:
    first = PublicState.start(start.rules, 2 * LAST_ROUND, start.rules.big_blind)
    situations = ("first to act", "facing a bet", "checked to", "facing a bet after checking")
    sections = (f"The {start.seat_name(OOP)} may bet", f"The {start.seat_name(OOP)} has checked")
    for index, (actions, situation) in enumerate(zip(LAST_ROUND_DECISIONS, situations, strict=True)):
        state = first.play(*actions)
        keys = [key for key in sorted(census.last_round) if key.actions == actions]
        rows = {" / ".join(_KINDS[kind] for kind in key.kinds) or "all": census.last_round[key] for key in keys}
        rules = [_threshold(key, census.last_round[key]) for key in keys]
        grid = situation_grid(
            sections[index // 2],
            f"{start.seat_name(state.player)}, {situation}",
            f"last draw: {_short_name(start, OOP)} / {_short_name(start, IP)}",
            HAND_COLUMN_TITLE,
            rows,
            hand_columns(),
            state.legal_actions,
            None,
        )
        remarks = tuple(f"{rule.action}: {rule.cut}" for rule in rules)
        yield replace(grid, remarks=remarks, share_of="such hands that reach this decision")


def _threshold(key: LastRoundKey, counted: Vector) -> Threshold:
    held, active = counted.sum(axis=0), counted[1:].sum(axis=0)
    n_above = int(np.argmax(np.cumsum(np.append(0, active - counted[0]))))
    return Threshold(
        draws=tuple(_KINDS[kind] for kind in key.kinds),
        player=SEATS[len(key.actions) % 2],
        action="call" if "bet" in key.actions else "bet",
        hand=VALUE_NAMES[n_above - 1] if n_above else None,
        group=value_group(n_above - 1) if n_above else None,
        stronger_share=float(held[:n_above].sum() / held.sum()),
        frequency=float(active.sum() / held.sum()),
        weaker_frequency=float(ratio(active[n_above:].sum(), held[n_above:].sum())),
        weight=float(held.sum()),
    )


def _short_name(start: PublicState, seat: int) -> str:
    return SEATS[seat].upper() if start.first_stage else start.seat_name(seat)
