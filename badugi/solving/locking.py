"""What node locks change, and what adapting to them wins."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from badugi.evaluation.changes import Changes, changes_of
from badugi.frames import Frame, action_columns, by_action, make_frame
from badugi.strategy import Strategy, core_of
from badugi.wording import MODEL, no_shared_model, seat_names
from badugi_abstractions.card_model import CardModel
from badugi_game.errors import BadugiError, as_whole
from badugi_game.notation.history import STAGE_WORDS, action_words
from badugi_game.public_state import PublicState
from badugi_game.root import Root
from badugi_game.rules import IP, OOP, SEATS
from badugi_game.values import N_VALUES, Vector, value_group
from badugi_solver.evaluation.changes import Players, split_gain
from badugi_solver.evaluation.decisions import Reached, follow_play
from badugi_solver.evaluation.head_to_head import head_to_head, shared_model
from badugi_solver.strategy.file import SolveRecord
from badugi_solver.strategy.policy import Policy
from badugi_solver.training.stopping import free_seat

#: Decisions that arise less often than this, under either strategy, are not compared.
_RAREST_LINE = 2e-4
#: Smaller moves in a frequency are mostly the difference between any two solves.
_SMALLEST_SHIFT = 0.02
#: A group of hands is named if it moved at least this much of what the leading group did.
_NOTABLE_GROUP = 0.3
_MAX_GROUPS = 4
_GROUP_NAMES, _GROUP_OF_VALUE = np.unique([value_group(value) for value in range(N_VALUES)], return_inverse=True)


@dataclass(frozen=True)
class Change:
    """How one decision's frequencies moved. Each strategy's are over its own range there."""

    history: str
    player: str  # "oop" or "ip"
    line_frequency: float  # with the locks
    before: dict[str, float]
    after: dict[str, float]
    hands: tuple[str, ...]  # the groups that did most to move it, such as "9 tri"
    text: str

    @property
    def weight(self) -> float:
        """Roughly the share of all hands dealt that are played another way here."""
        return self.line_frequency * sum(abs(self.after[action] - was) for action, was in self.before.items()) / 2


@dataclass(frozen=True)
class LockReport:
    """Figures are in mbb/hand, by seat. In a spot each counts from half the pot.

    They hold in the model that `game` names, except as `notes` say.
    """

    locks: tuple[str, ...]
    baseline: str  # its name
    seat_names: dict[str, str]
    free_seat: str | None  # None if both seats have locks
    baseline_mbb: dict[str, float]  # the game's value without the locks
    locked_mbb: dict[str, float]  # and with them
    #: The baseline's seat against the locked strategy's other seat. None if no model holds both.
    unadapted_mbb: dict[str, float] | None
    shortfall_mbb: float | None  # what a best response to the locked player wins beyond the free seat's play
    countered_mbb: float | None  # the free seat's result against a best response to its adapted play
    baseline_exploitability_mbb: float | None
    changes: tuple[Change, ...]  # the largest of each seat, largest first
    game: str = MODEL
    notes: tuple[str, ...] = ()
    #: By seat, how its play differs from the baseline's, and what that wins: for the free seat against the locked
    #: player, and for a locked seat against the baseline. Empty if no model holds both strategies.
    grouped: dict[str, Changes] = field(default_factory=dict)

    @property
    def gain_mbb(self) -> float | None:
        """What the free seat wins against the locked player by adapting, beyond playing the baseline."""
        if self.free_seat is None or self.unadapted_mbb is None:
            return None
        return self.locked_mbb[self.free_seat] - self.unadapted_mbb[self.free_seat]

    def to_dict(self) -> dict[str, Any]:
        changes = [{**asdict(change), "hands": list(change.hands)} for change in self.changes]
        lists = {"locks": list(self.locks), "changes": changes, "notes": list(self.notes)}
        grouped = {seat: found.to_dict() for seat, found in self.grouped.items()}
        return {**asdict(self), **lists, "grouped": grouped, "gain_mbb": self.gain_mbb}

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each of `changes`."""
        rows = (vars(each) | by_action("before", each.before) | by_action("after", each.after) for each in self.changes)
        shares = action_columns((action for each in self.changes for action in each.before), "before", "after")
        return make_frame(rows, ["history", "player", "line_frequency", *shares], self.game)

    def __str__(self) -> str:
        lines = [*(f"Lock: {lock}" for lock in self.locks), f"Baseline: {self.baseline}", "", *self._winnings()]
        lines += self.notes
        for seat in sorted(self.grouped, key=lambda seat: seat != self.free_seat):
            name = self.seat_names[seat]
            heading = f"How the {name} adapts, and what each change wins from the locked player:"
            if seat != self.free_seat:
                heading = f"How the locked {name} plays differently, and what that wins from the baseline:"
            lines += ["", heading, str(self.grouped[seat])]
        for seat in sorted(SEATS, key=lambda seat: seat == self.free_seat):
            role = "adapting" if seat == self.free_seat else "locked"
            lines += ["", f"What changed most for the {self.seat_names[seat]} ({role}):"]
            lines += [_in_two_lines(change.text) for change in self.changes if change.player == seat] or [
                f"  No common decision moved by {_SMALLEST_SHIFT:.0%} or more."
            ]
        return "\n".join(lines)

    def _winnings(self) -> list[str]:
        seat = self.free_seat or SEATS[IP]
        rows = {
            "with no locks": self.baseline_mbb[seat],
            "against the locked player, without adapting": self.unadapted_mbb[seat] if self.unadapted_mbb else None,
            "against the locked player, " + ("adapting" if self.free_seat else "locked too"): self.locked_mbb[seat],
        }
        if self.countered_mbb is not None:
            rows["adapting, against a best response instead"] = self.countered_mbb
        lines = [f"What the {self.seat_names[seat]} wins, in mbb/hand ({self.game}):"]
        lines += [f"  {label:<44}{mbb:>+10,.1f}" for label, mbb in rows.items() if mbb is not None]
        if self.gain_mbb is None or self.shortfall_mbb is None:
            return lines
        moved = self.locked_mbb[seat] - self.baseline_mbb[seat]
        lines.append(
            f"The lock moves the game's value by {moved:+,.1f}, of which adapting brings {self.gain_mbb:+,.1f}."
        )
        errors = [f"the adapted play is {self.shortfall_mbb:,.1f} short of a best response"]
        if self.baseline_exploitability_mbb is not None:
            errors.append(f"the baseline's exploitability is {self.baseline_exploitability_mbb:,.1f}")
        lines.append(f"Errors: {'; '.join(errors)}.")
        if self.gain_mbb < self.shortfall_mbb:
            lines.append("The gain is smaller than the solve's error; a longer or finer solve would show it better.")
        return lines


