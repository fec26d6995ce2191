"""Whatever is wrong with a strategy file, the user gets a `BadugiError` that says what."""

import copy
import gzip
import io
import json
import random
import struct
import zlib

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.card_aware import CardAware
from badugi_abstractions.levels import make_levels
from badugi_game.errors import BadugiError
from badugi_solver.strategy.container import Chunk, Container, Writer
from badugi_solver.strategy.file import STRATEGY_FORMAT
from badugi_solver.training.checkpoint import CHECKPOINT_FORMAT
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve
from benchmarks.tools import best_responses_mbb

HISTORIES = ("", "1", "11", "11/kb", "10/bc", "01/kk/41", "11/kk/10/b")
ODD_VALUES = (
    *(
        None,
        True,
        "",
        "bet1",
        "bet4",
        "draw3",
        "x" * 999,
        [],
        [[]],
        [1, 2],
        ["a", "b"],
        ["oop never bets"],
        {},
        {"a": 1},
    ),
    *(-1, 0, 1, 2, 12, 13, 0.5, 1e-9, 5e-324, 1e308, 2**31, 2**64, 10**400),
)


@pytest.fixture(scope="module")
def container(make_spot):
    settings = Settings(abstraction=Abstraction.uniform(8, 1), iterations=4, threads=1, levels=1)
    return solve(make_spot("draw2", cap=1), settings).container


@pytest.fixture(scope="module")
def levelled(make_spot, solve_mixed):
    return solve_mixed(make_spot("draw3", cap=1), (1, 3, 6), (3,), iterations=4).container


@pytest.fixture
def load(tmp_path):
    def run(data):
        (tmp_path / "s.badugi").write_bytes(data)
        return badugi.load(tmp_path / "s.badugi")

    return run


def chunks_of(container):
    return {name: container.read(name, 10**9) for name in container.entries}


def written(header, chunks, file_format=STRATEGY_FORMAT):
    """A file with valid checksums. A chunk is its unpacked bytes, or a `Chunk` to be stored as it is."""
    stream = io.BytesIO()
    writer = Writer(stream, file_format)
    for name, data in chunks.items():
        writer.add(name, data if isinstance(data, Chunk) else Chunk.of(data, 1))
    writer.finish(header)
    return stream.getvalue()


def with_index(data, index):
    """`data` with other bytes for its index, and valid checksums."""
    magic, version, offset = struct.unpack_from("<8sIQ", data)
    preamble = struct.pack("<8sIQQI", magic, version, offset, offset + len(index), zlib.crc32(index))
    return preamble + struct.pack("<I", zlib.crc32(preamble)) + data[36:offset] + index


def ask_everything(strategy):
    for history in HISTORIES:
        advice = strategy.query("As2h3dKd", history).to_dict()
        assert sum(action["probability"] for action in advice["actions"]) == pytest.approx(1)


def test_a_rewritten_file_gives_the_same_answers(container, load):
    original, rewritten = load(container.data), load(written(container.header, chunks_of(container)))
    ask_everything(rewritten)
    assert rewritten.record == original.record
    np.testing.assert_array_equal(rewritten.table("11/kb").probabilities, original.table("11/kb").probabilities)


