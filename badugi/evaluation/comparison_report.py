"""A comparison as one HTML page that needs no other file and no script. The plots are inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.ticker import MaxNLocator

from badugi.wording import signed

#: The plots' drawing area, between the labels and the figures.
_LEFT, _RIGHT = 250, 730
_MAX_LABEL = 36


@dataclass(frozen=True)
class Plot:
    """Win rates as bars from zero, each with its interval."""

    rows: Sequence[Any]  # each has a label, mbb and ci95
    ticks: Sequence[float]

    @classmethod
    def of(cls, rows: Sequence[Any]) -> "Plot":
        ends = [0, *(row.mbb + side * (row.ci95 or 0) for row in rows for side in (-1, 1))]
        low, high = (min(ends), max(ends)) if max(ends) - min(ends) > 0.1 else (-1, 1)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        return cls(rows, [round(float(tick), 6) + 0.0 for tick in ticks])

    def x(self, mbb: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (mbb - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


def report_html(**parts: Any) -> str:
    """`parts` are what the template names."""
    pages = Environment(
        loader=PackageLoader("badugi.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["signed"] = signed
    return pages.get_template("comparison.html.j2").render(plot_of=Plot.of, max_label=_MAX_LABEL, **parts)
