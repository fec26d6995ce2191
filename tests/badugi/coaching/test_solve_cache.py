import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from badugi.coaching import solve_cache
from badugi.coaching.solve_cache import SolveCache, solve_key
from badugi.strategy import core_of
from badugi_game.errors import BadugiError
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings

A, B, C = "a" * 32, "b" * 32, "c" * 32
HOLD = """
import sys
from badugi.coaching.solve_cache import SolveCache
with SolveCache.at(sys.argv[1]).reserved(sys.argv[2], print):
    print("held", flush=True)
    sys.stdin.read()
"""


def key(cap=4, pot=900, oop="any", **settings):
    weights = np.array([parse_range(oop), parse_range("any")])
    return solve_key(Problem.dealt(PublicState.start(Rules(cap), 1, pot), weights), Settings(**settings))


def test_the_key_holds_all_that_decides_a_solve_and_no_more(monkeypatch):
    keys = [key(), key(cap=3), key(pot=800), key(oop="tri"), key(preset="quick"), key(iterations=7)]
    keys += [key(levels=1), key(tilt=True)]
    assert key(pot=900.0, threads=1, progress=True) == key(levels=3, tilt=False) == keys[0]
    monkeypatch.setattr(solve_cache, "package_version", lambda: "99")
    assert len({*keys, key()}) == 9


def test_the_folder_comes_from_the_caller_then_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("BADUGI_CACHE", str(tmp_path))
    assert (SolveCache.at().folder, SolveCache.at(tmp_path / "x").folder) == (tmp_path, tmp_path / "x")
    monkeypatch.delenv("BADUGI_CACHE")
    assert "badugi-solver" in SolveCache.at().folder.parts


def test_a_damaged_entry_is_missing_until_it_is_stored_again(rough, tmp_path):
    cache = SolveCache(tmp_path / "new")
    assert cache.get(A) is None
    cache.put(A, core_of(rough).stored)
    data = cache.path_of(A).read_bytes()
    for damaged in (b"", data[:-1], data[:500] + bytes([data[500] ^ 1]) + data[501:]):
        cache.path_of(A).write_bytes(damaged)
        assert cache.get(A) is None
    cache.put(A, core_of(rough).stored)
    assert cache.get(A).record == rough.record


def test_the_least_recently_used_goes_and_other_files_stay(rough, tmp_path):
    size = len(core_of(rough).stored.container.data)
    cache = SolveCache(tmp_path, 2 * size)
    cache.put(A, core_of(rough).stored)
    cache.put(B, core_of(rough).stored)
    for age, name in enumerate(["mine.badugi", f"{B}.badugi.0123abcd.tmp", f"{A}.badugi", f"{B}.badugi"]):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (1e9 + age, 1e9 + age))
    assert cache.get(A)
    cache.put(C, core_of(rough).stored)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{A}.badugi", f"{C}.badugi", "mine.badugi"]
    with pytest.raises(BadugiError, match="does not fit"):
        SolveCache(tmp_path, size - 1).put(B, core_of(rough).stored)


def test_a_second_process_waits_until_the_first_dies(tmp_path):
    command, root = [sys.executable, "-c", HOLD, str(tmp_path), A], Path(solve_cache.__file__).parents[2]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root) as holder:
        assert holder.stdout.readline().strip() == b"held"
        with SolveCache(tmp_path).reserved(B, pytest.fail):
            assert holder.poll() is None
        with SolveCache(tmp_path).reserved(A, holder.kill):
            assert holder.wait(10) != 0


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS])
def test_a_read_only_folder_is_not_waited_for(rough, tmp_path, monkeypatch, number):
    def refuse(path, *_, **__):
        raise OSError(number, os.strerror(number), str(path))

    stored, cache = core_of(rough).stored, SolveCache(tmp_path)
    monkeypatch.setattr(os, "open", refuse)
    monkeypatch.setattr(Path, "open", refuse)
    with cache.reserved(A, pytest.fail), pytest.raises(BadugiError, match="cannot use the cache folder"):
        cache.put(A, stored)


def test_a_holder_that_never_finishes_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(solve_cache, "_WAIT_SECONDS", 0.2)
    waits = []
    with SolveCache(tmp_path).reserved(A, pytest.fail), SolveCache(tmp_path).reserved(A, lambda: waits.append(1)):
        assert waits
