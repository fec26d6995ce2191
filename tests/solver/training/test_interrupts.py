import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import badugi
from badugi_solver.training import interrupts
from badugi_solver.training.interrupts import StopRequest, stop_on_signals


def test_a_signal_asks_to_stop_an_echo_is_ignored_and_a_later_one_quits(monkeypatch, capfd):
    stop, before = StopRequest(), signal.getsignal(signal.SIGTERM)
    with stop_on_signals(stop):
        assert not stop.wait(0.001)
        monkeypatch.setattr(interrupts, "_ECHO_SECONDS", 1000)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        assert stop.wait(1000) and stop.signal_number == signal.SIGTERM
        monkeypatch.setattr(interrupts, "_ECHO_SECONDS", -1)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert capfd.readouterr().err.count("Stopping") == 1
    assert signal.getsignal(signal.SIGTERM) == before


def test_another_thread_leaves_the_handlers_alone():
    def handler_inside():
        with stop_on_signals(StopRequest()):
            return signal.getsignal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler_inside).result() == signal.getsignal(signal.SIGINT)


SPOT = {"pot": "6bb", "start": "draw3", "cap": 2, "iterations": 5, "progress": False}
LOOP = f"""
import signal, sys, badugi
for output in sys.argv[2:]:
    print("solving")
    badugi.spot(
        "any", "any", abstraction=badugi.Abstraction.uniform(8, 1), output=output or None, **{SPOT},
        callback=lambda _: signal.raise_signal(int(sys.argv[1])),
    )
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(("name", "output"), [("SIGTERM", "a.badugi"), ("SIGHUP", "a.badugi"), ("SIGTERM", "")])
def test_a_loop_of_solves_ends_once_the_first_is_saved(tmp_path, name, output):
    number = int(getattr(signal, name))
    script = f"import signal; signal.signal({number}, signal.SIG_DFL){LOOP}"  # the tests may run under nohup
    command = [sys.executable, "-c", script, str(number), output and tmp_path / output, tmp_path / "b.badugi"]
    ended = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert (ended.returncode, ended.stdout) == (-number, "solving\n")
    (saved,) = tmp_path.rglob("*.badugi")
    assert badugi.load(saved).record.stopped_by == "interrupt" and (output or str(saved) in ended.stderr)
    assert not list(tmp_path.glob("*.lock"))


def signalled_spot(number, handler, output):
    before = signal.signal(number, handler)
    try:
        options = {"abstraction": badugi.Abstraction.uniform(8, 1), "output": output, **SPOT}
        return badugi.spot("any", "any", callback=lambda _: signal.raise_signal(number), **options)
    finally:
        signal.signal(number, before)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_programs_own_handler_runs_once_the_solve_is_saved(tmp_path, number):
    seen = []
    signalled_spot(number, lambda *_: seen.append(badugi.load(tmp_path / "a").record.iterations), tmp_path / "a")
    assert seen == [1]


def test_ctrl_c_returns_the_strategy_and_an_ignored_signal_stays_ignored():
    assert signalled_spot(signal.SIGINT, signal.default_int_handler, None).record.iterations == 1
    assert signalled_spot(signal.SIGTERM, signal.SIG_IGN, None).record.iterations == 5
