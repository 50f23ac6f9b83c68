"""A worker process: tasks come pickled on standard input, and progress and outcomes go back."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from sptclass.batch.task import Task, perform


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library which prints cannot garble the replies
    turn = threading.Lock()

    def reply(message: object) -> None:
        with turn:
            replies.write(pickle.dumps(message))
            replies.flush()

    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_receive, args=(tasks,), daemon=True).start()
    while True:
        reply(perform(tasks.get(), lambda *progress: reply(progress)))


def _receive(tasks: SimpleQueue[Task]) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    with suppress(Exception):
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    serve()