def test_a_file_cut_anywhere_is_called_truncated(container, load):
    size = len(container.data)
    for length in (*range(1, 40), *range(40, size, size // 20), size - 1):
        with pytest.raises(BadugiError, match=r"s\.badugi is truncated"):
            load(container.data[:length])
    with pytest.raises(BadugiError, match="is empty"):
        load(b"")


def test_a_flipped_bit_in_any_byte_is_called_damage(container, load):
    data = bytearray(container.data)
    for position in range(len(data)):
        for bit in range(8) if position < 36 else [position % 8]:
            data[position] ^= 1 << bit
            with pytest.raises(BadugiError) as refusal:
                load(data) if position < 36 else Container.parse("s.badugi", bytes(data), STRATEGY_FORMAT)
            assert "s.badugi is damaged" in str(refusal.value)
            data[position] ^= 1 << bit


def test_bytes_added_at_the_end_are_called_damage(container, load):
    with pytest.raises(BadugiError, match="is damaged"):
        load(container.data + b"\n")


def test_other_files_are_called_foreign(container, load, tmp_path):
    checkpoint = written(container.header, chunks_of(container), CHECKPOINT_FORMAT)
    for data in (b"hand,history\n", b"{}", b"\x89PNG\r\n\x1a\n" + bytes(99), gzip.compress(container.data), checkpoint):
        with pytest.raises(BadugiError, match="is not a Badugi strategy file"):
            load(data)
    with pytest.raises(BadugiError, match="not an ordinary file"):
        badugi.load(tmp_path)
    with pytest.raises(BadugiError, match="cannot read"):
        badugi.load(tmp_path / "absent.badugi")


def test_a_newer_file_asks_for_an_upgrade(container, load):
    newer = STRATEGY_FORMAT._replace(version=STRATEGY_FORMAT.version + 1)
    with pytest.raises(BadugiError, match=r"newer version.*upgrade"):
        load(written({"anything": 1}, {}, newer))
    with pytest.raises(BadugiError, match=r"newer draw model.*upgrade"):
        load(written({**container.header, "model": CardAware.number + 1}, chunks_of(container)))


@pytest.mark.parametrize("name", ["ranges", "buckets", "menus", "trunk/rows", "trunk/values", "3/shape", "3/flags"])
def test_an_oversized_chunk_is_refused_before_it_is_unpacked(container, load, name):
    with pytest.raises(BadugiError, match=f"chunk {name} has an impossible size"):
        ask_everything(load(written(container.header, {**chunks_of(container), name: bytes(2_000_000)})))


def test_a_file_with_levels_gives_back_its_model_and_tables(levelled, load):
    policy = core_of(load(written(levelled.header, chunks_of(levelled)))).policy
    assert levelled.header["model"] == 2 and struct.unpack_from("<I", levelled.data, 8) == (2,)
    assert policy.model.levels.to_bytes() == make_levels(6).to_bytes()
    assert policy.layout.buckets.levels == (1, 1, 1, 3, 3, 3, 6, 6, 6)
    assert best_responses_mbb(policy) == pytest.approx(levelled.header["solve"]["best_response_mbb"], abs=0.01)


def with_number(data, index, number, dtype="<i4"):
    numbers = np.frombuffer(data, dtype).copy()
    numbers[index] = number
    return numbers.tobytes()


DAMAGED_LEVELS = {
    "absent": lambda data: None,
    "empty": lambda data: b"",
    "cut": lambda data: data[:-4],
    "cut within a number": lambda data: data[:-1],
    "lengthened": lambda data: data + bytes(4),
    "no axes": lambda data: with_number(data, 0, 0),
    "endless axes": lambda data: b"\xff\xff\xff\x7f" * 260_000,
    "negative directions": lambda data: with_number(data, 1, -1),
    "an unknown grid": lambda data: with_number(data, [2, 3], [2, 3]),
    "a huge score": lambda data: with_number(data, 4, 101),
    "the lowest score": lambda data: with_number(data, 4, -(2**31)),
    "a flat direction": lambda data: with_number(data, slice(4, 17), 5),
    "not a number": lambda data: with_number(data, -1, np.nan, "<f4"),
    "chances above 1": lambda data: with_number(data, -1, 2, "<f4"),
    "another grid": lambda data: make_levels(3).to_bytes(),
}
DAMAGED_DETAIL_LEVELS = {
    "absent": lambda data: None,
    "empty": lambda data: b"",
    "cut": lambda data: data[1:],
    "zero": lambda data: b"\0" + data[1:],
    "no divisor": lambda data: b"\4" + data[1:],
    "a coarse trunk": lambda data: data[:-1] + b"\3",
}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        pytest.param(name, damage, id=f"{name}: {fault}")
        for name, faults in (("levels", DAMAGED_LEVELS), ("detail_levels", DAMAGED_DETAIL_LEVELS))
        for fault, damage in faults.items()
    ],
)
def test_damaged_levels_are_refused_on_opening(levelled, load, name, damage):
    chunks = chunks_of(levelled)
    if (data := damage(chunks.pop(name))) is not None:
        chunks[name] = data
    with pytest.raises(BadugiError, match=r"s\.badugi is damaged"):
        load(written(levelled.header, chunks))


def paths_into(node, path=()):
    items = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in items:
        yield (*path, key)
        yield from paths_into(child, (*path, key))


def with_field(tree, path, value):
    """A copy of `tree` with `value` at `path`, or with nothing there if `value` is `...`."""
    node = tree = copy.deepcopy(tree)
    for key in path[:-1]:
        node = node[key]
    if value is ...:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return tree


def mutated(data, others, rng):
    at, edited = rng.randrange(max(len(data), 1)), bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 40]) if data else 0):
        edited[rng.randrange(len(data))] = rng.choice([0, 1, 2, 3, 5, 127, 255, rng.randrange(256)])
    whole = [data[:at], data + data[:at], rng.randbytes(len(data)), bytes(len(data)), b"\xff" * len(data), b""]
    lies = [Chunk(Chunk.of(data).stored[:-1], len(data)), Chunk(Chunk.of(data).stored, at), Chunk(data, len(data))]
    return rng.choice([*[bytes(edited)] * 8, *whole, *lies, rng.choice(others)])


def outcomes_of(files, load):
    """How many files were answered and how many refused. Any other exception fails the test."""
    counts = [0, 0]
    for data in files:
        try:
            ask_everything(load(data))
            counts[0] += 1
        except BadugiError:
            counts[1] += 1
    return counts


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_fuzzed_chunks_raise_only_our_error(container, load):
    rng, chunks = random.Random(1), chunks_of(container)
    packed = {name: Chunk.of(data, 1) for name, data in chunks.items()}

    def files():
        for name in chunks:
            yield written(container.header, {other: chunk for other, chunk in packed.items() if other != name})
            for _ in range(12):
                yield written(container.header, {**packed, name: mutated(chunks[name], list(chunks.values()), rng)})

    answered, refused = outcomes_of(files(), load)
    assert answered > 10 and refused > 100


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_fuzzed_index_raises_only_our_error(container, load):
    rng, data = random.Random(2), container.data
    index = json.loads(data[struct.unpack_from("<Q", data, 12)[0] :])

    def files():
        yield from (with_index(data, text) for text in (b"", b"[]", b"null", b"\xff", b"[" * 100_000, b"9" * 9999))
        for path in paths_into(index):
            if path[0] == "chunks" and path[1:2] > (1,):
                continue
            shapes_the_game = path[0] == "header" and path[1:2] != ("solve",)
            choices = (..., float("nan"), float("inf"), *ODD_VALUES)
            for value in choices if shapes_the_game else rng.sample(choices, 3):
                yield with_index(data, json.dumps(with_field(index, path, value)).encode())

    answered, refused = outcomes_of(files(), load)
    assert answered > 10 and refused > 100
