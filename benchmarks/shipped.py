"""``python -m benchmarks.shipped``: print the figures of results/README.md, and redraw its plot."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

import badugi
from badugi.strategy import core_of
from badugi.study.charts import MIN_FREQUENCY
from badugi.study.plots import FOCUS_COLOUR
from badugi_game.values import VALUE_SIZES
from badugi_solver.evaluation.census import take_census
from badugi_solver.files import write_file
from badugi_solver.strategy.file import SolveRecord

_PLOT = Path(__file__).parent.parent / "results" / "convergence.svg"
_DECISIONS = {"button, first in": "", "big blind, facing a raise": "r", "big blind, after a limp": "c"}


def convergence_plot(record: SolveRecord) -> bytes:
    iterations, _, errors = zip(*record.convergence, strict=True)
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="iterations", ylabel="mbb/hand")
    axes.set_title("Exploitability in the independent-deck model", loc="left")
    axes.plot(iterations, errors, "o-", color=FOCUS_COLOUR)
    for point in zip(iterations, errors, strict=True):
        axes.annotate(f"{point[1]:.1f}", point, xytext=(5, 5), textcoords="offset points")
    axes.set(xticks=iterations, yticks=(5, 10, 20, 50, 100), xmargin=0.1, ymargin=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def snows(strategy: badugi.Strategy, min_frequency: float = MIN_FREQUENCY) -> tuple[list[float], list[float]]:
    """In self-play. Standing pat again with the same hand is the same snow."""
    begun, snowing, pats = np.zeros(2), np.zeros(3), np.zeros(3)
    for key, counted in take_census(core_of(strategy).policy, min_frequency, False).draws.items():
        without_badugi = counted[0, VALUE_SIZES < 4].sum()
        begun[key.seat] += 0 if key.was_pat else without_badugi
        snowing[key.draw_index] += without_badugi
        pats[key.draw_index] += counted[0].sum()
    return begun.tolist(), (snowing / np.maximum(pats, 1e-300)).tolist()


def main() -> None:
    strategy = badugi.load()
    record = strategy.record
    assert record is not None
    write_file(_PLOT, convergence_plot(record), overwrite=True)
    against_button, as_button = record.best_response_mbb
    print(f"{record.cells:,} cells, {record.iterations} iterations, {record.exploitability_mbb:.2f} mbb/hand")
    print(f"the button wins {record.value_mbb[1]:.1f}; the game's value is {-against_button:.1f} to {as_button:.1f}")
    for name, history in _DECISIONS.items():
        shares = strategy.table(history).frequencies
        print(f"{name}: {', '.join(f'{action} {share:.1%}' for action, share in shares.items())}")
    begun, of_pats = snows(strategy)
    print(f"snows begun per hand, by seat: {begun}; their share of the pats at each draw: {of_pats}")


if __name__ == "__main__":
    main()
