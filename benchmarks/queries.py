"""How soon the shipped strategy answers, and how fast it plays."""

import json
import re
import statistics
import subprocess
import sys
import time
import timeit
from pathlib import Path

import badugi
from badugi.strategy import core_of
from badugi_game.errors import BadugiError
from badugi_solver.real_deck.match import play_match
from benchmarks.tools import Skipped, table

_HAND = "As2h3dKd"
_HISTORIES = ("", "rc", "rc/21/kb", "rc/21/kbc", "rc/21/kbc/11/kb", "rc/21/kbc/11/kbc/10/kb", "rc/44/b")
_RESOLVED = {"in the last round": "rc/21/kbc/11/kbc/10/k", "after the second draw": "rc/21/kbc/11/k"}
#: Runs the command line, then shows the process's peak memory where Linux reports it.
_COMMAND_LINE = """
import atexit, os, runpy, sys
if os.path.exists("/proc/self/status"):
    atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
runpy.run_module("badugi", run_name="__main__")
"""


def cold_query(history: str, *options: str) -> tuple[float, float | None, bytes]:
    """Seconds from starting Python to its exit, peak megabytes, and the answer."""
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _COMMAND_LINE, "query", _HAND, history, *options],
        capture_output=True,
        check=True,
        cwd=Path(__file__).parent.parent,
    )
    seconds, (_, found, rest) = time.perf_counter() - began, done.stderr.partition(b"VmHWM:")
    return seconds, int(rest.split()[0]) * 1024 / 1e6 if found else None, done.stdout


def resolving() -> str:
    rows = []
    for when, history in _RESOLVED.items():
        seconds, peak, answer = cold_query(history, "--resolve", "--json")
        error = re.findall(r"([\d.]+) mbb", " ".join(json.loads(answer)["notes"]))[0]
        rows.append([f"{when}, `{history}`", f"{seconds:.2f} s", f"{peak:.0f} MB" if peak else "not measured", error])
    return table(["`--resolve`, one run", "cold", "cold peak memory", "error in the model, mbb"], rows)


def run(quick: bool) -> str:
    try:
        strategy = badugi.load()
    except BadugiError as error:
        raise Skipped(str(error)) from error
    repeats, hands = (1, 1000) if quick else (5, 10_000_000)
    rows = []
    for history in _HISTORIES[:2] if quick else _HISTORIES:
        times, peaks, _ = zip(*(cold_query(history) for _ in range(repeats)), strict=True)

        def ask(history: str = history) -> object:
            return strategy.query(_HAND, history).probabilities

        ask()
        warm = statistics.median(timeit.repeat(ask, number=1000, repeat=repeats)) / 1000
        memory = f"{max(peaks):.0f} MB" if peaks[0] else "not measured"
        rows.append(
            [
                f"`{history}`" if history else "first decision",
                f"{statistics.median(times):.2f} s",
                memory,
                f"{1e6 * warm:.0f} µs",
            ]
        )
    began = time.perf_counter()
    play_match(core_of(strategy).policy, core_of(strategy).policy, hands, seed=1)
    seconds = time.perf_counter() - began
    return "\n\n".join(
        [
            f"The shipped strategy, asked about `{_HAND}`; times are medians of {repeats}. Cold is the whole of "
            "`badugi query` in a new process, action values included, with the file in the system's cache. Warm is "
            "`strategy.query(hand, history).probabilities` on a line already visited.",
            table(["history", "cold", "cold peak memory", "warm"], rows),
            *([] if quick else [resolving()]),
            f"A duplicate match of {hands:,} hands against itself on a real deck takes {seconds:.1f} s on all cores, "
            f"unpacking included: {hands / seconds:,.0f} hands a second.",
        ]
    )
