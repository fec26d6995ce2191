"""A checkpoint whose checksums fit is still refused if training could not have made it."""

import copy
import json
import random
import zlib
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.notation.locks import parse_lock
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_solver.strategy.container import Chunk, Writer, open_container
from badugi_solver.training.checkpoint import CHECKPOINT_FORMAT
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve

START = PublicState.start(Rules(cap=2), STAGES.index("draw3"), 1200)
PROBLEM = Problem.dealt(START, locks=(parse_lock("oop never folds with badugi", START),))
ODD_VALUES = [None, True, -5, 0, 1, 2, 2.5, 10**30, 1e308, float("nan"), "", "..", "3", [], {}, [[]], [[9, 0, 0]]]


class Forgery:
    """A solve stopped at its third iteration, whose checkpoint can be changed and written with fitting checksums."""

    def __init__(self, folder):
        self.folder, self.manifest = folder, folder / "out.checkpoint" / "manifest"
        settings = Settings(abstraction=Abstraction.uniform(8, 1), iterations=3, threads=1, output=folder / "out")
        solve(PROBLEM, replace(settings, keep_checkpoint=True))
        self.settings = replace(settings, iterations=5, resume=True)
        container = open_container(self.manifest, CHECKPOINT_FORMAT)
        self.header = {**container.header, "convergence": [[1, 0.1, 50.0], [2, 0.2, 40.0]]}
        self.chunks = {name: container.read(name, 1 << 30) for name in container.entries}
        self.generation = self.manifest.with_name(self.header["generation"])

    def write(self, header, chunks):
        # Unlike the writer, another program may put NaN in JSON.
        lenient = partial(lambda dumps, data, **_: dumps(data), json.dumps)
        with self.manifest.open("wb") as stream, mock.patch.object(json, "dumps", lenient):
            writer = Writer(stream, CHECKPOINT_FORMAT)
            for name, data in chunks.items():
                writer.add(name, Chunk.of(bytes(data)))
            writer.finish(header)

    def change_state(self, index, change):
        path = self.generation / ("trunk.f32" if index < 0 else f"{index}.f32")
        state = change(np.fromfile(path, "<f4")).astype("<f4")
        state.tofile(path)
        checksums = {**dict(self.header["checksums"]), index: zlib.crc32(state.data)}
        self.write({**self.header, "checksums": list(checksums.items())}, self.chunks)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def refusal(self):
        before = self.contents()
        with pytest.raises(BadugiError) as raised:
            solve(PROBLEM, self.settings, pytest.fail)
        assert self.contents() == before
        assert (raised.value.code, raised.value.facts) == ("checkpoint_unusable", {"folder": str(self.manifest.parent)})
        return raised.value.cause.code


@pytest.fixture
def forgery(tmp_path):
    return Forgery(tmp_path)


def test_a_locked_spot_with_levels_resumes_to_the_same_bytes(make_spot, solve_mixed, tmp_path):
    lock = parse_lock("oop never bets with 8 badugi", make_spot("bet3", cap=1).start)
    problem, tree = make_spot("bet3", cap=1, locks=(lock,)), ((1, 3, 6), (2,))
    straight = solve_mixed(problem, *tree, iterations=5)
    solve_mixed(problem, *tree, iterations=2, output=tmp_path / "out", keep_checkpoint=True)
    steps = []
    options = {"output": tmp_path / "out", "resume": True, "force": True, "callback": steps.append}
    resumed = solve_mixed(problem, *tree, iterations=5, **options)
    assert [progress.iteration for progress in steps] == [3, 4, 5]
    assert resumed.container.entries.keys() == straight.container.entries.keys()
    for name in straight.container.entries:
        assert resumed.container.read(name, 1 << 30) == straight.container.read(name, 1 << 30), name
    for actions in ([], *(["check", "check", f"draw{a}", f"draw{b}"] for a in (0, 1) for b in (0, 1))):
        bets = resumed.policy.probabilities(problem.start.play(*actions))[1].reshape(6, -1)
        assert bets.any() and not bets[:, lock.hands].any()


def test_an_honest_copy_resumes(forgery):
    forgery.change_state(0, lambda state: state)
    assert solve(PROBLEM, forgery.settings).record.iterations == 5


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("iteration", [-5, 0, 4, 3.0, "3", True, 10**30]),
        ("generation", ["", ".", "..", "/", "state-3-0123abcd/..", None, 3]),
        ("seconds", [-1, 1e308, "1"]),
        ("patience", [-1, 1e30, None]),
        ("convergence", [[[4, 0, 0]], [[2, 0, 0], [1, 0, 0]], [[1, -1, 0]], [[1, 0, "nan"]]]),
        ("shortfalls", [[[0, 1]], [[1, 1e300]]]),
        ("checksums", [[], [[-1, 0]]]),
    ],
)
def test_an_impossible_record_is_refused(forgery, key, values):
    for value in values:
        forgery.write({**forgery.header, key: value}, forgery.chunks)
        assert forgery.refusal() == "damaged_progress"
    forgery.write({**forgery.header, key: float("nan")}, forgery.chunks)
    assert forgery.refusal() == "index_senseless"


@pytest.mark.parametrize("number", [np.nan, np.inf, -np.inf, 3e38])
@pytest.mark.parametrize(("index", "place"), [(-1, 0), (0, -1)])
def test_one_impossible_number_is_refused(forgery, index, place, number):
    def change(state):
        state[np.flatnonzero(np.isfinite(state))[place]] = number
        return state

    forgery.change_state(index, change)
    assert forgery.refusal() == "state_numbers"


@pytest.mark.parametrize(
    ("index", "change"),
    [
        (0, lambda state: np.where(np.isinf(state), 0, state)),
        (0, lambda state: -np.abs(state)),
        (-1, lambda state: np.where(np.isinf(state), state, 0)),
    ],
    ids=["a lock lifted", "negative weights", "never trained"],
)
def test_a_state_that_training_never_reaches_is_refused(forgery, index, change):
    forgery.change_state(index, change)
    assert forgery.refusal() == "state_numbers"


def mutated(header, chunks, choose):
    """One change to the header or to a chunk. `choose(n)` gives a number below n."""
    header, chunks = copy.deepcopy(header), dict(chunks)
    if choose(3):
        holder = header
        while True:
            key = list(holder)[choose(len(holder))] if isinstance(holder, dict) else choose(len(holder))
            if not (isinstance(holder[key], dict | list) and holder[key] and choose(4)):
                break
            holder = holder[key]
        holder[key] = ODD_VALUES[choose(len(ODD_VALUES))]
        if not choose(8):
            del holder[key]
    else:
        name = list(chunks)[choose(len(chunks))]
        at, data = choose(len(chunks[name]) + 1), chunks[name]
        chunks[name] = data[:at] + bytes([choose(256)]) + (data[at + 1 :] if choose(4) else b"")
    return header, chunks


def test_a_changed_manifest_is_refused_and_left_alone_or_else_trains(forgery):
    rng, originals, refused = random.Random(0), forgery.contents(), 0
    for _ in range(80):
        forgery.write(*mutated(forgery.header, forgery.chunks, rng.randrange))
        before = forgery.contents()
        try:
            assert solve(PROBLEM, forgery.settings).record.iterations == 5
        except BadugiError:
            assert forgery.contents() == before
            refused += 1
        forgery.generation.mkdir(parents=True, exist_ok=True)
        for path, data in originals.items():
            path.write_bytes(data)
    assert 40 < refused < 80
