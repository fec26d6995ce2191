"""Grades one decision by the value that it gives up against a strategy, in the independent-deck model."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from badugi.advice import ActionAdvice, Advice, Note
from badugi.strategy import Strategy
from game.cards import card_names
from game.deal import Decision
from game.errors import BadugiError
from game.hand_notation import Hand
from game.public_state import DRAWS, PublicState
from game.rules import STAGES, Rules
from game.values import value_of
from solver.evaluation.keeps import is_standard_keep, keep_gain

#: An action is part of the mix from this probability on. Smaller ones are mostly what training has yet to wear away.
IN_THE_MIX = 0.01
#: Losses, in big blinds, from which a decision is a mistake and a blunder.
MISTAKE_BB, BLUNDER_BB = 0.05, 0.5
VERDICTS = ("right", "close", "mistake", "blunder")

_ROUGH_NOTES = frozenset({"off_menu", "own_line", "opponent_line", "rare_line"})
_STANDARD_BIG_BLIND = Rules().big_blind


@dataclass(frozen=True)
class Grade:
    """One decision beside the strategy's advice. Values are in big blinds from the decision on."""

    history: str
    cards: tuple[str, ...]
    value: str
    player: str  # "oop" or "ip"
    stage: str
    situation: str
    pot_bb: float
    to_call_bb: float
    action: str
    discard: tuple[str, ...] | None  # on draws, the cards thrown
    probability: float  # the strategy's, of `action`
    ev_bb: float  # of `action`, with the cards really kept
    actions: tuple[ActionAdvice, ...]
    best_action: str  # the most valuable in the mix
    loss_bb: float
    keep_loss_bb: float  # the part of `loss_bb` that is due to keeping other cards
    verdict: str
    notes: tuple[Note, ...]

    @property
    def hand(self) -> str:
        """With `history`, what `Strategy.query` takes."""
        return "".join(self.cards)

    @property
    def rough(self) -> bool:
        """Whether the line is one that the solve gave little or no attention."""
        return any(note.code in _ROUGH_NOTES for note in self.notes)

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "hand": self.hand,
            "cards": list(self.cards),
            "discard": _listed(self.discard),
            "actions": [
                {"action": a.action, "probability": a.probability, "ev_bb": a.ev_bb, "discard": _listed(a.discard)}
                for a in self.actions
            ],
            "rough": self.rough,
            "notes": [asdict(note) for note in self.notes],
        }


@dataclass(frozen=True)
class Score:
    """How many decisions got each verdict, and what they gave up together."""

    decisions: int
    right: int
    close: int
    mistake: int
    blunder: int
    loss_bb: float

    @classmethod
    def of(cls, grades: Iterable[Grade]) -> "Score":
        grades = list(grades)
        counts = Counter(each.verdict for each in grades)
        loss = sum((each.loss_bb for each in grades), 0.0)
        return cls(decisions=len(grades), loss_bb=loss, **{verdict: counts[verdict] for verdict in VERDICTS})

    @property
    def loss_per_decision_bb(self) -> float:
        return self.loss_bb / max(self.decisions, 1)

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "loss_per_decision_bb": self.loss_per_decision_bb}


def standard_start(state: PublicState) -> PublicState:
    """The first decision of `state`'s game at a big blind of 200, so that games which play alike compare equal."""
    rules = state.rules

    def scaled(chips: float) -> float:
        return round(chips * _STANDARD_BIG_BLIND / rules.big_blind, 6)

    if state.first_stage == 0:
        stakes = {name: scaled(getattr(rules, name)) for name in ("small_blind", "big_bet", "ante")}
        return PublicState.start(Rules(rules.cap, **stakes, blind_vs_blind=rules.blind_vs_blind))
    # In a spot the blinds and antes are already in the pot.
    unit_pot = PublicState.start(rules, state.first_stage, rules.big_blind)
    first_pot = state.pot - unit_pot.play(*state.actions).pot + unit_pot.pot
    return PublicState.start(Rules(rules.cap, big_bet=scaled(rules.big_bet)), state.first_stage, scaled(first_pot))


def grade(strategy: Strategy, decision: Decision) -> Grade:
    """Grade `decision`, whose game must be the strategy's but for the size of the chips.

    An action in the mix loses nothing. Any other loses the gap to the best one in the mix, and a draw loses on top of
    that what its keep is worth below the standard one.
    """
    state, action = _in_game_of(strategy, decision.state), decision.action
    free_fold = action == "fold" and "check" in state.legal_actions
    if not free_fold:
        state.play(action)
    thrown = _checked_discards(decision) if state.is_draw else None
    advice = Advice(strategy._table_at(state), Hand(value_of(decision.cards), decision.cards))
    chances, values, notes = advice.probabilities, advice.ev_bb, list(advice.notes)
    mix = [name for name, chance in chances.items() if chance >= IN_THE_MIX]
    best = max(mix, key=values.__getitem__)
    standard_value = 0.0 if free_fold else values[action]
    value, other_keep = standard_value, thrown is not None and not is_standard_keep(decision.cards, thrown)
    if thrown and other_keep:
        value += keep_gain(strategy._analyst, state, decision.cards, thrown)
        usual = " ".join(advice.actions[len(thrown)].discard or ())
        notes.append(Note("other_keep", f"When drawing {len(thrown)}, the strategy throws {usual}."))
    if free_fold:
        notes.append(Note("free_fold", "Checking was free, so there was no need to fold."))
    loss = max(0.0, values[action if action in mix else best] - value)
    return Grade(
        history=state.history,
        cards=tuple(card_names(decision.cards)),
        value=advice.value,
        player=advice.player,
        stage=STAGES[state.stage],
        situation=advice.table.situation,
        pot_bb=advice.table.pot_bb,
        to_call_bb=advice.table.to_call_bb,
        action=action,
        discard=None if thrown is None else tuple(card_names(thrown)),
        probability=chances.get(action, 0.0),
        ev_bb=value,
        actions=advice.actions,
        best_action=best,
        loss_bb=loss,
        keep_loss_bb=min(loss, max(0.0, standard_value - value)),
        verdict=VERDICTS[0 if action in mix and not other_keep else 1 + (loss >= MISTAKE_BB) + (loss >= BLUNDER_BB)],
        notes=tuple(notes),
    )


def _game_differences(first: PublicState, second: PublicState) -> list[str]:
    """What sets the games of two states apart, in words, with amounts scaled to a big blind of 200."""
    first, second = standard_start(first), standard_start(second)
    if first.stage != second.stage:
        return [f"starting at {STAGES[first.stage]} against {STAGES[second.stage]}"]
    pots = [f"pot {first.pot:g} against {second.pot:g}"] if first.stage and first.pot != second.pot else []
    return first.rules.differences(second.rules) + pots


def _in_game_of(strategy: Strategy, state: PublicState) -> PublicState:
    start = strategy._policy.start
    if differences := _game_differences(start, state):
        raise BadugiError(f"{strategy.name} is for another game than this hand: {', '.join(differences)}")
    return start.play(*state.actions)


def _checked_discards(decision: Decision) -> tuple[int, ...]:
    count = DRAWS.index(decision.action)
    if not len(decision.thrown) == len(set(decision.thrown) & set(decision.cards)) == count:
        raise BadugiError(f"{decision.action} must throw {count} of the cards held")
    return decision.thrown


def _listed(cards: tuple[str, ...] | None) -> list[str] | None:
    return None if cards is None else list(cards)
