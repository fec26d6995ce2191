import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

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
