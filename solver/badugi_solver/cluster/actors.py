"""A `SubgameRunner` of Dask actors. A pass sends each subgame one range and gets its EVs back."""

import contextlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from badugi_abstractions.shaping import Plan
from badugi_game.errors import BadugiError
from badugi_game.locks import Lock
from badugi_solver.cluster.balance import Assignment
from badugi_solver.cluster.remote import Remote, gather
from badugi_solver.training.regrets import Floats, Rounding, Step
from badugi_solver.training.shard import Finished
from badugi_solver.training.state_files import SavedState


class Actors:
    def __init__(self, shares: dict[Remote, Assignment]) -> None:
        self._shares = shares
        self._interrupted = False

    def load(self, plan: Plan, locks: tuple[Lock, ...], saved: SavedState | None) -> None:
        def arguments(share: Assignment) -> bytes:
            shapes = {index: plan.shapes[index] for index in share.subgames}
            return pickle.dumps((plan.layout, shapes, locks, share.worker.threads, saved))

        for remote in self._shares:
            remote.wait_until_made()
        self._gather({remote: remote.call("load", arguments(share)) for remote, share in self._shares.items()})

    def run_pass(self, step: Step, links: Floats) -> None:
        calls = {remote: remote.call("run_pass", step, links[share.subgames]) for remote, share in self._shares.items()}
        for share, rows in zip(self._shares.values(), self._gather(calls), strict=True):
            links[share.subgames] = rows

    def finish(self, links: Floats, rounding: Rounding, pack: bool) -> Iterator[Finished]:
        """All workers measure at once, and this process fetches one subgame at a time."""
        shares = self._shares.items()
        self._gather(
            {remote: remote.call("start_finishing", links[share.subgames], rounding, pack) for remote, share in shares}
        )
        owners = {index: remote for remote, share in shares for index in share.subgames}
        for _, owner in sorted(owners.items()):
            yield self._gather({owner: owner.call("next_finished")})[0]

    def save(self, folder: Path) -> dict[int, int]:
        """A worker's OSError is raised only once all have stopped writing."""
        answers = self._gather({remote: remote.call("save", str(folder)) for remote in self._shares})
        checksums: dict[int, int] = {}
        for share, answer in zip(self._shares.values(), answers, strict=True):
            if isinstance(answer, OSError):
                raise OSError(answer.errno, f"{answer.strerror}, on worker {share.worker.address}") from answer
            checksums.update(zip(share.subgames, answer, strict=True))
        return checksums

    def close(self) -> None:
        """Returns once the living workers have their memory back, so that they can be used again."""
        calls = {}
        for remote in self._shares:
            with contextlib.suppress(BadugiError):
                if remote.is_up and not self._interrupted:
                    calls[remote] = remote.call("release")
        try:
            for remote, call in calls.items():
                with contextlib.suppress(BadugiError):
                    gather({remote: call}, [])
        finally:
            for remote in self._shares:
                remote.dismiss()

    def _gather(self, calls: dict[Remote, Any]) -> list[Any]:
        try:
            return gather(calls, [remote for remote in self._shares if remote not in calls])
        except KeyboardInterrupt:
            self._interrupted = True  # so `close` does not wait for the calls to end
            raise
