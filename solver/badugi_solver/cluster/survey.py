"""Finding out, before anything is allocated, which workers can be used and how much each can hold."""

import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from badugi_game.errors import BadugiError
from badugi_solver.cluster.balance import Worker
from badugi_solver.cluster.remote import listed_workers
from badugi_solver.cluster.worker import RELEASE, answer_probe, describe
from badugi_solver.files import system_facts
from badugi_solver.threads import MAX_THREADS, in_order

if TYPE_CHECKING:
    from distributed import Client

#: Dask ends a worker at 95% of its memory limit.
_USABLE_SHARE = 0.9
_QUESTIONS_AT_ONCE = 32
_INSTALL = "install the same badugi-solver[cluster] on every machine and restart"


def survey(client: "Client", shunned: Collection[str], seconds: float) -> list[Worker]:
    """The workers that answer within `seconds`. One with another version of the package, or none, is refused."""
    listed = {address: facts for address, facts in listed_workers(client, seconds).items() if address not in shunned}
    answers = _ask(client, describe, dict.fromkeys(sorted(listed), ()), seconds)
    workers, claimed = [], defaultdict[str, float](float)
    for address, answer in answers.items():
        if answer["release"] != RELEASE:
            raise BadugiError(
                f"worker {address} has another version of badugi-solver: {answer['release']} there, {RELEASE} here; "
                f"{_INSTALL} the workers",
                "worker_version",
                address=address,
                there=answer["release"],
                here=RELEASE,
            )
        limit, threads = listed[address]["memory_limit"], min(listed[address]["nthreads"], MAX_THREADS)
        workers.append(Worker(address, threads, min(answer["room"], _USABLE_SHARE * limit if limit else float("inf"))))
        claimed[answer["machine"]] += workers[-1].room
    # Workers on one machine cannot each count on all of its free memory.
    return [
        replace(worker, room=worker.room * min(1, answer["machine_room"] / max(claimed[answer["machine"]], 1)))
        for worker, answer in zip(workers, answers.values(), strict=True)
    ]


def check_scheduler(client: "Client", seconds: float) -> None:
    """The scheduler unpickles every task, so it must be able to import the actor's class."""
    try:
        client.run_on_scheduler(describe, callback_timeout=seconds)
    except OSError as error:
        raise BadugiError("the Dask scheduler does not answer", "scheduler_silent") from error
    except Exception as error:
        raise BadugiError(
            f"the Dask scheduler cannot load badugi-solver ({error}); {_INSTALL} it",
            "scheduler_cannot_load",
            reason=str(error),
        ) from error


def check_shared(client: "Client", workers: list[Worker], checkpoints: Path, seconds: float) -> None:
    """Every worker must read a file that this process writes where checkpoints go, and write one that it reads."""
    token = secrets.token_hex(8)
    home = checkpoints if checkpoints.is_dir() else checkpoints.parent
    folder, names = home / f".probe-{token}", {worker.address: str(n) for n, worker in enumerate(workers)}
    try:
        folder.mkdir()
        (folder / "question").write_text(token)
        questions = {address: (str(folder), name) for address, name in names.items()}
        for address, failure in _ask(client, answer_probe, questions, seconds).items():
            reply = folder / names[address]
            if failure or not reply.is_file() or reply.read_text() != token:
                raise BadugiError(
                    f"worker {address} does not share the folder {home} ({failure or 'what it wrote did not arrive'}); "
                    "checkpoints need an output folder that every worker can write, under the same path",
                    "folder_not_shared",
                    address=address,
                    folder=str(home),
                    reason=failure,
                )
    except OSError as error:
        raise BadugiError(
            f"cannot write in {home}: {error.strerror}", "cannot_write_in", folder=str(home), **system_facts(error)
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _ask(
    client: "Client", question: Callable[..., Any], arguments: Mapping[str, tuple[str, ...]], seconds: float
) -> dict[str, Any]:
    """Run `question` on each worker, leaving out those that die or stay silent."""

    def ask(address: str) -> dict[str, Any]:
        try:
            return dict(client.run(question, *arguments[address], workers=[address], callback_timeout=seconds))
        except OSError:
            return {}
        except Exception as error:  # Dask passes a failed import on as a bare Exception
            raise BadugiError(
                f"worker {address} cannot load this version of badugi-solver ({error}); {_INSTALL} the workers",
                "worker_cannot_load",
                address=address,
                reason=str(error),
            ) from error

    return {key: answer for one in in_order(ask, arguments, _QUESTIONS_AT_ONCE) for key, answer in one.items()}
