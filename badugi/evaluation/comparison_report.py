"""A comparison as one HTML page that needs no other file and no script. The plots are inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.ticker import MaxNLocator

from badugi.evaluation.comparisons import Comparison, CrossTable
from badugi.wording import game_words, signed
from game.history_notation import STAGE_WORDS
from game.rules import STAGES
from solver.real_deck.estimate import Estimate

#: The plots' drawing area, between the labels and the figures.
_LEFT, _RIGHT = 250, 730
_MAX_LABEL = 36


class Row(NamedTuple):
    label: str
    mbb: float
    ci95: float | None  # None for an exact figure


@dataclass(frozen=True)
class Plot:
    """Win rates as bars from zero, each with its interval."""

    rows: Sequence[Row]
    ticks: Sequence[float]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Plot":
        ends = [0, *(row.mbb + side * (row.ci95 or 0) for row in rows for side in (-1, 1))]
        low, high = (min(ends), max(ends)) if max(ends) - min(ends) > 0.1 else (-1, 1)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        return cls(rows, [round(float(tick), 6) + 0.0 for tick in ticks])

    def x(self, mbb: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (mbb - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


def report_html(table: CrossTable) -> str:
    pages = Environment(
        loader=PackageLoader("badugi.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["signed"] = signed
    ranked = sorted(zip(table.names, table.mean_mbb, strict=True), key=lambda entry: -entry[1].mbb)
    return pages.get_template("comparison.html.j2").render(
        table=table,
        game=game_words(table.pairs[0, 1]._start),
        pairs=list(table.pairs.values()),
        standings=Plot.of([_sampled(name, mean) for name, mean in ranked]),
        result_plot=lambda pair: Plot.of(_result_rows(pair)),
        stage_plot=_stage_plot,
        max_label=_MAX_LABEL,
    )


def _result_rows(pair: Comparison) -> list[Row]:
    rows = []
    if pair.model_mbb is not None and pair.model_by_seat_mbb:
        rows.append(Row("Model, exact", pair.model_mbb, None))
    if pair.used_aivat:
        rows.append(_sampled("Real deck, AIVAT", pair.real_deck))
    rows.append(_sampled("Real deck, plain duplicate", pair.plain))
    for seat, name in pair.seat_names.items():
        if pair.model_by_seat_mbb:
            rows.append(Row(f"As {name}: model", pair.model_by_seat_mbb[seat], None))
        rows.append(_sampled(f"As {name}: real deck", pair.plain_by_seat[seat]))
    return rows


def _sampled(label: str, estimate: Estimate) -> Row:
    return Row(label, estimate.mbb, estimate.ci95)


def _stage_plot(pair: Comparison) -> Plot:
    costs = pair.cost_by_stage_mbb
    rows = [Row(STAGE_WORDS[STAGES.index(stage)].capitalize(), mbb, None) for stage, mbb in costs.items()]
    return Plot.of([*rows, Row("All rarer decisions", (pair.model_mbb or 0) - sum(costs.values()), None)])