def lock_report(locked: Strategy, baseline: Strategy, *, changes: int = 5, threads: int | None = None) -> LockReport:
    """Compare a strategy solved with locks and one of the same game without. `changes` is the number for each seat."""
    if not isinstance(locked, Strategy) or not isinstance(baseline, Strategy):
        raise BadugiError(
            "a lock report compares two strategies, from solve, spot or load", "lock_report_needs_strategies"
        )
    record, policy, plain = locked.record, core_of(locked).policy, core_of(baseline).policy
    if record is None or not record.locks:
        raise BadugiError(
            f"{locked.name} was not solved with locks; give the locked strategy first",
            "not_locked",
            strategy=locked.name,
        )
    changes = as_whole(changes)
    if not isinstance(changes, int) or changes < 0:
        raise BadugiError(
            f"changes must be a whole number from 0 up, not {changes!r}", "bad_change_count", given=repr(changes)
        )
    check_baseline(baseline, policy.root)
    free = free_seat(core_of(locked).analyst.locks)
    found = sorted(_changes(policy, plain), key=lambda c: -c.weight)
    largest = [change for seat in SEATS for change in [c for c in found if c.player == seat][:changes]]
    model = shared_model(policy, plain)
    locked_mbb = _self_play(locked, model, threads)
    unadapted_mbb = _by_seat(head_to_head(plain, policy, threads)) if model else None
    grouped = {}
    if model and unadapted_mbb:
        old, new = plain.in_model(model), policy.in_model(model)
        for seat, other in ((OOP, IP), (IP, OOP)):
            against, won = (new, locked_mbb[SEATS[seat]]) if seat == free else (old, -unadapted_mbb[SEATS[other]])
            grouped[SEATS[seat]] = changes_of(split_gain(Players(old, new, against), [seat], threads), won, model.name)
    return LockReport(
        locks=record.locks,
        baseline=baseline.name,
        seat_names=seat_names(policy.start),
        free_seat=None if free is None else SEATS[free],
        baseline_mbb=_self_play(baseline, model, threads),
        locked_mbb=locked_mbb,
        unadapted_mbb=unadapted_mbb,
        shortfall_mbb=None if free is None else shortfall_mbb(record, free),
        countered_mbb=None if free is None else -record.best_response_mbb[1 - free],
        baseline_exploitability_mbb=baseline.record.exploitability_mbb if baseline.record else None,
        changes=tuple(sorted(largest, key=lambda change: -change.weight)),
        game=(model or policy.model).name,
        notes=_model_notes(locked, baseline, model),
        grouped=grouped,
    )


