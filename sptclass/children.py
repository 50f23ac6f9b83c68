"""Child processes that trade pickled messages with their parent, and always end with it.

`multiprocessing` would run the caller's script again in each child, and its pools lose every task
when one child crashes.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

WAIT_S = 0.5  # at a time: on Windows, Ctrl-C cannot end an endless wait
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # the parent shares out cores


def available_cores() -> int:
    """Those that this process may use, which on a cluster's node are not all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def tune_interpreter() -> None:
    """For a process that is ours alone, before it loads the libraries."""
    # We share out the cores ourselves, and BLAS threads would only spin beside ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes few reference cycles, and looking for them while libraries load is slow.
    gc.set_threshold(200_000)
    # Threads that filter frames need the interpreter only briefly, and should not wait for it.
    sys.setswitchinterval(0.0002)
    # Once it has freed a block this large, glibc keeps smaller ones for reuse (see mallopt).
    bytes(31 << 20)


class Child:
    """Runs a module. Each of its messages goes to `on_message`, and then None when it has ended."""

    def __init__(
        self, module: str, on_message: Callable[[Any], None], log: IO[bytes] | None = None
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log or subprocess.DEVNULL,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin
        self._requests = self._process.stdin
        threading.Thread(target=self._listen, args=(on_message,), daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        with suppress(OSError):  # a dead child is reported by `_listen`
            pickle.dump(message, self._requests)
            self._requests.flush()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._requests.close()

    def _listen(self, on_message: Callable[[Any], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(Exception):
            while True:
                on_message(pickle.load(replies))
        on_message(None)


class Helper(Child):
    """A child whose messages wait until they are asked for."""

    def __init__(self, module: str, log: IO[bytes] | None = None) -> None:
        self._messages: SimpleQueue[Any] = SimpleQueue()
        super().__init__(module, self._messages.put, log)

    def receive(self, limit_s: float | None = None) -> Any:
        """The next message, or None if it has ended. Past the limit, raises TimeoutError."""
        deadline = time.monotonic() + (math.inf if limit_s is None else limit_s)
        while (left_s := deadline - time.monotonic()) > 0:
            with suppress(Empty):
                return self._messages.get(timeout=min(left_s, WAIT_S))
        raise TimeoutError


class Parent:
    """The other end, in the child."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
        # Libraries print freely, so the messages get channels of their own. On Windows, a thread
        # that waits on standard input itself would also block the loading of libraries.
        requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._turn = threading.Lock()
        self._waiting: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def receive(self) -> Any:
        return self._waiting.get()

    def send(self, message: object) -> None:
        with self._turn:
            self._replies.write(pickle.dumps(message))
            self._replies.flush()

    def _listen(self, requests: IO[bytes]) -> None:
        """The pipe closes when the parent ends, however it ends, and then so does this process."""
        try:
            while True:
                self._waiting.put(pickle.load(requests))
        finally:
            os._exit(0)
