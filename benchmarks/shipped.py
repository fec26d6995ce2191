"""``python -m benchmarks.shipped``: print the figures of results/README.md, and redraw its plot."""

import io
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

import badugi
from badugi.study.charts import snow_frequency
from badugi.study.plots import FOCUS_COLOUR
from solver.files import write_file
from solver.strategy.file import SolveRecord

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
    print(snow_frequency(strategy, progress=True))


if __name__ == "__main__":
    main()
