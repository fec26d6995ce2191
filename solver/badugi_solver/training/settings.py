"""Presets, and what a user can ask of a solve."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.levels import MAX_LEVELS, grid_size
from badugi_abstractions.tree import lines_per_block
from badugi_game.errors import BadugiError, check_whole
from badugi_game.public_state import PublicState
from badugi_game.rules import LAST_ROUND, STAGES, Rules
from badugi_solver.threads import thread_count
from badugi_solver.training.regrets import Rounding

MAX_ITERATIONS = 1_000_000
DEFAULT_LEVELS = 3


@dataclass(frozen=True)
class Preset:
    cells: int  # for the default rules
    iterations: int
    patience: float  # how much must be at stake before a quiet draw is visited; 0 visits all, always
    rounding: Rounding
    spot_share: float = 1.0  # of the cells

    def abstraction(self, start: PublicState) -> Abstraction:
        """A smaller game gets fewer cells, though not in proportion: its lines are busier."""
        cells = self.cells * (self.spot_share if start.first_stage else 1)
        return Abstraction.adaptive(int(cells * min(1.0, _n_lines(start) / _n_lines(_DEFAULT_START)) ** 0.75))


#: With one level.
PRESETS = {
    "quick": Preset(125_000_000, 300, 5e-4, Rounding(tolerance=1e-5)),
    "standard": Preset(255_000_000, 300, 1e-3, Rounding(tolerance=3e-6)),
    "reference": Preset(1_150_000_000, 1200, 1e-4, Rounding()),
}
#: With levels and no tilt, as in a spot or a solve with a target. A busy line has its cells once for each level.
#: `quick` is kept smaller, since a review runs it to the end for every spot. With `standard`, a spot needs only half
#: the cells to reach 1% of its pot.
_PRESETS_WITH_LEVELS = {
    "quick": Preset(160_000_000, 150, 5e-4, Rounding(tolerance=1e-5)),
    "standard": Preset(580_000_000, 600, 1e-3, Rounding(tolerance=3e-6), spot_share=0.5),
    "reference": Preset(2_300_000_000, 1200, 1e-4, Rounding()),
}
#: With a tilt, as in the whole game. A tilted cell counts three times.
_PRESETS_WITH_TILT = {
    "quick": Preset(160_000_000, 180, 1e-3, Rounding(tolerance=1e-5, holdings=3e5, least_spread=3e-3)),
    "standard": Preset(420_000_000, 200, 4e-4, Rounding(tolerance=1e-5, least_spread=3e-3)),
    "reference": Preset(1_100_000_000, 320, 2e-4, Rounding()),
}
#: The cells and iterations that presets have had, by (name, has levels, has a tilt). A solve ends as it began.
_FORMER_SIZES = {
    ("quick", False, False): [(125_000_000, 300)],
    ("standard", False, False): [(290_000_000, 600)],
    ("reference", False, False): [(1_150_000_000, 1200)],
    ("quick", True, False): [(160_000_000, 150)],
    ("standard", True, False): [(580_000_000, 600)],
    ("reference", True, False): [(2_300_000_000, 1200)],
    ("quick", True, True): [(150_000_000, 150)],
    ("standard", True, True): [(540_000_000, 340)],
    ("reference", True, True): [(1_500_000_000, 800)],
}
DEFAULT_PRESET = "standard"
COMPACT = Rounding(tolerance=1e-5, compression=19, least_spread=3e-3)
#: For a tilted preset that is already rounded like `COMPACT`.
_MORE_COMPACT = replace(COMPACT, tolerance=5e-5, holdings=2.5e5, fewest_holdings=100, least_spread=3e-2)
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
    `for_game` chooses `levels` and `tilt` where they are None, and the preset's figures depend on both.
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
    measure_every: int | None = None  # iterations; in place of the usual schedule
    fit_tables: bool | None = None  # see `fits_tables`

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
        if self.iterations is not None:
            object.__setattr__(self, "iterations", check_whole("iterations", self.iterations, 1, MAX_ITERATIONS))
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
            object.__setattr__(self, "levels", check_whole("levels", self.levels, 1, MAX_LEVELS))
        if self.measure_every is not None:
            every = check_whole("the iterations between measurements", self.measure_every, 1, MAX_ITERATIONS)
            object.__setattr__(self, "measure_every", every)
        self._check_tilt()
        thread_count(self.threads)

    def _check_tilt(self) -> None:
        if self.tilt is not None and not isinstance(self.tilt, bool):
            raise BadugiError(f"tilt must be True or False, not {self.tilt!r}", "bad_tilt", given=repr(self.tilt))
        if self.fit_tables is not None and not isinstance(self.fit_tables, bool):
            given = repr(self.fit_tables)
            raise BadugiError(f"fit_tables must be True or False, not {given}", "bad_fit_tables", given=given)
        if self.fit_tables and self.tilt is False:
            raise BadugiError(
                "this solve has no tilt, so its tables are trained in their model already; leave out --fit-tables",
                "fit_without_tilt",
            )
        if self.tilt and self.levels == 1:
            raise BadugiError(
                "a tilt plays by the cards seen, which one level ignores; give more --levels, or --no-tilt",
                "tilt_without_levels",
                levels=self.levels,
            )
        if self.tilt and self.target_mbb is not None:
            raise BadugiError(
                "a solve with a tilt cannot have a target, since its figure in the model levels off however well it "
                "plays real cards; give --iterations or --time, or start a solve with --no-tilt",
                "tilt_with_target",
                target_mbb=self.target_mbb,
            )

    def for_game(self, start: PublicState) -> "Settings":
        """With `levels` and `tilt` decided, for the game or spot that begins at `start`."""
        if self.tilt and start.round > 0:
            raise BadugiError(
                f"a tilt needs the whole game or a spot from {STAGES[1]}, and this spot is from {STAGES[start.stage]}; "
                "leave out --tilt",
                "tilt_after_first_draw",
                stage=STAGES[start.stage],
            )
        suits_tilt = not start.first_stage and self.is_adaptive and self.n_levels > 1 and self.target_mbb is None
        return replace(self, levels=self.n_levels, tilt=suits_tilt if self.tilt is None else self.tilt)

    def as_begun(self, start: PublicState, recorded_abstraction: object) -> "Settings":
        """For resuming. If the recorded tree is what this preset once gave, the preset's sizes of that time."""
        if self.abstraction or self.memory or recorded_abstraction == str(self.defaults.abstraction(start)):
            return self
        for cells, iterations in _FORMER_SIZES.get((self.preset, self.n_levels > 1, bool(self.tilt)), []):
            abstraction = replace(self.defaults, cells=cells, spot_share=1).abstraction(start)
            if recorded_abstraction == str(abstraction):
                return replace(
                    self, abstraction=abstraction, iterations=self.iterations if self.has_limit else iterations
                )
        return self

    def fits_tables(self, on_cluster: bool) -> bool:
        """Unless told, only `reference` does, with its own tree and iterations. A fit runs on one machine."""
        if self.fit_tables is not None:
            return self.fit_tables
        is_changed = self.abstraction or self.memory or self.has_limit
        return self.preset == "reference" and bool(self.tilt) and not (is_changed or on_cluster)

    @property
    def is_adaptive(self) -> bool:
        return self.abstraction is None or self.abstraction.cells is not None

    @property
    def n_levels(self) -> int:
        return grid_size(self.levels or (DEFAULT_LEVELS if self.is_adaptive or self.tilt else 1))

    @property
    def defaults(self) -> Preset:
        presets = _PRESETS_WITH_TILT if self.tilt else _PRESETS_WITH_LEVELS if self.n_levels > 1 else PRESETS
        return presets[self.preset]

    @property
    def rounding(self) -> Rounding:
        if not self.compact:
            return self.defaults.rounding
        return _MORE_COMPACT if self.tilt and self.preset != "reference" else COMPACT

    @property
    def has_limit(self) -> bool:
        return (self.iterations, self.seconds, self.target_mbb) != (None, None, None)

    @property
    def last_iteration(self) -> int | None:
        """None if only the time or the target ends the solve."""
        return self.iterations if self.has_limit else self.defaults.iterations
