"""Figures and plain-text tables as results, reports and commands show them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from badugi_game.notation.history import STAGE_WORDS
from badugi_game.public_state import PublicState
from badugi_game.rules import SEATS

if TYPE_CHECKING:
    from badugi_solver.real_deck.estimate import Estimate

#: The game that the exact figures of a strategy without levels hold in. Results name their own, as `game`.
MODEL = "independent-deck model"


def model_note(model: str) -> str:
    return f"Figures hold in the {model}."


def tilt_note(name: str) -> str:
    return f"Figures in the model are for the tables of {name}, which approximate its tilt; go by the real deck."


def model_names(models: Iterable[str]) -> str:
    """For figures of several strategies, each in its own model.

    >>> model_names(["card-aware model", MODEL, MODEL])
    'card-aware model and the independent-deck model'
    """
    return " and the ".join(sorted(set(models))) or MODEL


def no_shared_model(names: Sequence[str], levels: Sequence[int]) -> str:
    """Why two strategies cannot be played against each other exactly."""
    return (
        f"There is no exact result: {names[0]} has {levels[0]} levels of cards seen and {names[1]} has {levels[1]}, "
        "which cut across each other, so that no model holds both."
    )


def percent(share: float) -> str:
    """Only never and always are shown as 0% and 100%.

    >>> percent(0), percent(0.0002), percent(0.625), percent(0.9999), percent(1)
    ('0%', '<0.1%', '62.5%', '>99.9%', '100%')
    """
    share = round(share, 9)
    if share in (0, 1):
        return f"{abs(share):.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def signed(mbb: float) -> str:
    """A win rate as it is printed.

    >>> signed(1234.56), signed(-0.01)
    ('+1,234.6', '+0.0')
    """
    return f"{mbb:+z,.1f}"


def sampled(won: "Estimate") -> str:
    """A win rate with its interval."""
    return f"{signed(won.mbb)} ± {won.ci95:.1f}"


def how_often(share: float) -> str:
    """
    >>> how_often(0.25), how_often(0.0004)
    ('25.0% of the hands', '1 in 2,500 hands')
    """
    return f"1 in {float(f'{1 / share:.3g}'):,.0f} hands" if 0 < share < 0.01 else f"{percent(share)} of the hands"


def chips(amount: float) -> str:
    """
    >>> chips(1200), chips(0.25)
    ('1,200', '0.25')
    """
    return f"{amount:,.12g}"


def duration(seconds: float) -> str:
    """
    >>> duration(3.21), duration(200), duration(4000)
    ('3.2 s', '3 min 20 s', '1 h 6 min')
    """
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def seat_names(start: PublicState) -> dict[str, str]:
    """The names at the table of ``oop`` and ``ip``."""
    return {name: start.seat_name(seat) for seat, name in enumerate(SEATS)}


def game_words(start: PublicState) -> str:
    """The rules, and where a spot starts."""
    rules = start.rules
    parts = [f"cap {rules.cap}", f"bets {chips(rules.small_bet)}/{chips(rules.big_bet)}"]
    if start.first_stage:
        pot = f"pot {start.pot / rules.big_blind:g} bb"
        return ", ".join([f"from the {STAGE_WORDS[start.stage]}", pot, *parts])
    parts.insert(1, f"blinds {chips(rules.small_blind)}/{chips(rules.big_blind)}")
    parts += [f"ante {chips(rules.ante)}"] * (rules.ante > 0) + ["blind against blind"] * rules.blind_vs_blind
    return ", ".join(parts)