def shortfall_mbb(record: SolveRecord, seat: int) -> float:
    """What a best response in `seat` wins beyond the strategy's own play there."""
    return max(0.0, record.best_response_mbb[seat] - record.value_mbb[seat])


def check_baseline(baseline: Strategy, root: Root) -> None:
    """Refuse a baseline that is not an unlocked strategy for this very game."""
    core_of(baseline).root.check_same(root, f"the baseline {baseline.name} is for another game")
    if baseline.record and baseline.record.locks:
        raise BadugiError(
            f"the baseline {baseline.name} was itself solved with locks", "baseline_is_locked", strategy=baseline.name
        )


def _self_play(strategy: Strategy, model: CardModel | None, threads: int | None) -> dict[str, float]:
    """In `model`, or with none in the strategy's own."""
    policy = core_of(strategy).policy
    if model and model.n_levels != policy.model.n_levels:
        policy = policy.in_model(model)
    elif strategy.record:
        return _by_seat(strategy.record.value_mbb)
    return _by_seat(head_to_head(policy, policy, threads))


def _model_notes(locked: Strategy, baseline: Strategy, shared: CardModel | None) -> tuple[str, ...]:
    levels = [core_of(strategy).policy.model.n_levels for strategy in (locked, baseline)]
    if shared is None:
        reason = no_shared_model((locked.name, baseline.name), levels)
        return (f"{reason} So the gain from adapting is unknown, and each value is in its strategy's own model.",)
    if levels[0] != levels[1]:
        return ("The two differ in their levels. Errors and best responses are in each strategy's own model.",)
    if len({bool(each.record and each.record.is_fitted) for each in (locked, baseline)}) > 1:
        return ("Only one of the two has fitted tables, so some of the changes and the gain come from the fit.",)
    return ()


def _by_seat(figures: tuple[float, float]) -> dict[str, float]:
    return dict(zip(SEATS, map(float, figures), strict=True))


def _changes(locked: Policy, plain: Policy) -> Iterator[Change]:
    """Depth first, so that each subgame is unpacked once."""

    @lru_cache(256)
    def twin(point: Reached) -> Reached:
        return twin(point.before).after(point.action_index) if point.before else Reached(plain.start, (plain, plain))

    def is_common(point: Reached) -> bool:
        return not point.state.is_over and min(point.frequency, twin(point).frequency) >= _RAREST_LINE

    for point in filter(is_common, follow_play((locked, locked), is_common)):
        before, after = plain.model.by_value(twin(point).taken), locked.model.by_value(point.taken)
        if change := _change(point.state, point.frequency, before / before.sum(), after / after.sum()):
            yield change


def _change(state: PublicState, frequency: float, before: Vector, after: Vector) -> Change | None:
    """`before` and `after` are (actions, 1092): the share of the range that holds each value and takes each action."""
    was, now = before.sum(axis=1), after.sum(axis=1)
    shifts = now - was
    if np.abs(shifts).max() < _SMALLEST_SHIFT:
        return None
    rose, fell = int(shifts.argmax()), int(shifts.argmin())
    # A group that left the one action or joined the other. It may have done so by being here more or less often.
    moved = np.bincount(_GROUP_OF_VALUE, (after - before)[rose] - (after - before)[fell])
    leading = [group for group in np.argsort(-moved)[:_MAX_GROUPS] if moved[group] >= _NOTABLE_GROUP * moved.max()]
    hands = tuple(str(_GROUP_NAMES[group]) for group in sorted(leading, key=list(_GROUP_OF_VALUE).index))
    actions = state.legal_actions
    moves = ", ".join(f"{action_words(actions[index])} {was[index]:.0%} -> {now[index]:.0%}" for index in (rose, fell))
    where = f"{state.history or 'the start'} ({_situation(state)}; {100 * frequency:.3g}% of hands)"
    return Change(
        history=state.history,
        player=SEATS[state.player],
        line_frequency=frequency,
        before=dict(zip(actions, was.tolist(), strict=True)),
        after=dict(zip(actions, now.tolist(), strict=True)),
        hands=hands,
        text=f"At {where}: {moves}, mostly {', '.join(hands)}",
    )


def _situation(state: PublicState) -> str:
    parts = [STAGE_WORDS[state.stage]]
    if (count := state.last_draw(1 - state.player)) is not None:
        parts.append(f"opponent drew {count}" if count else "opponent pat")
    if state.to_call and state.stages[-1]:
        parts.append(f"facing a {state.stages[-1][-1]}")
    return ", ".join(parts)


def _in_two_lines(text: str) -> str:
    return "  " + text.replace("): ", "):\n      ", 1)
