"""Running tasks in worker processes on this machine."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from sptclass.batch.listener import Listener
from sptclass.batch.task import Outcome, Task, failure
from sptclass.children import WAIT_S, Child

WORKER_BYTES = 1 << 30
JVM_BYTES = 2 << 30
_CRASHED = (
    "The worker process stopped while analysing it, perhaps for lack of memory. "
    "Repeat the command with fewer --jobs."
)

Events = SimpleQueue[tuple["_Worker", Any]]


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
            workers = [worker for worker in workers if not worker.is_dismissed]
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
        worker, message = events.get(timeout=WAIT_S)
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
    return WORKER_BYTES + JVM_BYTES * (task.engine.engine == "trackmate" and task.field.is_movie)


class _Worker(Child):
    """Its messages go to `events`, and None when it has ended."""

    def __init__(self, events: Events) -> None:
        self.task: Task | None = None
        self.is_dismissed = False  # only once its end has been dealt with
        super().__init__("sptclass.batch.worker", lambda message: events.put((self, message)))

    def start(self, task: Task) -> None:
        self.task = task
        self.send(task)

    def end(self) -> None:
        self.is_dismissed = True
        super().end()
