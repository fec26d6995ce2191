"""A `SubgameRunner` of Dask actors. A pass is one call to each, and now and then a subgame moves between two."""

import contextlib
import pickle
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from badugi_abstractions.shaping import Plan
from badugi_game.errors import BadugiError
from badugi_game.locks import Lock
from badugi_solver.cluster.balance import Assignment
from badugi_solver.cluster.rebalance import Balancer, Move
from badugi_solver.cluster.remote import Remote, gather
from badugi_solver.cluster.worker import Answer, Request
from badugi_solver.training.measuring import Finished
from badugi_solver.training.regrets import Floats, Regrets, Rounding, Step
from badugi_solver.training.shard import fill_links
from badugi_solver.training.state_files import SavedState

#: A subgame moves through this process in pieces, since it may be larger than the memory here.
_PIECE_BYTES = 8 << 20


class Actors:
    def __init__(self, plan: Plan, remotes: list[Remote], shares: list[Assignment]) -> None:
        self._plan, self._remotes, self.balancer = plan, remotes, Balancer(plan, shares)
        self._interrupted = False

    @property
    def _shares(self) -> list[tuple[Remote, Assignment]]:
        return list(zip(self._remotes, self.balancer.shares, strict=True))

    def load(self, locks: tuple[Lock, ...], saved: SavedState | None) -> None:
        def arguments(share: Assignment) -> bytes:
            shapes = {index: self._plan.shapes[index] for index in share.subgames}
            return pickle.dumps((self._plan.layout, shapes, locks, share.worker.threads, saved))

        for remote in self._remotes:
            remote.wait_until_made()
        self._gather({remote: remote.call("load", arguments(share)) for remote, share in self._shares})
        for remote in self._remotes:
            remote.open_channel()

    def run_below(self, step: Step, trunk: Regrets, ranges: Floats, links: Floats) -> None:
        while move := self.balancer.next_move():
            self.move(move)
        if self._is_trunk_lighter(trunk, links):
            requests = [Request(step, ranges, trunk.state)] * len(self._remotes)
        else:
            fill_links(step, trunk, ranges, links)
            requests = [Request(step, links[share.subgames]) for share in self.balancer.shares]
        calls = {remote: remote.run_pass(request) for remote, request in zip(self._remotes, requests, strict=True)}
        answers: list[Answer] = self._gather(calls)
        for share, answer in zip(self.balancer.shares, answers, strict=True):
            links[share.subgames, : answer.evs.shape[1]] = answer.evs
        self.balancer.record([answer.cells_visited for answer in answers], [answer.seconds for answer in answers])

    def move(self, move: Move) -> None:
        """Hand a subgame's state from one worker to another, byte for byte."""
        began, index = time.perf_counter(), move.subgame
        source, target = self._remotes[move.source], self._remotes[move.target]
        n_bytes = self._ask(target, "add", index, pickle.dumps(self._plan.shapes[index]))
        for start in range(0, n_bytes, _PIECE_BYTES):
            self._ask(target, "write", index, start, self._ask(source, "read", index, start, _PIECE_BYTES))
        self._ask(source, "remove", index)
        self.balancer.moved(move, time.perf_counter() - began)

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        """All workers measure at once, and this process fetches one subgame at a time."""
        shares = self._shares
        self._gather(
            {remote: remote.call("start_finishing", links[share.subgames], rounding, pack) for remote, share in shares}
        )
        owners = {index: remote for remote, share in shares for index in share.subgames}
        for _, owner in sorted(owners.items()):
            yield self._ask(owner, "next_finished")

    def save(self, folder: Path) -> dict[int, int]:
        """A worker's OSError is raised only once all have stopped writing."""
        answers = self._gather({remote: remote.call("save", str(folder)) for remote in self._remotes})
        checksums: dict[int, int] = {}
        for share, answer in zip(self.balancer.shares, answers, strict=True):
            if isinstance(answer, OSError):
                raise OSError(answer.errno, f"{answer.strerror}, on worker {share.worker.address}") from answer
            checksums.update(zip(share.subgames, answer, strict=True))
        return checksums

    def close(self) -> None:
        """Returns once the living workers have their memory back, so that they can be used again."""
        calls = {}
        for remote in self._remotes:
            with contextlib.suppress(BadugiError):
                if remote.is_up and not self._interrupted:
                    calls[remote] = remote.call("release")
        try:
            for remote, call in calls.items():
                with contextlib.suppress(BadugiError):
                    gather({remote: call}, [])
        finally:
            for remote in self._remotes:
                remote.dismiss()

    def _is_trunk_lighter(self, trunk: Regrets, links: Floats) -> bool:
        """Whether workers should make their own links. A tilt's are far larger than the trunk that they come from."""
        return trunk.state.nbytes * len(self._remotes) < links.nbytes

    def _ask(self, remote: Remote, method: str, *arguments: object) -> Any:
        return self._gather({remote: remote.call(method, *arguments)})[0]

    def _gather(self, calls: dict[Remote, Any]) -> list[Any]:
        try:
            return gather(calls, [remote for remote in self._remotes if remote not in calls])
        except KeyboardInterrupt:
            self._interrupted = True  # so `close` does not wait for the calls to end
            raise
