"""The child process that holds the JVM: it runs the calls that arrive on its standard input."""

import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import IO, Any

from sptclass.errors import SptclassError


def serve() -> None:
    # Java and plugins print freely, so replies get a channel of their own.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, a thread that waits on standard input blocks the loading of libraries.
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when we stop
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=(incoming, requests), daemon=True).start()
    while True:
        pickle.dump(_answer(*requests.get()), replies)
        replies.flush()


def _receive(incoming: IO[bytes], requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        # The parent is done or dead. Leave at once, whatever Java's threads are doing.
        os._exit(0)


def _answer(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, SptclassError | str | None]:
    try:
        return function(*arguments), None
    except SptclassError as error:
        return None, error
    except Exception as error:  # Java's exceptions cannot leave this process
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        return None, f"{type(cause).__name__}: {cause}"


if __name__ == "__main__":
    serve()
