"""Presets, and what a user can ask of a solve."""

import math
from dataclasses import dataclass
from pathlib import Path

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.levels import MAX_LEVELS, grid_size
from badugi_abstractions.tree import lines_per_block
from badugi_game.errors import BadugiError, check_whole
from badugi_game.public_state import PublicState
from badugi_game.rules import LAST_ROUND, Rules
from badugi_solver.threads import thread_count
from badugi_solver.training.regrets import Rounding

MAX_ITERATIONS = 1_000_000


@dataclass(frozen=True)
class Preset:
    cells: int  # for the default rules
    iterations: int
    patience: float  # how much must be at stake before a quiet draw is visited; 0 visits all, always
    rounding: Rounding

    def abstraction(self, start: PublicState) -> Abstraction:
        """A smaller game gets fewer cells, though not in proportion: its lines are busier."""
        return Abstraction.adaptive(int(self.cells * min(1.0, _n_lines(start) / _n_lines(_DEFAULT_START)) ** 0.75))


PRESETS = {
    "quick": Preset(125_000_000, 300, 5e-4, Rounding(tolerance=1e-5)),
    "standard": Preset(290_000_000, 600, 2e-4, Rounding(tolerance=3e-6)),
    "reference": Preset(1_150_000_000, 1200, 1e-4, Rounding()),
}
#: Levels need more cells. On a real deck they gain little from more iterations.
_PRESETS_WITH_LEVELS = {
    "quick": Preset(160_000_000, 150, 5e-4, Rounding(tolerance=1e-5)),
    "standard": Preset(620_000_000, 250, 2e-4, Rounding(tolerance=3e-6)),
    "reference": Preset(1_600_000_000, 500, 1e-4, Rounding()),
}
DEFAULT_PRESET = "standard"
COMPACT = Rounding(tolerance=3e-6, compression=15)
_DEFAULT_START = PublicState.start(Rules())


def _n_lines(start: PublicState) -> float:
    """Roughly how many last rounds the game has, at four pairs of counts to a draw."""
    betting, rounds = betting_rounds(start.rules), range(start.round, LAST_ROUND)
    return math.prod(4 * lines_per_block(betting, index, start.is_draw and index == start.round) for index in rounds)


@dataclass(frozen=True)
class Settings:
    """A solve stops at whichever of `iterations`, `seconds` (of training) and `target_mbb` comes first.

    With none of them it runs the preset's iterations. `abstraction` or `memory` (bytes) replaces the preset's tree.
    With `output`, the strategy is written there, and checkpoints beside it every `checkpoint_seconds`.
    """

    preset: str = DEFAULT_PRESET
    abstraction: Abstraction | None = None
    memory: int | None = None
    iterations: int | None = None
    seconds: float | None = None
    target_mbb: float | None = None
    threads: int | None = None
    output: Path | None = None
    force: bool = False
    resume: bool = False
    checkpoint_seconds: float = 300.0
    keep_checkpoint: bool = False
    compact: bool = False
    progress: bool = False
    levels: int | None = None  # the most, on the busiest lines
    tilt: bool | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise BadugiError(
                f"there is no preset {self.preset!r}; choose {', '.join(PRESETS)}",
                "unknown_preset",
                given=repr(self.preset),
                choices=list(PRESETS),
            )
        if self.abstraction is not None and not isinstance(self.abstraction, Abstraction):
            raise BadugiError(
                f"the abstraction must be an Abstraction, not {self.abstraction!r}",
                "not_an_abstraction",
                given=repr(self.abstraction),
            )
        count = self.iterations
        if count is not None and (not isinstance(count, int) or not 1 <= count <= MAX_ITERATIONS):
            raise BadugiError(
                f"iterations must be a whole number from 1 to {MAX_ITERATIONS:,}, not {count!r}",
                "not_whole_number",
                what="iterations",
                least=1,
                most=MAX_ITERATIONS,
                given=repr(count),
            )
        amounts = {
            "memory": self.memory,
            "time": self.seconds,
            "target": self.target_mbb,
            "checkpoint interval": self.checkpoint_seconds,
        }
        for name, amount in amounts.items():
            if amount is not None and (not isinstance(amount, int | float) or not 0 < amount < math.inf):
                raise BadugiError(
                    f"the {name} must be a number above 0, not {amount!r}",
                    "not_above_zero",
                    what=name,
                    given=repr(amount),
                )
        if self.output is None and (self.resume or self.keep_checkpoint):
            raise BadugiError("checkpoints are kept beside the output file, so name one", "checkpoint_without_output")
        if self.levels is not None:
            check_whole("levels", self.levels, 1, MAX_LEVELS)
        thread_count(self.threads)

    @property
    def n_levels(self) -> int:
        return grid_size(self.levels or 1)

    @property
    def defaults(self) -> Preset:
        return (_PRESETS_WITH_LEVELS if self.n_levels > 1 else PRESETS)[self.preset]

    @property
    def rounding(self) -> Rounding:
        return COMPACT if self.compact else self.defaults.rounding

    @property
    def has_limit(self) -> bool:
        return (self.iterations, self.seconds, self.target_mbb) != (None, None, None)

    @property
    def last_iteration(self) -> int | None:
        """None if only the time or the target ends the solve."""
        return self.iterations if self.has_limit else self.defaults.iterations
