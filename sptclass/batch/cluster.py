"""Running tasks on a Dask cluster whose workers see the inputs and results at the same paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sptclass import __version__
from sptclass.batch.listener import Listener
from sptclass.batch.task import Outcome, Task, failure, perform
from sptclass.errors import SettingsError, SptclassError

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_LIMIT_S = 10


def run_on_cluster(
    tasks: Sequence[Task], address: str, listener: Listener
) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish. Dask gives a dead worker's task to another."""
    with _connect(address) as client:
        from distributed import as_completed

        if not client.nthreads():
            listener.message(f"Waiting for a worker to join {address}.")
        running = {
            client.submit(_perform_if_alike, task, __version__, pure=False): task for task in tasks
        }
        for future in as_completed(running, loop=client.loop):
            task = running.pop(future)
            yield task, _outcome(task, future, address)


def _connect(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError as error:
        remedy = 'Install it with pip install "dask[distributed]", here and on the workers.'
        raise SettingsError(f"--scheduler needs Dask. {remedy}") from error
    try:
        return Client(address, timeout=CONNECT_LIMIT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` printed when it started."
        raise SettingsError(f"No Dask scheduler answers at {address}. {remedy}") from error


def _perform_if_alike(task: Task, version: str) -> Outcome:
    """Runs on a worker."""
    if version != __version__:
        return failure(task, f"A worker has sptclass {__version__}. Install {version} there.")
    if task.staging and not task.staging.parent.is_dir():
        return failure(task, "A worker cannot see the results folder. Put it on a shared disk.")
    return perform(task)


def _outcome(task: Task, future: Future[Outcome], address: str) -> Outcome:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return failure(task, "Every worker that took it stopped. Give the workers more memory.")
    except (CancelledError, OSError) as error:
        remedy = "Start it again and repeat the command; the finished cells are kept."
        raise SptclassError(f"The Dask scheduler at {address} is gone. {remedy}") from error
    except Exception as error:
        return failure(
            task, f"A worker could not start on it ({error}). Is sptclass installed there?"
        )
