import os

import pytest

from badugi_game.errors import BadugiError
from badugi_solver.files import atomic_write, check_writable, sole_writer, write_file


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
