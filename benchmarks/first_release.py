"""The time and memory of a solve, beside release 1.0.0 on the same machine."""

import os
import tempfile
from pathlib import Path

from benchmarks.tools import OUR_COMMAND, Run, Skipped, run_solve, say, table

_SPOT = "spot --oop bb:call --ip utg:open --pot 4.5bb --from draw1"
_TOY = "--cap 1 --buckets 8 --max-draws 1 --iterations 5"
#: The first release's command and ours. Its solves all have one level.
_PAIRS = (
    ("solve", "solve --levels 1"),
    ("solve --preset quick", "solve --preset quick --levels 1"),
    ("solve --preset quick", "solve --preset quick"),
    (_SPOT, _SPOT),
)


def run(quick: bool) -> str:
    if not (released := os.environ.get("BADUGI_BASELINE")):
        raise Skipped("BADUGI_BASELINE must name the badugi command of an installation of commit df5c0fa")
    pairs: list[tuple[Run, Run]] = []
    for old, new in _PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            theirs = run_solve([released], f"{old} {_TOY * quick}", Path(folder, "old.badugi"))
            ours = run_solve(OUR_COMMAND, f"{new} {_TOY * quick}", Path(folder, "new.badugi"))
        say(f"{new}: {theirs.seconds:.0f} s then, and {ours.seconds:.0f} s now")
        pairs.append((theirs, ours))
    rows = [
        [name, release, *_figures(each)]
        for name, pair in zip(("`standard`", "`quick`", "`quick`, now with a tilt", "a spot"), pairs, strict=True)
        for release, each in zip(("1.0.0", "this one"), pair, strict=True)
    ]
    (then, now), (spot_then, spot_now) = pairs[0], pairs[-1]
    return "\n\n".join(
        [
            "Each row is one command on all cores, at cap 5. The first two have `--levels 1`, so both releases solve "
            "and measure the independent-deck model. The spot is `bb:call` against `utg:open` from the first draw, "
            "to 1% of its pot of 4.5 bb. It and the tilt are now measured in the card-aware model. Training "
            "includes the pilot, and the rest is set-up, measuring and saving.",
            table(["solve", "release", "mbb/hand (model)", "training", "the rest", "peak memory"], rows),
            f"`standard` trains {then.training_seconds / now.training_seconds:.2f} times as fast, in "
            f"{now.peak_bytes / then.peak_bytes:.2f} of the memory, and the rest takes "
            f"{now.other_seconds / then.other_seconds:.2f} of the time. The spot takes "
            f"{spot_now.seconds / spot_then.seconds:.2f} of the time from start to finish.",
        ]
    )


def _figures(each: Run) -> list[str]:
    times = (f"{seconds:.1f} s" for seconds in (each.training_seconds, each.other_seconds))
    return [f"{each.exploitability_mbb:.1f}", *times, f"{each.peak_bytes / 1e9:.2f} GB"]
