import contextlib
import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from badugi_game.errors import BadugiError
from badugi_solver import files
from badugi_solver.files import KeptElsewhere, atomic_write, check_writable, sole_writer, write_file


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a"
    write_file(path, b"old", overwrite=False)
    with pytest.raises(ZeroDivisionError), atomic_write(path) as stream:
        stream.write(b"new")
        raise ZeroDivisionError
    with pytest.raises(BadugiError, match="already exists"):
        write_file(path, b"new", overwrite=False)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["a" * 300, "a\0b", "file/below"])
def test_an_impossible_name_is_refused(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(BadugiError, match="cannot write"):
        check_writable(tmp_path / name, overwrite=True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_special_file_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadugiError, match="not an ordinary file"):
        write_file(tmp_path / "pipe", b"", overwrite=True)


def test_a_writer_clears_only_its_own_leftovers(tmp_path):
    for name in ("a[1].0123abcd.tmp", "a[1].mine.tmp", "a1.0123abcd.tmp"):
        (tmp_path / name).touch()
    with sole_writer(tmp_path / "a[1]"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a1.0123abcd.tmp", "a[1].mine.tmp"]


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(params=["hard links", "no hard links", "no nameless files"])
def folder(request, tmp_path, monkeypatch):
    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    if request.param == "no nameless files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    return tmp_path


def test_a_file_that_arrives_after_the_last_look_stays_and_so_does_the_new_one(folder, monkeypatch):
    write_file(folder / "a.new.csv", b"earlier", overwrite=False)
    monkeypatch.setattr(files, "_check_free", lambda *_: None)
    with pytest.raises(KeptElsewhere, match="new2") as raised, atomic_write(folder / "a.csv", False) as stream:
        stream.write(b"ours")
        (folder / "a.csv").write_bytes(b"theirs")
    assert listing(folder) == {"a.csv": b"theirs", "a.new.csv": b"earlier", "a.new2.csv": b"ours"}
    assert (raised.value.facts, raised.value.cause.code) == ({"kept": str(folder / "a.new2.csv")}, "file_exists")


def test_a_folder_that_arrives_is_not_replaced_even_by_force(folder):
    with pytest.raises(KeptElsewhere, match="it is a folder"), atomic_write(folder / "a", overwrite=True) as stream:
        stream.write(b"ours")
        (folder / "a").mkdir()
    assert (folder / "a.new").read_bytes() == b"ours"


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_to_nothing_is_the_users_too(tmp_path):
    (tmp_path / "a").symlink_to("unmounted")
    with pytest.raises(BadugiError, match="already exists"):
        write_file(tmp_path / "a", b"", overwrite=False)


@pytest.mark.parametrize(("refusals", "expected"), [(3, {"a": b"new"}), (99, {"a": b"old", "a.new": b"new"})])
def test_a_held_file_is_tried_again_and_then_left(tmp_path, monkeypatch, refusals, expected):
    (tmp_path / "a").write_bytes(b"old")
    outcomes = iter([*[failing(errno.EACCES)] * refusals, os.replace])
    monkeypatch.setattr(os, "replace", lambda *paths: next(outcomes)(*paths))
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    with contextlib.suppress(KeptElsewhere):
        write_file(tmp_path / "a", b"new", overwrite=True)
    assert listing(tmp_path) == expected


def test_a_file_that_cannot_be_renamed_at_all_keeps_its_temporary_name(tmp_path, monkeypatch):
    for name in ("link", "replace", "rename"):
        monkeypatch.setattr(os, name, failing(errno.EIO))
    with pytest.raises(KeptElsewhere) as raised:
        write_file(tmp_path / "a", b"new", overwrite=False)
    assert listing(tmp_path) == {Path(raised.value.facts["kept"]).name: b"new"}


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_filesystem_without_locks_gets_a_warning(tmp_path, monkeypatch, capsys, number):
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", failing(number))
    with sole_writer(tmp_path / "a"):
        write_file(tmp_path / "a", b"new", overwrite=False)
    assert "cannot be locked" in capsys.readouterr().err and listing(tmp_path) == {"a": b"new"}


KILLED = """
import os, pathlib, sys
from badugi_solver.files import write_file
if sys.argv[3] == "named":
    del os.O_TMPFILE
def pieces():
    yield bytes(100_000)
    os.kill(os.getpid(), int(sys.argv[2]))
write_file(pathlib.Path(sys.argv[1]), pieces(), False)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs nameless files")
@pytest.mark.parametrize(("name", "kind"), [("SIGKILL", "nameless"), ("SIGTERM", "named")])
def test_a_killed_write_leaves_nothing(tmp_path, name, kind):
    number = int(getattr(signal, name))
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a", str(number), kind]).returncode == -number
    assert not listing(tmp_path)


def test_a_write_clears_what_a_crash_left_long_ago(tmp_path):
    for name in ("a.0123abcd.tmp", "a.4567abcd.tmp"):
        (tmp_path / name).touch()
    os.utime(tmp_path / "a.0123abcd.tmp", (1e9, 1e9))
    write_file(tmp_path / "a", b"", overwrite=False)
    assert sorted(listing(tmp_path)) == ["a", "a.4567abcd.tmp"]
