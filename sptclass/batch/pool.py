"""Running tasks in worker processes on this machine.

The workers are plain child processes. `multiprocessing` would run the caller's script again in
each, and would lose every task when one of them crashes.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from sptclass.batch.listener import Listener
from sptclass.batch.task import Outcome, Task, failure

WORKER_BYTES = 1 << 30
JVM_BYTES = 1 << 30  # and twice the movie, which TrackMate holds whole
_CRASHED = (
    "The worker process stopped while analysing it, perhaps for lack of memory. "
    "Repeat the command with fewer --jobs."
)

Events = SimpleQueue[tuple["_Worker", Any]]


def available_cores() -> int:
    """Those that this process may use, which on a cluster's node are not all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count_workers(tasks: Sequence[Task], n_cores: int) -> int:
    """As many as there are cores, tasks and memory for."""
    import psutil

    fitting = psutil.virtual_memory().available // max(map(_memory_needed, tasks))
    return max(min(n_cores, len(tasks), fitting), 1)


def run_in_workers(
    tasks: Sequence[Task], n_cores: int, listener: Listener
) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish. Closing the iterator ends the workers."""
    n_workers = count_workers(tasks, n_cores)
    waiting = deque(replace(task, threads=n_cores // n_workers) for task in tasks)
    events: Events = SimpleQueue()
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.task for worker in workers):
            workers = [worker for worker in workers if worker.is_alive]
            workers += [_Worker(events) for _ in range(min(n_workers - len(workers), len(waiting)))]
            for worker in workers:
                if waiting and not worker.task:
                    worker.start(waiting.popleft())
            yield from _next_outcome(events, listener)
    finally:
        for worker in workers:
            worker.end()


def _next_outcome(events: Events, listener: Listener) -> Iterator[tuple[Task, Outcome]]:
    try:
        worker, message = events.get(timeout=0.5)  # on Windows, Ctrl-C cannot end an endless wait
    except Empty:
        return
    task = worker.task
    if task and isinstance(message, tuple):
        listener.progress(task.name, *message)
        return
    worker.task = None
    if message is None:
        worker.end()
    if task:
        yield task, message or failure(task, _CRASHED)


def _memory_needed(task: Task) -> int:
    if task.engine.engine != "trackmate" or not task.field.is_movie:
        return WORKER_BYTES
    movie_bytes = sum(path.stat().st_size for path in task.field.files if path.exists())
    return WORKER_BYTES + JVM_BYTES + 2 * movie_bytes


class _Worker:
    """A child process. Its messages go to `events`, and None when it has ended."""

    def __init__(self, events: Events) -> None:
        self.task: Task | None = None
        self.is_alive = True
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sptclass.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        threading.Thread(target=self._listen, args=(events,), daemon=True).start()

    def start(self, task: Task) -> None:
        assert self._process.stdin
        self.task = task
        with suppress(OSError):  # a dead worker is reported by `_listen`
            pickle.dump(task, self._process.stdin)
            self._process.stdin.flush()

    def end(self) -> None:
        assert self._process.stdin
        self.is_alive = False
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self, events: Events) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(Exception):
            while True:
                events.put((self, pickle.load(replies)))
        events.put((self, None))
