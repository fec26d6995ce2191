"""The abstraction as a value that users choose."""

from dataclasses import dataclass

from badugi_game.errors import BadugiError, as_whole, check_whole
from badugi_game.public_state import N_COUNTS
from badugi_game.values import N_VALUES

MAX_CELLS = 10**13


@dataclass(frozen=True)
class Abstraction:
    """How finely a solve tells hands apart, and which draw counts it considers. Make one with a class method.

    The first betting round or draw of any solve has a bucket for every hand value.
    """

    cells: int | None = None
    buckets: tuple[int, int, int] | None = None
    max_draws: tuple[int, int, int] | None = None

    def __post_init__(self) -> None:
        if self.cells is not None:
            if self.buckets is not None or self.max_draws is not None:
                raise BadugiError(
                    "an abstraction has either a number of cells, or buckets and draws, not both", "cells_and_buckets"
                )
            object.__setattr__(self, "cells", check_whole("cells", self.cells, 1, MAX_CELLS))
            return
        for name, low, high in (("buckets", 2, N_VALUES), ("max_draws", 0, N_COUNTS - 1)):
            given = as_whole(getattr(self, name))
            numbers = (given,) * 3 if isinstance(given, int) else given
            if not isinstance(numbers, tuple | list) or len(numbers) != 3:
                raise BadugiError(
                    f"{name} must be one number or three, not {given!r}",
                    "not_one_or_three",
                    name=name,
                    given=repr(given),
                )
            numbers = tuple(map(as_whole, numbers))
            if not all(isinstance(number, int) and low <= number <= high for number in numbers):
                raise BadugiError(
                    f"{name} must be whole numbers from {low} to {high:,}, not {given!r}",
                    "not_whole_numbers",
                    name=name,
                    least=low,
                    most=high,
                    given=repr(given),
                )
            object.__setattr__(self, name, tuple(numbers))

    @classmethod
    def adaptive(cls, cells: float) -> "Abstraction":
        """Spend about `cells` regrets where they matter: a short pilot solve finds the busy lines, which get more
        buckets and more draw counts. A game's smallest tree may be larger, and its lossless one smaller."""
        return cls(cells=int(cells) if isinstance(cells, float) and 0 <= cells <= MAX_CELLS else cells)  # type: ignore[arg-type]

    @classmethod
    def uniform(
        cls, buckets: int | tuple[int, int, int], max_draws: int | tuple[int, int, int] = (3, 2, 2)
    ) -> "Abstraction":
        """The same detail on every line: the buckets after each draw, and the most cards taken at each."""
        return cls(buckets=buckets, max_draws=max_draws)  # type: ignore[arg-type]

    @classmethod
    def lossless(cls) -> "Abstraction":
        """A bucket for every value, and every draw count."""
        return cls.uniform(N_VALUES, N_COUNTS - 1)

    def __str__(self) -> str:
        if self.buckets is None or self.max_draws is None:
            return f"adaptive, {self.cells:,} cells"
        return f"{'/'.join(map(str, self.buckets))} buckets, draws up to {'/'.join(map(str, self.max_draws))}"
